{{- /* A template, because Helm never upgrades what is in crds/. An annotation keeps it on uninstall. */ -}}
{{ .Files.Get "crd/api.kubemod.io_modrules.yaml" | trimPrefix "---\n" }}
{{ .Files.Get "crd/api.kubemod.io_modruleexceptions.yaml" -}}

package workload

import (
	"fmt"
	"strings"

	"dragnet/core/doc"
)

// Case is one object with the rules for it.
type Case struct {
	Name     string
	Object   *doc.Value
	Rules    []*doc.Value
	Update   bool
	Rejected bool
	// AsJSON is for an object whose YAML would grow faster than it does, through the indentation.
	AsJSON bool
}

// Wide returns inputs unlike the core workload. Their size goes with scale; at 10, the ConfigMap is 1 MiB.
func Wide(scale int) []Case {
	const label = `{op: add, path: /metadata/labels/seen, value: "true"}`
	on := func(kind string, policies ...Policy) []*doc.Value {
		for i := range policies {
			policies[i].Name = fmt.Sprint("rule-", i)
		}
		return modRules(Namespace, kind, policies)
	}
	firing := make([]Policy, 10*scale)
	for i := range firing {
		firing[i].Patch = fmt.Sprintf(`{op: add, path: /metadata/annotations/a%d, value: 'v-{{ .Target.metadata.name }}'}`, i)
	}
	file := strings.Repeat(`option = \"value\" # <a comment>\n`, 33)
	return []Case{
		{
			Name: "ConfigMap on UPDATE", Update: true,
			Object: object("v1", "ConfigMap").With("data", yaml("{%s}", repeat(100*scale, `file-%d.conf: "`+file+`"`))),
			Rules:  on("ConfigMap", Policy{Patch: label}, Policy{Match: `{select: isDefined($.data.password)}`}),
		}, {
			Name: "deep custom resource", AsJSON: true,
			Object: object("example.com/v1", "Tree").With("spec",
				yaml("%s1%s", strings.Repeat(`{size: 1, tags: [a, b], child: `, 50*scale), strings.Repeat("}", 50*scale))),
			Rules: on("Tree", Policy{Patch: label}, Policy{Match: `{select: '$..[? @.size > 1]'}`}),
		}, {
			Name: "Deployment with last-applied", Object: appliedDeployment(4 * scale),
			Rules: on("Deployment", Policy{Patch: label}, Policy{Patch: `{op: add, select: '$.spec.template.spec.containers[*]',
				path: '/spec/template/spec/containers/#0/env/-', value: '{name: REGION, value: eu}'}`}),
		}, {
			Name: "descent selects", Object: Pod(4 * scale),
			Rules: on("Pod", Policy{Patch: `{op: replace, select: $..imagePullPolicy, path: '/#0/#1/#2/imagePullPolicy', value: Always}`},
				Policy{Match: `{select: $..privileged}`}, Policy{Match: `{select: '$..[? @.name == "DEBUG"]'}`},
				Policy{Match: `{select: $..image, matchRegex: ':latest$'}`}),
		}, {
			Name: "template-heavy values", Object: Pod(4 * scale),
			Rules: on("Pod", Policy{Patch: fmt.Sprintf(`{op: replace, select: '$.spec.containers[*]', path: '/spec/containers/#0/env',
				value: %q}`, `
{{- range .SelectedItem.env }}
- name: {{ .name | lower | replace "_" "-" }}
  value: {{ printf "%s/%s" $.Target.metadata.name .value | quote }}
{{- end }}
- name: LIMITS
  value: {{ toJson .SelectedItem.resources.limits | quote }}
- name: VERSION
  value: {{ regexReplaceAll "^.*:" .SelectedItem.image "" }}`)}),
		}, {
			Name: "rejection", Object: Pod(4*scale).WithPath([]string{"spec", "hostNetwork"}, doc.NewBool(true)),
			Rules: ModRules(Namespace, Core()), Rejected: true,
		},
		{Name: "rules that all fire", Object: Pod(2), Rules: on("Pod", firing...)},
	}
}

func appliedDeployment(containers int) *doc.Value {
	deployment := object("apps/v1", "Deployment").With("spec",
		yaml(`{selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}}}`).WithPath([]string{"template", "spec"},
			podSpec(containers)))
	return deployment.WithPath([]string{"metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"},
		doc.NewString(string(deployment.AppendSortedJSON(nil))+"\n"))
}

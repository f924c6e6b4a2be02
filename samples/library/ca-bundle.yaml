# Mounts the ConfigMap params.configMap at params.mountPath in new Pods that have the annotation params.annotation
# set to "true", and points SSL_CERT_FILE at its key params.key. The ConfigMap must be in the Pod's namespace, and
# should hold the public roots as well as your own. A container with a mount of its own at that path is left alone.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: ca-bundle, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  admissionOperations: [CREATE]
  params: {annotation: example.com/ca-bundle, configMap: ca-bundle, key: ca.crt, mountPath: /etc/ca-bundle}
  match:
    - {select: '$.kind', matchValue: Pod}
    - {select: '$.metadata.annotations[$.syntheticRefs.params.annotation]', matchValue: 'true'}
  patch:
    - op: default
      path: /spec/volumes/-
      value: {name: injected-ca-bundle, configMap: {name: '{{ .Target.syntheticRefs.params.configMap }}'}}
    - op: default
      select: '$.syntheticRefs.containers[? !($.syntheticRefs.params.mountPath in @.volumeMounts[*].mountPath)]'
      path: .
      value:
        volumeMounts:
          - {name: injected-ca-bundle, mountPath: '{{ .Target.syntheticRefs.params.mountPath }}', readOnly: true}
        env:
          - {name: SSL_CERT_FILE, value: '{{ .Target.syntheticRefs.params.mountPath }}/{{ .Target.syntheticRefs.params.key }}'}

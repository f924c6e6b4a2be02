# Gives the containers of new Pods the variables in params.env, unless their env has a value for them.
# NO_PROXY spares the API server, whose address the kubelet fills in, and the link-local addresses of cloud credentials.
# Add your Pod and Service ranges to it. Some programs, such as curl and wget, need the names in lower case too.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: proxy-env, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  admissionOperations: [CREATE]
  params:
    env:
      - {name: HTTP_PROXY, value: 'http://proxy.example.com:3128'}
      - {name: HTTPS_PROXY, value: 'http://proxy.example.com:3128'}
      - name: NO_PROXY
        value: 'localhost,127.0.0.1,::1,.svc,.cluster.local,$(KUBERNETES_SERVICE_HOST),169.254.169.254,169.254.0.0/16,10.0.0.0/8'
  match:
    - {select: '$.kind', matchValue: Pod}
  patch:
    - op: default
      select: '$.syntheticRefs.containers[*]'
      path: ./env
      value: '{{ toJson .Target.syntheticRefs.params.env }}'

# Gives the containers of new Pods the variables in params.env, unless their env has them, in upper or lower case.
# NO_PROXY spares the API server, whose address the kubelet fills in, and the link-local addresses of cloud credentials.
# Add your Pod and Service ranges to it. Some programs, such as curl and wget, read the names in lower case.
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: proxy-env, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: '.*'
  admissionOperations: [CREATE]
  params:
    env:
      - {name: HTTP_PROXY, value: &proxy 'http://proxy.example.com:3128'}
      - {name: HTTPS_PROXY, value: *proxy}
      - name: NO_PROXY
        value: &direct 'localhost,127.0.0.1,::1,.svc,.cluster.local,$(KUBERNETES_SERVICE_HOST),169.254.169.254,169.254.0.0/16,10.0.0.0/8'
      - {name: http_proxy, value: *proxy}
      - {name: https_proxy, value: *proxy}
      - {name: no_proxy, value: *direct}
  variables:
    - {name: ownNames, cel: 'item.?env.orValue(null) == null ? [] : item.env.map(entry, entry.name.upperAscii())'}
  match:
    - {select: '$.kind', matchValue: Pod}
  patch:
    - op: default
      select: '$.syntheticRefs.containers[*]'
      path: ./env
      cel: params.env.filter(entry, !(entry.name.upperAscii() in variables.ownNames))

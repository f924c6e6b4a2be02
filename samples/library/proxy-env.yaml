# Gives the containers of new Pods the variables in params.env, unless their env has a value for them.
# Add your Pod and Service ranges to NO_PROXY, or clients will reach the API server through the proxy.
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
      - {name: NO_PROXY, value: 'localhost,127.0.0.1,.svc,.cluster.local,10.0.0.0/8'}
  match:
    - {select: '$.kind', matchValue: Pod}
  patch:
    - op: default
      select: '$.syntheticRefs.containers[*]'
      path: ./env
      value: '{{ toJson .Target.syntheticRefs.params.env }}'

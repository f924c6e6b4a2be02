# The image that you built and pushed. The default is the local name that `make image` gives it.
image: localhost/dragnet:dev
imagePullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 2

# Requests in these namespaces never reach Dragnet. Nor do those in the release's namespace.
ignoredNamespaces: [kube-system]

# No memory limit: the need grows with the rules, Namespaces and Nodes, and writes fail while no replica runs.
resources:
  requests: {cpu: 100m, memory: 128Mi}

nodeSelector: {}
tolerations: []

# Renders the Namespace too. For `helm template`; with `helm install`, use --create-namespace.
renderNamespace: false

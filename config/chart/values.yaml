# The image that you built and pushed. The default is the local name that `make image` gives it.
image: localhost/dragnet:dev
imagePullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 2

# Requests in these namespaces never reach Dragnet. Nor do those in the release's namespace.
# null means [kube-system], and [] means none.
ignoredNamespaces: null
# Opt-in mode: only these namespaces are covered, and Dragnet gets Roles in them instead of rights in all.
# They must exist. This excludes ignoredNamespaces.
managedNamespaces: []

# Fail or Ignore, for rules that state no failurePolicy.
defaultFailurePolicy: Fail

# The Pods' ports. The API server must be able to reach the first: on private GKE clusters, use 10250.
webhookPort: 9443
metricsPort: 8082
probePort: 8083
# For clusters whose API server can reach nodes but not Pods, such as EKS with Calico. Each replica then needs a
# node of its own, on which the three ports are free, and the namespace must allow privileged Pods.
hostNetwork: false

# Dragnet issues its own certificate, unless one of these is set.
# A TLS Secret in the release's namespace, for the name dragnet.NAMESPACE.svc.
certificateSecret: ""
# A cert-manager issuerRef, such as {kind: ClusterIssuer, name: internal}. The chart then adds a Certificate,
# whose Secret is certificateSecret or else dragnet-tls.
certificateIssuer: {}

# For Verify rules. The Secrets in the release's namespace that their pullSecrets may name.
registrySecrets: []
# A ConfigMap in the release's namespace, with the certificates of private registries' CAs in PEM.
registryCAConfigMap: ""

# More flags of `dragnet serve`, and more entries of the container's env.
extraArgs: []
extraEnv: []

# The need for memory grows with the rules, Namespaces and Nodes. The limit also sets GOMEMLIMIT. Keep
# it at 512Mi or more, which leaves room for the largest reviews.
resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 1Gi}

# Writes fail while no replica runs, so consider system-cluster-critical. Some clusters allow that class
# only in namespaces with a quota for it.
priorityClassName: ""
nodeSelector: {}
tolerations: []

# Needs the Prometheus Operator's CRD.
serviceMonitor:
  enabled: false
  labels: {}

# Closes all ports but the webhook's, the metrics' and the probes'. Each list holds NetworkPolicy peers,
# and an empty one admits everyone. Give the API servers' addresses in webhookFrom, as an ipBlock. The
# konnectivity agents in kube-system are admitted as well.
networkPolicy:
  enabled: false
  webhookFrom: []
  metricsFrom: []

# Renders the Namespace too. For `helm template`; with `helm install`, use --create-namespace.
renderNamespace: false

package v1beta1

const (
	// InstallationName is the name of the webhook configurations, and in the chart of the Service and the ClusterRole.
	InstallationName = "dragnet"
	// DefaultSystemNamespace holds Dragnet and the rules that reach beyond their own namespace.
	DefaultSystemNamespace = "kubemod-system"

	// IgnoreLabel, set to "true" on a Namespace, keeps all rules away from it and its objects.
	IgnoreLabel = "admission.kubemod.io/ignore"

	// AuthorAnnotation records who wrote a rule that goes on using their rights. Only Dragnet sets it.
	AuthorAnnotation = "admission.kubemod.io/author"

	// GenerateFinalizer keeps a deleted Generate rule until what it made is removed.
	GenerateFinalizer = "admission.kubemod.io/generated"

	// InjectNodeRefAnnotation, set to "true" on a Pod, runs the rules again when the Pod is bound to a node.
	InjectNodeRefAnnotation = "ref.kubemod.io/inject-node-ref"

	// NodeNameAnnotation names the node that such a Pod is being bound to.
	NodeNameAnnotation = "ref.kubemod.io/nodename"
)

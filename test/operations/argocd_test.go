package operations

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// application stands in for Argo CD. It renders the chart with `helm template`, applies no delete hook in a sync,
// and creates each without deleting first.
type application struct{ resources, kept, preDelete, postDelete string }

func renderApplication(t *testing.T, flags string) (a application) {
	rendered := sh(t, "helm template dragnet config/chart -n %s --kube-version 1.34.0 --include-crds %s", system, flags)
	for document := range strings.SplitSeq(rendered, "\n---\n") {
		var object metav1.PartialObjectMetadata
		require.NoError(t, yaml.Unmarshal([]byte(document), &object))
		document = "\n---\n" + document
		switch hook := object.Annotations["helm.sh/hook"]; {
		case hook == "pre-delete":
			a.preDelete += document
		case hook == "post-delete":
			a.postDelete += document
		case hook != "":
			t.Fatalf("the stand-in does not know the hook %s", hook)
		case object.Kind == "CustomResourceDefinition":
			a.kept += document
		default:
			a.resources += document
		}
	}
	return a
}

func kubectlOn(t *testing.T, manifests string, args ...string) {
	t.Helper()
	if manifests != "" {
		_, err := cluster.Kubectl(t.Context(), manifests, append(args, "-f", "-")...)
		require.NoError(t, err)
	}
}

func TestUnderArgoCD(t *testing.T) {
	uninstallAfter(t)
	collector, err := cluster.StartProgram("kube-controller-manager", "--kubeconfig", cluster.Kubeconfig, "--leader-elect=false",
		"--secure-port=0", "--controllers=garbagecollector")
	require.NoError(t, err)
	t.Cleanup(collector.Kill)
	sh(t, "kubectl get namespace %[1]s || kubectl create namespace %[1]s", system)

	// An earlier installation has left its hook behind.
	app := renderApplication(t, "")
	kubectlOn(t, app.preDelete, "create")
	kubectlOn(t, app.kept+app.resources, "apply")
	require.NoError(t, cluster.Adopt(t.Context()))
	start(t)
	n := newTenant(t)
	t.Cleanup(func() { n.kubectl("delete --ignore-not-found serviceaccount/a configmap/a") })
	n.allow()
	ruledNamespace(t, n.ns)
	n.rule("copy", generating(object("ConfigMap", sameName, "")), "1 1 0")
	finalizers := field("-n "+n.ns+" modrule copy", "{.metadata.finalizers}")
	kubectlOn(t, app.preDelete, "delete")
	assert.Never(t, func() bool { return sh(t, "%s", finalizers) == "" }, time.Second, 100*time.Millisecond)

	app = renderApplication(t, "--set networkPolicy.enabled=true")
	kubectlOn(t, app.kept+app.resources, "apply")
	requireSeen(t, n.ns, "x")

	kubectlOn(t, app.preDelete, "create")
	shows(t, "", "%s", finalizers)
	kubectlOn(t, app.resources, "delete", "--cascade=foreground", "--timeout=2m")
	kubectlOn(t, app.postDelete, "create")
	kubectlOn(t, app.preDelete+app.postDelete, "delete")
	shows(t, "", "kubectl get %s -o name", configurations)
	eventually(t, func(c *assert.CollectT) { requireSeen(c, n.ns, "") })
	n.kubectl("get configmap/a modrule/copy")

	assert.Contains(t, sh(t, "dragnet uninstall"), "deleted Secret "+system+"/dragnet-certificate")
}

package parity

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/test/harness"
	"dragnet/test/library"
)

const (
	denialPrefix   = "operation rejected by the following ModRule(s): "
	denial         = "denied the request: " + denialPrefix
	generatedLabel = "admission.kubemod.io/generated-by"
)

// generateRights binds the roles of the namespace profiles and of the library, as no controller aggregates roles here.
const generateRights = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: dragnet-namespace-profiles}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: dragnet-namespace-profiles}
subjects: [{kind: ServiceAccount, name: dragnet, namespace: kubemod-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: library-generate}
rules:
  - apiGroups: ["", apps, policy]
    resources: [configmaps, secrets, services, daemonsets, deployments, statefulsets, poddisruptionbudgets]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: library-generate}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: library-generate}
subjects: [{kind: ServiceAccount, name: dragnet, namespace: kubemod-system}]
`

// server is a control plane with one replica of Dragnet. It is called with client-go, since starting
// kubectl for each request would take minutes.
type server struct {
	replica *harness.Replica
	config  *rest.Config
	mapper  meta.RESTMapper
}

func startServer(t *testing.T) *server {
	cluster, err := harness.Install(t.Context())
	require.NoError(t, err)
	t.Cleanup(cluster.Stop)
	_, err = cluster.Kubectl(t.Context(), library.Rights+"---"+generateRights, "apply", "-f", "-",
		"-f", root+"samples/namespace-profile/rights", "-f", root+"samples/priority-classes/setup.yaml")
	require.NoError(t, err)
	_, err = cluster.Kubectl(t.Context(), "", "wait", "--for", "condition=Established", "crd", "--all")
	require.NoError(t, err)

	s := &server{}
	s.replica, err = cluster.Serve(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the end of Dragnet's log:\n%s", s.replica.LogTail())
		}
		s.replica.Kill()
	})
	s.config, err = clientcmd.BuildConfigFromFlags("", cluster.Kubeconfig)
	require.NoError(t, err)
	s.config.QPS = -1
	s.config.WarningHandler = rest.NoWarnings{}
	client, err := rest.HTTPClientFor(s.config)
	require.NoError(t, err)
	s.mapper, err = apiutil.NewDynamicRESTMapper(s.config, client)
	require.NoError(t, err)
	return s
}

// resource returns a client for the kind of object, in its namespace.
func (s *server) resource(t require.TestingT, config *rest.Config, object *doc.Value) dynamic.ResourceInterface {
	kind := schema.FromAPIVersionAndKind(object.Get("apiVersion").Text(), object.Get("kind").Text())
	mapping, err := s.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	require.NoError(t, err)
	client, err := dynamic.NewForConfig(config)
	require.NoError(t, err)
	return client.Resource(mapping.Resource).Namespace(namespaceOf(object))
}

// applyOptions is server-side apply, which lets a rule see the object as it was authored, as it does offline.
var applyOptions = metav1.PatchOptions{FieldManager: "parity", FieldValidation: metav1.FieldValidationStrict}

func (s *server) apply(t *testing.T, object *doc.Value) {
	eventually(t, func(c *assert.CollectT) {
		_, err := s.resource(c, s.config, object).Patch(t.Context(), nameOf(object), types.ApplyPatchType, object.JSON(), applyOptions)
		assert.NoError(c, err, "%s", object.JSON())
	})
}

func (s *server) get(t require.TestingT, object *doc.Value) *doc.Value {
	stored, err := s.resource(t, s.config, object).Get(context.Background(), nameOf(object), metav1.GetOptions{})
	require.NoError(t, err)
	return must(doc.FromGo(stored.Object))
}

// remove deletes an object if it exists, and does what a controller would do to let it go.
func (s *server) remove(t *testing.T, object *doc.Value) {
	ctx, name, resource := context.Background(), nameOf(object), s.resource(t, s.config, object)
	options := metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), PropagationPolicy: new(metav1.DeletePropagationBackground)}
	err := resource.Delete(ctx, name, options)
	if apierrors.IsNotFound(err) {
		return
	}
	require.NoError(t, err)
	eventually(t, func(c *assert.CollectT) {
		stored, err := resource.Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return
		}
		require.NoError(c, err)
		switch stored.GetKind() {
		case "Namespace":
			delete(stored.Object, "spec")
			_, err = resource.Update(ctx, stored, metav1.UpdateOptions{}, "finalize")
		case "PersistentVolumeClaim":
			stored.SetFinalizers(nil)
			_, err = resource.Update(ctx, stored, metav1.UpdateOptions{})
		}
		require.NoError(c, err)
		_, err = resource.Get(ctx, name, metav1.GetOptions{})
		assert.True(c, apierrors.IsNotFound(err), "%s %s still exists", stored.GetKind(), name)
	})
}

// store writes objects, which stay until the test ends.
func (s *server) store(t *testing.T, objects []*doc.Value) {
	for _, object := range objects {
		if identity(object) != identity(namespaceObject(metav1.NamespaceDefault)) {
			s.apply(t, object)
			t.Cleanup(func() { s.remove(t, object) })
		}
	}
}

// prepare lets the user of a case make its request, and removes a built-in role or binding that it creates.
func (s *server) prepare(t *testing.T, c testCase) {
	s.apply(t, parse(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: "parity:%[1]s"},
		roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: User, name: %[1]q}]}`, c.user))
	if c.operation == create {
		s.remove(t, c.object)
	}
}

// install puts rules into effect until the test ends.
func (s *server) install(t *testing.T, rules []*doc.Value) {
	t.Cleanup(func() {
		for _, rule := range rules {
			s.remove(t, rule)
		}
		eventually(t, func(c *assert.CollectT) { assert.Contains(c, s.metrics(c), "\ndragnet_rules 0\n") })
	})
	for _, rule := range rules {
		s.apply(t, rule)
	}
	for _, rule := range rules {
		eventually(t, func(c *assert.CollectT) {
			ready := s.get(c, rule).Get("status", "conditions").At(0)
			assert.Equal(c, v1beta1.ReasonActive, ready.Get("reason").Text(), "%s: %s", nameOf(rule), ready.Get("message").Text())
		})
	}
}

func (s *server) metrics(t require.TestingT) string {
	response, err := http.Get("http://" + s.replica.MetricsAddr + "/metrics")
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(text)
}

// warningList collects the warnings of a client's requests.
type warningList []string

// namedObject is what the webhook adds to the warning of a rule. Offline, the object comes first.
var namedObject = regexp.MustCompile(`^(ModRule .*) \(\w+ \S+\)$`)

func (w *warningList) HandleWarningHeader(_ int, _, text string) {
	*w = append(*w, namedObject.ReplaceAllString(text, "$1"))
}

// send makes the request of a case, with object in place of its own. Any error but a rule's rejection fails the test.
func (s *server) send(t require.TestingT, c testCase, object *doc.Value) verdict {
	var v verdict
	config := rest.CopyConfig(s.config)
	config.Impersonate = rest.ImpersonationConfig{UserName: c.user, Groups: c.groups}
	config.WarningHandler = (*warningList)(&v.warnings)
	resource := s.resource(t, config, object)

	options := applyOptions
	// A Generate rule acts only on what is stored.
	if c.outcome != generated {
		options.DryRun = []string{metav1.DryRunAll}
	}
	var err error
	if c.operation == deletion {
		err = resource.Delete(context.Background(), nameOf(object), metav1.DeleteOptions{DryRun: options.DryRun})
	} else {
		v.object, err = patchWith(resource, object, options)
	}
	if err != nil {
		require.ErrorContains(t, err, denial, "%s: the API server itself refuses the request", c.name)
		require.True(t, apierrors.IsForbidden(err), "%s: %v", c.name, err)
		_, v.rejection, _ = strings.Cut(err.Error(), denial)
	}
	return v
}

// patchWith applies object. Debug containers can be added only through their subresource.
func patchWith(resource dynamic.ResourceInterface, object *doc.Value, options metav1.PatchOptions) (*doc.Value, error) {
	var subresources []string
	if object.Get("spec", "ephemeralContainers") != nil {
		subresources = []string{"ephemeralcontainers"}
	}
	answer, err := resource.Patch(context.Background(), nameOf(object), types.ApplyPatchType, object.JSON(), options, subresources...)
	if err != nil {
		return nil, err
	}
	return doc.FromGo(answer.Object)
}

// withDefaults returns an offline verdict with what the API server adds by itself: defaults and its own
// warnings. No rule may be installed. It also proves that the object of a rejection is valid.
func (s *server) withDefaults(t *testing.T, c testCase, offline verdict) verdict {
	var plain verdict
	eventually(t, func(attempt *assert.CollectT) { plain = s.send(attempt, c, cmp.Or(offline.object, c.object)) })
	require.Empty(t, plain.rejection)

	v := verdict{rejection: offline.rejection, warnings: slices.Concat(offline.warnings, plain.warnings)}
	if offline.rejection == "" {
		v.object = plain.object
	}
	for _, object := range offline.generated {
		s.apply(t, object)
		v.generated = append(v.generated, s.get(t, object))
		s.remove(t, object)
	}
	if c.outcome == generated {
		s.remove(t, c.object)
		t.Cleanup(func() { s.remove(t, c.object) })
	}
	return v
}

// judge returns the verdict of the API server under the installed rules.
func (s *server) judge(t require.TestingT, c testCase) verdict {
	v := s.send(t, c, c.object)
	if c.outcome != generated {
		return v
	}
	for _, rule := range c.rules {
		if rule.Get("spec", "type").Text() == "Generate" {
			v.generated = append(v.generated, s.generatedBy(t, rule)...)
		}
	}
	v.object = s.get(t, c.object)
	return v
}

// generatedBy fails unless the rule has matched one object and has finished with it.
func (s *server) generatedBy(t require.TestingT, rule *doc.Value) []*doc.Value {
	status := s.get(t, rule).Get("status", "generate")
	require.Equal(t, "1", status.Get("matched").String(), "%s", status.JSON())
	require.Equal(t, "1", status.Get("inSync").String(), "%s", status.JSON())
	var objects []*doc.Value
	for _, kind := range items(status.Get("kinds")) {
		list, err := s.resource(t, s.config, kind).List(context.Background(), metav1.ListOptions{LabelSelector: generatedLabel})
		require.NoError(t, err)
		for _, item := range list.Items {
			objects = append(objects, must(doc.FromGo(item.Object)))
		}
	}
	return objects
}

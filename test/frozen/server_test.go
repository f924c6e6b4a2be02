// Package frozen compares what core/kube/guard knows with what a real API server does. It changes each field of stored
// objects in dry runs. Set KUBERNETES_VERSION to try another release.
package frozen

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/test/controlplane"
)

// sample is an object of testdata/objects.yaml as it is stored.
type sample struct {
	// name is as in Job.batch/suspended.
	name string
	// collection and path are on the API server.
	collection, path string
	stored           *doc.Value
	schemas          schemas
	schema           *doc.Value
}

// changes returns the variants of the sample or of an update of it, including those of the status.
func (s sample) changes(object *doc.Value) []change {
	return append(s.schemas.changes(s.schema, object, nil), specialKeyChanges(object)...)
}

func find(samples []sample, name string) sample {
	return samples[slices.IndexFunc(samples, func(s sample) bool { return s.name == name })]
}

func TestAgainstTheAPIServer(t *testing.T) {
	plane, err := controlplane.Start(t.Context(), controlplane.WithNodeRestriction)
	require.NoError(t, err)
	defer plane.Stop()
	config, err := clientcmd.BuildConfigFromFlags("", plane.Kubeconfig)
	require.NoError(t, err)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	samples := storeSamples(t, config)

	t.Run("frozen fields", func(t *testing.T) { testFrozenFields(t, newClient(config), samples) })
	t.Run("changing requests", func(t *testing.T) { testChangingRequests(t, newClient(config), samples) })
	t.Run("NodeRestriction", func(t *testing.T) { testNodeRestriction(t, *config, samples) })
}

// storeSamples fails if a kind that the server can update has no sample.
func storeSamples(t *testing.T, config *rest.Config) (samples []sample) {
	text, err := os.ReadFile("testdata/objects.yaml")
	require.NoError(t, err)
	var objects doc.Value
	require.NoError(t, yaml.Unmarshal(text, &objects))
	_, lists, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerGroupsAndResources()
	require.NoError(t, err)
	served := map[string]metav1.APIResource{}
	for _, list := range lists {
		for _, resource := range list.APIResources {
			// The API server calls no webhook for the configuration of admission itself.
			isReached := !strings.HasPrefix(list.GroupVersion, "admissionregistration.k8s.io/")
			isStable := !strings.Contains(list.GroupVersion, "beta")
			if isReached && isStable && slices.Contains(resource.Verbs, "update") && !strings.Contains(resource.Name, "/") {
				served[list.GroupVersion+" "+resource.Kind] = resource
			}
		}
	}
	c, documents := newClient(config), map[string]schemas{}
	hasSample := map[string]bool{}
	for _, m := range objects.Members() {
		apiVersion, kind := m.Value.Get("apiVersion").Text(), m.Value.Get("kind").Text()
		resource, isServed := served[apiVersion+" "+kind]
		if !isServed {
			continue // it is of a later release
		}
		hasSample[apiVersion+" "+kind] = true
		s := c.store(t, resource, m.Value)
		if documents[apiVersion].Value == nil {
			documents[apiVersion] = schemas{c.must(t, http.MethodGet, "/openapi/v3"+prefixOf(apiVersion), nil).Get("components", "schemas")}
		}
		s.schemas, s.schema = documents[apiVersion], documents[apiVersion].of(t, kind)
		samples = append(samples, s)
	}
	for kind := range served {
		assert.True(t, hasSample[kind], "testdata/objects.yaml has no %s", kind)
	}
	return samples
}

func (s schemas) of(t *testing.T, kind string) *doc.Value {
	at := slices.IndexFunc(s.Members(), func(m doc.Member) bool { return strings.HasSuffix(m.Key, "."+kind) })
	require.GreaterOrEqual(t, at, 0, "the schema of %s", kind)
	return s.At(at)
}

func prefixOf(apiVersion string) string {
	if apiVersion == "v1" {
		return "/api/v1"
	}
	return "/apis/" + apiVersion
}

// client sends JSON as it is.
type client struct{ rest.Interface }

func newClient(config *rest.Config) client {
	return client{discovery.NewDiscoveryClientForConfigOrDie(config).RESTClient()}
}

func (c client) store(t *testing.T, resource metav1.APIResource, object *doc.Value) sample {
	name := object.Get("metadata", "name").Text()
	s := sample{name: kube.KindOf(object).GroupKind().String() + "/" + name, collection: prefixOf(object.Get("apiVersion").Text())}
	if resource.Namespaced {
		s.collection += "/namespaces/" + cmp.Or(object.Get("metadata", "namespace").Text(), "default")
	}
	s.collection = path.Join(s.collection, resource.Name)
	s.path = path.Join(s.collection, name)
	if owner := object.Get("metadata", "ownerReferences").At(0); owner != nil {
		node := c.must(t, http.MethodGet, "/api/v1/nodes/"+owner.Get("name").Text(), nil)
		object = object.WithPath([]string{"metadata", "ownerReferences"}, doc.NewList(owner.With("uid", node.Get("metadata", "uid"))))
	}
	s.stored = c.must(t, http.MethodPost, s.collection, object.WithPath([]string{"metadata", "deletionTimestamp"}, nil))
	if status := object.Get("status"); status != nil {
		s.stored = c.must(t, http.MethodPut, s.path+"/status", s.stored.With("status", status))
	}
	if guard.Terminating(object) {
		s.stored = c.must(t, http.MethodDelete, s.path, nil)
	}
	// Controllers within the API server write the status of these.
	if resource.Kind == "CustomResourceDefinition" || resource.Kind == "APIService" || resource.Kind == "FlowSchema" {
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			s.stored = c.must(t, http.MethodGet, s.path, nil)
			assert.Regexp(t, `"type":"(Available|Dangling)"|"InitialNamesAccepted"`, string(s.stored.Get("status").JSON()))
		}, time.Minute, 50*time.Millisecond)
	}
	return s
}

func (c client) must(t require.TestingT, method, path string, body *doc.Value) *doc.Value {
	answer, err := send(c.Verb(method).AbsPath(path), body)
	require.NoError(t, err, "%s %s", method, path)
	return answer
}

func (c client) dryRun(method, path string, body *doc.Value) (*doc.Value, error) {
	return send(c.Verb(method).AbsPath(path).Param("dryRun", metav1.DryRunAll).Param("fieldValidation", "Ignore"), body)
}

// dryRunCreate reports whether an object would be valid if it were new. Its name may be taken.
func (c client) dryRunCreate(collection string, object *doc.Value) error {
	_, err := c.dryRun(http.MethodPost, collection, object.WithPath([]string{"metadata", "resourceVersion"}, nil))
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

func send(request *rest.Request, body *doc.Value) (*doc.Value, error) {
	if body != nil {
		request.SetHeader("Content-Type", "application/json").Body(body.JSON())
	}
	result := request.SetHeader("Accept", "application/json").Do(context.Background())
	if err := result.Error(); err != nil {
		return nil, err
	}
	answer, _ := result.Raw()
	return doc.Parse(answer)
}

// causesOf returns each complaint in a refusal.
func causesOf(err error) (causes []string) {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.ErrStatus.Details != nil {
		for _, cause := range status.ErrStatus.Details.Causes {
			causes = append(causes, cause.Field+": "+cause.Message)
		}
	}
	if causes == nil && err != nil {
		return []string{err.Error()}
	}
	return causes
}

// tryEach runs some changes at a time.
func tryEach(changes []change, try func(change)) {
	var group errgroup.Group
	group.SetLimit(8)
	for _, c := range changes {
		group.Go(func() error {
			try(c)
			return nil
		})
	}
	_ = group.Wait()
}

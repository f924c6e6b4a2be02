package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/fieldset"
)

// Client reads the answers of the API server straight into Objects, at a fraction of the cost of a dynamic client.
type Client struct{ rest rest.Interface }

// NewClient drops the API server's warnings, which would be logged and may quote an object.
func NewClient(config *rest.Config, httpClient *http.Client) (*Client, error) {
	config = dynamic.ConfigFor(config)
	config.WarningHandlerWithContext, config.AcceptContentTypes = rest.NoWarnings{}, runtime.ContentTypeJSON
	direct, err := rest.UnversionedRESTClientForConfigAndClient(config, httpClient)
	return &Client{direct}, err
}

// Request addresses a resource in a namespace, or without one in the whole cluster.
func (c *Client) Request(verb string, resource schema.GroupVersionResource, namespace string, options runtime.Object) *rest.Request {
	root := "/apis"
	if resource.Group == "" {
		root = "/api"
	}
	return c.rest.Verb(verb).Prefix(root, resource.Group, resource.Version).NamespaceIfScoped(namespace, namespace != "").
		Resource(resource.Resource).SpecificallyVersionedParams(options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

// Get returns an object, or a NotFound error.
func (c *Client) Get(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (*Object, error) {
	return Do(ctx, c.Request(http.MethodGet, resource, namespace, &metav1.GetOptions{}).Name(name), Decode)
}

// Do sends a request, and decodes the JSON of its answer.
func Do[T any](ctx context.Context, request *rest.Request, decode func([]byte) (*T, error)) (*T, error) {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	data, _ := result.Raw() // its error is the same, less the API server's message
	return decode(data)
}

// Grant tells an administrator how to give Dragnet rights on a resource. purpose goes into the role's name.
func Grant(purpose string, resource schema.GroupResource, verbs ...string) string {
	return GrantAll(purpose, []schema.GroupResource{resource}, verbs...)
}

// GrantAll is Grant for several resources. Roles for different ones have different names, so that none replaces another.
func GrantAll(purpose string, resources []schema.GroupResource, verbs ...string) string {
	var rules strings.Builder
	for _, r := range resources {
		fmt.Fprintf(&rules, "  - {apiGroups: [%q], resources: [%q], verbs: [%s]}\n", r.Group, r.Resource, strings.Join(verbs, ", "))
	}
	name := "dragnet-" + purpose + "-" + resources[0].String()
	if len(resources) > 1 {
		name += fmt.Sprintf("-%08x", crc32.ChecksumIEEE([]byte(rules.String())))
	}
	return fmt.Sprintf(`An administrator can allow it with:
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: %q
  labels: {%s: "true"}
rules:
%s`, name, v1beta1.AggregateLabel, rules.String())
}

// OwnManagers begins the name of each field manager whose field set is kept.
const OwnManagers = "dragnet"

// Object is immutable. Its own metadata has only the name, the version and the UID.
type Object struct {
	metav1.PartialObjectMetadata
	// Value is in the form of kube.AsReference.
	Value *doc.Value
	// Applied holds the field sets of Dragnet's server-side applies, by manager.
	Applied map[string]*fieldset.Set
	// Written is fieldset.LastWritten, as Value has no managedFields.
	Written time.Time
	// TooDeep says that Value has only the metadata.
	TooDeep bool

	// In a cache for lookups, reference gives what they read, and keys holds the object's places in the indexes.
	reference func() (*doc.Value, error)
	keys      []indexKey
}

// Decode reads an object from JSON, and keeps no part of data. Of one that is nested deeper than any rule
// reads, only the metadata is kept: an error would stop the watch for all others too.
func Decode(data []byte) (*Object, error) { return decodeItem(data, metav1.TypeMeta{}) }

func decodeItem(data []byte, itemType metav1.TypeMeta) (*Object, error) {
	whole, err := doc.Parse(data)
	o := &Object{TooDeep: err != nil}
	if o.TooDeep {
		var head metav1.PartialObjectMetadata
		if err := json.Unmarshal(data, &head); err != nil {
			return nil, err
		}
		head.ManagedFields = nil
		whole, err = doc.FromGo(head)
		if err != nil {
			return nil, err
		}
	}
	for entry := range fieldset.Entries(whole) {
		if entry.Applied && strings.HasPrefix(entry.Manager, OwnManagers) {
			if o.Applied == nil {
				o.Applied = map[string]*fieldset.Set{}
			}
			o.Applied[strings.Clone(entry.Manager)] = entry.Fields()
		}
	}
	o.Written = fieldset.LastWritten(whole)
	o.Value = kube.AsReference(WithType(whole, itemType))
	metadata := o.Value.Get("metadata")
	o.Namespace, o.Name = metadata.Get("namespace").Text(), metadata.Get("name").Text()
	o.UID, o.ResourceVersion = types.UID(metadata.Get("uid").Text()), metadata.Get("resourceVersion").Text()
	return o, nil
}

func clientConfig(kubeconfig, name string) clientcmd.ClientConfig {
	sources := clientcmd.NewDefaultClientConfigLoadingRules()
	sources.ExplicitPath = kubeconfig
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(sources, &clientcmd.ConfigOverrides{CurrentContext: name})
}

// ContextNamespace returns the namespace that kubectl would use. It leaves it to LoadConfig to report a bad kubeconfig.
func ContextNamespace(kubeconfig, name string) string {
	namespace, _, _ := clientConfig(kubeconfig, name).Namespace()
	return cmp.Or(namespace, metav1.NamespaceDefault)
}

// LoadConfig finds a cluster as kubectl does. The path of the kubeconfig and the name of the context may be empty.
func LoadConfig(kubeconfig, name string) (*rest.Config, error) {
	config, err := clientConfig(kubeconfig, name).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured: set --kubeconfig or $KUBECONFIG; the HTTP API (serve --webapp) needs none")
	}
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	// Admission requests wait on some calls, so the client must not queue them. The API server's own
	// priority and fairness protects it.
	config.QPS = -1
	return config, nil
}

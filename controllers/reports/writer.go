package reports

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	openreports "github.com/openreports/reports-api/apis/openreports.io/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/api/v1beta1"
	"dragnet/controllers/cluster"
	"dragnet/controllers/scan"
	"dragnet/core/engine"
	"dragnet/core/kube"
)

// name is that of every report, which lets RBAC keep Dragnet away from those of other engines.
const name = v1beta1.InstallationName

var clusterRoles = rbacv1.SchemeGroupVersion.WithResource("clusterroles")

// reportAPIs holds the resources for namespaces, and those for cluster-scoped objects. The first that is served is used.
var reportAPIs = [][]kube.API{
	{
		{Group: scan.OpenReportsGroup, Version: "v1alpha1", Name: "reports"},
		{Group: scan.WGPolicyGroup, Version: "v1alpha2", Name: "policyreports"},
	},
	{
		{Group: scan.OpenReportsGroup, Version: "v1alpha1", Name: "clusterreports"},
		{Group: scan.WGPolicyGroup, Version: "v1alpha2", Name: "clusterpolicyreports"},
	},
}

// report has the fields that both groups share.
type report struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Summary openreports.ReportSummary  `json:"summary"`
	Results []openreports.ReportResult `json:"results"`
}

// writer makes the stored reports equal to the findings of one scan.
type writer struct {
	client   *cluster.Client
	settings engine.Settings
	served   *kube.Kinds
	// owner is Dragnet's ClusterRole, so that the reports go when Dragnet is removed.
	owner types.UID
	now   time.Time
	// failure is the first error. One namespace that refuses its report must not keep the others from theirs.
	failure error
}

// write covers one namespace, or all and the cluster-scoped objects.
func (w *writer) write(ctx context.Context, namespace string, found map[string]*namespaceFindings) error {
	for _, choices := range reportAPIs {
		wanted := found
		for _, choice := range choices {
			api, served := w.served.OfResource(choice.Resource, choice.Version)
			if !served {
				continue
			}
			for _, within := range w.placesOf(api, namespace) {
				w.sync(ctx, api, within, wanted)
			}
			wanted = nil // what is left in the other group is from before this one was served
		}
	}
	return w.failure
}

// placesOf returns the namespaces in which to list the reports of a scan.
func (w *writer) placesOf(api kube.API, namespace string) []string {
	switch {
	case namespace != metav1.NamespaceAll && (!api.Namespaced || !w.settings.Sends(namespace)):
		return nil
	case namespace == metav1.NamespaceAll && api.Namespaced && len(w.settings.ManagedNamespaces) > 0:
		return slices.DeleteFunc(slices.Clone(w.settings.ManagedNamespaces), func(name string) bool { return !w.settings.Sends(name) })
	}
	return []string{namespace}
}

func (w *writer) sync(ctx context.Context, api kube.API, within string, wanted map[string]*namespaceFindings) {
	missing := maps.Clone(wanted)
	maps.DeleteFunc(missing, func(namespace string, _ *namespaceFindings) bool {
		return api.Namespaced == (namespace == "") || within != metav1.NamespaceAll && namespace != within
	})
	from := cluster.Source{Resource: api.GroupVersionResource(), Namespace: within, Name: name}
	err := w.client.Pages(ctx, from, pageSize, func(p cluster.Page) error {
		for _, item := range p.Items {
			var stored report
			_ = json.Unmarshal(item, &stored) // what does not decode is replaced
			w.fail(api, stored.Namespace, w.update(ctx, api, &stored, missing[stored.Namespace]))
			delete(missing, stored.Namespace)
		}
		return ctx.Err()
	})
	if err != nil {
		w.fail(api, within, err)
		return
	}
	for namespace, found := range missing {
		w.fail(api, namespace, w.update(ctx, api, &report{Namespace: namespace}, found))
	}
}

func (w *writer) fail(api kube.API, namespace string, err error) {
	if err != nil {
		w.failure = cmp.Or(w.failure, fmt.Errorf("keep the %s in %q: %w", api.Resource, namespace, err))
	}
}

// update deletes the report if there are no findings, and writes it only if they differ.
func (w *writer) update(ctx context.Context, api kube.API, stored *report, found *namespaceFindings) error {
	resource := api.GroupVersionResource()
	if found == nil {
		request := w.client.Request(http.MethodDelete, resource, stored.Namespace, &metav1.DeleteOptions{})
		return client.IgnoreNotFound(request.Name(name).Do(ctx).Error())
	}
	results := found.results(stored.Results, w.now)
	isOwned := slices.ContainsFunc(stored.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.UID == w.owner })
	if isOwned && stored.Summary == found.summary && equality.Semantic.DeepEqual(stored.Results, results) {
		return nil
	}
	owner := metav1.OwnerReference{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole", Name: name, UID: w.owner}
	body, err := json.Marshal(report{
		APIVersion: resource.GroupVersion().String(), Kind: api.Kind.Kind, Namespace: stored.Namespace, Name: name,
		Labels:          map[string]string{"app.kubernetes.io/managed-by": name},
		OwnerReferences: []metav1.OwnerReference{owner},
		Summary:         found.summary, Results: results,
	})
	if err != nil {
		return err
	}
	// RBAC can limit a server-side apply to one name, and a POST it cannot.
	request := w.client.Request(http.MethodPatch, resource, stored.Namespace, &metav1.PatchOptions{FieldManager: name, Force: new(true)})
	return request.Name(name).SetHeader("Content-Type", string(types.ApplyPatchType)).Body(body).Do(ctx).Error()
}

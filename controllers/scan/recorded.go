package scan

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/api/v1beta1"
	"dragnet/controllers/cluster"
	"dragnet/core/doc"
)

var namespaceReports = []schema.GroupVersionResource{
	{Group: OpenReportsGroup, Version: "v1alpha1", Resource: "reports"},
	{Group: WGPolicyGroup, Version: "v1alpha2", Resource: "policyreports"},
}

// Recorded returns a line for each thing that Dragnet has recorded about an object, in its namespace's report and Events.
// A developer may read those, also without the right to read the rules. What cannot be read is left out.
func (c *Client) Recorded(ctx context.Context, object *doc.Value) (lines []string) {
	o := objectOf(object)
	for _, resource := range namespaceReports {
		request := c.api.Request(http.MethodGet, resource, o.Namespace, &metav1.GetOptions{}).Name(v1beta1.InstallationName)
		report, _ := cluster.Do(ctx, request, doc.Parse)
		for _, m := range report.Get("results").Members() {
			text := func(key string) string { return m.Value.Get(key).Text() }
			if m.Value.Get("resources").At(0).Get("uid").Text() == o.UID {
				lines = append(lines, fmt.Sprintf("report: %s: ModRule %s: %s", text("result"), text("policy"), text("message")))
			}
		}
	}
	options := &metav1.ListOptions{FieldSelector: "source=" + v1beta1.InstallationName + ",involvedObject.uid=" + o.UID}
	request := c.api.Request(http.MethodGet, corev1.SchemeGroupVersion.WithResource("events"), o.Namespace, options)
	events, _ := cluster.Do(ctx, request, doc.Parse)
	for _, m := range events.Get("items").Members() {
		// The rest of the message points to dragnet explain.
		message, _, _ := strings.Cut(m.Value.Get("message").Text(), " For the details")
		lines = append(lines, "event: "+message)
	}
	return slices.Compact(lines)
}

package scan

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"dragnet/api/v1beta1"
)

type policyReport struct {
	Kind     string
	Metadata struct{ Namespace, Name string }
	Summary  map[string]int
	Results  []json.RawMessage
}

func newFinding(rule string, action v1beta1.Action, effect Effect, object Object, message string) Finding {
	return Finding{Rule: rule, Action: action, Effect: effect, Operation: v1beta1.Create, Object: object, Message: message}
}

func reportsOf(t *testing.T, findings ...Finding) []string {
	var out strings.Builder
	w := NewPolicyReportWriter(&out, time.Unix(1800000000, 0))
	for _, f := range findings {
		require.NoError(t, w.Add(f))
	}
	require.NoError(t, w.Close(nil))
	return strings.Split("\n"+out.String(), "\n---\n")[1:]
}

func TestPolicyReport(t *testing.T) {
	pod := Object{APIVersion: "v1", Kind: "Pod", Namespace: "shop", Name: "web", UID: "1"}
	reports := reportsOf(t,
		newFinding("shop/a", v1beta1.Enforce, Reject, Object{APIVersion: "v1", Kind: "Node", Name: "1e3"},
			"x\n---\nkind: Secret"),
		newFinding("shop/a", v1beta1.Audit, Reject, pod, ""),
		newFinding("shop/b", v1beta1.Enforce, Patch, pod, ""),
		newFinding("shop/c", v1beta1.Enforce, Error, pod, ""))
	require.Len(t, reports, 2)
	assert.YAMLEq(t, `
apiVersion: wgpolicyk8s.io/v1alpha2
kind: ClusterPolicyReport
metadata: {name: dragnet-node-1, labels: {app.kubernetes.io/managed-by: dragnet}}
summary: {pass: 0, fail: 1, warn: 0, error: 0, skip: 0}
results:
  - source: dragnet
    policy: shop/a
    result: fail
    scored: true
    message: "x\n---\nkind: Secret"
    resources: [{apiVersion: v1, kind: Node, name: "1e3"}]
    properties: {effect: reject, action: Enforce, operation: CREATE}
    timestamp: {seconds: 1800000000, nanos: 0}`, reports[0])

	var second policyReport
	require.NoError(t, yaml.Unmarshal([]byte(reports[1]), &second))
	assert.Equal(t, "PolicyReport shop/dragnet-pod-1", second.Kind+" "+second.Metadata.Namespace+"/"+second.Metadata.Name)
	assert.Equal(t, map[string]int{"pass": 0, "fail": 0, "warn": 2, "error": 1, "skip": 0}, second.Summary)
}

func TestLargeReportsAreCutToWhatKubectlCanApply(t *testing.T) {
	for _, message := range []string{"", strings.Repeat(`"<`, maxMessage/2)} {
		findings := make([]Finding, 1000)
		for i := range findings {
			findings[i] = newFinding("shop/a", v1beta1.Enforce, Reject, Object{"v1", "Pod", "shop", "web",
				strings.Repeat("0", 36)}, message)
		}
		results := 0
		for i, text := range reportsOf(t, findings...) {
			var report policyReport
			require.NoError(t, yaml.Unmarshal([]byte(text), &report))
			assert.Equal(t, fmt.Sprint("dragnet-pod-", i+1), report.Metadata.Name)
			applied, err := yaml.YAMLToJSON([]byte(text))
			require.NoError(t, err)
			assert.Less(t, len(applied), 256<<10)
			results += len(report.Results)
		}
		assert.Equal(t, len(findings), results)
	}
}

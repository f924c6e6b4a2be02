package reports

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"dragnet/api/v1beta1"
	"dragnet/controllers/cluster"
	"dragnet/controllers/rules"
	"dragnet/controllers/scan"
	"dragnet/core/redact"
	"dragnet/core/rule"
	"dragnet/core/store"
)

const (
	// maxSeries bounds the gauge, as the counters of admission are.
	maxSeries = 2000
	// maxNamed is how many resources a status names. A rule on all of them could have hundreds.
	maxNamed = 40
)

var (
	violationsGauge = prometheus.NewDesc("dragnet_rule_violations", "Stored objects that a rule would reject or patch, by workload.",
		[]string{"rule_namespace", "rule"}, nil)
	scannedGauge = prometheus.NewDesc("dragnet_report_timestamp_seconds", "When all stored objects were last judged.", nil, nil)
)

// result is the report on one version of a rule. Its status is nil if the rule has none.
type result struct {
	uid        types.UID
	generation int64
	status     *v1beta1.ReportStatus
}

// setResults takes in a scan of all namespaces, or of one. The latter says nothing of the system's rules.
func (c *Controller) setResults(scanned *store.Snapshot, namespace string, tallies map[*rule.Rule]*scan.Tally, start time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	inScan := func(name string) bool { return namespace == metav1.NamespaceAll || name == namespace }
	maps.DeleteFunc(c.results, func(key client.ObjectKey, _ result) bool { return inScan(key.Namespace) })
	for r := range scanned.All() {
		if key := (client.ObjectKey{Namespace: r.Namespace, Name: r.Name}); inScan(r.Namespace) && isReported(r) {
			c.results[key] = result{r.UID, r.Generation, statusOf(tallies[r], start)}
			c.unwritten.Insert(key)
		}
	}
	if namespace == metav1.NamespaceAll {
		c.scannedAt = start
	}
	c.changed.Send()
}

func (c *Controller) forgetResults() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.results)
	c.scannedAt = time.Time{}
}

func statusOf(tally *scan.Tally, now time.Time) *v1beta1.ReportStatus {
	if tally == nil {
		return nil
	}
	status := &v1beta1.ReportStatus{
		Checked: int32(tally.Checked), Excepted: int32(tally.Excepted), Errors: int32(tally.Errors),
		Time: metav1.NewTime(now.Truncate(time.Second)), Message: describeGaps(tally.Gaps),
	}
	// A 0 would say that the rule is safe to enforce.
	if tally.Checked > 0 || len(tally.Gaps) == 0 {
		status.Violations = new(int32(tally.Violations))
	}
	return status
}

// describeGaps leaves out the reasons of failures, which may quote an object or differ from one scan to the next.
func describeGaps(gaps []*scan.Gap) string {
	forbidden, failed := map[string]schema.GroupResource{}, sets.New[string]()
	for _, gap := range gaps {
		if resource := gap.Source.Resource.GroupResource(); gap.Forbidden {
			forbidden[resource.String()] = resource
		} else {
			failed.Insert(resource.String())
		}
	}
	var sentences []string
	if len(failed) > 0 {
		names := redact.Shorten(strings.Join(sets.List(failed), ", "), maxNamed*30)
		sentences = append(sentences, fmt.Sprintf("Not all %s could be read; dragnet scan shows why.", names))
	}
	if len(forbidden) > 0 {
		names := slices.Sorted(maps.Keys(forbidden))
		names = names[:min(len(names), maxNamed)]
		resources := make([]schema.GroupResource, len(names))
		for i, name := range names {
			resources[i] = forbidden[name]
		}
		sentences = append(sentences, fmt.Sprintf("Dragnet may not list %s, so those are not checked.", strings.Join(names, ", ")),
			cluster.GrantAll("list", resources, "list"))
	}
	return strings.Join(sentences, " ")
}

// Report implements rules.Reporter.
func (c *Controller) Report(stored *rules.Stored) (*v1beta1.ReportStatus, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found, known := c.results[client.ObjectKeyFromObject(stored)]
	if !known || found.uid != stored.UID || found.generation != stored.Generation {
		return nil, false
	}
	return found.status.DeepCopy(), true
}

// Changes implements rules.Reporter.
func (c *Controller) Changes() source.Source {
	return c.changed.Source(func(context.Context) (requests []reconcile.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		for key := range c.unwritten {
			requests = append(requests, reconcile.Request{NamespacedName: key})
		}
		c.unwritten.Clear()
		return requests
	})
}

// Describe implements prometheus.Collector.
func (c *Controller) Describe(out chan<- *prometheus.Desc) {
	out <- violationsGauge
	out <- scannedGauge
}

// Collect implements prometheus.Collector. The system's rules come first, so that no namespace can take their series.
func (c *Controller) Collect(out chan<- prometheus.Metric) {
	c.mu.Lock()
	results, scannedAt := maps.Clone(c.results), c.scannedAt
	c.mu.Unlock()
	if scannedAt.IsZero() || c.Interval == 0 {
		return
	}
	out <- prometheus.MustNewConstMetric(scannedGauge, prometheus.GaugeValue, float64(scannedAt.Unix()))
	series := 0
	for _, system := range []bool{true, false} {
		for r := range c.store.Snapshot().All() {
			status := results[client.ObjectKey{Namespace: r.Namespace, Name: r.Name}].status
			if r.Scope.System == system && series < maxSeries && status != nil && status.Violations != nil {
				count := float64(*status.Violations)
				out <- prometheus.MustNewConstMetric(violationsGauge, prometheus.GaugeValue, count, r.Namespace, r.Name)
				series++
			}
		}
	}
}

package reports

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	openreports "github.com/openreports/reports-api/apis/openreports.io/v1alpha1"

	"dragnet/api/v1beta1"
	"dragnet/controllers/scan"
)

// A report has at most so many results, and so many bytes of them. A thousand namespaces with full reports thus take
// about 5% of etcd's default quota.
const (
	maxResults     = 250
	maxResultBytes = 100 << 10
)

// findings collects what a scan finds, by namespace. That of cluster-scoped objects is "".
type findings struct {
	systemNamespace string
	byNamespace     map[string]*namespaceFindings
}

type namespaceFindings struct {
	// summary counts all, and kept holds the first maxResults in the order of compare.
	summary openreports.ReportSummary
	kept    []*scan.Finding
}

func (f findings) add(found scan.Finding) error {
	in := f.byNamespace[found.Object.Namespace]
	if in == nil {
		in = &namespaceFindings{}
		f.byNamespace[found.Object.Namespace] = in
	}
	found.CountIn(&in.summary)
	at, _ := slices.BinarySearchFunc(in.kept, &found, f.compare)
	if at < maxResults {
		in.kept = slices.Insert(in.kept[:min(len(in.kept), maxResults-1)], at, &found)
	}
	return nil
}

// compare puts first what a full report must not lose. It gives one order, whichever way the objects were listed.
func (f findings) compare(a, b *scan.Finding) int {
	return cmp.Or(cmp.Compare(f.rank(a), f.rank(b)), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Object.Kind, b.Object.Kind),
		cmp.Compare(a.Object.Name, b.Object.Name), cmp.Compare(a.Object.APIVersion, b.Object.APIVersion))
}

var effectOrder = []scan.Effect{scan.Reject, scan.Error, scan.Patch, scan.Except}

// rank goes by whether the rule is the system's, then by the effect, and then by whether the rule enforces.
func (f findings) rank(found *scan.Finding) int {
	rank := 2 * slices.Index(effectOrder, found.Effect)
	if found.Action != v1beta1.Enforce {
		rank++
	}
	if namespace, _, _ := strings.Cut(found.Rule, "/"); namespace != f.systemNamespace {
		rank += 2 * len(effectOrder)
	}
	return rank
}

// results returns those that fit into a report. Each keeps the time that it has among the stored ones.
func (n *namespaceFindings) results(stored []openreports.ReportResult, now time.Time) []openreports.ReportResult {
	since := map[string]int64{}
	for _, result := range stored {
		since[undated(result)] = result.Timestamp.Seconds
	}
	var results []openreports.ReportResult
	size := 0
	for _, found := range n.kept {
		result := found.Result(now)
		text := undated(result)
		size += len(text)
		if size > maxResultBytes {
			break
		}
		result.Timestamp.Seconds = cmp.Or(since[text], result.Timestamp.Seconds)
		results = append(results, result)
	}
	return results
}

func undated(result openreports.ReportResult) string {
	result.Timestamp.Seconds = 0
	text, _ := json.Marshal(result) // it has only strings and numbers
	return string(text)
}

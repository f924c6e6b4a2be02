package scan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	reports "github.com/openreports/reports-api/apis/openreports.io/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// The API groups of reports. Their summaries and results are alike.
const (
	OpenReportsGroup = "openreports.io"
	WGPolicyGroup    = "wgpolicyk8s.io"
)

// isStandingReport reports whether Dragnet keeps an object. A finding on it would keep it in existence.
func isStandingReport(o Object) bool {
	return o.Name == v1beta1.InstallationName && (o.ref().Group == OpenReportsGroup || o.ref().Group == WGPolicyGroup)
}

// CountIn adds the finding to the summary of a report, and returns the word for that kind of result.
func (f *Finding) CountIn(summary *reports.ReportSummary) reports.Result {
	result, count := reports.Result("warn"), &summary.Warn
	switch {
	case f.Effect == Except:
		result, count = "skip", &summary.Skip
	case f.Effect == Error:
		result, count = "error", &summary.Error
	case f.Effect == Reject && f.Action == v1beta1.Enforce:
		result, count = "fail", &summary.Fail
	}
	*count++
	return result
}

// Result returns the finding as an entry of a report. Of FoundIn it has only the kind, so it outlasts the Pod.
func (f *Finding) Result(found time.Time) reports.ReportResult {
	properties := map[string]string{"effect": string(f.Effect), "action": string(f.Action), "operation": string(f.Operation)}
	if f.FoundIn != nil {
		properties["foundIn"] = f.FoundIn.Kind
	}
	o := f.Object
	return reports.ReportResult{
		Source: "dragnet", Policy: f.Rule, Result: f.CountIn(&reports.ReportSummary{}), Scored: true, Description: f.Message,
		Timestamp: metav1.Timestamp{Seconds: found.Unix()}, Properties: properties,
		Subjects: []corev1.ObjectReference{
			{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, UID: types.UID(o.UID)},
		},
	}
}

// maxReportSize keeps a report within the 256 KiB that kubectl apply can keep in an annotation, with
// room for one more result.
const maxReportSize = 200 << 10

// PolicyReportWriter writes a YAML stream of the PolicyReports and ClusterPolicyReports of wgpolicyk8s.io/v1alpha2,
// whose summary and results are those of openreports.io. Each is for one kind in one namespace. It holds one at a
// time, as a list gives the objects of a namespace together.
type PolicyReportWriter struct {
	out io.Writer
	now time.Time
	// written counts the reports of each namespace and kind.
	written map[reportKey]int

	key     reportKey
	summary reports.ReportSummary
	results []*doc.Value
	size    int // of the results as JSON
}

type reportKey struct{ namespace, kind string }

// NewPolicyReportWriter dates every result at now.
func NewPolicyReportWriter(w io.Writer, now time.Time) *PolicyReportWriter {
	return &PolicyReportWriter{out: w, now: now, written: map[reportKey]int{}}
}

// Add takes in a finding.
func (w *PolicyReportWriter) Add(f Finding) error {
	o := f.Object
	if key := (reportKey{o.Namespace, o.Kind}); key != w.key || w.size > maxReportSize {
		if err := w.Close(nil); err != nil {
			return err
		}
		w.key = key
	}
	f.CountIn(&w.summary)
	text, err := json.Marshal(f.Result(w.now))
	result, parseErr := doc.Parse(text)
	w.results, w.size = append(w.results, result), w.size+len(text)
	return cmp.Or(err, parseErr)
}

// Close writes the report that is held.
func (w *PolicyReportWriter) Close(*Summary) error {
	if len(w.results) == 0 {
		return nil
	}
	w.written[w.key]++
	report := reports.Report{
		APIVersion: WGPolicyGroup + "/v1alpha2", Kind: "PolicyReport", Summary: w.summary,
		Namespace: w.key.namespace, Name: fmt.Sprintf("dragnet-%s-%d", strings.ToLower(w.key.kind), w.written[w.key]),
		Labels: map[string]string{"app.kubernetes.io/managed-by": "dragnet"},
	}
	if w.key.namespace == "" {
		report.Kind = "ClusterPolicyReport"
	}
	head, err := doc.FromGo(report)
	if err == nil { // only openreports.io has a source for the whole report
		_, err = fmt.Fprintf(w.out, "---\n%s", yamldoc.Marshal(head.Without("source").With("results", doc.NewList(w.results...))))
	}
	w.summary, w.results, w.size = reports.ReportSummary{}, w.results[:0], 0
	return err
}

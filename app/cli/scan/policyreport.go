package scan

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"dragnet/api/v1beta1"
	"dragnet/core/yamldoc"
)

// maxReportSize keeps a report within the 256 KiB that kubectl apply can keep in an annotation, with
// room for one more result.
const maxReportSize = 200 << 10

// The texts are filled in directly, as encoding each result took longer than finding it.
const (
	reportText = `---
apiVersion: wgpolicyk8s.io/v1alpha2
kind: %s
metadata:
  name: %s%s
  labels: {app.kubernetes.io/managed-by: dragnet}
summary: {pass: 0, fail: %d, warn: %d, error: %d, skip: 0}
results:
%s`
	resultText = `- source: dragnet
  policy: %s
  result: %s
  scored: true
  message: %s
  properties: {effect: %s, action: %s, operation: %s}
  timestamp: {seconds: %d, nanos: 0}
  resources:
  - apiVersion: %s
    kind: %s
    name: %s%s%s
`
)

// PolicyReportWriter writes a YAML stream of the PolicyReports and ClusterPolicyReports of
// wgpolicyk8s.io/v1alpha2, each for one kind in one namespace. It holds one at a time, as a list gives
// the objects of a namespace together.
type PolicyReportWriter struct {
	out  io.Writer
	time int64
	// written counts the reports of each namespace and kind.
	written map[reportKey]int

	key     reportKey
	results []byte
	counts  map[string]int
	// size is at least that of the results as JSON.
	size int
}

type reportKey struct{ namespace, kind string }

// NewPolicyReportWriter dates every result at now.
func NewPolicyReportWriter(w io.Writer, now time.Time) *PolicyReportWriter {
	return &PolicyReportWriter{out: w, time: now.Unix(), written: map[reportKey]int{}, counts: map[string]int{}}
}

// Add takes in a finding.
func (w *PolicyReportWriter) Add(f Finding) error {
	if key := (reportKey{f.Object.Namespace, f.Object.Kind}); key != w.key || w.size > maxReportSize {
		if err := w.flush(); err != nil {
			return err
		}
		w.key = key
	}
	result := "warn"
	if f.Effect == Error {
		result = "error"
	} else if f.Effect == Reject && f.Action == v1beta1.Enforce {
		result = "fail"
	}
	w.counts[result]++
	before, o, message := len(w.results), f.Object, yamldoc.Scalar(f.Message)
	w.results = fmt.Appendf(w.results, resultText, yamldoc.Scalar(f.Rule), result, message, f.Effect, f.Action, f.Operation, w.time,
		yamldoc.Scalar(o.APIVersion), yamldoc.Scalar(o.Kind), yamldoc.Scalar(o.Name), optional("\n    namespace: ", o.Namespace), optional("\n    uid: ", o.UID))
	// JSON has some more quotes, and its escapes can make a message six times as long.
	const quotes = 40
	encoded, err := json.Marshal(f.Message)
	w.size += len(w.results) - before - len(message) + len(encoded) + quotes
	return err
}

func optional(key, value string) string {
	if value == "" {
		return ""
	}
	return key + yamldoc.Scalar(value)
}

// Close writes the last report.
func (w *PolicyReportWriter) Close(*Summary) error { return w.flush() }

func (w *PolicyReportWriter) flush() error {
	if len(w.results) == 0 {
		return nil
	}
	kind := "PolicyReport"
	if w.key.namespace == "" {
		kind = "ClusterPolicyReport"
	}
	w.written[w.key]++
	name := fmt.Sprintf("dragnet-%s-%d", strings.ToLower(w.key.kind), w.written[w.key])
	_, err := fmt.Fprintf(w.out, reportText, kind, yamldoc.Scalar(name), optional("\n  namespace: ", w.key.namespace),
		w.counts["fail"], w.counts["warn"], w.counts["error"], w.results)
	w.results, w.size = w.results[:0], 0
	clear(w.counts)
	return err
}

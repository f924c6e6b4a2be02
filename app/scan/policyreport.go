package scan

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// maxReportSize keeps a report within the 256 KiB that kubectl apply can keep in an annotation, with
// room for one more result. resultSize is what a result takes besides its texts.
const (
	maxReportSize = 200 << 10
	resultSize    = 350
)

// policyReport is a PolicyReport or ClusterPolicyReport of wgpolicyk8s.io/v1alpha2.
type policyReport struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Summary         map[string]int    `json:"summary"`
	Results         []policyResult    `json:"results"`
}

type policyResult struct {
	Source     string            `json:"source"`
	Policy     string            `json:"policy"`
	Result     string            `json:"result"`
	Scored     bool              `json:"scored"`
	Message    string            `json:"message,omitempty"`
	Resources  []Object          `json:"resources"`
	Properties map[string]string `json:"properties"`
	Timestamp  metav1.Timestamp  `json:"timestamp"`
}

// PolicyReportWriter writes a YAML stream of reports, each for one kind in one namespace. It holds one
// at a time, as a list gives the objects of a namespace together.
type PolicyReportWriter struct {
	out  io.Writer
	time metav1.Timestamp
	// written counts the reports of each namespace and name.
	written map[objectKey]int

	key     objectKey
	results []policyResult
	size    int
}

// NewPolicyReportWriter dates every result at now.
func NewPolicyReportWriter(w io.Writer, now time.Time) *PolicyReportWriter {
	return &PolicyReportWriter{out: w, time: metav1.Timestamp{Seconds: now.Unix()}, written: map[objectKey]int{}}
}

// Add takes in a finding.
func (w *PolicyReportWriter) Add(f Finding) error {
	if key := (objectKey{f.Object.Namespace, "dragnet-" + strings.ToLower(f.Object.Kind)}); key != w.key || w.size > maxReportSize {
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
	w.results = append(w.results, policyResult{
		Source: "dragnet", Policy: f.Rule, Result: result, Scored: true, Message: f.Message, Resources: []Object{f.Object}, Timestamp: w.time,
		Properties: map[string]string{"effect": string(f.Effect), "action": string(f.Action), "operation": string(f.Operation)},
	})
	encoded, err := json.Marshal(f.Message) // escapes can make it six times as long
	w.size += resultSize + len(f.Rule) + len(f.Object.Namespace) + len(f.Object.Name) + len(encoded)
	return err
}

// Close writes the last report.
func (w *PolicyReportWriter) Close(*Summary) error { return w.flush() }

func (w *PolicyReportWriter) flush() error {
	if len(w.results) == 0 {
		return nil
	}
	w.written[w.key]++
	report := policyReport{
		TypeMeta: metav1.TypeMeta{APIVersion: "wgpolicyk8s.io/v1alpha2", Kind: "PolicyReport"},
		Metadata: metav1.ObjectMeta{
			Namespace: w.key.namespace, Name: fmt.Sprint(w.key.name, "-", w.written[w.key]),
			Labels: map[string]string{"app.kubernetes.io/managed-by": "dragnet"},
		},
		Summary: map[string]int{"pass": 0, "fail": 0, "warn": 0, "error": 0, "skip": 0},
		Results: w.results,
	}
	if w.key.namespace == "" {
		report.Kind = "ClusterPolicyReport"
	}
	for _, r := range w.results {
		report.Summary[r.Result]++
	}
	data, err := json.Marshal(report)
	if err != nil {
		return err
	}
	w.results, w.size = w.results[:0], 0
	value, err := doc.Parse(data)
	if err == nil {
		_, err = fmt.Fprintf(w.out, "---\n%s", yamldoc.Marshal(value))
	}
	return err
}

package scan

import (
	"bufio"
	"encoding/json"
	"io"
)

// JSONWriter writes one JSON object: the findings as they come, a line each, and then the summary.
type JSONWriter struct {
	out     *bufio.Writer
	encoder *json.Encoder
	started bool
}

// NewJSONWriter writes nothing until there is a finding or a summary.
func NewJSONWriter(w io.Writer) *JSONWriter {
	out := bufio.NewWriterSize(w, 64<<10)
	return &JSONWriter{out: out, encoder: json.NewEncoder(out)}
}

const opening = `{"findings": [` + "\n"

// Add writes a finding.
func (w *JSONWriter) Add(f Finding) error {
	if w.started {
		w.text(",")
	} else {
		w.text(opening + " ")
	}
	w.started = true
	return w.encoder.Encode(f)
}

// Close writes the summary.
func (w *JSONWriter) Close(summary *Summary) error {
	if !w.started {
		w.text(opening)
	}
	w.text(`], "summary": `)
	w.encoder.SetIndent("", "  ")
	if err := w.encoder.Encode(summary); err != nil {
		return err
	}
	w.text("}\n")
	return w.out.Flush()
}

func (w *JSONWriter) text(s string) { _, _ = w.out.WriteString(s) } // the next write reports a failure

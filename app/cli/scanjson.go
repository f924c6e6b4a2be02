package cli

import (
	"bufio"
	"cmp"

	"dragnet/app/cli/scan"
)

// scanJSON prints one JSON object: the findings as they come, a line each, and then the summary.
type scanJSON struct {
	out     *bufio.Writer
	started bool
}

const scanOpening = `{"findings": [` + "\n"

func (w *scanJSON) Add(f scan.Finding) error {
	before := ","
	if !w.started {
		before, w.started = scanOpening+" ", true
	}
	write(w.out, []byte(before))
	return encodeJSON(w.out, f, "")
}

func (w *scanJSON) Close(summary *scan.Summary) error {
	if !w.started {
		write(w.out, []byte(scanOpening))
	}
	write(w.out, []byte(`], "summary": `))
	err := printJSON(w.out, summary)
	write(w.out, []byte("}\n"))
	return cmp.Or(err, w.out.Flush())
}

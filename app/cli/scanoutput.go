package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"dragnet/api/v1beta1"
	"dragnet/controllers/scan"
)

// scanText prints a scan for people: by rule, then by namespace, with a few objects of each.
type scanText struct{ out io.Writer }

func (scanText) Add(scan.Finding) error { return nil }

func (t scanText) Close(s *scan.Summary) error {
	out := page{bufio.NewWriter(t.out), paletteFor(t.out)}
	for groups := s.Groups; len(groups) > 0; out.line() {
		first, count, total := groups[0], 0, 0
		for ; count < len(groups) && groups[count].Rule == first.Rule && groups[count].Effect == first.Effect; count++ {
			total += groups[count].Objects
		}
		out.line(out.paint(bold, first.Rule), " ", headline(out.palette, first, total))
		for _, group := range groups[:count] {
			out.line("  ", out.paint(cyan, cmp.Or(group.Namespace, "(cluster-scoped)")), fmt.Sprint(": ", group.Objects))
			for _, f := range group.Examples {
				out.line("    ", printable(describeFinding(f)))
			}
			if more := group.Objects - len(group.Examples); more > 0 && len(group.Examples) > 0 {
				out.line("    ", out.paint(dim, fmt.Sprintf("and %d more", more)))
			}
		}
		groups = groups[count:]
	}
	totals := fmt.Sprintf("%d rejected, %d patched, %d warned or audited, %d with errors", s.Rejected, s.Patched, s.Warned, s.Errors)
	if s.Excepted > 0 {
		totals += fmt.Sprintf(", %d excepted", s.Excepted)
	}
	if s.Generating > 0 {
		totals += fmt.Sprintf(", %d with generated objects", s.Generating)
	}
	out.line(fmt.Sprintf("Scanned %s with %s: %s.", counted(s.Objects, "object"), counted(s.Rules, "rule"), totals))
	return out.Flush()
}

func describeFinding(f scan.Finding) string {
	text := f.Object.Kind + " " + f.Object.Name
	if f.FoundIn != nil {
		text += " (in " + f.FoundIn.Kind + " " + f.FoundIn.Name + ")"
	}
	return strings.TrimSuffix(text+": "+f.Message, ": ")
}

func headline(p palette, group *scan.Group, total int) string {
	text, c := "would "+string(group.Effect)+" "+counted(total, "object"), red
	switch group.Effect {
	case scan.Except:
		return p.paint(cyan, "has exceptions for "+counted(total, "object"))
	case scan.Error:
		text = "fails on " + counted(total, "object")
	case scan.Generate:
		text = "would generate for " + counted(total, "object")
	}
	if group.Action != v1beta1.Enforce {
		text += " (" + string(group.Action) + ")"
	}
	if group.Action != v1beta1.Enforce || group.Effect == scan.Patch || group.Effect == scan.Generate {
		c = yellow
	}
	return p.paint(c, text)
}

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

// progressBar redraws one line of a terminal.
type progressBar struct {
	out io.Writer
	on  bool
}

func (b progressBar) show(p scan.Progress) {
	const cells = 24
	done := cells * (p.List*max(p.Total, 1) + p.Done) / (p.Lists * max(p.Total, 1))
	b.draw(fmt.Sprintf("[%-*s] list %d of %d, %s: %d of %d", cells, strings.Repeat("=", done),
		p.List+1, p.Lists, printable(p.What), p.Done, p.Total))
}

func (b progressBar) clear() { b.draw("") }

func (b progressBar) draw(text string) {
	if !b.on {
		return
	}
	// A line that wrapped could not be drawn over.
	if file, ok := b.out.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			text = text[:min(len(text), width-1)]
		}
	}
	_, _ = fmt.Fprint(b.out, "\r\x1b[K", text)
}

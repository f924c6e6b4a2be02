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
	"dragnet/app/scan"
)

// scanText prints a scan for people: by rule, then by namespace, with a few objects of each.
type scanText struct{ out io.Writer }

func (scanText) Add(scan.Finding) error { return nil }

func (t scanText) Close(s *scan.Summary) error {
	out, p := bufio.NewWriter(t.out), paletteFor(t.out)
	line := func(parts ...string) { write(out, []byte(strings.Join(parts, "")+"\n")) }
	for groups := s.Groups; len(groups) > 0; line() {
		first, count, total := groups[0], 0, 0
		for ; count < len(groups) && groups[count].Rule == first.Rule && groups[count].Effect == first.Effect; count++ {
			total += groups[count].Objects
		}
		line(p.paint(bold, first.Rule), " ", headline(p, first, total))
		for _, group := range groups[:count] {
			line("  ", p.paint(cyan, cmp.Or(group.Namespace, "(cluster-scoped)")), fmt.Sprint(": ", group.Objects))
			for _, f := range group.Examples {
				line("    ", printable(strings.TrimSuffix(f.Object.Kind+" "+f.Object.Name+": "+f.Message, ": ")))
			}
			if more := group.Objects - len(group.Examples); more > 0 && len(group.Examples) > 0 {
				line("    ", p.paint(dim, fmt.Sprintf("and %d more", more)))
			}
		}
		groups = groups[count:]
	}
	line(fmt.Sprintf("Scanned %s with %s: %d rejected, %d patched, %d warned or audited, %d with errors.",
		counted(s.Objects, "object"), counted(s.Rules, "rule"), s.Rejected, s.Patched, s.Warned, s.Errors))
	return out.Flush()
}

func headline(p palette, group *scan.Group, total int) string {
	text, c := "would "+string(group.Effect)+" "+counted(total, "object"), red
	if group.Effect == scan.Error {
		text = "fails on " + counted(total, "object")
	}
	if group.Action != v1beta1.Enforce {
		text += " (" + string(group.Action) + ")"
	}
	if group.Action != v1beta1.Enforce || group.Effect == scan.Patch {
		c = yellow
	}
	return p.paint(c, text)
}

// progressBar redraws one line of a terminal.
type progressBar struct {
	out io.Writer
	on  bool
}

func (b progressBar) show(p scan.Progress) {
	const cells = 24
	done := cells * (p.List*max(p.Total, 1) + p.Done) / (p.Lists * max(p.Total, 1))
	b.draw(fmt.Sprintf("[%-*s] list %d of %d, %s: %d of %d", cells, strings.Repeat("=", done), p.List+1, p.Lists, printable(p.What), p.Done, p.Total))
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

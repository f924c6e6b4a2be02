package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/app/cli/scan"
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
				out.line("    ", printable(strings.TrimSuffix(f.Object.Kind+" "+f.Object.Name+": "+f.Message, ": ")))
			}
			if more := group.Objects - len(group.Examples); more > 0 && len(group.Examples) > 0 {
				out.line("    ", out.paint(dim, fmt.Sprintf("and %d more", more)))
			}
		}
		groups = groups[count:]
	}
	out.line(fmt.Sprintf("Scanned %s with %s: %d rejected, %d patched, %d warned or audited, %d with errors.",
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

package manifest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// contextLines is what diff -u shows around a change.
const contextLines = 3

// Diff returns a unified diff, or "" if nothing differs. It compares the texts piece by piece:
// before[i] with after[i]. Every piece but the last must end its last line.
//
// udiff.Unified would take quadratic time over a long file with many changes, and would give up on
// finding them one by one. So it only compares short stretches, and the hunks are written here.
func Diff(beforeName, afterName string, before, after []string) string {
	var d differ
	for i := range before {
		d.compare(before[i], after[i])
	}
	if len(d.changes) == 0 {
		return ""
	}
	var out strings.Builder
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", beforeName, afterName)
	for changes := d.changes; len(changes) > 0; {
		n := 1
		for n < len(changes) && changes[n].Start-changes[n-1].End <= 2*contextLines {
			n++
		}
		d.writeHunk(&out, changes[:n])
		changes = changes[n:]
	}
	return out.String()
}

type differ struct {
	before, after []string // lines
	changes       []lcs.Diff
}

// compare adds a piece. It compares the stretches between the lines that each side has once, such as
// the names of a List's items.
func (d *differ) compare(before, after string) {
	i, j := len(d.before), len(d.after)
	d.before = slices.AppendSeq(d.before, strings.Lines(before))
	d.after = slices.AppendSeq(d.after, strings.Lines(after))
	iEnd, jEnd := len(d.before), len(d.after)
	for i < iEnd && j < jEnd && d.before[i] == d.after[j] {
		i, j = i+1, j+1
	}
	for i < iEnd && j < jEnd && d.before[iEnd-1] == d.after[jEnd-1] {
		iEnd, jEnd = iEnd-1, jEnd-1
	}
	compareUpTo := func(iEnd, jEnd int) {
		if !slices.Equal(d.before[i:iEnd], d.after[j:jEnd]) {
			for _, c := range lcs.DiffLines(d.before[i:iEnd], d.after[j:jEnd]) {
				d.changes = append(d.changes, lcs.Diff{
					Start: i + c.Start, End: i + c.End, ReplStart: j + c.ReplStart, ReplEnd: j + c.ReplEnd,
				})
			}
		}
		i, j = iEnd, jEnd
	}
	uniqueBefore, uniqueAfter := uniqueLines(d.before[:iEnd], i), uniqueLines(d.after[:jEnd], j)
	for at := i; at < iEnd; at++ {
		if other, found := uniqueAfter[d.before[at]]; found && other >= j && uniqueBefore[d.before[at]] == at {
			compareUpTo(at, other)
		}
	}
	compareUpTo(iEnd, jEnd)
}

// uniqueLines maps the lines from an index on to their index, or to -1 if they repeat.
func uniqueLines(lines []string, from int) map[string]int {
	places := map[string]int{}
	for at := from; at < len(lines); at++ {
		if _, again := places[lines[at]]; again {
			places[lines[at]] = -1
		} else {
			places[lines[at]] = at
		}
	}
	return places
}

func (d *differ) writeHunk(out *strings.Builder, changes []lcs.Diff) {
	first, last := changes[0], changes[len(changes)-1]
	lead, trail := min(contextLines, first.Start), min(contextLines, len(d.before)-last.End)
	span := func(start, end int) string {
		count := lead + end - start + trail
		return fmt.Sprintf("%d,%d", start-lead+min(count, 1), count) // an empty span is named by the line before it
	}
	fmt.Fprintf(out, "@@ -%s +%s @@\n", span(first.Start, last.End), span(first.ReplStart, last.ReplEnd))

	write := func(mark byte, lines []string) {
		for _, line := range lines {
			out.WriteByte(mark)
			out.WriteString(line)
			if !strings.HasSuffix(line, "\n") {
				out.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	at := first.Start - lead
	for _, c := range changes {
		write(' ', d.before[at:c.Start])
		write('-', d.before[c.Start:c.End])
		write('+', d.after[c.ReplStart:c.ReplEnd])
		at = c.End
	}
	write(' ', d.before[at:at+trail])
}

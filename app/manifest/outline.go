package manifest

import (
	"fmt"
	"slices"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// Outline shows how two values differ, as YAML for people to read, or returns "". Lines begin with
// "- ", "+ " or, for the keys that lead to a change, two spaces. The order of keys does not count.
func Outline(before, after *doc.Value) string {
	var o outliner
	switch {
	case doc.Equal(before, after):
	case sameContainer(before, after):
		o.container(before, after, 0)
	default:
		o.value('-', before, 0)
		o.value('+', after, 0)
	}
	return o.String()
}

type outliner struct{ strings.Builder }

// sameContainer reports whether a and b are both maps or both lists, and neither is empty.
func sameContainer(a, b *doc.Value) bool { return a.Kind() == b.Kind() && a.Len() > 0 && b.Len() > 0 }

func (o *outliner) line(mark byte, indent int, text string) {
	fmt.Fprintf(o, "%c %*s%s\n", mark, indent, "", strings.TrimSuffix(text, "\n"))
}

func (o *outliner) value(mark byte, v *doc.Value, indent int) {
	if v == nil {
		return
	}
	for line := range strings.Lines(string(defaultStyle.Marshal(v, 0))) {
		o.line(mark, indent, line)
	}
}

// replacement shows the old and the new entry in full.
func (o *outliner) replacement(kind doc.Kind, c doc.Pair, indent int) {
	o.value('-', wrap(kind, c.Key, c.Was), indent)
	o.value('+', wrap(kind, c.Key, c.Now), indent)
}

func (o *outliner) container(before, after *doc.Value, indent int) {
	if before.Kind() == doc.List {
		o.items(slices.Collect(doc.Pairs(before, after)), indent)
		return
	}
	for c := range doc.Pairs(before, after) {
		o.member(c, indent)
	}
}

func (o *outliner) member(c doc.Pair, indent int) {
	switch {
	case doc.Equal(c.Was, c.Now):
	case sameContainer(c.Was, c.Now):
		o.line(' ', indent, yamldoc.Scalar(c.Key)+":")
		if c.Was.Kind() == doc.Object {
			indent += 2
		}
		o.container(c.Was, c.Now, indent)
	case strings.Contains(c.Was.Text(), "\n") && strings.Contains(c.Now.Text(), "\n"):
		o.line(' ', indent, yamldoc.Scalar(c.Key)+": |")
		_, hunks, _ := strings.Cut(Diff("", "", []string{c.Was.Text()}, []string{c.Now.Text()}), "+++ \n")
		for line := range strings.Lines(hunks) {
			if line[0] == '@' || line[0] == '\\' {
				line = " " + line
			}
			o.line(line[0], indent+2, line[1:])
		}
	default:
		o.replacement(doc.Object, c, indent)
	}
}

func (o *outliner) items(changes []doc.Pair, indent int) {
	index, unchanged := 0, 0
	for i, c := range changes {
		same := doc.Equal(c.Was, c.Now)
		if same {
			unchanged++
		}
		if unchanged > 0 && (!same || i == len(changes)-1) {
			o.line(' ', indent, fmt.Sprintf("# %d unchanged", unchanged))
			unchanged = 0
		}
		if !same {
			o.item(index, c, indent)
		}
		if c.Was != nil {
			index++
		}
	}
}

func (o *outliner) item(index int, c doc.Pair, indent int) {
	name := c.Was.Get("name")
	switch {
	case !sameContainer(c.Was, c.Now) || !doc.Equal(name, c.Now.Get("name")):
		o.replacement(doc.List, c, indent)
		return
	case name.Kind() == doc.String:
		o.line(' ', indent, "- name: "+yamldoc.Scalar(name.Text()))
	default:
		o.line(' ', indent, fmt.Sprintf("- # item %d", index))
	}
	o.container(c.Was, c.Now, indent+2)
}

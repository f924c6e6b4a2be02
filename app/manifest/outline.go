package manifest

import (
	"fmt"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// Outline shows how two values differ, as YAML for people to read, or returns "". Lines begin with
// "- ", "+ " or, for the keys that lead to a change, two spaces. The order of keys does not count.
func Outline(before, after *doc.Value) string {
	var o outliner
	if alike(before, after) {
		o.inside(before, after, 0)
	} else if !doc.Equal(before, after) {
		o.write('-', before, 0)
		o.write('+', after, 0)
	}
	return o.String()
}

type outliner struct{ strings.Builder }

// alike reports whether it is worth looking inside two values.
func alike(a, b *doc.Value) bool { return a.Kind() == b.Kind() && a.Len() > 0 && b.Len() > 0 }

func (o *outliner) line(mark byte, indent int, text string) {
	fmt.Fprintf(o, "%c %*s%s\n", mark, indent, "", text)
}

func (o *outliner) write(mark byte, v *doc.Value, indent int) {
	if v == nil {
		return
	}
	var text strings.Builder
	style{mapIndent: 2, blockScalars: true}.writeBlock(&text, v, -len("- "), true, 0)
	for line := range strings.SplitSeq(text.String()[1:], "\n") {
		o.line(mark, indent, line)
	}
}

func (o *outliner) inside(before, after *doc.Value, indent int) {
	switch {
	case doc.Equal(before, after):
	case before.Kind() == doc.List:
		o.items(before, after, indent)
	default:
		fresh := byKey(after)
		for _, m := range before.Members() {
			o.member(m.Key, m.Value, fresh[m.Key], indent)
			delete(fresh, m.Key)
		}
		for _, m := range after.Members() {
			if fresh[m.Key] != nil {
				o.member(m.Key, nil, m.Value, indent)
			}
		}
	}
}

func (o *outliner) member(key string, before, after *doc.Value, indent int) {
	switch {
	case doc.Equal(before, after):
	case alike(before, after):
		o.line(' ', indent, yamldoc.Scalar(key)+":")
		if before.Kind() == doc.Object {
			indent += 2
		}
		o.inside(before, after, indent)
	case strings.Contains(before.Text(), "\n") && strings.Contains(after.Text(), "\n"):
		o.line(' ', indent, yamldoc.Scalar(key)+": |")
		hunks := strings.SplitAfterN(Diff("", "", []string{before.Text()}, []string{after.Text()}), "\n", 3)[2]
		for line := range strings.Lines(hunks) {
			if line = strings.TrimSuffix(line, "\n"); line[0] == '@' || line[0] == '\\' {
				o.line(' ', indent+2, line)
			} else {
				o.line(line[0], indent+2, line[1:])
			}
		}
	default:
		if before != nil {
			o.write('-', doc.NewObject().With(key, before), indent)
		}
		if after != nil {
			o.write('+', doc.NewObject().With(key, after), indent)
		}
	}
}

func (o *outliner) items(before, after *doc.Value, indent int) {
	p, unchanged := planList(before, after), 0
	skip := func() {
		if unchanged > 0 {
			o.line(' ', indent, fmt.Sprintf("# %d unchanged", unchanged))
		}
		unchanged = 0
	}
	for i := 0; i <= len(p.steps); i++ {
		for _, added := range p.added[i] {
			skip()
			o.write('+', doc.NewList(added.Value), indent)
		}
		if i == len(p.steps) {
			break
		}
		if doc.Equal(before.At(i), p.steps[i].now) {
			unchanged++
			continue
		}
		skip()
		o.item(i, before.At(i), p.steps[i].now, indent)
	}
	skip()
}

func (o *outliner) item(index int, before, after *doc.Value, indent int) {
	name := before.Get("name")
	if !alike(before, after) || !doc.Equal(name, after.Get("name")) {
		o.write('-', doc.NewList(before), indent)
		if after != nil {
			o.write('+', doc.NewList(after), indent)
		}
		return
	}
	if name.Kind() == doc.String {
		o.line(' ', indent, "- name: "+yamldoc.Scalar(name.Text()))
	} else {
		o.line(' ', indent, fmt.Sprintf("- # item %d", index))
	}
	o.inside(before, after, indent+2)
}

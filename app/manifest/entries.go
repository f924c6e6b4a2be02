package manifest

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"dragnet/core/doc"
)

// entry is a key with its value, or an item of a list.
type entry struct {
	key, value *yaml.Node // key is nil for an item
	inFlow     bool       // it stands between brackets or braces

	start  int // where the key, or the dash, begins
	mark   int // the offset after the colon or dash
	indent int // the column of start, outside brackets and braces
}

// entries finds the entries of a map or list that is not empty.
func (ed *editor) entries(n *yaml.Node) []entry {
	entries := make([]entry, 0, len(n.Content))
	for i, child := range n.Content {
		e := entry{value: child, inFlow: isFlow(n)}
		switch {
		case n.Kind == yaml.MappingNode && i%2 == 0:
			continue
		case n.Kind == yaml.MappingNode:
			e.key = n.Content[i-1]
			e.start, e.mark = ed.keySpan(e.key)
		case e.inFlow:
			e.start = ed.start(child)
		case i == 0:
			e.start = ed.content(n)
		default:
			e.start = ed.nextToken(ed.end(n.Content[i-1]))
		}
		if e.key == nil {
			e.mark = e.start + len("-")
		}
		if !e.inFlow {
			e.indent = ed.column(e.start)
		}
		entries = append(entries, e)
	}
	return entries
}

// keySpan returns where a key begins, with the "? " that a very long one has, and where it ends, with its colon.
func (ed *editor) keySpan(key *yaml.Node) (start, end int) {
	start, end = ed.start(key), ed.end(key)
	if ed.at(start-2) == '?' && ed.at(start-1) == ' ' {
		start -= 2
	}
	if colon := ed.nextToken(end); ed.at(colon) == ':' {
		end = colon + 1
	}
	return start, end
}

// editEntries edits the map or list that is parent's value.
func (ed *editor) editEntries(parent entry, changes []doc.Pair, now *doc.Value) {
	n := parent.value
	keepsAny := slices.ContainsFunc(changes, func(c doc.Pair) bool { return c.Was != nil && c.Now != nil })
	if !keepsAny || isBarePair(n) && len(changes) > 1 {
		ed.replace(parent, now)
		return
	}
	entries := ed.entries(n)
	leadingRemovals := slices.IndexFunc(changes, func(c doc.Pair) bool { return c.Now != nil })
	if leadingRemovals > 0 {
		// What follows moves up, because the first entry may share its line with a dash or a brace.
		end := entries[leadingRemovals].start
		if !isFlow(n) {
			end = ed.skipSpace(ed.entryEnd(entries[leadingRemovals-1]))
		}
		ed.edit(entries[0].start, end, "")
	}
	i := 0 // the next old entry
	for _, c := range changes {
		switch {
		case c.Was == nil:
			ed.insert(parent, entries, i, c)
			continue
		case c.Now != nil:
			ed.value(entries[i], c.Was, c.Now)
		default:
			ed.markStale(entries[i].key)
			ed.markStale(entries[i].value)
			if i > leadingRemovals {
				ed.remove(entries[i-1], entries[i])
			}
		}
		i++
	}
}

// entryEnd returns where an entry ends. Outside brackets and braces, that is after its comment.
func (ed *editor) entryEnd(e entry) int {
	switch {
	case !e.inFlow:
		return ed.lineEnd(ed.end(e.value))
	case e.key != nil && isEmpty(e.value) && e.value.Anchor == "":
		return e.mark
	}
	return ed.end(e.value)
}

// remove takes out an entry that is not the first. Comments on lines of their own stay.
func (ed *editor) remove(previous, e entry) {
	start, ownLine := ed.breakBefore(e.start)
	if e.inFlow || !ownLine {
		start = ed.entryEnd(previous)
	}
	ed.edit(start, ed.entryEnd(e), "")
}

// insert adds a new entry before the one at an index, or after the last.
func (ed *editor) insert(parent entry, entries []entry, index int, c doc.Pair) {
	neighbour := entries[max(index-1, 0)]
	separator := newline(neighbour.indent)
	if neighbour.inFlow {
		separator = ", "
		if _, ownLine := ed.breakBefore(neighbour.start); ownLine {
			separator = "," + newline(ed.column(neighbour.start))
		}
	}
	text := ed.entryText(c, neighbour)
	switch {
	case index > 0:
		ed.add(ed.entryEnd(neighbour), separator+text)
	case !neighbour.inFlow && ed.lineEnd(parent.mark) < neighbour.start: // above the first item's comment
		ed.add(ed.lineEnd(parent.mark), separator+text)
	default:
		ed.add(neighbour.start, text+separator)
	}
}

func newline(indent int) string { return "\n" + strings.Repeat(" ", indent) }

// replace writes a whole value again. A comment on its first line stays there.
func (ed *editor) replace(e entry, now *doc.Value) {
	n := e.value
	ed.markStale(n)
	start, end := ed.start(n), ed.end(n)
	if e.inFlow {
		text := ed.flowText(now, n)
		if e.key != nil && isEmpty(n) {
			ed.edit(ed.end(e.key), ed.entryEnd(e), ": "+text)
		} else {
			ed.edit(start, end, text)
		}
		return
	}

	text := ed.valueText(now, e)
	firstLine, _, multiline := strings.Cut(text, "\n")
	if !multiline && !isBlock(n) && !isEmpty(n) {
		ed.edit(start, end, strings.TrimPrefix(text, " "))
		return
	}
	comment := ed.comment(end)
	if isBlock(n) {
		comment = ed.comment(e.mark)
	}
	ed.edit(e.mark, ed.lineEnd(end), firstLine+comment+text[len(firstLine):])
}

// comment returns the comment, with the space before it, that ends the line of an offset. It takes
// the rest of the line to hold no scalar.
func (ed *editor) comment(at int) string {
	rest := string(ed.text[min(at, len(ed.text)):min(ed.lineEnd(at), len(ed.text))])
	if before, _, found := strings.Cut(rest, " #"); found {
		return rest[len(strings.TrimRight(before, " ")):]
	}
	return ""
}

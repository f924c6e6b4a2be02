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
func (s *editor) entries(n *yaml.Node) []entry {
	entries := make([]entry, 0, len(n.Content))
	for i, child := range n.Content {
		e := entry{value: child, inFlow: isFlow(n)}
		switch {
		case n.Kind == yaml.MappingNode && i%2 == 0:
			continue
		case n.Kind == yaml.MappingNode:
			e.key = n.Content[i-1]
			e.start, e.mark = s.keySpan(e.key)
		case e.inFlow:
			e.start = s.start(child)
		case i == 0:
			e.start = s.content(n)
		default:
			e.start = s.nextToken(s.end(n.Content[i-1]))
		}
		if e.key == nil {
			e.mark = e.start + len("-")
		}
		if !e.inFlow {
			e.indent = s.column(e.start)
		}
		entries = append(entries, e)
	}
	return entries
}

// keySpan returns where a key begins, with the "? " that a very long one has, and where it ends, with its colon.
func (s *editor) keySpan(key *yaml.Node) (start, end int) {
	start, end = s.start(key), s.end(key)
	if s.at(start-2) == '?' && s.at(start-1) == ' ' {
		start -= 2
	}
	if colon := s.nextToken(end); s.at(colon) == ':' {
		end = colon + 1
	}
	return start, end
}

// editEntries edits the map or list that is parent's value.
func (s *editor) editEntries(parent entry, changes []change, now *doc.Value) {
	n := parent.value
	keepsAny := slices.ContainsFunc(changes, func(c change) bool { return c.was != nil && c.now != nil })
	if !keepsAny || isBarePair(n) && len(changes) > 1 {
		s.replace(parent, now)
		return
	}
	entries := s.entries(n)
	leadingRemovals := slices.IndexFunc(changes, func(c change) bool { return c.now != nil })
	if leadingRemovals > 0 {
		// What follows moves up, because the first entry may share its line with a dash or a brace.
		end := entries[leadingRemovals].start
		if !isFlow(n) {
			end = s.skipSpace(s.entryEnd(entries[leadingRemovals-1]))
		}
		s.edit(entries[0].start, end, "")
	}
	i := 0 // the next old entry
	for _, c := range changes {
		switch {
		case c.was == nil:
			s.insert(parent, entries, i, c)
			continue
		case c.now != nil:
			s.value(entries[i], c.was, c.now)
		default:
			s.markStale(entries[i].key)
			s.markStale(entries[i].value)
			if i > leadingRemovals {
				s.remove(entries[i-1], entries[i])
			}
		}
		i++
	}
}

// entryEnd returns where an entry ends. Outside brackets and braces, that is after its comment.
func (s *editor) entryEnd(e entry) int {
	switch {
	case !e.inFlow:
		return s.lineEnd(s.end(e.value))
	case e.key != nil && isEmpty(e.value) && e.value.Anchor == "":
		return e.mark
	}
	return s.end(e.value)
}

// remove takes out an entry that is not the first. Comments on lines of their own stay.
func (s *editor) remove(previous, e entry) {
	start, ownLine := s.breakBefore(e.start)
	if e.inFlow || !ownLine {
		start = s.entryEnd(previous)
	}
	s.edit(start, s.entryEnd(e), "")
}

// insert adds a new entry before the one at an index, or after the last.
func (s *editor) insert(parent entry, entries []entry, index int, c change) {
	neighbour := entries[max(index-1, 0)]
	separator := newline(neighbour.indent)
	if neighbour.inFlow {
		separator = ", "
		if _, ownLine := s.breakBefore(neighbour.start); ownLine {
			separator = "," + newline(s.column(neighbour.start))
		}
	}
	text := s.entryText(c, neighbour)
	switch {
	case index > 0:
		s.add(s.entryEnd(neighbour), separator+text)
	case !neighbour.inFlow && s.lineEnd(parent.mark) < neighbour.start: // above the first item's comment
		s.add(s.lineEnd(parent.mark), separator+text)
	default:
		s.add(neighbour.start, text+separator)
	}
}

func newline(indent int) string { return "\n" + strings.Repeat(" ", indent) }

// replace writes a whole value again. A comment on its first line stays there.
func (s *editor) replace(e entry, now *doc.Value) {
	n := e.value
	s.markStale(n)
	start, end := s.start(n), s.end(n)
	if e.inFlow {
		text := s.flowText(now, n)
		if e.key != nil && isEmpty(n) {
			s.edit(s.end(e.key), s.entryEnd(e), ": "+text)
		} else {
			s.edit(start, end, text)
		}
		return
	}

	text := s.valueText(now, e)
	firstLine, _, multiline := strings.Cut(text, "\n")
	if !multiline && !isBlock(n) && !isEmpty(n) {
		s.edit(start, end, strings.TrimPrefix(text, " "))
		return
	}
	comment := s.comment(end)
	if isBlock(n) {
		comment = s.comment(e.mark)
	}
	s.edit(e.mark, s.lineEnd(end), firstLine+comment+text[len(firstLine):])
}

// comment returns the comment, with the space before it, that ends the line of an offset. It takes
// the rest of the line to hold no scalar.
func (s *editor) comment(at int) string {
	rest := string(s.text[min(at, len(s.text)):min(s.lineEnd(at), len(s.text))])
	if before, _, found := strings.Cut(rest, " #"); found {
		return rest[len(strings.TrimRight(before, " ")):]
	}
	return ""
}

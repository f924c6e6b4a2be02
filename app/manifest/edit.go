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
func (s *splicer) entries(n *yaml.Node) []entry {
	var entries []entry
	if n.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(n.Content, 2) {
			e := entry{key: pair[0], value: pair[1], start: s.start(pair[0]), mark: s.end(pair[0])}
			if s.at(e.start-1) == ' ' && s.at(e.start-2) == '?' { // as encoders write a very long key
				e.start -= 2
			}
			if colon := s.nextToken(e.mark); s.at(colon) == ':' {
				e.mark = colon + 1
			}
			entries = append(entries, e)
		}
	} else {
		for i, item := range n.Content {
			e := entry{value: item}
			switch {
			case isFlow(n):
				e.start = s.start(item)
			case i == 0:
				e.start = s.content(n)
			default:
				e.start = s.nextToken(s.end(n.Content[i-1]))
			}
			e.mark = e.start + 1
			entries = append(entries, e)
		}
	}
	indent := 0
	if !isFlow(n) {
		indent = s.column(entries[0].start)
	}
	for i := range entries {
		entries[i].inFlow, entries[i].indent = isFlow(n), indent
	}
	return entries
}

// carryOut edits the map or list that is parent's value.
func (s *splicer) carryOut(parent entry, p plan, now *doc.Value) {
	n := parent.value
	first := slices.IndexFunc(p.steps, step.keeps)
	if first < 0 || isBarePair(n) && len(p.added) > 0 {
		s.replace(parent, now)
		return
	}
	entries := s.entries(n)
	if first > 0 {
		// What follows moves up, because the first entry may share its line with a dash or a brace.
		end := entries[first].start
		if !isFlow(n) {
			end = s.skipSpace(s.entryEnd(entries[first-1]))
		}
		s.edit(entries[0].start, end, "")
	}
	for i, e := range entries {
		s.insert(parent, entries, i, p.added[i])
		switch st := p.steps[i]; {
		case !st.keeps():
			s.forget(e.key)
			s.forget(e.value)
			if i > first {
				s.remove(entries[i-1], e)
			}
		case st.was != nil:
			s.value(e, st.was, st.now)
		}
	}
	s.insert(parent, entries, len(entries), p.added[len(entries)])
}

// entryEnd returns where an entry ends. Outside brackets and braces, that is after its comment.
func (s *splicer) entryEnd(e entry) int {
	switch {
	case !e.inFlow:
		return s.lineEnd(s.end(e.value))
	case e.key != nil && isEmpty(e.value) && e.value.Anchor == "":
		return e.mark
	}
	return s.end(e.value)
}

// remove takes out an entry that is not the first. Comments on lines of their own stay.
func (s *splicer) remove(previous, e entry) {
	start, ownLine := s.breakBefore(e.start)
	if e.inFlow || !ownLine {
		start = s.entryEnd(previous)
	}
	s.edit(start, s.entryEnd(e), "")
}

// insert adds members, or items, before the entry at an index, or after the last.
func (s *splicer) insert(parent entry, entries []entry, index int, members []doc.Member) {
	neighbour := entries[max(index-1, 0)]
	for _, member := range members {
		text, separator := s.style.entry(member, neighbour), newline(neighbour.indent)
		if neighbour.inFlow {
			separator = ", "
			if _, ownLine := s.breakBefore(neighbour.start); ownLine {
				separator = "," + newline(s.column(neighbour.start))
			}
		}
		at := neighbour.start
		switch {
		case index > 0:
			at, text = s.entryEnd(neighbour), separator+text
		case !neighbour.inFlow && s.lineEnd(parent.mark) < at: // above the first item's comment
			at, text = s.lineEnd(parent.mark), separator+text
		default:
			text += separator
		}
		s.edit(at, at, text)
	}
}

// replace writes a value anew. A comment on its first line stays there.
func (s *splicer) replace(e entry, now *doc.Value) {
	n := e.value
	s.forget(n)
	start, end := s.start(n), s.end(n)
	if e.inFlow {
		text := s.style.flow(now, n)
		if e.key != nil && isEmpty(n) {
			start, end, text = s.end(e.key), s.entryEnd(e), ": "+text
		}
		s.edit(start, end, text)
		return
	}

	text := s.style.block(now, e)
	head, body, multiline := strings.Cut(text, "\n")
	if !multiline && !isBlock(n) && !isEmpty(n) {
		s.edit(start, end, strings.TrimPrefix(text, " "))
		return
	}
	comment := s.comment(end)
	if isBlock(n) {
		comment = s.comment(e.mark)
	}
	if text = head + comment; multiline {
		text += "\n" + body
	}
	s.edit(e.mark, s.lineEnd(end), text)
}

// comment returns the comment, with the space before it, that ends the line of an offset. It takes
// the rest of the line to hold no scalar.
func (s *splicer) comment(at int) string {
	rest := string(s.text[min(at, len(s.text)):min(s.lineEnd(at), len(s.text))])
	if before, _, found := strings.Cut(rest, " #"); found {
		return rest[len(strings.TrimRight(before, " ")):]
	}
	return ""
}

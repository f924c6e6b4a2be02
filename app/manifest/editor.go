package manifest

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// editor walks a document in the order of its text, and copies it with the changes made.
type editor struct {
	*source
	style yamldoc.Style

	out  []byte
	done int // the text before this offset is dealt with
	crlf bool

	// visitAll is set if an unchanged value may still need new text.
	visitAll bool
	// stale holds the anchored nodes that changed or are gone. Their aliases are written out.
	stale map[*yaml.Node]bool
	// newValues holds the new values of those that still have their anchor. An alias that is to have the same stays.
	newValues map[*yaml.Node]*doc.Value
}

// editText edits the text of root, which reads as was, to read as now. The caller checks that it does.
func editText(text []byte, root *yaml.Node, was, now *doc.Value, blockScalars bool) []byte {
	s := &editor{
		source:    newSource(terminated(text)),
		style:     styleOf(root),
		out:       make([]byte, 0, len(text)+len(text)/4),
		crlf:      usesCRLF(text),
		visitAll:  !blockScalars || bytes.IndexByte(text, '&') >= 0,
		stale:     map[*yaml.Node]bool{},
		newValues: map[*yaml.Node]*doc.Value{},
	}
	s.style.NoBlockScalars = !blockScalars
	// The changes of a map are chosen before its values are visited, so its << may name an anchor that turns out
	// to be stale. The next pass knows that. Two passes are usual; the bound keeps a long chain of anchors quick.
	const maxPasses = 5
	for known, pass := -1, 0; known < len(s.stale) && pass < maxPasses; pass++ {
		known = len(s.stale)
		s.out, s.done = s.out[:0], 0
		s.value(entry{value: root}, was, now)
	}
	return append(s.out, s.text[s.done:]...)
}

// edit replaces a span. Edits come in the order of the text.
func (s *editor) edit(start, end int, text string) {
	start = min(max(start, s.done), len(s.text))
	if s.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	s.out = append(append(s.out, s.text[s.done:start]...), text...)
	s.done = min(max(end, start), len(s.text))
}

func (s *editor) add(at int, text string) { s.edit(at, at, text) }

func (s *editor) value(e entry, was, now *doc.Value) {
	n, same := e.value, doc.Equal(was, now)
	if same && !s.visitAll {
		return
	}
	if !same && n.Anchor != "" {
		s.stale[n], s.newValues[n] = true, now
	}
	switch {
	case doc.Equal(s.newValues[n.Alias], now): // the alias follows its anchor
	case len(n.Content) == 0:
		if !same || s.stale[n.Alias] || isBlockScalar(n) && s.style.NoBlockScalars {
			s.replace(e, now)
		}
	case was.Kind() != now.Kind() || now.Len() == 0 && !same:
		s.replace(e, now)
	case n.Kind == yaml.SequenceNode:
		s.editEntries(e, listChanges(was, now), now)
	case slices.ContainsFunc(n.Content, yamldoc.IsMerge) || was.Len() != len(n.Content)/2:
		s.editEntries(e, s.mergedMapChanges(n, was, now), now)
	default:
		s.editEntries(e, mapChanges(was, now), now)
	}
}

func (s *editor) refersToStale(n *yaml.Node) bool {
	return s.stale[n.Alias] || slices.ContainsFunc(n.Content, s.refersToStale)
}

// markStale marks the anchors in a node whose text goes.
func (s *editor) markStale(n *yaml.Node) {
	if n == nil {
		return
	}
	if n.Anchor != "" {
		s.stale[n] = true
		delete(s.newValues, n)
	}
	for _, child := range n.Content {
		s.markStale(child)
	}
}

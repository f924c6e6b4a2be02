package manifest

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"dragnet/core/doc"
)

// splicer walks a document in the order of its text, and copies it with the changes made.
type splicer struct {
	*source
	style style

	out  []byte
	done int // the text before this offset is dealt with
	crlf bool

	// visitAll is set if an unchanged value may still need new text.
	visitAll bool
	// stale holds the anchored nodes that changed or are gone. Their aliases are written out.
	stale map[*yaml.Node]bool
	// became holds the new values of those that still have their anchor. An alias that is to have the same stays.
	became map[*yaml.Node]*doc.Value
}

// splice edits the text of root, which reads as was, to read as now. The caller checks that it does.
func splice(text []byte, root *yaml.Node, was, now *doc.Value, blockScalars bool) []byte {
	s := &splicer{
		source:   newSource(terminated(text)),
		style:    styleOf(root, blockScalars),
		out:      make([]byte, 0, len(text)+len(text)/4),
		crlf:     usesCRLF(text),
		visitAll: !blockScalars || bytes.IndexByte(text, '&') >= 0,
		stale:    map[*yaml.Node]bool{},
		became:   map[*yaml.Node]*doc.Value{},
	}
	// A map is planned before its values are visited, so its << may name an anchor that turns out to
	// be stale. Another pass knows better. Two are the rule; the bound keeps a long chain quick.
	const maxPasses = 5
	for known, pass := -1, 0; known < len(s.stale) && pass < maxPasses; pass++ {
		known, s.out, s.done = len(s.stale), s.out[:0], 0
		s.value(entry{value: root}, was, now)
	}
	return append(s.out, s.text[s.done:]...)
}

// edit replaces a span. Edits come in the order of the text.
func (s *splicer) edit(start, end int, text string) {
	start = min(max(start, s.done), len(s.text))
	if s.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	s.out = append(append(s.out, s.text[s.done:start]...), text...)
	s.done = min(max(end, start), len(s.text))
}

func (s *splicer) value(e entry, was, now *doc.Value) {
	n, same := e.value, doc.Equal(was, now)
	if same && !s.visitAll {
		return
	}
	if !same && n.Anchor != "" {
		s.stale[n], s.became[n] = true, now
	}
	switch {
	case s.became[n.Alias] != nil && doc.Equal(s.became[n.Alias], now):
	case len(n.Content) == 0:
		if !same || s.stale[n.Alias] || isBlockScalar(n) && !s.style.blockScalars {
			s.replace(e, now)
		}
	case was.Kind() != now.Kind() || now.Len() == 0 && !same:
		s.replace(e, now)
	case n.Kind == yaml.SequenceNode:
		s.carryOut(e, planList(was, now), now)
	default:
		s.carryOut(e, s.planMap(n, was, now), now)
	}
}

func (s *splicer) refersToStale(n *yaml.Node) bool {
	return s.stale[n.Alias] || slices.ContainsFunc(n.Content, s.refersToStale)
}

// forget marks the anchors in a node whose text goes.
func (s *splicer) forget(n *yaml.Node) {
	if n == nil {
		return
	}
	if n.Anchor != "" {
		s.stale[n] = true
		delete(s.became, n)
	}
	for _, child := range n.Content {
		s.forget(child)
	}
}

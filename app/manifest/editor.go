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
	ed := &editor{
		source:    newSource(terminated(text)),
		style:     styleOf(root),
		out:       make([]byte, 0, len(text)+len(text)/4),
		crlf:      usesCRLF(text),
		visitAll:  !blockScalars || bytes.IndexByte(text, '&') >= 0,
		stale:     map[*yaml.Node]bool{},
		newValues: map[*yaml.Node]*doc.Value{},
	}
	ed.style.NoBlockScalars = !blockScalars
	// The changes of a map are chosen before its values are visited, so its << may name an anchor that turns out
	// to be stale. The next pass knows that. Two passes are usual; the bound keeps a long chain of anchors quick.
	const maxPasses = 5
	for known, pass := -1, 0; known < len(ed.stale) && pass < maxPasses; pass++ {
		known = len(ed.stale)
		ed.out, ed.done = ed.out[:0], 0
		ed.value(entry{value: root}, was, now)
	}
	return append(ed.out, ed.text[ed.done:]...)
}

// edit replaces a span. Edits come in the order of the text.
func (ed *editor) edit(start, end int, text string) {
	start = min(max(start, ed.done), len(ed.text))
	if ed.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	ed.out = append(append(ed.out, ed.text[ed.done:start]...), text...)
	ed.done = min(max(end, start), len(ed.text))
}

func (ed *editor) add(at int, text string) { ed.edit(at, at, text) }

func (ed *editor) value(e entry, was, now *doc.Value) {
	n, same := e.value, doc.Equal(was, now)
	if same && !ed.visitAll {
		return
	}
	if !same && n.Anchor != "" {
		ed.stale[n], ed.newValues[n] = true, now
	}
	switch {
	case doc.Equal(ed.newValues[n.Alias], now): // the alias follows its anchor
	case len(n.Content) == 0:
		if !same || ed.stale[n.Alias] || isBlockScalar(n) && ed.style.NoBlockScalars {
			ed.replace(e, now)
		}
	case was.Kind() != now.Kind() || now.Len() == 0 && !same:
		ed.replace(e, now)
	case n.Kind == yaml.MappingNode && (slices.ContainsFunc(n.Content, yamldoc.IsMerge) || was.Len() != len(n.Content)/2):
		ed.editEntries(e, ed.mergedMapChanges(n, was, now), now)
	default:
		ed.editEntries(e, slices.Collect(doc.Pairs(was, now)), now)
	}
}

func (ed *editor) refersToStale(n *yaml.Node) bool {
	return ed.stale[n.Alias] || slices.ContainsFunc(n.Content, ed.refersToStale)
}

// markStale marks the anchors in a node whose text goes.
func (ed *editor) markStale(n *yaml.Node) {
	if n == nil {
		return
	}
	if n.Anchor != "" {
		ed.stale[n] = true
		delete(ed.newValues, n)
	}
	for _, child := range n.Content {
		ed.markStale(child)
	}
}

// mergedMapChanges is doc.Pairs for a map that has << or repeats a key. A merge stays if adding keys
// after it is enough. Otherwise the keys that it brought are written out.
func (ed *editor) mergedMapChanges(n *yaml.Node, was, now *doc.Value) []doc.Pair {
	changes := make([]doc.Pair, len(n.Content)/2)
	isRemoved := func(m doc.Member) bool { return now.Get(m.Key) == nil }
	// correct has the keys that later entries set, and whether those give them their new value.
	correct := map[string]bool{}
	for i := range slices.Backward(changes) {
		key, value := n.Content[2*i], n.Content[2*i+1]
		// A part of a document that was converted has no error.
		old, _ := yamldoc.FromNode(value)
		brought, _ := yamldoc.FromNode(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, value}})
		changes[i].Was = old
		if yamldoc.IsMerge(key) {
			if ed.refersToStale(value) || slices.ContainsFunc(brought.Members(), isRemoved) {
				continue
			}
			changes[i].Now = old
		}
		for _, m := range brought.Members() {
			_, overridden := correct[m.Key]
			switch {
			case !overridden && yamldoc.IsMerge(key):
				correct[m.Key] = doc.Equal(m.Value, now.Get(m.Key))
			case !overridden:
				correct[m.Key] = true
				changes[i].Now = now.Get(m.Key)
			case doc.Equal(was.Get(m.Key), now.Get(m.Key)):
				changes[i].Now = old
			}
		}
	}
	for _, m := range now.Members() {
		if !correct[m.Key] {
			changes = append(changes, doc.Pair{Key: m.Key, Now: m.Value})
		}
	}
	return changes
}

package render

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/yamldoc"
)

// node is the YAML of a value, with the parts that templates fill in left open. It is immutable.
type node struct {
	// constant is set if nothing below is left open.
	constant *doc.Value
	// template is set for a string in a value that is written as YAML. What it gives stays a string.
	template *Text
	// asJSON is set for such a string that may stand for a whole value, and neverFits for one in a field that takes no text.
	// See CompileManifest.
	asJSON    *Text
	neverFits bool

	// Any other scalar is texts with a placeholder between each two.
	style        style
	texts        []string
	placeholders []int

	kind    doc.Kind
	entries []entry
}

// entry is a member of a container, or, if value is nil, stands for the members of a placeholder.
type entry struct {
	key, value  *node
	placeholder int
}

// style is how a scalar was written. It is put before the text of scalars with markers, to carry it
// through the conversion that resolves aliases and merges.
type style byte

const (
	plainStyle  style = 'p'
	quotedStyle style = 'q'
	blockStyle  style = 'b'
)

var errMisplaced = errors.New("the output of toYaml stands where a map or list cannot; put it on its own line with nindent")

func parseNode(markedYAML string) (*node, error) {
	var parsed yaml.Node
	if err := yaml.Unmarshal([]byte(markedYAML), &parsed); err != nil {
		return nil, notYAML(err)
	}
	markStyles(&parsed)
	v, err := yamldoc.FromSnippet(&parsed, len(markedYAML))
	if err != nil {
		return nil, notYAML(err)
	}
	return nodeOf(v)
}

func markStyles(n *yaml.Node) {
	if n.Kind == yaml.ScalarNode && strings.Contains(n.Value, closeMark) {
		s := quotedStyle
		if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
			s = blockStyle
		} else if n.Style == 0 || n.Tag != "!!str" {
			s = plainStyle
		}
		n.Value, n.Style = string(s)+n.Value, 0
	}
	for _, child := range n.Content {
		markStyles(child)
	}
}

func nodeOf(v *doc.Value) (*node, error) {
	if !v.IsContainer() {
		return scalarNode(v)
	}
	return containerNode(v, func(_ int, m doc.Member) (entry, error) { return entryOf(m, v.Kind()) })
}

func containerNode(v *doc.Value, compile func(int, doc.Member) (entry, error)) (*node, error) {
	n := &node{constant: v, kind: v.Kind()}
	for i, m := range v.Members() {
		e, err := compile(i, m)
		if err != nil {
			return nil, err
		}
		if e.value == nil || e.value.constant == nil || e.key.constant == nil {
			n.constant = nil
		}
		n.entries = append(n.entries, e)
	}
	if n.constant != nil {
		n.entries = nil
	}
	return n, nil
}

func entryOf(m doc.Member, in doc.Kind) (entry, error) {
	text := m.Key
	if in == doc.List {
		text = m.Value.Text()
	}
	if rest, ok := strings.CutPrefix(text, string(plainStyle)); ok {
		if found := splice.FindStringSubmatch(rest); found != nil {
			number, err := strconv.Atoi(found[1])
			return entry{placeholder: number}, err
		}
	}
	key, keyErr := scalarNode(doc.NewString(m.Key))
	value, err := nodeOf(m.Value)
	return entry{key: key, value: value}, cmp.Or(keyErr, err)
}

func scalarNode(v *doc.Value) (*node, error) {
	text := v.Text()
	if !strings.Contains(text, closeMark) {
		return &node{constant: v}, nil
	}
	n := &node{style: style(text[0]), texts: marker.Split(text[1:], -1)}
	for _, found := range marker.FindAllStringSubmatch(text[1:], -1) {
		number, err := strconv.Atoi(found[1] + found[2])
		if err != nil {
			return nil, err
		}
		n.placeholders = append(n.placeholders, number)
	}
	if strings.Contains(strings.Join(n.texts, ""), closeMark) {
		return nil, errMisplaced
	}
	return n, nil
}

func (n *node) fill(placeholders []placeholder, in *Input) (*doc.Value, error) {
	b := &in.Context.Budget
	switch {
	case n.constant != nil:
		return n.constant, nil
	case n.asJSON != nil:
		return n.copyValue(in)
	case n.template != nil:
		text, err := n.template.Render(in)
		return doc.NewString(text), err
	case n.kind != doc.Absent:
		return n.fillContainer(placeholders, in)
	case n.style == plainStyle && len(n.placeholders) == 1 && n.texts[0] == "" && n.texts[1] == "" && n.placeholders[0] < len(placeholders):
		return placeholders[n.placeholders[0]].parse(b)
	}
	text, err := n.text(placeholders, b)
	if n.style == plainStyle {
		return printed(text), err
	}
	return doc.NewString(text), err
}

func (n *node) text(placeholders []placeholder, b *budget.Budget) (string, error) {
	size := 0
	for i, number := range n.placeholders {
		if number >= len(placeholders) {
			return "", errMisplaced
		}
		size += len(n.texts[i]) + len(placeholders[number].text)
	}
	// Aliases can repeat a placeholder, so it is charged for at each use.
	if !b.Scan(size) {
		return "", b.Err()
	}
	var out strings.Builder
	out.Grow(size + len(n.texts[len(n.placeholders)]))
	for i, number := range n.placeholders {
		out.WriteString(n.texts[i])
		text := placeholders[number].text
		if placeholders[number].indented {
			// Later lines line up with the first, and a block ends as its header says.
			line := n.texts[i][strings.LastIndexByte(n.texts[i], '\n')+1:]
			if n.style == blockStyle && i == len(n.placeholders)-1 && strings.Trim(n.texts[i+1], "\n") == "" {
				text = strings.TrimRight(text, "\n")
			}
			text = strings.ReplaceAll(text, "\n", "\n"+line[:len(line)-len(strings.TrimLeft(line, " "))])
		}
		out.WriteString(text)
	}
	out.WriteString(n.texts[len(n.placeholders)])
	return out.String(), nil
}

func (n *node) fillContainer(placeholders []placeholder, in *Input) (*doc.Value, error) {
	members := make([]doc.Member, 0, len(n.entries))
	for _, e := range n.entries {
		if e.value == nil {
			if e.placeholder >= len(placeholders) || placeholders[e.placeholder].value.Kind() != n.kind {
				return nil, errMisplaced
			}
			if !in.Context.Budget.Scan(placeholders[e.placeholder].value.Size()) {
				return nil, in.Context.Budget.Err()
			}
			members = append(members, placeholders[e.placeholder].value.Members()...)
			continue
		}
		key, keyErr := e.key.fill(placeholders, in)
		value, err := e.value.fill(placeholders, in)
		if err := cmp.Or(keyErr, err); err != nil {
			return nil, err
		}
		if key.IsContainer() {
			return nil, errors.New("a key must be text, not " + key.Kind().String())
		}
		members = append(members, doc.Member{Key: key.Spelling(), Value: value})
	}
	return doc.Container(n.kind, members), nil
}

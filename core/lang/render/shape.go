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

// shape is parsed YAML with holes in its scalars. It is immutable.
type shape struct {
	// constant is set if there is no hole below.
	constant *doc.Value

	// A scalar is texts with a hole between each two.
	style style
	texts []string
	holes []int

	kind    doc.Kind
	entries []entry
}

// entry is a member of a container, or, if value is nil, stands for the members of a hole.
type entry struct {
	key, value *shape
	hole       int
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

func parseShape(skeleton string) (*shape, error) {
	var node yaml.Node
	if err := yaml.Unmarshal([]byte(skeleton), &node); err != nil {
		return nil, notYAML(err)
	}
	markStyles(&node)
	v, err := yamldoc.FromSnippet(&node, len(skeleton))
	if err != nil {
		return nil, notYAML(err)
	}
	return shapeOf(v)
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

func shapeOf(v *doc.Value) (*shape, error) {
	if !v.IsContainer() {
		return scalarShape(v)
	}
	s := &shape{constant: v, kind: v.Kind()}
	for _, m := range v.Members() {
		e, err := entryOf(m, s.kind)
		if err != nil {
			return nil, err
		}
		if e.value == nil || e.value.constant == nil || e.key.constant == nil {
			s.constant = nil
		}
		s.entries = append(s.entries, e)
	}
	return s, nil
}

func entryOf(m doc.Member, container doc.Kind) (entry, error) {
	text := m.Key
	if container == doc.List {
		text = m.Value.Text()
	}
	if rest, ok := strings.CutPrefix(text, string(plainStyle)); ok {
		if found := splice.FindStringSubmatch(rest); found != nil {
			number, err := strconv.Atoi(found[1])
			return entry{hole: number}, err
		}
	}
	key, keyErr := scalarShape(doc.NewString(m.Key))
	value, err := shapeOf(m.Value)
	return entry{key: key, value: value}, cmp.Or(keyErr, err)
}

func scalarShape(v *doc.Value) (*shape, error) {
	text := v.Text()
	if !strings.Contains(text, closeMark) {
		return &shape{constant: v}, nil
	}
	s := &shape{style: style(text[0]), texts: marker.Split(text[1:], -1)}
	for _, found := range marker.FindAllStringSubmatch(text[1:], -1) {
		number, err := strconv.Atoi(found[1] + found[2])
		if err != nil {
			return nil, err
		}
		s.holes = append(s.holes, number)
	}
	if strings.Contains(strings.Join(s.texts, ""), closeMark) {
		return nil, errMisplaced
	}
	return s, nil
}

func (s *shape) fill(holes []hole, b *budget.Budget) (*doc.Value, error) {
	switch {
	case s.constant != nil:
		return s.constant, nil
	case s.kind != doc.Absent:
		return s.fillContainer(holes, b)
	case s.style == plainStyle && len(s.holes) == 1 && s.texts[0] == "" && s.texts[1] == "" && s.holes[0] < len(holes):
		return holes[s.holes[0]].parse(b)
	}
	text, err := s.text(holes, b)
	if s.style == plainStyle {
		return printed(text), err
	}
	return doc.NewString(text), err
}

func (s *shape) text(holes []hole, b *budget.Budget) (string, error) {
	size := 0
	for i, number := range s.holes {
		if number >= len(holes) {
			return "", errMisplaced
		}
		size += len(s.texts[i]) + len(holes[number].text)
	}
	// Aliases can repeat a hole, so it is paid for at each use.
	if !b.Scan(size) {
		return "", b.Err()
	}
	var out strings.Builder
	out.Grow(size + len(s.texts[len(s.holes)]))
	for i, number := range s.holes {
		out.WriteString(s.texts[i])
		text := holes[number].text
		if holes[number].indented {
			// Later lines line up with the first, and a block ends as its header says.
			line := s.texts[i][strings.LastIndexByte(s.texts[i], '\n')+1:]
			if s.style == blockStyle && i == len(s.holes)-1 && strings.Trim(s.texts[i+1], "\n") == "" {
				text = strings.TrimRight(text, "\n")
			}
			text = strings.ReplaceAll(text, "\n", "\n"+line[:len(line)-len(strings.TrimLeft(line, " "))])
		}
		out.WriteString(text)
	}
	out.WriteString(s.texts[len(s.holes)])
	return out.String(), nil
}

func (s *shape) fillContainer(holes []hole, b *budget.Budget) (*doc.Value, error) {
	members := make([]doc.Member, 0, len(s.entries))
	for _, e := range s.entries {
		if e.value == nil {
			if e.hole >= len(holes) || holes[e.hole].value.Kind() != s.kind {
				return nil, errMisplaced
			}
			if !b.Scan(holes[e.hole].value.Size()) {
				return nil, b.Err()
			}
			members = append(members, holes[e.hole].value.Members()...)
			continue
		}
		key, keyErr := e.key.fill(holes, b)
		value, err := e.value.fill(holes, b)
		if err = cmp.Or(keyErr, err); err != nil {
			return nil, err
		}
		if key.IsContainer() {
			return nil, errors.New("a key must be text, not " + key.Kind().String())
		}
		members = append(members, doc.Member{Key: key.Spelling(), Value: value})
	}
	if s.kind == doc.List {
		return doc.ListOf(members), nil
	}
	return doc.NewObject(members...), nil
}

package render

import (
	"strings"
	"sync"

	"dragnet/core/lang/intern"
)

// Text is a template whose output is used as it is. It is safe for concurrent use.
type Text struct {
	source  string
	outline Outline
	// program is nil for a constant. It is parsed again when it first runs: most messages never do, and
	// their trees would be half of a rule's memory.
	program func() (*program, error)
}

var texts intern.Table[Text]

// CompileText parses a template.
func CompileText(source string) (*Text, error) { return texts.Get(source, compileText) }

func compileText(source string) (*Text, error) {
	if !strings.Contains(source, "{{") {
		return &Text{source: source}, nil
	}
	p, err := compile(source, false)
	if err != nil {
		return nil, err
	}
	again := sync.OnceValues(func() (*program, error) { return compile(source, false) })
	return &Text{source, p.outline(), again}, nil
}

// Keys returns how many captured keys the template needs for its .#N.
func (t *Text) Keys() int { return t.outline.keys }

// Reads returns the leading keys of what the template reads of .Target.
func (t *Text) Reads() [][]string { return t.outline.Target }

// Render runs the template.
func (t *Text) Render(in *Input) (string, error) {
	if t.program == nil {
		return t.source, nil
	}
	p, err := t.program()
	if err != nil {
		return "", err
	}
	x := p.acquire()
	defer x.release()
	if err := x.run(in); err != nil {
		return "", err
	}
	return strings.ToValidUTF8(string(x.out), "\uFFFD"), nil
}

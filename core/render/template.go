// Package render runs the Go templates of rules: messages, and values that are read as YAML.
//
// A template runs within the rule's budget, sees copies of only the data that it names, and cannot
// turn the text that it prints into YAML structure.
package render

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"text/template/parse"

	"dragnet/core/doc"
	"dragnet/core/intern"
	"dragnet/core/scope"
	"dragnet/core/selector"
)

const mainName = "template"

// Input is what a template sees.
type Input struct {
	Scope *scope.Scope
	// Item is the current result of the operation's select, if it has one.
	Item selector.Item

	// target is the last .Target, which serves again while the template and the object are the same.
	target   any
	targetOf *program
	targetAt *doc.Value
}

// program is a parsed and instrumented template. It is safe for concurrent use.
type program struct {
	trees map[string]*parse.Tree
	analysis
	// keys is one more than the highest N of any .#N.
	keys int
	// machines holds the copies of the template that are bound to one execution each.
	machines sync.Pool
}

var (
	quoted = `"(?:\\.|[^"\\])*"|` + "`[^`]*`" + `|'(?:\\.|[^'\\])'`
	action = regexp.MustCompile(`(?s)\{\{(?:` + quoted + `|.)*?\}\}`)
	keyRef = regexp.MustCompile(quoted + `|\$?\.#[0-9]{1,4}`)
	// prefix is how text/template begins its errors.
	prefix = regexp.MustCompile(`^template: ` + mainName + `:([0-9]+)(?::[0-9]+)?: (?:executing "[^"]*" )?`)
)

func compile(source string, asYAML bool) (*program, error) {
	p := &program{trees: map[string]*parse.Tree{}}
	p.functions, p.bodies = map[string]bool{}, map[string]int{}
	if strings.Contains(source, ".#") {
		source = action.ReplaceAllStringFunc(source, func(action string) string {
			return keyRef.ReplaceAllStringFunc(action, p.expandKey)
		})
	}
	tree := parse.New(mainName)
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(source, "", "", p.trees); err != nil {
		return nil, tidy(err)
	}
	p.namesRefs = strings.Contains(source, scope.RefsKey)
	for _, tree := range p.trees {
		p.instrument(tree, asYAML)
	}
	return p, p.check(p.trees)
}

// expandKey rewrites .#N, which is not Go template syntax.
func (p *program) expandKey(match string) string {
	digits, isKey := strings.CutPrefix(strings.TrimPrefix(match, "$"), ".#")
	if !isKey {
		return match
	}
	n, _ := strconv.Atoi(digits)
	p.keys = max(p.keys, n+1)
	return fmt.Sprintf("(index $.SelectKeyParts %d)", n)
}

func tidy(err error) error {
	return errors.New(prefix.ReplaceAllString(err.Error(), "line $1: "))
}

// Text is a template whose output is used as it is.
type Text struct {
	constant string
	program  *program
}

// CompileText parses a template.
func CompileText(source string) (*Text, error) { return texts.Get(source, compileText) }

var texts intern.Table[Text]

func compileText(source string) (*Text, error) {
	if !strings.Contains(source, "{{") {
		return &Text{constant: source}, nil
	}
	p, err := compile(source, false)
	if err != nil {
		return nil, err
	}
	return &Text{program: p}, nil
}

// Reads returns the leading keys of what the template reads of .Target.
func (t *Text) Reads() [][]string { return t.program.targetPaths() }

// Render runs the template.
func (t *Text) Render(in *Input) (string, error) {
	if t.program == nil {
		return t.constant, nil
	}
	m := t.program.acquire()
	defer m.release()
	if err := m.run(in); err != nil {
		return "", err
	}
	return strings.ToValidUTF8(string(m.out), "\uFFFD"), nil
}

// Package render runs the Go templates of rules: messages, and values that are read as YAML.
//
// A template runs within the rule's budget, sees copies of only the data that it names, and cannot
// turn the text that it prints into YAML structure.
//
// Compiling parses a template, and adds calls that charge the budget and capture what each action prints
// (instrument.go). An executor runs it with text/template or, if it is simple, as closures (direct.go). Both call Sprig's
// functions (funcmap.go), each of which is charged before it is called (cost.go). In a Value, each action prints a marker
// (placeholder.go), the YAML around the markers is parsed (node.go), and only then is the printed text filled in.
package render

import (
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"text/template/parse"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
)

const mainName = "template"

// Input is what a template sees.
type Input struct {
	Context *eval.Context
	// Item is the current result of the operation's select, if it has one.
	Item selector.Item
	// Printing, if set, is given the text that each action of a Text prints.
	Printing func(text string)
	// Draw, if set, answers the calls of random functions.
	Draw Draw

	// target is the last .Target, which serves again while the template and the object are the same.
	target   any
	targetOf *program
	targetAt *doc.Value
	// result is the last value, which serves again in the same way if it does not depend on Item.
	result, resultAt *doc.Value
	resultOf         *Value
}

// program is a parsed and instrumented template. It is safe for concurrent use.
type program struct {
	trees map[string]*parse.Tree
	analysis
	// direct is nil unless the template can run without text/template.
	direct []operand
	// keys is one more than the highest N of any .#N.
	keys int
	// executors holds the copies of the template that are bound to one execution each.
	executors sync.Pool
}

var (
	quoted = `"(?:\\.|[^"\\])*"|` + "`[^`]*`" + `|'(?:\\.|[^'\\])'`
	action = regexp.MustCompile(`(?s)\{\{(?:` + quoted + `|.)*?\}\}`)
	keyRef = regexp.MustCompile(quoted + `|\$?\.#[0-9]{1,4}`)
	// prefix is how text/template begins its errors.
	prefix = regexp.MustCompile(`^template: ` + mainName + `:([0-9]+)(?::[0-9]+)?: (?:executing "[^"]*" )?`)
	// noField is its error that names a type of Go.
	noField = regexp.MustCompile(`^(.*)can't evaluate field (\S+) in type (.*)$`)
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
		return nil, templateError{err}
	}
	p.namesRefs = strings.Contains(source, eval.RefsKey)
	for _, tree := range p.trees {
		p.instrument(tree, asYAML)
	}
	if err := p.check(p.trees); err != nil {
		return nil, err
	}
	p.direct = directParts(p.trees[mainName])
	return p, nil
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

// templateError is an error of text/template, without the name that it gives the template.
type templateError struct{ error }

func (e templateError) Error() string {
	text := prefix.ReplaceAllString(e.error.Error(), "line $1: ")
	found := noField.FindStringSubmatch(text)
	switch {
	case found == nil:
		return text
	case strings.HasSuffix(found[3], inputType.String()):
		return fmt.Sprintf("%sthere is no .%s in a template, only .%s", found[1], found[2], strings.Join(InputNames(), ", ."))
	}
	return fmt.Sprintf("%sthere is no .%s in a value that is not a map", found[1], found[2])
}

// Is recognises text/template's words for a missing value that is given to a function or read further.
func (e templateError) Is(target error) bool {
	text := e.error.Error()
	return target == ErrMissing && (strings.Contains(text, "invalid value; expected ") || strings.Contains(text, "nil pointer evaluating "))
}

func (e templateError) Unwrap() error { return e.error }

// SplitActions yields the text before each action of source with that action, then the rest.
func SplitActions(source string) iter.Seq2[string, string] {
	return func(yield func(text, action string) bool) {
		for {
			start := strings.Index(source, "{{")
			if start < 0 {
				yield(source, "")
				return
			}
			// An action that is not closed takes the rest, and fails to compile.
			end := len(source)
			if found := action.FindStringIndex(source[start:]); found != nil {
				end = start + found[1]
			}
			if !yield(source[:start], source[start:end]) {
				return
			}
			source = source[end:]
		}
	}
}

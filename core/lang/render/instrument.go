package render

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"text/template/parse"
)

// The functions that instrument adds. Each takes the value of a pipeline as its last argument.
const (
	fnPrint  = "_print"  // (what, v) prints v as text
	fnSyntax = "_syntax" // (format, what, v) prints v as YAML syntax
	fnIndent = "_indent" // (function, n?, v) is a final indent, nindent or trim, as the layout of a YAML value
	fnLoop   = "_loop"   // (steps, v) charges for ranging over v
	fnEnter  = "_enter"  // (steps) charges for one run of a template's body
)

const (
	// nodeSteps is what text/template takes to evaluate a node, with its reflection.
	nodeSteps = 12
	// enterSteps also keeps recursive templates to a depth of 3,000, and so their stack small.
	enterSteps = 1000
)

// analysis is what the parse trees say about a template.
type analysis struct {
	functions map[string]bool
	templates []string
	reads     usage
	namesRefs bool
	// unknown holds what is read of the input and cannot exist. rebindsInput says that $ is given another value somewhere.
	unknown      [][]string
	rebindsInput bool
	// bodies holds the cost of running each template once, without its loops.
	bodies    map[string]int
	variables int
	// branches says that the output may be more than the template's text with its actions filled in.
	branches bool
	asYAML   bool
	tree     *parse.Tree
}

func (a *analysis) instrument(tree *parse.Tree, asYAML bool) {
	a.tree, a.asYAML = tree, asYAML
	a.bodies[tree.Name] = a.walk(tree.Root, tree.Name == mainName)
}

func (a *analysis) check(trees map[string]*parse.Tree) error {
	for _, name := range slices.Sorted(maps.Keys(a.functions)) {
		if _, known := funcMap()[name]; !known && !slices.Contains(builtins, name) {
			return fmt.Errorf("function %q not defined", name)
		}
	}
	for _, name := range a.templates {
		if trees[name] == nil {
			return fmt.Errorf("template %q not defined", name)
		}
	}
	if len(a.templates) > 0 {
		for _, tree := range trees {
			a.tree = tree
			pipe := &parse.PipeNode{NodeType: parse.NodePipe,
				Cmds: []*parse.CommandNode{a.command(fnEnter, integer(enterSteps+a.bodies[tree.Name]))}}
			tree.Root.Nodes = slices.Insert(tree.Root.Nodes, 0, parse.Node(&parse.ActionNode{NodeType: parse.NodeAction, Pipe: pipe}))
		}
	}
	return nil
}

// walk instruments node and returns the steps of running it once. atTop says that dot is the input.
func (a *analysis) walk(node parse.Node, atTop bool) int {
	steps := nodeSteps
	switch n := node.(type) {
	case *parse.ListNode:
		if n != nil {
			for _, child := range n.Nodes {
				steps += a.walk(child, atTop)
			}
		}
	case *parse.ActionNode:
		steps += a.walk(n.Pipe, atTop)
		if len(n.Pipe.Decl) == 0 {
			a.capture(n.Pipe)
		}
	case *parse.IfNode:
		steps += a.walk(n.Pipe, atTop) + a.walk(n.List, atTop) + a.walk(n.ElseList, atTop)
		a.branches = true
	case *parse.WithNode:
		steps += a.walk(n.Pipe, atTop) + a.walk(n.List, false) + a.walk(n.ElseList, atTop)
		a.branches = true
	case *parse.RangeNode:
		steps += a.walk(n.Pipe, atTop) + a.walk(n.ElseList, atTop)
		n.Pipe.Cmds = append(n.Pipe.Cmds, a.command(fnLoop, integer(a.walk(n.List, false))))
		a.branches = true
	case *parse.TemplateNode:
		steps += a.walk(n.Pipe, atTop)
		a.templates, a.branches = append(a.templates, n.Name), true
	case *parse.PipeNode:
		if n != nil {
			a.variables += len(n.Decl)
			a.rebindsInput = a.rebindsInput || slices.ContainsFunc(n.Decl, func(v *parse.VariableNode) bool { return v.Ident[0] == "$" })
			for _, command := range n.Cmds {
				for _, arg := range command.Args {
					steps += a.walk(arg, atTop)
				}
			}
			steps += len(n.Decl) * a.variables / 4
		}
	case *parse.ChainNode:
		steps += a.walk(n.Node, atTop) + nodeSteps*len(n.Field)
	case *parse.IdentifierNode:
		a.functions[n.Ident] = true
		steps += 2 * nodeSteps
	case *parse.DotNode:
		if atTop {
			a.reads.add(nil)
		}
	case *parse.FieldNode:
		steps += nodeSteps * len(n.Ident)
		if atTop {
			a.reads.add(n.Ident)
			a.noteInput(n.Ident)
		}
	case *parse.VariableNode:
		// Variables are looked up in a list.
		steps += nodeSteps*len(n.Ident) + a.variables/4
		if n.Ident[0] == "$" {
			a.reads.add(n.Ident[1:])
		}
		if n.Ident[0] == "$" && a.tree.Name == mainName && !a.rebindsInput {
			a.noteInput(n.Ident[1:])
		}
	}
	return steps
}

// capture routes what an action prints through fnPrint or fnSyntax.
func (a *analysis) capture(pipe *parse.PipeNode) {
	what := text(pipe.String())
	if d := a.format(pipe.Cmds); d != plainText {
		pipe.Cmds = append(pipe.Cmds, a.command(fnSyntax, integer(int(d)), what))
		a.branches = a.branches || d == yamlText
	} else {
		pipe.Cmds = append(pipe.Cmds, a.command(fnPrint, what))
	}
}

// format tells what the commands print, and turns their final indent or nindent into layout.
func (a *analysis) format(commands []*parse.CommandNode) format {
	if !a.asYAML {
		return plainText
	}
	last := commands[len(commands)-1]
	if inner, ok := last.Args[0].(*parse.PipeNode); ok && len(inner.Decl) == 0 {
		return a.format(inner.Cmds)
	}
	function, ok := last.Args[0].(*parse.IdentifierNode)
	if !ok {
		return plainText
	}
	operand := commands[:len(commands)-1]
	if len(operand) == 0 {
		operand = []*parse.CommandNode{{Args: last.Args[len(last.Args)-1:]}}
	}
	switch function.Ident {
	case "indent", "nindent", "trim":
		if len(commands) == 1 && len(last.Args) == 1 {
			return plainText
		}
		last.Args = slices.Concat(a.command(fnIndent, text(function.Ident)).Args, last.Args[1:])
		a.branches = true
		return a.format(operand)
	}
	return formats[function.Ident]
}

func (a *analysis) command(name string, args ...parse.Node) *parse.CommandNode {
	function := parse.NewIdentifier(name).SetTree(a.tree)
	return &parse.CommandNode{NodeType: parse.NodeCommand, Args: append([]parse.Node{function}, args...)}
}

func integer(n int) parse.Node {
	return &parse.NumberNode{NodeType: parse.NodeNumber, IsInt: true, Int64: int64(n), Text: strconv.Itoa(n)}
}

func text(s string) parse.Node {
	return &parse.StringNode{NodeType: parse.NodeString, Quoted: strconv.Quote(s), Text: s}
}

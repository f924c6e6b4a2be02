package convert

import (
	"slices"
	"strings"

	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/parser"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
)

// celManifest reads the manifests that a GeneratingPolicy writes out in CEL. A Generate rule must know their kinds beforehand.
type celManifest struct {
	*manifestWriter
	at   node
	tree *ast.AST
}

func (m celManifest) parse(source string) (celManifest, ast.Expr) {
	p, _ := parser.NewParser(parser.Macros(parser.AllMacros...), parser.PopulateMacroCalls(true), parser.EnableOptionalSyntax(true))
	tree, errs := p.Parse(common.NewTextSource(source))
	if len(errs.GetErrors()) > 0 {
		m.at.refuse("the expression is no CEL: %s", errs.GetErrors()[0].Message)
	}
	m.tree = tree
	return m, tree.Expr()
}

// resolved looks through dyn() and variables.
func (m celManifest) resolved(e ast.Expr) (celManifest, ast.Expr) {
	if call := e.AsCall(); call.FunctionName() == "dyn" && len(call.Args()) == 1 {
		return m.resolved(call.Args()[0])
	}
	if field := e.AsSelect(); e.Kind() == ast.SelectKind && field.Operand().AsIdent() == "variables" && !field.IsTestOnly() {
		if at := slices.IndexFunc(m.d.Variables, func(v v1beta1.Variable) bool { return v.Name == field.FieldName() }); at >= 0 {
			// A variable can read only those before it, so this ends.
			earlier := *m.d
			earlier.Variables = m.d.Variables[:at]
			inner, value := m.parse(m.d.Variables[at].CEL)
			inner.manifestWriter = &manifestWriter{d: &earlier}
			inner, value = inner.resolved(value)
			inner.manifestWriter = m.manifestWriter
			return inner, value
		}
	}
	return m, e
}

func (m celManifest) source(e ast.Expr) string {
	text, err := parser.Unparse(e, m.tree.SourceInfo())
	if err != nil {
		m.at.refuse("the expression is not converted: %v", err)
	}
	return text
}

func isOptional(entry ast.EntryExpr) bool { return entry.AsMapEntry().IsOptional() }

// marked returns JSON with a mark for each part that is not written out.
func (m celManifest) marked(e ast.Expr, key string, depth int) *doc.Value {
	const maxDepth, maxValues = 50, 100
	if depth > maxDepth || len(m.values) > maxValues {
		m.at.refuse("the manifest is too complex")
	}
	m, e = m.resolved(e)
	var members []doc.Member
	switch {
	case e.Kind() == ast.LiteralKind && e.AsLiteral() != types.NullValue:
		return m.mark(constant(documentOf(e.AsLiteral().Value())))
	case e.Kind() == ast.ListKind && len(e.AsList().OptionalIndices()) == 0:
		for _, item := range e.AsList().Elements() {
			members = append(members, doc.Member{Value: m.marked(item, key, depth+1)})
		}
		return doc.ListOf(members)
	case e.Kind() == ast.MapKind && !slices.ContainsFunc(e.AsMap().Entries(), isOptional):
		for _, entry := range e.AsMap().Entries() {
			name := m.marked(entry.AsMapEntry().Key(), "key", depth+1).Text()
			members = append(members, doc.Member{Key: name, Value: m.marked(entry.AsMapEntry().Value(), name, depth+1)})
		}
		return doc.NewObject(members...)
	}
	v := value{get: cel.Source(m.source(e)), key: key}
	if path := objectPath.FindStringSubmatch(v.get.String()); path != nil {
		v.pipeline = ".Target" + path[1]
	}
	if key == "name" || key == "namespace" {
		v.kind = doc.String
	}
	return m.mark(v)
}

func (p *celPolicy) generate(spec node, out *Policy) {
	enabled := func(key string) bool { return spec.get("evaluation", key, "enabled").flag(false) }
	p.d.asGenerateRule(enabled("synchronize"), enabled("generateExisting"), enabled("orphanDownstreamOnPolicyDelete"), out)
	for _, entry := range spec.get("generate").required().items() {
		at := entry.only("expression").get("expression").required()
		m, e := celManifest{manifestWriter: &manifestWriter{d: p.d}, at: at}.parse(p.withoutKyvernoCalls(p.d, at, at.text()))
		call := e.AsCall()
		if !strings.EqualFold(call.FunctionName(), "Apply") || call.Target().AsIdent() != "generator" || len(call.Args()) != 2 {
			at.refuse("only a single call of generator.Apply is converted")
		}
		objects, list := m.resolved(call.Args()[1])
		if list.Kind() != ast.ListKind {
			at.refuse("the objects are converted only if their list is written out")
		}
		for _, object := range list.AsList().Elements() {
			m.manifestWriter = &manifestWriter{d: p.d}
			objects.manifestWriter = m.manifestWriter
			manifest := objects.manifest(object).WithPath([]string{"metadata", "namespace"}, m.marked(call.Args()[0], "namespace", 0))
			if manifest.Get("metadata", "namespace").Text() == "" {
				manifest = manifest.WithPath([]string{"metadata", "namespace"}, nil)
			}
			p.d.Generate = append(p.d.Generate, m.entry(manifest))
		}
	}
}

// manifest reads one that is written out, or the copy of a lookup.
func (m celManifest) manifest(e ast.Expr) *doc.Value {
	m, e = m.resolved(e)
	if e.Kind() == ast.MapKind {
		written := m.marked(e, "", 0)
		return withData(doc.NewObject().With("apiVersion", written.Get("apiVersion")).With("kind", written.Get("kind")), written)
	}
	for _, ref := range m.d.Refs {
		if pipeline := ".Target.syntheticRefs." + ref.As; m.source(e) == "refs."+ref.As && ref.Name != "" {
			name := m.mark(value{pipeline: pipeline + ".metadata.name"})
			return m.copyOf(m.at, newManifest(ref.APIVersion, ref.Kind, name, nil), pipeline)
		}
	}
	m.at.refuse("an object is converted only if it is written out as a map, or comes from resource.Get")
	return nil
}

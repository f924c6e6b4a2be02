package offline

import (
	"cmp"
	"context"
	"slices"

	"dragnet/app/manifest"
	"dragnet/core/lint"
	"dragnet/core/rule"
)

// Remark is a finding, and where it is.
type Remark struct {
	lint.Finding
	manifest.Point
	// Rule names the rule as its file does, as in "ModRule shop/web".
	Rule string
}

// Linted is what Lint found.
type Linted struct {
	// Rules counts the ModRules, valid or not.
	Rules int
	// Remarks are in the order of the text.
	Remarks []Remark
}

// linted is a ModRule in a document.
type linted struct {
	object   int // its position in Parsed.Objects
	place    manifest.Place
	ignored  string
	rule     *rule.Rule
	findings []lint.Finding
}

// Lint finds the errors and likely mistakes of the ModRules in documents, and passes over other objects.
// Rules that name no namespace are in namespace. The error is about documents that cannot be read;
// the result covers the others.
func Lint(ctx context.Context, documents []*manifest.Document, namespace, systemNamespace string) (Linted, error) {
	set, found := RuleSet{SystemNamespace: systemNamespace}, make([][]*linted, len(documents))
	unreadable := inParallel(ctx, len(documents), func(i int) error {
		parsed, err := documents[i].Parse()
		if err != nil {
			return err
		}
		for j, object := range parsed.Objects {
			if IsModRule(object.Value) {
				compiled, errs := set.Compile(object.Value, namespace, false)
				ignored := object.Value.Get("metadata", "annotations", lint.IgnoreAnnotation).Text()
				found[i] = append(found[i], &linted{j, object.Place(""), ignored, compiled, lint.Errors(errs)})
			}
		}
		return nil
	})
	if ctx.Err() != nil {
		return Linted{}, ctx.Err()
	}

	all := slices.Concat(found...)
	var valid []*linted
	for _, each := range all {
		if each.rule == nil {
			continue
		}
		if each.findings = lint.Errors(set.Add(each.rule, each.place)); len(each.findings) == 0 {
			valid = append(valid, each)
		}
	}
	for i, findings := range lint.Rules(set.rules, systemNamespace) {
		valid[i].findings = lint.Without(findings, valid[i].ignored)
	}

	remarks := make([][]Remark, len(documents))
	err := inParallel(ctx, len(documents), func(i int) (err error) {
		remarks[i], err = locate(documents[i], found[i])
		return err
	})
	return Linted{len(all), slices.Concat(remarks...)}, cmp.Or(err, unreadable)
}

// locate parses a document again if it has findings. Most have none, and a parsed one is large.
func locate(document *manifest.Document, rules []*linted) (remarks []Remark, err error) {
	if !slices.ContainsFunc(rules, func(r *linted) bool { return len(r.findings) > 0 }) {
		return nil, nil
	}
	parsed, err := document.Parse()
	if err != nil {
		return nil, err
	}
	for _, r := range rules {
		object := parsed.Objects[r.object]
		for _, f := range r.findings {
			remarks = append(remarks, Remark{f, object.Point(f.Field, f.Mark.Offset, f.Mark.Text, f.Mark.OnKey), object.String()})
		}
	}
	slices.SortStableFunc(remarks, func(a, b Remark) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return remarks, nil
}

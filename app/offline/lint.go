package offline

import (
	"cmp"
	"context"
	"slices"
	"time"

	"dragnet/app/manifest"
	"dragnet/core/doc"
	"dragnet/core/lint"
)

// Remark is a finding, and where it is.
type Remark struct {
	manifest.Point
	// Rule names the rule as its file does, as in "ModRule shop/web".
	Rule string `json:"rule"`
	lint.Finding
}

// Lint finds the errors and likely mistakes of the ModRules in documents, in the order of the text, and counts the
// ModRules. Those that name no namespace are in namespace. The error is about the documents that cannot be read.
func Lint(ctx context.Context, documents []*manifest.Document, namespace, systemNamespace string) (_ []Remark, rules int, err error) {
	set := RuleSet{SystemNamespace: systemNamespace}
	entries, unreadable := set.read(ctx, documents, namespace)
	if ctx.Err() != nil {
		return nil, 0, ctx.Err()
	}
	var crds []*doc.Value
	for _, e := range slices.Concat(entries...) {
		if e.crd != nil {
			crds = append(crds, e.crd)
		}
	}
	now := time.Now()
	warnings := lint.Rules(set.rules, systemNamespace, now, crds...)
	findings := map[*entry][]lint.Finding{}
	for _, e := range slices.Concat(entries...) {
		switch {
		case e.faults != nil:
			findings[e] = lint.Errors(e.faults, e.faulty)
		case e.rule != nil:
			findings[e], warnings = lint.Without(warnings[0], e.ignoredChecks), warnings[1:]
		case e.exception != nil:
			findings[e] = lint.Without(set.LintException(e.exception, now), e.ignoredChecks)
		}
	}
	remarks := make([][]Remark, len(documents))
	err = Parallel(ctx, len(documents), func(i int) error {
		if !slices.ContainsFunc(entries[i], func(e *entry) bool { return len(findings[e]) > 0 }) {
			return nil
		}
		parsed, err := documents[i].Parse()
		if err != nil {
			return err
		}
		for j, object := range parsed.Objects {
			for _, f := range findings[entries[i][j]] {
				remarks[i] = append(remarks[i], Remark{object.Point(f.Field, f.Mark.Offset, f.Mark.Text, f.Mark.OnKey), object.String(), f})
			}
		}
		slices.SortStableFunc(remarks[i], func(a, b Remark) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
		return nil
	})
	return slices.Concat(remarks...), len(findings), cmp.Or(err, unreadable)
}

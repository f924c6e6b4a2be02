package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"dragnet/api/v1beta1"
	"dragnet/app/offline"
	"dragnet/core/convert"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/simulate"
)

// A Kyverno test says whether each resource passes a rule, and ours has the exact rejections. So the rules are run, and what they
// say is written down where Kyverno's result agrees. Where it does not, Kyverno's is, so that the test fails.

// convertTests returns our test file for the Kyverno tests in a folder and in those directly within it, or nil.
func (f Folder) convertTests(ctx context.Context, folder string, p *convert.Policy) *doc.Value {
	if folder == "" || len(p.Rules) == 0 {
		return nil
	}
	paths := []string{filepath.Join(folder, kyvernoTestFile)}
	entries, _ := os.ReadDir(folder) // the policy has just been read from it
	for _, entry := range entries {
		paths = append(paths, filepath.Join(folder, entry.Name(), kyvernoTestFile))
	}
	var tests []*doc.Value
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			continue
		}
		more, err := f.convertFile(ctx, path, p)
		if err != nil {
			f.Warn(fmt.Sprintf("%s is not converted: %v", path, err))
			continue
		}
		for _, test := range more {
			name := test.Get("name").Text()
			if slices.ContainsFunc(tests, func(other *doc.Value) bool { return other.Get("name").Text() == name }) {
				test = test.With("name", doc.NewString(fmt.Sprintf("%s (%d)", name, len(tests)+1)))
			}
			tests = append(tests, test)
		}
	}
	if tests == nil {
		return nil
	}
	return doc.NewObject().With("action", doc.NewString(string(v1beta1.Enforce))).With("tests", doc.NewList(tests...))
}

func (f Folder) convertFile(ctx context.Context, path string, p *convert.Policy) (tests []*doc.Value, err error) {
	source, err := readKyvernoTest(path, p.Source.Get("metadata", "name").Text())
	if err != nil {
		return nil, err
	}
	set := offline.RuleSet{SystemNamespace: f.SystemNamespace, Action: v1beta1.Enforce}
	needsNamespace := false
	for _, object := range p.Objects {
		r, _ := set.Compile(object, "", false) // the converter has compiled it
		set.Add(r, nil)
		needsNamespace = needsNamespace || r.Scope.NamespaceSelector != nil || r.Facts.ReadsRef("namespace")
	}
	pipeline := simulate.Pipeline{Settings: engine.DefaultSettings(f.SystemNamespace), Rules: set.Snapshot()}
	pipeline.Namespace, pipeline.Now, pipeline.Secrets = "default", time.Now(), engine.ShowSecrets
	for _, c := range source.cases {
		objects := c.objects
		if needsNamespace {
			objects = append(objects, source.namespace(cmp.Or(c.object.Get("metadata", "namespace").Text(), pipeline.Namespace)))
		}
		pipeline.Cluster = simulate.NewCluster(objects, pipeline.Namespace)
		verdict, err := pipeline.Admit(ctx, simulate.Request{Operation: v1beta1.Create, Object: c.object, User: source.user})
		if err != nil {
			return nil, err
		}
		expect, disagreement := c.expectation(verdict, p)
		if disagreement != nil {
			f.Warn(fmt.Sprintf("%s: the test of %s fails: %v", path, nameOf(c.object), disagreement))
		}
		test := doc.NewObject().With("name", doc.NewString(nameOf(c.object))).With("userInfo", source.user)
		test = test.With("objects", unlessEmpty(doc.NewList(objects...)))
		tests = append(tests, test.With("object", c.object).With("expect", unlessEmpty(expect)))
	}
	return tests, nil
}

func unlessEmpty(v *doc.Value) *doc.Value {
	if v.Len() == 0 {
		return nil
	}
	return v
}

// expectation also says how the rules differ from what Kyverno's test expects.
func (c *kyvernoCase) expectation(verdict *simulate.Verdict, p *convert.Policy) (_ *doc.Value, disagreement error) {
	rejections, patched, generated := verdict.Rejections, verdict.Patched, verdict.Generated
	for _, result := range c.results {
		var ids []string
		for i, r := range p.Rules {
			name := p.Objects[i].Get("metadata", "annotations", convert.RuleAnnotation).Text()
			if r.Type != v1beta1.TypePatch && r.Type != v1beta1.TypeGenerate && (name == "" || result.isFor(name)) {
				ids = append(ids, r.ID())
			}
		}
		isTheirs := func(rejection string) bool { return slices.Contains(ids, strings.SplitN(rejection, ":", 2)[0]) }
		switch rejected := slices.ContainsFunc(rejections, isTheirs); {
		case ids != nil && result.fails && !rejected:
			rejections, disagreement = append(rejections, ids[0]), errors.New("the original expects a rejection")
		case !result.fails && rejected:
			rejections, disagreement = slices.DeleteFunc(slices.Clone(rejections), isTheirs), errors.New("the original expects no rejection")
		}
		if result.patched != nil && !isSameManifest(result.patched, patched) {
			patched, disagreement = result.patched, errors.New("the original expects another patch")
		}
		if result.generated != nil && !slices.ContainsFunc(generated, func(v *doc.Value) bool { return isSameManifest(result.generated, v) }) {
			generated, disagreement = append(generated, result.generated), errors.New("the original expects another generated object")
		}
	}
	if doc.Equal(patched, c.object) {
		patched = nil
	}
	return doc.NewObject().With("object", patched).With("rejections", unlessEmpty(doc.Strings(rejections...))).
		With("warnings", unlessEmpty(doc.Strings(verdict.Warnings...))).With("generated", unlessEmpty(doc.NewList(generated...))), disagreement
}

// isSameManifest compares as Kyverno's tests do: the default namespace and empty values do not count.
func isSameManifest(a, b *doc.Value) bool {
	tidy := func(v *doc.Value) *doc.Value {
		if path := []string{"metadata", "namespace"}; v.Get(path...).Text() == "default" {
			v = v.WithPath(path, nil)
		}
		return withoutEmpty(v)
	}
	return doc.Equal(tidy(a), tidy(b))
}

func withoutEmpty(v *doc.Value) *doc.Value {
	if !v.IsContainer() {
		return v
	}
	var members []doc.Member
	for _, m := range v.Members() {
		if value := withoutEmpty(m.Value); value.IsSet() {
			members = append(members, doc.Member{Key: m.Key, Value: value})
		}
	}
	return unlessEmpty(doc.Container(v.Kind(), members))
}

package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"dragnet/app/manifest"
	"dragnet/core/doc"
)

const kyvernoTestFile = "kyverno-test.yaml"

// kyvernoTest is what a kyverno-test.yaml, and the files that it names, say of one policy.
type kyvernoTest struct {
	folder string
	cases  []*kyvernoCase
	// user and values may be nil.
	user, values *doc.Value
}

// kyvernoCase is one resource, with the objects that must be in the cluster for it.
type kyvernoCase struct {
	object  *doc.Value
	objects []*doc.Value
	results []kyvernoResult
}

type kyvernoResult struct {
	rule  string
	fails bool
	// patched and generated may be nil.
	patched, generated *doc.Value
}

func (r kyvernoResult) isFor(rule string) bool {
	return slices.Contains([]string{"", rule, "autogen-" + rule, "autogen-cronjob-" + rule}, r.rule)
}

// read returns the documents of the files that are named, from the test's folder.
func (t *kyvernoTest) read(names ...*doc.Value) (values []*doc.Value, err error) {
	for _, name := range names {
		if name.Text() == "" {
			continue
		}
		files, err := manifest.Read([]string{filepath.Join(t.folder, filepath.FromSlash(name.Text()))}, strings.NewReader(""))
		if err != nil {
			return nil, err
		}
		for _, document := range manifest.Documents(files) {
			parsed, err := document.ParseData()
			if err != nil {
				return nil, err
			}
			if parsed.Value != nil {
				values = append(values, parsed.Value)
			}
		}
	}
	return values, nil
}

func itemsOf(list *doc.Value) (items []*doc.Value) {
	for _, m := range list.Members() {
		items = append(items, m.Value)
	}
	return items
}

func readKyvernoTest(path, policy string) (*kyvernoTest, error) {
	t := &kyvernoTest{folder: filepath.Dir(path)}
	documents, err := t.read(doc.NewString(kyvernoTestFile))
	test := cmp.Or(documents...)
	results := slices.DeleteFunc(itemsOf(test.Get("results")), func(result *doc.Value) bool {
		name := result.Get("policy").Text()
		return name[strings.Index(name, "/")+1:] != policy
	})
	if err != nil || len(results) == 0 {
		return t, err
	}
	resources, resourcesErr := t.read(itemsOf(test.Get("resources"))...)
	values, valuesErr := t.read(test.Get("variables"))
	user, userErr := t.read(test.Get("userinfo"))
	t.values, t.user = cmp.Or(test.Get("values"), cmp.Or(values...)), cmp.Or(user...).Get("userInfo")
	switch err := cmp.Or(resourcesErr, valuesErr, userErr); {
	case err != nil:
		return nil, err
	case t.values.Get("policies").Len() > 0 || t.values.Get("globalValues").Len() > 0 || test.Get("context").IsSet():
		return nil, errors.New("it sets variables, and a test of ModRules is given objects instead")
	case cmp.Or(user...).Get("roles").Len()+cmp.Or(user...).Get("clusterRoles").Len() > 0:
		return nil, errors.New("it gives the user roles, and a test of ModRules is given bindings instead")
	case test.Get("exceptions").Len() > 0:
		return nil, errors.New("it has exceptions")
	}
	for _, result := range results {
		if err := t.addResult(result, resources); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *kyvernoTest) addResult(result *doc.Value, resources []*doc.Value) error {
	patched, patchedErr := t.read(result.Get("patchedResource"), result.Get("patchedResources"))
	generated, generatedErr := t.read(result.Get("generatedResource"))
	sources, sourcesErr := t.read(result.Get("cloneSourceResource"))
	if err := cmp.Or(patchedErr, generatedErr, sourcesErr); err != nil {
		return err
	}
	verdict := cmp.Or(result.Get("result"), result.Get("status")).Text()
	names := append(itemsOf(result.Get("resources")), result.Get("resource"))
	for _, name := range slices.DeleteFunc(names, func(v *doc.Value) bool { return v == nil }) {
		isNamed := func(object *doc.Value) bool {
			kind, metadata := result.Get("kind").Text(), object.Get("metadata")
			own := metadata.Get("name").Text()
			return (kind == "" || kind[strings.LastIndex(kind, "/")+1:] == object.Get("kind").Text()) &&
				(name.Text() == own || name.Text() == cmp.Or(metadata.Get("namespace").Text(), "default")+"/"+own)
		}
		if !slices.ContainsFunc(resources, isNamed) {
			return fmt.Errorf("the resource %s is not among its files", name.Text())
		}
		for _, object := range resources {
			if !isNamed(object) {
				continue
			}
			r := kyvernoResult{rule: result.Get("rule").Text(), fails: verdict == "fail" || verdict == "warn" || verdict == "error"}
			if verdict == "pass" {
				r.generated = cmp.Or(generated...)
				r.patched = cmp.Or(slices.DeleteFunc(slices.Clone(patched), func(v *doc.Value) bool { return len(patched) > 1 && !isNamed(v) })...)
			}
			c := t.caseOf(object)
			c.results, c.objects = append(c.results, r), append(c.objects, sources...)
		}
	}
	return nil
}

func (t *kyvernoTest) caseOf(object *doc.Value) *kyvernoCase {
	at := slices.IndexFunc(t.cases, func(c *kyvernoCase) bool { return c.object == object })
	if at < 0 {
		at, t.cases = len(t.cases), append(t.cases, &kyvernoCase{object: object})
	}
	return t.cases[at]
}

// namespace returns a Namespace with the labels that the test's values give it.
func (t *kyvernoTest) namespace(name string) *doc.Value {
	metadata := doc.NewObject().With("name", doc.NewString(name))
	for _, entry := range slices.Concat(itemsOf(t.values.Get("namespaceSelector")), itemsOf(t.values.Get("namespaces"))) {
		if given := cmp.Or(entry.Get("metadata"), entry); given.Get("name").Text() == name {
			metadata = given
		}
	}
	return doc.NewObject().With("apiVersion", doc.NewString("v1")).With("kind", doc.NewString("Namespace")).With("metadata", metadata)
}

package convert_test

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/core/convert"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/lint"
	"dragnet/core/rule"
	"dragnet/core/simulate"
	"dragnet/core/store"
	"dragnet/core/yamldoc"
	"dragnet/samples"
)

const system = v1beta1.DefaultSystemNamespace

func parse(t testing.TB, text string) *doc.Value {
	v, err := yamldoc.Parse(text)
	require.NoError(t, err, text)
	return v
}

func items(list *doc.Value) (values []*doc.Value) {
	for _, m := range list.Members() {
		values = append(values, m.Value)
	}
	return values
}

func run(objects []*doc.Value) []*convert.Policy {
	library, _ := fs.Sub(samples.Library, "library")
	return convert.Convert(objects, convert.Options{SystemNamespace: system, Namespace: "default", Library: library})
}

// sourcesOf returns the objects of a case. Its kyverno is short for a ClusterPolicy p that enforces one rule r, by default on Pods.
func sourcesOf(t testing.TB, c *doc.Value) []*doc.Value {
	sources := items(c.Get("sources"))
	if r := c.Get("kyverno"); r != nil {
		r = r.With("name", doc.NewString("r")).With("match", cmp.Or(r.Get("match"), parse(t, `{any: [{resources: {kinds: [Pod]}}]}`)))
		policy := parse(t, `{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p},
			spec: {validationFailureAction: Enforce}}`)
		sources = append(sources, policy.WithPath([]string{"spec", "rules"}, doc.NewList(r)))
	}
	return sources
}

// eachCase visits the cases in testdata, which are maps by their names.
func eachCase(t testing.TB, visit func(name string, c *doc.Value)) {
	files, err := filepath.Glob("testdata/*.yaml")
	require.NoError(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, m := range parse(t, string(text)).Members() {
			visit(filepath.Base(file)+"/"+m.Key, m.Value)
		}
	}
}

// TestCases converts each case. It is refused with a reason, or has a spec with certain fields, or gives its checks their answers.
// It may also name a part of a note.
func TestCases(t *testing.T) {
	eachCase(t, func(name string, c *doc.Value) {
		t.Run(name, func(t *testing.T) {
			policies := run(sourcesOf(t, c))
			require.NotEmpty(t, policies)
			assert.Contains(t, strings.Join(policies[0].Notes, "\n"), c.Get("note").Text())
			if want := c.Get("refused"); want != nil {
				last := policies[len(policies)-1]
				require.NotNil(t, last.Refusal, "%s", last.YAML())
				assert.Contains(t, last.Refusal.Error(), want.Text())
				assert.Empty(t, last.Objects)
				return
			}
			rules, text := load(t, policies)
			require.Positive(t, c.Get("checks").Len()+c.Get("spec").Len())
			for _, m := range c.Get("spec").Members() {
				assert.JSONEq(t, string(m.Value.JSON()), string(policies[0].Objects[0].Get("spec", m.Key).JSON()), "%s in\n%s", m.Key, text)
			}
			for _, check := range items(c.Get("checks")) {
				judge(t, rules, append(items(c.Get("objects")), items(check.Get("objects"))...), check, text)
			}
		})
	})
}

// load reads the rules back from their text.
func load(t *testing.T, policies []*convert.Policy) (_ *store.Snapshot, text string) {
	var rules []*rule.Rule
	var exceptions []*rule.Exception
	for _, p := range policies {
		require.Nil(t, p.Refusal)
		text += string(p.YAML())
		for i, written := range strings.Split(string(p.YAML()), "\n---\n") {
			object := parse(t, written+"\n")
			require.JSONEq(t, string(p.Objects[i].JSON()), string(object.JSON()))
			if object.Get("kind").Text() == v1beta1.ExceptionKind {
				exception, errs := rule.LoadException(object.JSON(), system, nil)
				require.Empty(t, errs)
				exceptions = append(exceptions, exception)
			}
		}
		rules = append(rules, p.Rules...)
		for _, findings := range lint.Rules(p.Rules, system, time.Now()) {
			assert.Empty(t, lint.Without(findings, "eviction"), text)
		}
	}
	all := store.New(system)
	all.Put(rule.ApplyExceptions(rules, exceptions)...)
	return all.Snapshot(), text
}

// objectOf completes one that is written without its type, as a Pod, or without a name.
func objectOf(t *testing.T, v *doc.Value) *doc.Value {
	if v == nil {
		return nil
	}
	if v.Get("kind") == nil {
		v = doc.NewObject(append(parse(t, `{apiVersion: v1, kind: Pod}`).Members(), v.Members()...)...)
	}
	if v.Get("kind").Text() == "Pod" && v.Get("spec", "containers") == nil {
		v = v.WithPath([]string{"spec", "containers"}, parse(t, `[{name: app, image: app}]`))
	}
	return v.WithPath([]string{"metadata", "name"}, cmp.Or(v.Get("metadata", "name"), doc.NewString("x")))
}

func judge(t *testing.T, rules *store.Snapshot, objects []*doc.Value, check *doc.Value, text string) {
	object := objectOf(t, cmp.Or(check.Get("allows"), check.Get("rejects"), check.Get("given")))
	request := simulate.Request{Operation: v1beta1.Create, Object: object, User: check.Get("user")}
	request.OldObject = objectOf(t, check.Get("stored"))
	if request.OldObject != nil {
		request.Operation = v1beta1.Update
	}
	request.Operation = cmp.Or(v1beta1.Operation(check.Get("operation").Text()), request.Operation)
	pipeline := simulate.Pipeline{
		Settings: engine.DefaultSettings(system), Rules: rules, Cluster: simulate.NewCluster(objects, "default"), Namespace: "default",
		Now: time.Now(), Secrets: engine.ShowSecrets,
	}
	verdict, err := pipeline.Admit(t.Context(), request)
	require.NoError(t, err)
	about := string(check.JSON()) + "\n" + text
	said := strings.Join(verdict.Rejections, "; ")
	assert.Equal(t, check.Get("rejects") != nil, said != "", "%s\n%s", said, about)
	assert.Contains(t, said, check.Get("message").Text(), about)
	if !strings.Contains(check.Get("message").Text(), "could not") {
		assert.NotContains(t, said, "could not", about)
	}
	assert.JSONEq(t, string(cmp.Or(objectOf(t, check.Get("patched")), object).JSON()), string(verdict.Patched.JSON()), about)
	assert.JSONEq(t, string(doc.NewList(items(check.Get("generated"))...).JSON()), string(doc.NewList(verdict.Generated...).JSON()), about)
}

// mutants returns v with each of its maps and scalars, in turn, replaced.
func mutants(v *doc.Value, replace func(*doc.Value) *doc.Value) (all []*doc.Value) {
	if changed := replace(v); changed != nil {
		all = append(all, changed)
	}
	for i, m := range v.Members() {
		for _, inner := range mutants(m.Value, replace) {
			members := append([]doc.Member{}, v.Members()...)
			members[i].Value = inner
			all = append(all, doc.Container(v.Kind(), members))
		}
	}
	return all
}

// TestNoFieldIsPassedOver adds a field to each map of each spec. That must refuse the policy, or else show in its rules.
func TestNoFieldIsPassedOver(t *testing.T) {
	const field = "zzUnknown"
	eachCase(t, func(name string, c *doc.Value) {
		sources := sourcesOf(t, c)
		for i, source := range sources {
			// A template has a schema and Rego, which do not decide anything.
			if c.Get("refused") != nil || source.Get("kind").Text() == "ConstraintTemplate" {
				continue
			}
			for _, spec := range mutants(source.Get("spec"), func(v *doc.Value) *doc.Value {
				if v.Kind() != doc.Object {
					return nil
				}
				return v.With(field, doc.NewString("x"))
			}) {
				changed, noticed := append([]*doc.Value{}, sources...), false
				changed[i] = source.With("spec", spec)
				for _, p := range run(changed) {
					noticed = noticed || p.Refusal != nil || strings.Contains(string(p.YAML()), field)
				}
				assert.True(t, noticed, "%s: %s", name, spec.JSON())
			}
		}
	})
}

func TestAValueOfTheWrongTypeIsNoCrash(t *testing.T) {
	eachCase(t, func(name string, c *doc.Value) {
		sources := sourcesOf(t, c)
		last := len(sources) - 1
		for _, spec := range mutants(sources[last].Get("spec"), func(v *doc.Value) *doc.Value {
			if v.IsContainer() {
				return doc.NewNull()
			}
			return doc.NewList(doc.NewNull())
		}) {
			for _, p := range run(append(sources[:last:last], sources[last].With("spec", spec))) {
				if p.Refusal != nil {
					assert.NotContains(t, p.Refusal.Reason, "internal error", "%s: %s", name, spec.JSON())
				}
			}
		}
	})
}

func TestADescriptionStaysInItsComment(t *testing.T) {
	source := sourcesOf(t, parse(t, `{kyverno: {validate: {failureAction: Audit, deny: {}}}}`))[0]
	description := doc.NewString("first\n---\nkind: Secret\rsecond\u0085third\u2028\x1b[31m")
	p := run([]*doc.Value{source.WithPath([]string{"metadata", "annotations", "policies.kyverno.io/description"}, description)})[0]
	comment, rest, _ := strings.Cut(string(p.YAML()), "\n")
	assert.Equal(t, "# first --- kind: Secret second third [31m", comment)
	assert.True(t, strings.HasPrefix(rest, "apiVersion: "))
}

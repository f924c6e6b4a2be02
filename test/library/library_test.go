package library_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/app/cli"
	"dragnet/app/offline"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/lang/eval"
	"dragnet/core/simulate"
	"dragnet/core/store"
	"dragnet/test/library"
)

const folder = "../../samples/library"

func read(t *testing.T) []library.Entry {
	entries, err := library.Read()
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(entries), 40)
	return entries
}

// compile returns the rules whose names have one of the prefixes.
func compile(t *testing.T, entries []library.Entry, prefixes ...string) *store.Snapshot {
	rules := offline.RuleSet{SystemNamespace: v1beta1.DefaultSystemNamespace}
	for _, e := range entries {
		for _, prefix := range prefixes {
			if strings.HasPrefix(e.Name, prefix) {
				r, errs := rules.Compile(e.Rule, "", false)
				require.Empty(t, errs, e.Name)
				require.Empty(t, rules.Add(r, nil), e.Name)
			}
		}
	}
	return rules.Snapshot()
}

// admit creates an object or, if stored is set, updates it. No rule may fail.
func admit(t *testing.T, rules *store.Snapshot, object, stored *doc.Value, others ...*doc.Value) *engine.Result {
	request := simulate.Request{Operation: v1beta1.Create, Object: object, OldObject: stored}
	if stored != nil {
		request.Operation = v1beta1.Update
	}
	cluster := simulate.NewCluster(others, "")
	cluster.OptionalNamespaces = true
	verdict, err := simulate.Pipeline{Rules: rules, Cluster: cluster, Namespace: "shop"}.Admit(t.Context(), request)
	require.NoError(t, err)
	// A variation of an UPDATE may lack a frozen field, which is not the rule's doing.
	require.Empty(t, slices.DeleteFunc(verdict.Warnings, func(w string) bool { return strings.Contains(w, "keeps its stored value") }))
	return verdict.Result
}

func dragnet(t *testing.T, args ...string) string {
	var output bytes.Buffer
	require.Zero(t, cli.Run(t.Context(), args, nil, &output, &output), "%s", &output)
	return output.String()
}

func TestRulesPassTheirTests(t *testing.T) { dragnet(t, "test", folder) }

func TestRulesAreLintClean(t *testing.T) {
	assert.Equal(t, fmt.Sprintf("%d rules: 0 errors, 0 warnings\n", len(read(t))), dragnet(t, "lint", folder))
}

func TestEachRuleIsShownActingAndNot(t *testing.T) {
	for _, e := range read(t) {
		assert.Equal(t, e.Name, e.Rule.Get("metadata", "name").Text())
		var acts []bool
		for _, test := range e.Tests.Get("tests").Members() {
			expect := test.Value.Get("expect")
			acts = append(acts, expect.Get("rejections").Len()+expect.Get("generated").Len() > 0 || expect.Get("object") != nil &&
				!doc.Equal(expect.Get("object"), test.Value.Get("object")))
		}
		require.Contains(t, acts, false, e.Name)
		assert.True(t, acts[0], "%s: the first test is the playground's example, so the rule must act in it", e.Name)
	}
}

func TestEachRuleIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/library.md")
	require.NoError(t, err)
	for _, e := range read(t) {
		_, row, found := strings.Cut(string(page), "| ["+e.Name+"](../samples/library/"+e.Name+".yaml) |")
		assert.True(t, found, e.Name)
		row, _, _ = strings.Cut(row, "\n")
		for _, param := range e.Rule.Get("spec", "params").Members() {
			assert.Contains(t, row, "`"+param.Key+"`", e.Name)
		}
	}
}

func TestOldViolationsSurviveOtherEdits(t *testing.T) {
	entries, edited := read(t), 0
	rules := compile(t, entries, "")
	for _, e := range entries {
		stored := e.Tests.Get("tests").At(0).Get("object")
		template, isWorkload := eval.TemplatePath(stored)
		if !isWorkload || e.Rule.Get("spec", "type").Text() != string(v1beta1.TypeReject) {
			continue
		}
		path := slices.Concat(template, []string{"spec", "containers"})
		object := stored.WithPath(path, doc.NewList(stored.Get(path...).At(0).With("workingDir", doc.NewString("/new")))).
			WithPath(append(template, "metadata", "annotations", "restartedAt"), doc.NewString("now"))
		assert.Empty(t, admit(t, rules, object, stored).Rejections, e.Name)
		edited++
	}
	assert.Greater(t, edited, 20)
}

// The API server calls Dragnet again when a later webhook changes the object.
func TestRulesTogetherPatchOnce(t *testing.T) {
	entries := read(t)
	rules := compile(t, entries, "")
	for _, e := range entries {
		var objects []*doc.Value
		for _, m := range e.Tests.Get("objects").Members() {
			objects = append(objects, m.Value)
		}
		for _, test := range e.Tests.Get("tests").Members() {
			first := admit(t, rules, test.Value.Get("object"), nil, objects...)
			assert.Empty(t, admit(t, rules, first.Object, nil, objects...).Patch, "%s: %s", e.Name, test.Value.Get("name"))
		}
	}
}

package engine_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v4 "gopkg.in/evanphx/json-patch.v4"
	v1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/rule"
	"dragnet/core/store"
)

// dice draws objects and rules from one small vocabulary, so that they meet often.
type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) key() string {
	return pick(d, "a", "a", "b", "b", "c", "name", "0", "x/y", "~", "é", "")
}

func (d dice) word() string {
	return pick(d, "red", "green", "Red", "1", "1.0", "true", "0", "-0", "", "a: b", "<\"\n>", "red green", "9007199254740993")
}

func (d dice) value(depth int) *doc.Value {
	members := make([]doc.Member, d.IntN(5))
	switch kind := d.IntN(8); {
	case depth > 0 && kind < 5:
		for i := range members {
			members[i].Value = d.value(depth - 1)
			if kind < 3 {
				members[i].Key = d.key()
			}
		}
		if kind < 3 {
			return doc.NewObject(members...)
		}
		return doc.ListOf(members)
	case kind%2 == 0:
		return doc.NewString(d.word())
	}
	return pick(d, doc.NewInt(0), doc.NewInt(1), doc.NewInt(9007199254740993), doc.NewFloat(0.5), doc.NewBool(true), doc.NewBool(false),
		doc.NewNull())
}

func (d dice) object() *doc.Value {
	object := doc.NewObject(
		doc.Member{Key: "apiVersion", Value: doc.NewString("v1")},
		doc.Member{Key: "kind", Value: doc.NewString(pick(d, "W", "W", "Pod"))},
		doc.Member{Key: "metadata", Value: doc.NewObject()},
		doc.Member{Key: "spec", Value: doc.NewObject(
			doc.Member{Key: "a", Value: d.value(3)}, doc.Member{Key: "b", Value: d.value(3)}, doc.Member{Key: "c", Value: d.value(0)})},
	)
	if d.IntN(3) == 0 {
		object = object.WithPath(annotation, doc.NewString(string(object.JSON())))
	}
	return object
}

// path returns a select and the pointer to its results.
func (d dice) path(branching bool) (source, pointer string) {
	first := pick(d, "a", "b", "c")
	source, pointer = "$.spec."+first, "/spec/"+first
	captures := 0
	for range d.IntN(3) {
		if branching && d.IntN(2) == 0 {
			source += pick(d, "[*]", "[*]", "[1:]", "[1,0]", `[? @ != "red"]`, "[? @.a]", fmt.Sprintf("[? @ == %q]", d.word()),
				`[? @.a =~ "red"]`)
			pointer += fmt.Sprint("/#", captures)
			captures++
		} else {
			key := pick(d, d.key(), "0", "1", "-1")
			source += "[" + strconv.Quote(key) + "]"
			pointer += doc.Pointer{key}.String()
		}
	}
	return source, pointer
}

func (d dice) criterion() v1beta1.Criterion {
	source, _ := d.path(d.IntN(2) == 0)
	other, _ := d.path(false)
	c := v1beta1.Criterion{Select: source, Negate: d.IntN(6) == 0, MatchFor: pick(d, v1beta1.MatchAny, v1beta1.MatchAny, v1beta1.MatchAll)}
	regex := pick(d, "red", "^red$", "(?i)RED", "r.d|green", "(red)?", "re+d gr", "^1", `\[red`, "a:b|true")
	switch d.IntN(10) {
	case 0, 1:
		c.MatchValue = new(d.word())
	case 2:
		c.MatchValues = []string{d.word(), d.word(), d.word()}
	case 3:
		c.MatchRegex = &regex
	case 4:
		c.Select += " == " + pick(d, strconv.Quote(d.word()), "1", "0", "true", "0.5")
	case 5:
		c.Select += fmt.Sprintf(" =~ %q", regex)
	case 6:
		c.Select = fmt.Sprintf(`%s == %q %s %s %s`, other, d.word(), pick(d, "&&", "||"), pick(d, other, source),
			pick(d, "", `in ["red", 1]`, `!= 1`))
		c.MatchValue = pick(d, nil, nil, new("false"))
	}
	return c
}

func (d dice) operation() v1beta1.PatchOperation {
	source, pointer := d.path(true)
	o := v1beta1.PatchOperation{
		Op:   pick(d, v1beta1.OpAdd, v1beta1.OpAdd, v1beta1.OpAdd, v1beta1.OpReplace, v1beta1.OpRemove, v1beta1.OpMerge, v1beta1.OpDefault),
		Path: pointer + pick(d, "", "", "", "/-", "/0", "/-2", "/a", "/b/-1/c", "/"),
		Value: &v1.JSON{Raw: doc.NewString(
			pick(d, string(d.value(2).JSON()), "{{ toJson .SelectedItem }}", "{{ .Target.spec.c }}",
				"k:\n{{ toYaml .Target.spec.b | indent 2 }}"),
		).JSON()},
	}
	if strings.Contains(pointer, "#") || d.IntN(4) == 0 {
		o.Select = source
		o.Path = pick(d, o.Path, "."+strings.TrimPrefix(o.Path, pointer))
	}
	return o
}

func (d dice) rule(t *testing.T, name string) *rule.Rule {
	m := &v1beta1.ModRule{Spec: v1beta1.ModRuleSpec{
		Type: v1beta1.TypeReject, ExecutionTier: d.Int64N(3), TargetNamespaceRegex: pick(d, "", "team", ".*", "other"),
		AdmissionOperations: pick(d, nil, nil, nil, []v1beta1.Operation{v1beta1.Create}, []v1beta1.Operation{v1beta1.Delete}),
		Match:               []v1beta1.Criterion{{Select: "$.kind", MatchValues: pick(d, []string{"W"}, []string{"W", "Pod"})}},
	}}
	m.Namespace, m.Name = pick(d, "team", "team", "team", system, "other"), name
	for range d.IntN(3) {
		m.Spec.Match = append(m.Spec.Match, d.criterion())
	}
	for range d.IntN(4) {
		m.Spec.Type, m.Spec.Patch = v1beta1.TypePatch, append(m.Spec.Patch, d.operation())
	}
	r, errs := rule.Compile(m, system)
	require.Empty(t, errs)
	return r
}

func (d dice) request() *engine.Request {
	req := &engine.Request{Operation: pick(d, v1beta1.Create, v1beta1.Update), Namespace: "team", AnyKind: true, Object: d.object()}
	if req.Operation == v1beta1.Update {
		req.OldObject = pick(d, req.Object, d.object())
	}
	return req
}

func (d dice) rules(t *testing.T, count int) []*rule.Rule {
	rules := make([]*rule.Rule, count)
	for i := range rules {
		rules[i] = d.rule(t, fmt.Sprint("r", i))
	}
	return rules
}

func answer(t *testing.T, result *engine.Result) string {
	data, err := json.Marshal([]any{result.Patch, result.Rejections, result.Warnings})
	require.NoError(t, err)
	return string(data)
}

func TestPatchGivesTheObjectThatRejectRulesSaw(t *testing.T) {
	witness := compile(t, "team", "zz", `{type: Reject, rejectMessage: '{{ toJson .Target | sha256sum }}'}`)
	patches := 0
	for seed := range uint64(1500) {
		d := dice{rand.New(rand.NewPCG(seed, 1))}
		rules, req := append(d.rules(t, 8), witness), d.request()
		sent := req.Object.JSON()
		result, patched := admit(t, snapshot(rules...), req)
		require.Equal(t, sent, req.Object.JSON(), "seed %d: the request was changed", seed)
		requireSame(t, result.Object, patched)

		seen, _ := admit(t, snapshot(witness), &engine.Request{Operation: v1beta1.Create, Namespace: "team", AnyKind: true,
			Object: patched})
		require.Contains(t, result.Rejections, seen.Rejections[0], "seed %d", seed)

		// The API server uses version 4 of the library.
		operations, err := v4.DecodePatch(result.Patch.JSON())
		require.NoError(t, err)
		data, err := operations.Apply(sent)
		require.NoError(t, err, "seed %d", seed)
		byServer, err := doc.Parse(data)
		require.NoError(t, err)
		requireSame(t, patched, byServer)

		d.Shuffle(len(rules), func(i, j int) { rules[i], rules[j] = rules[j], rules[i] })
		require.Equal(t, answer(t, result), answer(t, engine.Evaluate(t.Context(), snapshot(rules...), req)), "seed %d", seed)
		patches += min(len(result.Patch), 1)
	}
	assert.Greater(t, patches, 300, "the cases must exercise patching")
}

func TestIndexAgreesWithAPlainPass(t *testing.T) {
	for seed := range uint64(12) {
		d := dice{rand.New(rand.NewPCG(seed, 2))}
		// The largest set spans several chunks of the store.
		rules := d.rules(t, pick(d, 30, 200, 200))
		if seed == 0 {
			rules = d.rules(t, 2600)
		}
		s := store.New(system)
		s.Put(rules...)
		exhausted := 0
		for range 40 {
			changed := pick(d, rules...)
			s.Delete(changed.Namespace, changed.Name)
			s.Put(d.rule(t, pick(d, rules...).Name))

			req := d.request()
			indexed := engine.Evaluate(t.Context(), s.Snapshot(), req)
			req.Trace = true
			traced := engine.Evaluate(t.Context(), s.Snapshot(), req)
			// Once a namespace has used up its budget, it matters how much work the index has saved it.
			if strings.Contains(answer(t, traced)+answer(t, indexed), "shared budget") {
				exhausted++
				continue
			}
			require.Equal(t, answer(t, traced), answer(t, indexed), "seed %d", seed)
			if req.Operation == v1beta1.Create {
				annotation := kube.LastAppliedPath // which the engine writes itself
				require.Empty(t, doc.Diff(traced.Object.WithPath(annotation, nil), replay(t, traced).WithPath(annotation, nil)).Summary())
			}
		}
		assert.Less(t, exhausted, 20, "seed %d", seed)
	}
}

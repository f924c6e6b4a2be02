package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/render"
	"dragnet/core/lang/selector"
	"dragnet/core/rule"
	"dragnet/test/bench/workload"
)

func loop(b *testing.B, work job) {
	b.ReportAllocs()
	for b.Loop() {
		if err := work(); err != nil {
			b.Fatal(err)
		}
	}
}

// TestWorkloads keeps the benchmarks measuring what they say: each case patches or rejects as it should.
func TestWorkloads(t *testing.T) {
	for _, c := range append(workload.Wide(10), hookCases()...) {
		for _, way := range interfaces {
			work, err := way.prepare(c, t.TempDir())
			require.NoError(t, err)
			require.NoError(t, work(), "%s through %s", c.Name, way.name)
		}
	}
}

func BenchmarkAdmission(b *testing.B) {
	for _, c := range hookCases() {
		work, err := throughWebhook(c, "")
		require.NoError(b, err)
		b.Run(c.Name, func(b *testing.B) { loop(b, work) })
	}
}

func BenchmarkWide(b *testing.B) {
	for _, scale := range []int{1, 10} {
		for _, c := range workload.Wide(scale) {
			for _, way := range interfaces {
				b.Run(fmt.Sprintf("%s/%s/x%d", c.Name, way.name, scale), func(b *testing.B) {
					work, err := way.prepare(c, b.TempDir())
					require.NoError(b, err)
					loop(b, work)
				})
			}
		}
	}
}

func BenchmarkParse(b *testing.B) {
	review := workload.Review(workload.Pod(2), false)
	var parser doc.Parser
	b.SetBytes(int64(len(review)))
	loop(b, func() error {
		_, err := parser.Parse(review)
		return err
	})
}

// forCoreRules runs work on each core rule, with the Pod and a fresh budget.
func forCoreRules(b *testing.B, work func(r *rule.Rule, env *selector.Env) error) {
	rules, err := load(workload.ModRules(workload.Namespace, workload.Core()))
	require.NoError(b, err)
	var all []*rule.Rule
	for r := range rules.Snapshot().All() {
		all = append(all, r)
	}
	env, pod := &selector.Env{}, workload.Pod(2)
	loop(b, func() error {
		for _, r := range all {
			env.Reset()
			env.Context.Object = pod
			if err := work(r, env); err != nil {
				return err
			}
		}
		return nil
	})
}

func BenchmarkMatch(b *testing.B) {
	forCoreRules(b, func(r *rule.Rule, env *selector.Env) error {
		r.Find(env)
		return env.Context.Budget.Err()
	})
}

func BenchmarkPatch(b *testing.B) {
	forCoreRules(b, func(r *rule.Rule, env *selector.Env) error {
		patched, err := r.Patch.Apply(env, schema.Of("v1", "Pod"))
		doc.Diff(env.Context.Object, patched)
		return err
	})
}

func BenchmarkRender(b *testing.B) {
	value, err := render.CompileValue(`mirror.example.com/{{ trimPrefix "docker.io/" .SelectedItem }}`)
	require.NoError(b, err)
	in := render.Input{Context: &eval.Context{}, Item: selector.Item{Value: doc.NewString("docker.io/shop/checkout:1.8")}}
	loop(b, func() error {
		*in.Context = eval.Context{}
		_, err := value.Render(&in)
		return err
	})
}

func BenchmarkStore(b *testing.B) {
	for name, rules := range tenThousandRules() {
		b.Run("load/"+name, func(b *testing.B) {
			loop(b, func() error {
				_, err := load(rules)
				return err
			})
		})
		b.Run("replace/"+name, func(b *testing.B) {
			work, err := replaceOne(rules)
			require.NoError(b, err)
			loop(b, work)
		})
	}
}

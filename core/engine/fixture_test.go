package engine_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/rule"
	"dragnet/core/store"
	"dragnet/core/yamldoc"
)

const system = v1beta1.DefaultSystemNamespace

func parse(t testing.TB, text string) *doc.Value {
	t.Helper()
	v, err := yamldoc.Parse(text)
	require.NoError(t, err)
	return v
}

// compile reads a spec, whose type defaults to Patch and which by default matches everything.
func compile(t testing.TB, namespace, name, spec string) *rule.Rule {
	t.Helper()
	defaults := parse(t, `{type: Patch, match: [{select: $.kind}]}`)
	whole := doc.NewObject(doc.Member{Key: "spec", Value: doc.NewObject(append(defaults.Members(), parse(t, spec).Members()...)...)})
	r, errs := rule.Load(whole.JSON(), system, func(m *v1beta1.ModRule) { m.Namespace, m.Name = namespace, name })
	require.Empty(t, errs)
	return r
}

func snapshot(rules ...*rule.Rule) *store.Snapshot {
	s := store.New(system)
	s.Put(rules...)
	return s.Snapshot()
}

// rulesOf names specs r0, r1, ... in the namespace "team".
func rulesOf(t testing.TB, specs ...string) *store.Snapshot {
	t.Helper()
	var rules []*rule.Rule
	for i, spec := range specs {
		rules = append(rules, compile(t, "team", fmt.Sprint("r", i), spec))
	}
	return snapshot(rules...)
}

func create(t testing.TB, object string) *engine.Request {
	return &engine.Request{Operation: v1beta1.Create, Namespace: "team", AnyKind: true, Now: time.Now(), Object: parse(t, object)}
}

func update(t testing.TB, stored, requested string) *engine.Request {
	req := create(t, requested)
	req.Operation, req.OldObject = v1beta1.Update, parse(t, stored)
	return req
}

// admit returns the result, and the request's object with the patch applied by another library.
func admit(t require.TestingT, rules *store.Snapshot, req *engine.Request) (*engine.Result, *doc.Value) {
	result := engine.Evaluate(context.Background(), rules, req)
	patch, err := jsonpatch.DecodePatch(result.Patch.JSON())
	require.NoError(t, err)
	data, err := patch.Apply(req.Object.JSON())
	require.NoError(t, err, "patch %s", result.Patch.JSON())
	patched, err := doc.Parse(data)
	require.NoError(t, err)
	return result, patched
}

func requireSame(t require.TestingT, want, got *doc.Value) {
	require.Equal(t, string(want.AppendSortedJSON(nil)), string(got.AppendSortedJSON(nil)))
}

// cluster counts its lookups.
type cluster struct {
	objects map[string]*doc.Value
	err     error
	lookups int
}

func (c *cluster) find(key string) (*doc.Value, error) {
	c.lookups++
	return c.objects[key], c.err
}

func (c *cluster) Namespace(_ context.Context, name string) (*doc.Value, error) {
	return c.find("Namespace/" + name)
}

func (c *cluster) Node(_ context.Context, name string) (*doc.Value, error) {
	return c.find("Node/" + name)
}

func (c *cluster) OptedOut(namespace string) bool { return namespace == "opted-out" }

func (*cluster) Kinds() *kube.Kinds { return kube.BuiltIn() }

func (c *cluster) Find(_ context.Context, q engine.Query) ([]*doc.Value, error) {
	if found, err := c.find(q.API.Kind.Kind + "/" + q.Name); found == nil {
		return nil, err
	}
	return []*doc.Value{c.objects[q.API.Kind.Kind+"/"+q.Name]}, nil
}

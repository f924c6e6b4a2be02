package cluster

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/lang/eval"
	"dragnet/core/rule"
	"dragnet/core/yamldoc"
	"dragnet/test/controlplane"
)

// lookingUp returns a rule that reads a path of the ConfigMaps that it looks up.
func lookingUp(t *testing.T, namespace, fields, path string) *rule.Rule {
	modRule, err := yamldoc.Parse(fmt.Sprintf(`{metadata: {namespace: %s, name: r}, spec: {type: Reject,
		refs: [{as: it, apiVersion: v1, kind: ConfigMap%s}], match: [{select: '$.syntheticRefs.it%s'}]}}`, namespace, fields, path))
	require.NoError(t, err)
	r, errs := rule.Load(modRule.JSON(), "system", nil)
	require.Empty(t, errs)
	return r
}

func testLookups(t *testing.T, c *Cluster, plane *controlplane.ControlPlane) {
	kubectl := func(stdin string, args ...string) {
		_, err := plane.Kubectl(t.Context(), stdin, append(args, "-n", "kube-public")...)
		require.NoError(t, err)
	}
	configMap := func(i int, team string) string {
		return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}, data: {team: %s, large: x}}\n", i, team)
	}
	var file strings.Builder
	for i := range firstPage + 10 {
		file.WriteString(configMap(i, fmt.Sprint("t", i%30)))
	}
	kubectl(file.String(), "create", "-f", "-")
	start := func(r *rule.Rule) *rule.Rule {
		c.StartLookups(r)
		t.Cleanup(func() { c.StopLookups(r) })
		c.WaitForLookups(t.Context(), r)
		return r
	}
	find := func(t require.TestingT, r *rule.Rule) []*doc.Value {
		wanted, _, err := r.Lookups[0].Query(&eval.Context{Object: doc.NewObject(), Namespace: r.Namespace})
		require.NoError(t, err)
		found, err := c.Find(context.Background(), engine.Query{
			Lookup: &r.Lookups[0], Namespace: wanted.Namespace, Name: wanted.Name, Keys: wanted.Keys,
		})
		require.NoError(t, err)
		return found
	}

	named := start(lookingUp(t, "kube-public", ", name: c55", ".data.team"))
	assert.JSONEq(t, `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c55", "namespace": "kube-public"},
		"data": {"team": "t25"}}`, string(find(t, named)[0].JSON()), "only what is read is kept")

	wider := start(lookingUp(t, "kube-public", "", "[*].data.large"))
	require.Len(t, find(t, wider), firstPage+10)
	assert.Equal(t, "x", find(t, wider)[0].Get("data", "large").Text())
	assert.Equal(t, "t25", find(t, named)[0].Get("data", "team").Text())

	keyed := start(lookingUp(t, "kube-public", `, where: {field: '@.data.team', in: '["t1", "new"]'}`, ""))
	names := func(t require.TestingT) (names []string) {
		for _, object := range find(t, keyed) {
			names = append(names, object.Get("metadata", "name").Text())
		}
		return names
	}
	assert.Equal(t, []string{"c1", "c31"}, names(t))
	kubectl(configMap(1, "moved")+configMap(2, "new")+configMap(99, "t1"), "apply", "-f", "-")
	kubectl("", "delete", "configmap", "c31")
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.Equal(c, []string{"c2", "c99"}, names(c))
	}, time.Minute, 10*time.Millisecond)

	const caches = 100
	before := runtime.NumGoroutine()
	for i := range caches {
		start(lookingUp(t, fmt.Sprint("team-", i), "", ""))
	}
	assert.Less(t, runtime.NumGoroutine()-before, 3*caches, "a cache has a goroutine, and its HTTP/2 stream another")
}

func TestALookupDoesNotGuessAtAnObjectThatIsTooDeep(t *testing.T) {
	data := []byte(`{"kind":"K","metadata":{"name":"n"},"data":{"a":1},"spec":` +
		strings.Repeat("[", 2000) + strings.Repeat("]", 2000) + `}`)
	reference := func(path string) (*doc.Value, error) {
		p := newProjection(sets.New(&lookingUp(t, "a", ", name: c", path).Lookups[0]))
		object, err := p.decode(data, metav1.TypeMeta{})
		require.NoError(t, err)
		return object.reference()
	}
	value, err := reference(".data")
	require.NoError(t, err)
	assert.Equal(t, "1", value.Get("data", "a").Text())
	_, err = reference(".spec")
	assert.ErrorIs(t, err, doc.ErrTooDeep)
}

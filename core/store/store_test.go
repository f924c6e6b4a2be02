package store_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/lang/selector"
	"dragnet/core/rule"
	"dragnet/core/store"
)

func reject(t *testing.T, name string, match v1beta1.Criterion) *rule.Rule {
	m := &v1beta1.ModRule{Spec: v1beta1.ModRuleSpec{Type: v1beta1.TypeReject, Match: []v1beta1.Criterion{match}}}
	m.Namespace, m.Name = "team", name
	r, errs := rule.Compile(m, "system")
	require.Empty(t, errs)
	return r
}

var query = store.Query{Type: v1beta1.TypeReject, Operation: v1beta1.Create, Namespace: "team"}

func TestIndexPassesOverRulesThatCannotMatch(t *testing.T) {
	env := &selector.Env{}
	var err error
	env.Context.Object, err = doc.Parse([]byte(`{"team":"t-7","id":7,"l":[{"image":"a/old-7x:v1"},{"image":"b"}]}`))
	require.NoError(t, err)
	for form, criterion := range map[string]func(i int) v1beta1.Criterion{
		"matchValue": func(i int) v1beta1.Criterion {
			return v1beta1.Criterion{Select: "$.team", MatchValue: new(fmt.Sprint("t-", i))}
		},
		"matchValues": func(i int) v1beta1.Criterion {
			return v1beta1.Criterion{Select: "$.id", MatchValues: []string{"x", fmt.Sprint(i)}}
		},
		"==": func(i int) v1beta1.Criterion { return v1beta1.Criterion{Select: fmt.Sprintf(`$.id == "%d.0"`, i)} },
		"matchRegex": func(i int) v1beta1.Criterion {
			return v1beta1.Criterion{Select: "$.l[*].image", MatchRegex: new(fmt.Sprintf("/old-%d[a-z]*:v[0-9]+$", i))}
		},
		"filter": func(i int) v1beta1.Criterion {
			return v1beta1.Criterion{Select: fmt.Sprintf(`$.l[? @.image =~ "(?i)OLD-%dx"]`, i)}
		},
	} {
		s := store.New("system")
		for i := range 50 {
			s.Put(reject(t, fmt.Sprint(i), criterion(i)))
		}
		assert.Equal(t, []*rule.Rule{s.Snapshot().Get("team", "7")}, s.Snapshot().Candidates(nil, query, env), form)
	}
}

func TestWritesKeepOrderAndLeaveSnapshotsAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	s, want := store.New("system"), map[string]*rule.Rule{}
	template := reject(t, "", v1beta1.Criterion{Select: "$.kind"})
	var readers sync.WaitGroup
	for round := range 60 {
		var batch []*rule.Rule
		for range random.IntN(1 + 3000/(round+1)) {
			r := *template
			r.Name = fmt.Sprint(random.IntN(4000))
			batch, want[r.Name] = append(batch, &r), &r
		}
		s.Put(batch...)
		for range 20 {
			name := fmt.Sprint(random.IntN(4000))
			s.Delete("team", name)
			delete(want, name)
		}
		snapshot, rules := s.Snapshot(), maps.Clone(want)
		readers.Go(func() {
			var ordered []*rule.Rule
			for _, name := range slices.Sorted(maps.Keys(rules)) {
				ordered = append(ordered, rules[name])
			}
			assert.Equal(t, len(rules), snapshot.Len())
			assert.True(t, slices.Equal(ordered, snapshot.Unindexed(nil, query)), "round %d", round)
		})
	}
	readers.Wait()
}

package rules

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/rule"
	"dragnet/core/store"
	"dragnet/test/bench/workload"
)

// ofSize returns a rule that takes a little over a share of the allowance.
func ofSize(namespace, name string, age int64, percent int) *Stored {
	stored := storedRule(namespace, name, "1", `{"type": "Reject", "match": [{"select": "$.a"}], "rejectMessage": "`+
		strings.Repeat("x ", Allowance*percent/100)+`"}`)
	stored.CreationTimestamp = metav1.Unix(1000-age, 0)
	return stored
}

func TestOlderRulesComeFirstInTheAllowance(t *testing.T) {
	rules := store.New("system")
	oldest, over := ofSize("a", "z", 3, 60), ofSize("a", "b", 2, 60)
	l := started(rules, &caches{}, nil, over, ofSize("a", "small", 1, 10), oldest, ofSize("other", "r", 0, 60),
		ofSize("system", "r", 0, 150), ofSize("huge", "r", 0, 150))
	assert.Equal(t, []string{"a/small", "a/z", "other/r", "system/r"}, names(rules))
	e, _ := l.entryOf(over)
	assert.Equal(t, overAllowance, e.stopped)
	assert.Nil(t, e.compiled)

	l.OnDelete(oldest)
	assert.Equal(t, []string{"a/b", "a/small", "other/r", "system/r"}, names(rules))
}

func TestAWritePastTheAllowanceIsRefused(t *testing.T) {
	l := started(store.New("system"), &caches{}, nil,
		ofSize("a", "first", 2, 60), ofSize("full", "first", 2, 60), ofSize("full", "b", 1, 60))
	write := func(stored *Stored) error {
		_, errs := l.CompileNew(t.Context(), stored)
		return errs.ToAggregate()
	}
	require.ErrorContains(t, write(ofSize("a", "second", 0, 60)), "spec: Forbidden: the rules of a namespace have an allowance of 250000")
	require.NoError(t, write(ofSize("a", "second", 0, 30)))
	require.NoError(t, write(ofSize("a", "first", 0, 90)), "its own earlier version makes room")
	require.NoError(t, write(ofSize("system", "second", 0, 150)))
	require.NoError(t, write(ofSize("full", "b", 0, 50)), "a rule may always shrink")
	require.Error(t, write(ofSize("full", "b", 0, 70)))
}

func TestEveryReplicaPicksTheSameRules(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		following, stored := store.New("system"), map[string]*Stored{}
		l := started(following, &caches{}, nil)
		for generation := range rapid.IntRange(1, 6).Draw(t, "writes") {
			name := rapid.SampledFrom([]string{"a", "b", "c", "d"}).Draw(t, "name")
			// Indexes count only once the rule is compiled, and make it large at no cost to the test.
			refs := make([]string, rapid.IntRange(0, 16).Draw(t, "indexes"))
			for i := range refs {
				refs[i] = fmt.Sprintf(`{"as": "r%d", "apiVersion": "v1", "kind": "Pod", "where": {"field": "@.a", "in": "$.a"}}`, i)
			}
			r := storedRule("a", name, "1", `{"type": "Reject", "match": [{"select": "$.a"}], "refs": [`+strings.Join(refs, ",")+`]}`)
			r.Generation, r.CreationTimestamp = int64(generation), metav1.Unix(rapid.Int64Range(0, 2).Draw(t, "created"), 0)
			if stored[name] != nil && rapid.Bool().Draw(t, "delete") {
				l.OnDelete(r)
				delete(stored, name)
			} else {
				l.OnAdd(r, false)
				stored[name] = r
			}
			if generation == 0 {
				l.OnAdd(filler, false)
			}
		}
		listed := []*Stored{filler}
		for _, r := range stored {
			listed = append(listed, r)
		}
		restarted := started(store.New("system"), &caches{}, nil, listed...)
		for _, r := range listed {
			got, _ := l.Compiled(r)
			want, _ := restarted.Compiled(r)
			require.Equal(t, want != nil, got != nil, r.Name)
		}
	})
}

var filler = ofSize("a", "filler", 999, 80)

func TestTheAllowanceBoundsMemory(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	patching := func(operations string) string {
		return `{"type": "Patch", "match": [{"select": "$.a"}], "patch": [` + operations + `]}`
	}
	value := func(json string) string { return patching(`{"op": "add", "path": "/a", "value": ` + json + `}`) }
	matching := func(criteria string) string { return `{"type": "Reject", "match": [` + criteria + `]}` }
	repeat := func(part string, count int) string { return strings.Join(slices.Repeat([]string{part}, count), ",") }
	for name, spec := range map[string]string{
		"a YAML list":       value(`"[ID,` + repeat("1", 5000) + `]"`),
		"nested YAML":       value(`"ID:\n` + strings.Repeat(`- - - - 1\n`, 1000) + `"`),
		"a JSON list":       value(`[ID,` + repeat("{}", 5000) + `]`),
		"empty texts":       value(`[ID,` + repeat(`""`, 5000) + `]`),
		"dots":              value(`"[ID,` + repeat(".", 5000) + `]"`),
		"dots in an action": value(`"ID{{ list ` + strings.Repeat(". ", 5000) + `}}"`),
		"actions":           value(`"ID` + strings.Repeat("{{.}}", 2000) + `"`),
		"arguments":         value(`"ID{{ list ` + strings.Repeat("1 ", 5000) + `}}"`),
		"a path":            patching(`{"op": "remove", "path": "/ID` + strings.Repeat("/", 90) + `"}`),
		"a select":          matching(`{"select": "$.a == ID` + strings.Repeat("+$.a", 100) + `"}`),
		"a pattern":         matching(`{"select": "$.a", "matchRegex": "ID(a|b){900}"}`),
		"CEL":               matching(`{"cel": "object.a == ID"}`),
		"the least a rule":  matching(`{"select": "$.aID"}`),
	} {
		// A tenth of the allowance is enough to tell.
		before, rules := heap(), store.New("system")
		l := started(rules, &caches{}, nil)
		for i := 1; l.namespaces["a"].sizeWith(nil) < Allowance/10; i++ {
			l.OnAdd(storedRule("a", fmt.Sprint("r", i), "1", strings.Replace(spec, "ID", fmt.Sprint(i), 1)), false)
		}
		mib := (heap() - before) * Allowance / int64(l.namespaces["a"].size) >> 20
		require.Equal(t, len(l.namespaces["a"].entries), rules.Snapshot().Len(), name)
		t.Logf("%s: %d MiB", name, mib)
		assert.Less(t, mib, int64(80), name)
	}
}

func TestTheAllowanceIsWellAboveRealUse(t *testing.T) {
	size := func(modRules []*doc.Value) (sum int) {
		for _, modRule := range modRules {
			compiled, errs := rule.Load(modRule.JSON(), v1beta1.DefaultSystemNamespace, nil)
			require.Empty(t, errs)
			sum += fullSize(modRule.Get("spec").JSON(), compiled)
		}
		return sum
	}
	for name, policies := range map[string][]workload.Policy{"teams": workload.Teams(1000), "patterns": workload.Regex(1000)} {
		elements := size(workload.ModRules("a", policies))
		t.Logf("1,000 rules on %s: %d elements", name, elements)
		assert.Less(t, elements, Allowance, name)
	}
}

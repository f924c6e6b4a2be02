package rules

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"

	"dragnet/core/rule"
	"dragnet/core/store"
)

const (
	rejectSpec  = `{"type": "Reject", "match": [{"select": "$.kind", "matchValue": "Pod"}]}`
	invalidSpec = `{"type": "Reject", "match": 7}`
)

type noCaches struct{}

func (noCaches) ReplaceRule(_ types.NamespacedName, _ *rule.Rule, publish func()) { publish() }
func (noCaches) WaitForLookups(context.Context)                                   {}

func storedRule(namespace, name string, uid types.UID, spec string) *Stored {
	return &Stored{Namespace: namespace, Name: name, UID: uid, Generation: 1, Spec: []byte(spec)}
}

func TestTheFirstListIsPublishedWhole(t *testing.T) {
	rules := store.New("system")
	l := newLoader(rules, noCaches{}, logr.Discard())
	kept, deleted := storedRule("a", "kept", "1", rejectSpec), storedRule("a", "deleted", "2", rejectSpec)
	l.OnAdd(kept, true)
	l.OnAdd(deleted, true)
	l.OnAdd(storedRule("a", "invalid", "3", invalidSpec), true)
	l.OnDelete(deleted)
	_, current := l.verdictOn(kept)
	assert.False(t, current)
	assert.Zero(t, rules.Snapshot().Len())

	l.publish()
	_, current = l.verdictOn(kept)
	assert.True(t, current)
	assert.Equal(t, 1, rules.Snapshot().Len())
	assert.NotNil(t, rules.Snapshot().Get("a", "kept"))
}

func TestChangesDuringABreakInTheWatch(t *testing.T) {
	rules := store.New("system")
	l := newLoader(rules, noCaches{}, logr.Discard())
	replaced, deleted := storedRule("a", "replaced", "1", rejectSpec), storedRule("a", "deleted", "2", rejectSpec)
	l.OnAdd(replaced, true)
	l.OnAdd(deleted, true)
	l.publish()
	require.Equal(t, 2, rules.Snapshot().Len())

	l.OnUpdate(replaced, storedRule("a", "replaced", "3", invalidSpec))
	l.OnDelete(toolscache.DeletedFinalStateUnknown{Key: "a/deleted", Obj: deleted})
	assert.Zero(t, rules.Snapshot().Len())
}

func TestNoSpecOrStatusBreaksAList(t *testing.T) {
	var list storedList
	require.NoError(t, json.Unmarshal([]byte(`{"items": [{}, {"spec": 7, "status": []}, {"spec": `+invalidSpec+`}]}`), &list))
	require.Len(t, list.Items, 3)
	for _, stored := range list.Items {
		_, errs := stored.Compile("system")
		assert.NotEmpty(t, errs)
	}
}

func BenchmarkLoad10000Rules(b *testing.B) {
	listed := make([]*Stored, 10_000)
	for i := range listed {
		listed[i] = storedRule(fmt.Sprint("team-", i/10), fmt.Sprint("rule-", i), "", fmt.Sprintf(`{"type": "Patch",
			"match": [{"select": "$.kind", "matchValue": "Pod"}, {"select": "$.metadata.labels.app", "matchRegex": "^app-%d"}],
			"patch": [{"op": "add", "path": "/metadata/labels/rule", "value": "{{ .Namespace }}-%[1]d"}]}`, i))
	}
	b.ReportAllocs()
	for b.Loop() {
		rules := store.New("system")
		l := newLoader(rules, noCaches{}, logr.Discard())
		for _, stored := range listed {
			l.OnAdd(stored, true)
		}
		l.publish()
		require.Equal(b, len(listed), rules.Snapshot().Len())
	}
}

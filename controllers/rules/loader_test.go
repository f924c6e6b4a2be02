package rules

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"

	"testing/synctest"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"

	"dragnet/core/rule"
	"dragnet/core/store"
)

const (
	rejectSpec  = `{"type": "Reject", "match": [{"select": "$.kind", "matchValue": "Pod"}]}`
	lookupSpec  = `{"type": "Reject", "refs": [{"as": "s", "apiVersion": "v1", "kind": "Secret"}], "match": [{"select": "$.a"}]}`
	invalidSpec = `{"type": "Reject", "match": 7}`
)

// caches loads at once, unless loaded is set. It knows the rules whose lookups run.
type caches struct {
	running sync.Map
	loaded  chan struct{}
}

func (c *caches) StartLookups(r *rule.Rule)              { c.running.Store(r, nil) }
func (c *caches) StopLookups(r *rule.Rule)               { c.running.Delete(r) }
func (c *caches) WaitForAllLookups(context.Context) bool { return true }

func (c *caches) WaitForLookups(context.Context, *rule.Rule) {
	if c.loaded != nil {
		<-c.loaded
	}
}

func (c *caches) count() (rules int) {
	for range c.running.Range {
		rules++
	}
	return rules
}

// started returns a Loader that has published its first list.
func started(rules *store.Store, lookups *caches, checker rightsChecker, listed ...*Stored) *Loader {
	l := newLoader(rules, lookups, checker, logr.Discard())
	for _, stored := range listed {
		l.OnAdd(stored, true)
	}
	l.compileFirstList()
	l.checkAuthors(context.Background(), l.takeAuthored(true))
	l.publish()
	return l
}

func storedRule(namespace, name string, uid types.UID, spec string) *Stored {
	return &Stored{Namespace: namespace, Name: name, UID: uid, Generation: 1, Spec: []byte(spec)}
}

func TestTheFirstListIsPublishedWhole(t *testing.T) {
	rules := store.New("system")
	l := newLoader(rules, &caches{}, nil, logr.Discard())
	kept, deleted := storedRule("a", "kept", "1", rejectSpec), storedRule("a", "deleted", "2", rejectSpec)
	l.OnAdd(kept, true)
	l.OnAdd(deleted, true)
	l.OnAdd(storedRule("a", "invalid", "3", invalidSpec), true)
	l.OnDelete(deleted)
	l.compileFirstList()
	_, current := l.entryOf(kept)
	assert.False(t, current)
	assert.Zero(t, rules.Snapshot().Len())

	l.publish()
	_, current = l.entryOf(kept)
	assert.True(t, current)
	assert.Equal(t, 1, rules.Snapshot().Len())
	assert.NotNil(t, rules.Snapshot().Get("a", "kept"))
}

func TestChangesDuringABreakInTheWatch(t *testing.T) {
	rules := store.New("system")
	replaced, deleted := storedRule("a", "replaced", "1", rejectSpec), storedRule("a", "deleted", "2", rejectSpec)
	l := started(rules, &caches{}, nil, replaced, deleted)
	require.Equal(t, 2, rules.Snapshot().Len())

	l.OnUpdate(replaced, storedRule("a", "replaced", "3", invalidSpec))
	l.OnDelete(toolscache.DeletedFinalStateUnknown{Key: "a/deleted", Obj: deleted})
	assert.Zero(t, rules.Snapshot().Len())
}

func TestAnOldVersionServesWhileTheCachesOfTheNewLoad(t *testing.T) {
	rules, lookups := store.New("system"), &caches{loaded: make(chan struct{})}
	first, second := storedRule("a", "r", "1", lookupSpec), storedRule("a", "r", "1", lookupSpec)
	second.Generation++
	l := started(rules, lookups, nil, first)
	l.OnUpdate(first, second)
	assert.Equal(t, first.Generation, rules.Snapshot().Get("a", "r").Generation)
	assert.Equal(t, digestOf(first.UID, first.Generation), l.currentDigest(), "the leader must wait for this replica")
	assert.Equal(t, 2, lookups.count())

	close(lookups.loaded)
	require.Eventually(t, func() bool {
		return l.currentDigest() == digestOf(second.UID, second.Generation)
	}, time.Minute, time.Millisecond)
	assert.Equal(t, second.Generation, rules.Snapshot().Get("a", "r").Generation)
	assert.Equal(t, 1, lookups.count())
	l.OnDelete(second)
	assert.Zero(t, lookups.count())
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
		started(rules, &caches{}, nil, listed...)
		require.Equal(b, len(listed), rules.Snapshot().Len())
	}
}

// leading is a leader's Lease that is renewed a number of times.
type leading struct {
	coordination.LeaseInterface
	renewals, reads int
}

func (l *leading) Get(ctx context.Context, _ string, _ metav1.GetOptions) (*coordinationv1.Lease, error) {
	l.reads++
	version := fmt.Sprint(min(l.reads, l.renewals+1))
	return &coordinationv1.Lease{ResourceVersion: version, Spec: coordinationv1.LeaseSpec{HolderIdentity: new("other")}}, ctx.Err()
}

// slowCaches loads after a time.
type slowCaches struct {
	*caches
	loaded <-chan time.Time
}

func (c slowCaches) WaitForAllLookups(ctx context.Context) bool {
	select {
	case <-c.loaded:
		return true
	case <-ctx.Done():
		return false
	}
}

func TestAReplicaWaitsForItsCachesWhileAnotherServes(t *testing.T) {
	for name, c := range map[string]struct {
		renewals     int
		load, waited time.Duration
	}{
		"another serves":            {1000, 70 * time.Second, 70 * time.Second},
		"no other serves":           {0, time.Hour, lookupPatience},
		"the other stops":           {2, time.Hour, 3 * lookupPatience},
		"the cache will never load": {1000, time.Hour, maxLookupWait},
	} {
		synctest.Test(t, func(t *testing.T) {
			l, start := newLoader(nil, slowCaches{loaded: time.After(c.load)}, nil, logr.Discard()), time.Now()
			l.replicas = &Replicas{leases: &leading{renewals: c.renewals}}
			l.waitForLookups(t.Context())
			assert.Equal(t, c.waited, time.Since(start), name)
		})
	}
}

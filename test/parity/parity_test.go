// Package parity sends every case of the library, the samples and the docs both through a real API
// server and through `dragnet apply`, and demands one verdict.
//
// The API server fills in defaults, and the command line does not. So the object that the command line
// prints is also sent to the API server, while no rule is installed, and the two answers are compared.
//
// Rules and objects keep their names and namespaces. So the cases take turns on one control plane, in
// groups that share their rules and stored objects.
package parity

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
)

// caseCounts keeps a case from dropping out unnoticed, as it would if a page changed its markup.
var caseCounts = map[string]int{"samples/library": 304, "samples": 20, "docs": 35}

// notSendable gives the reason for each case that this API server does not let a rule see.
var notSendable = map[string]string{
	"samples/library/pss-restricted-cgroup-options.test.yaml: ReadWrite is rejected": noCgroupOptions,
	"samples/library/pss-restricted-cgroup-options.test.yaml: ReadOnly passes":       noCgroupOptions,
	"samples/library/pss-baseline-proc-mount.test.yaml: Unmasked is rejected":        unmaskedIsInvalid,
}

const (
	noCgroupOptions   = "Kubernetes 1.34 has no field cgroupOptions"
	unmaskedIsInvalid = "the API server itself refuses Unmasked unless hostUsers is false, before the validating phase"
)

func TestEveryCaseIsFound(t *testing.T) {
	counts := map[string]int{}
	var names []string
	for source, cases := range casesBySource(t) {
		counts[source] = len(cases)
		for _, c := range cases {
			assert.NotContains(t, names, c.name)
			names = append(names, c.name)
		}
	}
	assert.Equal(t, caseCounts, counts)
	assert.Subset(t, names, slices.Collect(maps.Keys(notSendable)))
}

func TestOneVerdict(t *testing.T) {
	s := startServer(t)
	sources := casesBySource(t)
	for _, source := range slices.Sorted(maps.Keys(sources)) {
		cases := slices.DeleteFunc(sources[source], func(c testCase) bool { return notSendable[c.name] != "" || c.needsRegistry() })
		for _, group := range groups(cases) {
			t.Run(group[0].file, func(t *testing.T) { compareGroup(t, s, group) })
		}
	}
}

// groups puts together the cases that need the same rules and stored objects.
func groups(cases []testCase) [][]testCase {
	var all [][]testCase
	for _, c := range cases {
		i := slices.IndexFunc(all, func(group []testCase) bool { return c.sharesClusterWith(group[0]) })
		if i < 0 {
			all = append(all, []testCase{c})
		} else {
			all[i] = append(all[i], c)
		}
	}
	return all
}

func compareGroup(t *testing.T, s *server, group []testCase) {
	s.store(t, group[0].stored())
	offline := make([]verdict, len(group))
	for i, c := range group {
		s.prepare(t, c)
		printed := runOffline(t, c)
		require.Equal(t, c.outcome, printed.outcome(c), "%s no longer shows what it is meant to", c.name)
		offline[i] = s.withDefaults(t, c, printed)
	}

	s.install(t, group[0].rules)
	for i, c := range group {
		t.Run(c.title, func(t *testing.T) {
			want := offline[i].String()
			eventually(t, func(attempt *assert.CollectT) {
				assert.Equal(attempt, want, s.judge(attempt, c).String(), "expected is offline, actual is the API server")
			})
		})
	}
}

// eventually waits for the watch caches of the API server and Dragnet, which have no status to wait for.
func eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, 20*time.Second, 10*time.Millisecond)
}

// must panics on an error that only a mistake in this package can cause.
func must(v *doc.Value, err error) *doc.Value {
	if err != nil {
		panic(err)
	}
	return v
}

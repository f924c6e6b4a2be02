package main

import (
	"errors"
	"net/http"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"

	"dragnet/app/operator/rulehook"
	"dragnet/test/bench/workload"
)

// eachAdmission runs the admissions of every rule set in this process.
func eachAdmission(t testing.TB, run func(name string, work job)) {
	sets, err := ruleSets()
	require.NoError(t, err)
	for _, set := range sets {
		rules, err := load(set.rules)
		require.NoError(t, err)
		admissions, err := set.admissions(t.Context())
		require.NoError(t, err)
		handler := rulehook.New(rules, workload.LibraryCluster(), rulehook.Options{}, logr.Discard())
		for _, a := range admissions {
			mutate := call(handler.Mutating(), http.MethodPost, rulehook.MutatePath, a.submitted, `"allowed":true`)
			validate := call(handler.Validating(), http.MethodPost, rulehook.ValidatePath, a.patched, a.verdict)
			run(a.name, func() error { return errors.Join(mutate(), validate()) })
		}
	}
}

func TestRuleSetsGiveTheirVerdicts(t *testing.T) {
	eachAdmission(t, func(name string, work job) { require.NoError(t, work(), name) })
}

func BenchmarkRuleSets(b *testing.B) {
	eachAdmission(b, func(name string, work job) { b.Run(name, func(b *testing.B) { loop(b, work) }) })
}

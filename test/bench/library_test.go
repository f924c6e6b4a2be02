package main

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"

	"dragnet/app/operator/rulehook"
	"dragnet/test/bench/workload"
)

func libraryAdmission(t testing.TB, containers int) job {
	l, err := newWholeLibrary(t.Context(), containers)
	require.NoError(t, err)
	rules, err := load(l.rules)
	require.NoError(t, err)
	handler := rulehook.New(rules, workload.LibraryCluster(), rulehook.Options{}, logr.Discard())
	mutate := call(handler.Mutating(), http.MethodPost, rulehook.MutatePath, l.submitted, `"patchType"`)
	validate := call(handler.Validating(), http.MethodPost, rulehook.ValidatePath, l.patched, `"allowed":true`)
	return func() error { return errors.Join(mutate(), validate()) }
}

func TestLibraryAdmitsItsPod(t *testing.T) { require.NoError(t, libraryAdmission(t, 2)()) }

func BenchmarkLibrary(b *testing.B) {
	for _, containers := range []int{2, 40} {
		b.Run(fmt.Sprint(containers, " containers"), func(b *testing.B) { loop(b, libraryAdmission(b, containers)) })
	}
}

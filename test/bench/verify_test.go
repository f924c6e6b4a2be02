package main

import (
	"errors"
	"net/http"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"

	"dragnet/app/operator/rulehook"
	"dragnet/controllers/images"
	"dragnet/core/doc"
	"dragnet/test/bench/workload"
	"dragnet/test/signing"
)

// BenchmarkSeenDigests admits a Pod with two signed images under the core rules, without and with a Verify rule.
func BenchmarkSeenDigests(b *testing.B) {
	registry, signer := signing.NewRegistry(b, true), signing.NewSigner(b)
	web, agent := registry.Push("web:1"), registry.Push("agent:1")
	signer.Sign(2, web)
	signer.Sign(3, agent)
	review := workload.Review(podRunning(web.Pinned(), agent.Pinned()), false)
	for name, more := range map[string][]*doc.Value{"core": nil, "verify": {verifyRule(b, registry, signer)}} {
		rules, err := load(append(workload.ModRules(workload.Namespace, workload.Core()), more...))
		require.NoError(b, err)
		handler := rulehook.New(rules, nil, rulehook.Options{Images: images.New(images.PullSecrets(nil))}, logr.Discard())
		mutate := call(handler.Mutating(), http.MethodPost, rulehook.MutatePath, review, `"patchType"`)
		validate := call(handler.Validating(), http.MethodPost, rulehook.ValidatePath, review, `"allowed":true`)
		require.NoError(b, mutate())
		requests := registry.Requests.Load()
		b.Run(name, func(b *testing.B) { loop(b, func() error { return errors.Join(mutate(), validate()) }) })
		require.Equal(b, requests, registry.Requests.Load())
	}
}

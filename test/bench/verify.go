package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/app/operator/rulehook"
	"dragnet/core/doc"
	"dragnet/core/yamldoc"
	"dragnet/test/bench/workload"
	"dragnet/test/signing"
)

// unverified is a namespace that the Verify rule does not cover.
const unverified = "unverified"

func (b *bench) verify(ctx context.Context) error {
	b.heading("Verify: a key's signature in a registry on loopback")
	err := errors.New("crane or cosign has failed; go test ./controllers/images tells why")
	// The helpers that sign images need a testing.TB. This runs once, as it takes longer than a benchmark's second.
	testing.Init()
	testing.Benchmark(func(t *testing.B) { err = b.verifyWith(ctx, t) })
	return err
}

func (b *bench) verifyWith(ctx context.Context, t testing.TB) error {
	registry, signer := signing.NewRegistry(t, true), signing.NewSigner(t)
	rule := verifyRule(t, registry, signer)
	images := map[int][]signing.Image{}
	for major := 2; major <= 3; major++ {
		for i := range 7 {
			images[major] = append(images[major], registry.Push(fmt.Sprintf("cosign%d/web:%d", major, i)))
			signer.Sign(major, images[major][i])
		}
	}
	rules := slices.Concat(
		workload.ModRules(workload.Namespace, workload.Core()), workload.ModRules(unverified, workload.Core()), []*doc.Value{rule})
	if err := errors.Join(b.renew(ctx), b.create(ctx, namespace(unverified)), b.install(ctx, rules)); err != nil {
		return err
	}
	if err := b.seenDigests(ctx, podRunning(images[2][0].Pinned(), images[3][0].Pinned())); err != nil {
		return err
	}
	for major := 2; major <= 3; major++ {
		if err := b.newImages(ctx, t, major, images[major][1:], signer, rule); err != nil {
			return err
		}
	}
	return b.delete(ctx, rules...)
}

func verifyRule(t testing.TB, registry *signing.Registry, signer signing.Signer) *doc.Value {
	rule, err := yamldoc.Parse(fmt.Sprintf(`{apiVersion: %s, kind: ModRule, metadata: {name: signed, namespace: %s}, spec: {type: Verify,
		targetNamespaceRegex: '^%s$', verify: {images: ['%s/**'], signers: [{publicKey: %q}]}}}`,
		v1beta1.GroupVersion, v1beta1.DefaultSystemNamespace, workload.Namespace, registry.Host, signer.PublicKey))
	require.NoError(t, err)
	return rule
}

func podRunning(images ...string) *doc.Value {
	path, pod := []string{"spec", "containers"}, workload.Pod(len(images))
	var containers []*doc.Value
	for i, image := range images {
		containers = append(containers, pod.Get(path...).At(i).With("image", doc.NewString(image)))
	}
	return pod.WithPath(path, doc.NewList(containers...))
}

// seenDigests admits a Pod in turns in a namespace that the Verify rule covers, and in one with only the core rules.
func (b *bench) seenDigests(ctx context.Context, pod *doc.Value) error {
	covered, _ := b.admissions(pod)
	uncovered, _ := b.admissions(pod)
	uncovered.body = bytes.ReplaceAll(covered.body, []byte(`"namespace":"`+workload.Namespace), []byte(`"namespace":"`+unverified))
	figures, err := inTurns(covered.cpu(ctx, b.dragnet.Pid()), uncovered.cpu(ctx, b.dragnet.Pid()))
	if err != nil {
		return err
	}
	b.target("core, and two digests that have been seen", figures[0]/figures[1], 1.15, "× core",
		fmt.Sprintf("%.0f µs; core %.0f µs", figures[0], figures[1]))
	used, err := usageOf(b.dragnet.Pid())
	b.note("RSS under that load", fmt.Sprintf("%.0f MiB", used.rssMiB))
	return err
}

// newImages times the first admission of each image, and the programs that verify it.
func (b *bench) newImages(
	ctx context.Context, t testing.TB, major int, images []signing.Image, signer signing.Signer, rule *doc.Value,
) error {
	errs := []error{os.WriteFile(b.path("signed.json"), rule.JSON(), 0o600)}
	timed := func(work func(signing.Image)) float64 {
		var times []time.Duration
		for _, image := range images {
			start := time.Now()
			work(image)
			times = append(times, time.Since(start))
		}
		slices.Sort(times)
		return times[len(times)/2].Seconds() * 1000
	}
	client := direct()
	admission := timed(func(image signing.Image) {
		review, url := workload.Review(podRunning(image.Tagged()), false), b.dragnet.WebhookURL()+rulehook.MutatePath
		errs = append(errs, (&traffic{client: client, body: review, want: "patchType", urls: []string{url}}).send(ctx))
	})
	apply := timed(func(image signing.Image) {
		errs = append(errs, os.WriteFile(b.path("pod.json"), podRunning(image.Tagged()).JSON(), 0o600))
		signing.Run(t, b.cluster.Binary, "apply", "-r", b.path("signed.json"), b.path("pod.json"))
	})
	cosign := timed(func(image signing.Image) { signer.Verify(major, image) })
	b.note(fmt.Sprintf("a new tag, signed by cosign %d", major),
		fmt.Sprintf("%.1f ms in the webhook; dragnet apply %.0f ms; cosign verify %.0f ms", admission, apply, cosign))
	return errors.Join(errs...)
}

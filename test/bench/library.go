package main

import (
	"context"
	"errors"
	"fmt"

	"dragnet/api/v1beta1"
	"dragnet/app/operator/rulehook"
	"dragnet/core/doc"
	"dragnet/core/simulate"
	"dragnet/test/bench/workload"
	"dragnet/test/library"
)

// wholeLibrary is every rule of samples/library, and a Pod that they patch and then admit.
type wholeLibrary struct {
	rules []*doc.Value
	// The mutating call gets the Pod as submitted, and the validating call gets it as patched.
	submitted, patched []byte
}

func newWholeLibrary(ctx context.Context, containers int) (l wholeLibrary, err error) {
	entries, err := library.ReadAdmitting()
	if err != nil {
		return l, err
	}
	for _, e := range entries {
		l.rules = append(l.rules, e.In(workload.Namespace))
	}
	rules, err := load(l.rules)
	if err != nil {
		return l, err
	}
	pod := workload.LibraryPod(containers)
	pipeline := simulate.Pipeline{Rules: rules.Snapshot(), Cluster: workload.LibraryCluster()}
	result, err := pipeline.Admit(ctx, simulate.Request{Operation: v1beta1.Create, Object: pod})
	if err != nil {
		return l, err
	}
	if len(result.Rejections)+len(result.Warnings) > 0 {
		return l, fmt.Errorf("the library does not admit the Pod: %q %q", result.Rejections, result.Warnings)
	}
	l.submitted, l.patched = workload.Review(pod, false), workload.Review(result.Object, false)
	return l, nil
}

func (b *bench) library(ctx context.Context) error {
	b.heading("Library: CPU time of one admission with every rule of samples/library, over TLS")
	l, err := newWholeLibrary(ctx, 2)
	if err != nil {
		return err
	}
	setup := workload.LibraryObjects()
	if _, err := b.cluster.Kubectl(ctx, library.Rights, "create", "-f", "-"); err != nil {
		return err
	}
	if err := errors.Join(b.create(ctx, setup...), b.install(ctx, l.rules)); err != nil {
		return err
	}
	for _, containers := range []int{2, 40} {
		l, err = newWholeLibrary(ctx, containers)
		if err != nil {
			return err
		}
		cpu := func(pid int, url string, body []byte, want string) func() (float64, error) {
			return (&traffic{client: direct(), body: body, want: want, urls: []string{url}}).cpu(ctx, pid)
		}
		figures, err := inTurns(
			cpu(b.dragnet.Pid(), b.dragnet.WebhookURL()+rulehook.MutatePath, l.submitted, "patchType"),
			cpu(b.dragnet.Pid(), b.dragnet.WebhookURL()+rulehook.ValidatePath, l.patched, `"allowed":true`),
			cpu(b.floor.Pid(), b.floorURL+"/patch", l.submitted, "patchType"),
			cpu(b.floor.Pid(), b.floorURL+"/validate", l.patched, `"allowed":true`))
		if err != nil {
			return err
		}
		c := cost{figures[0] + figures[1], figures[2] + figures[3]}
		b.note(fmt.Sprintf("%d rules, %d containers", len(l.rules), containers), fmt.Sprintf("%.3g × floor; %s", c.ratio(), c))
	}
	return errors.Join(b.delete(ctx, l.rules...), b.delete(ctx, setup...))
}

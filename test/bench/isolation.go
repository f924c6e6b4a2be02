package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"dragnet/app/operator/rulehook"
	"dragnet/core/doc"
	"dragnet/core/yamldoc"
	"dragnet/test/bench/workload"
)

// isolation measures what the costly rules and requests of one namespace cost another.
func (b *bench) isolation(ctx context.Context) error {
	b.heading("Isolation: a neighbour beside a namespace with costly rules or large Pods")
	httpClient, err := rest.HTTPClientFor(b.config)
	if err := errors.Join(err, b.renew(ctx), b.create(ctx, namespace("noisy"), namespace("neighbour"))); err != nil {
		return err
	}
	configMaps := func(namespace string) *traffic {
		return &traffic{
			client: httpClient, body: []byte(`{"metadata": {"name": "settings"}}`),
			urls: []string{b.config.Host + "/api/v1/namespaces/" + namespace + "/configmaps?dryRun=All"},
		}
	}
	own := annotating("neighbour", 1, "x")
	if err := b.install(ctx, own); err != nil {
		return err
	}

	large := annotating("noisy", 4, "{{ until 100000 | toJson | len }}")
	if err := b.install(ctx, large); err != nil {
		return err
	}
	stop := flood(ctx, configMaps("noisy"), 40, time.Hour)
	peak := 0.0
	for range 200 {
		time.Sleep(20 * time.Millisecond)
		now, _ := usageOf(b.dragnet.Pid())
		peak = max(peak, now.rssMiB)
	}
	stop()
	b.target("4 rules with large values, 40 requests at once", peak, 300, "MiB", "the highest RSS seen")

	slow := annotating("noisy", 100, `{{ bcrypt "a" }}`)
	if err := errors.Join(b.delete(ctx, large...), b.install(ctx, slow)); err != nil {
		return err
	}
	if err := b.beside(ctx, "100 slow rules and 40 senders", configMaps("neighbour"), configMaps("noisy"), 40); err != nil {
		return err
	}

	// These go straight to the webhook, as the API server spends far longer on so large a Pod than Dragnet does.
	reviews := func(namespace string, containers int) *traffic {
		const review = `{"apiVersion":"admission.k8s.io/v1","request":{"uid":"u","namespace":%q,"operation":"CREATE","object":%s}}`
		body := fmt.Appendf(nil, review, namespace, workload.Pod(containers).JSON())
		return &traffic{client: direct(), urls: []string{b.dragnet.WebhookURL() + rulehook.MutatePath}, body: body}
	}
	if err := b.beside(ctx, "10 senders of a 1.6 MB Pod", reviews("neighbour", 100), reviews("noisy", 1900), 10); err != nil {
		return err
	}
	return errors.Join(b.delete(ctx, slices.Concat(own, slow)...), b.readyBesideALargeRule(ctx))
}

// annotating returns rules that each set an annotation of ConfigMaps.
func annotating(namespace string, count int, value string) (rules []*doc.Value) {
	for i := range count {
		rule, _ := yamldoc.Parse(fmt.Sprintf(`{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {namespace: %s, name: r%d},
			spec: {type: Patch, match: [{select: $.kind, matchValue: ConfigMap}],
			patch: [{op: add, path: /metadata/annotations/a%[2]d, value: %q}]}}`, namespace, i, value))
		rules = append(rules, rule)
	}
	return rules
}

// flood sends until stop is called, whether or not the requests are refused.
func flood(ctx context.Context, t *traffic, senders int, pause time.Duration) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for range senders {
		running.Go(func() {
			for ctx.Err() == nil {
				_ = t.send(ctx)
				select {
				case <-time.After(pause):
				case <-ctx.Done():
				}
			}
		})
	}
	return func() {
		cancel()
		running.Wait()
	}
}

// beside compares the neighbour's median latency alone and under the other's load.
func (b *bench) beside(ctx context.Context, name string, neighbour, noisy *traffic, senders int) error {
	f, err := inTurns(neighbour.latency(ctx), func() (float64, error) {
		defer flood(ctx, noisy, senders, 0)()
		time.Sleep(span)
		return neighbour.latency(ctx)()
	})
	if err == nil {
		b.target(name, f[1]/f[0], 4, "× alone", fmt.Sprintf("%.2f ms; alone %.2f ms", f[1]/1e3, f[0]/1e3))
	}
	return err
}

func (b *bench) readyBesideALargeRule(ctx context.Context) error {
	// Its namespace comes first in the order of the rules.
	list := doc.Strings(slices.Repeat([]string{"x"}, 150_000)...)
	large := annotating("a-large-rule", 1, "x")[0].WithPath([]string{"spec", "params", "list"}, list)
	if err := errors.Join(b.create(ctx, namespace("a-large-rule")), b.install(ctx, []*doc.Value{large})); err != nil {
		return err
	}
	small := annotating("neighbour", 1, "x")[0]
	wait, err := b.untilReady(ctx, small)
	b.target("a rule beside one of 0.6 MB: until Ready", wait, 250, "ms", "")
	return errors.Join(err, b.delete(ctx, large, small))
}

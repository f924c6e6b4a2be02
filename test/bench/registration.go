package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// registration measures what following the rules takes, and what the result costs the API server.
func (b *bench) registration(ctx context.Context, httpClient *http.Client) error {
	b.heading("Registration: 1,000 namespaces with a rule each, on differing kinds")
	const writes = `apiserver_request_total\{.*resource="validatingwebhookconfigurations".*verb="PUT"`
	kinds := []string{"Pod", "ConfigMap", "Secret", "Service", "Deployment", "Job", "Ingress"}
	var failures error
	rejecting := func(namespace, name, kinds, more string) *doc.Value {
		rule, err := yamldoc.Parse(fmt.Sprintf(`{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {namespace: %s, name: %s},
			spec: {type: Reject, match: [{select: $.kind, matchValues: [%s]},
			{select: $.metadata.labels.banned}], %s}}`, namespace, name, kinds, more))
		failures = errors.Join(failures, err)
		return rule
	}
	var namespaces, rules, later []*doc.Value
	for i := range 1000 {
		name := fmt.Sprint("tenant-", i)
		namespaces, rules = append(namespaces, namespace(name)), append(rules, rejecting(name, "first", kinds[i%7]+", "+kinds[i/7%7], ""))
		if i < 21 {
			later = append(later, rejecting(name, "later", "LimitRange", ""))
		}
	}
	pattern := rejecting(v1beta1.DefaultSystemNamespace, "pattern", "Pod", "targetNamespaceRegex: '^team-'")
	if err := errors.Join(failures, b.create(ctx, append(namespaces, namespace("bystander"))...)); err != nil {
		return err
	}

	before, err1 := b.apiCount(ctx, writes)
	start := time.Now()
	err2 := b.install(ctx, rules)
	took := time.Since(start)
	after, err3 := b.apiCount(ctx, writes)
	stored, err4 := b.cluster.Kubectl(ctx, "", "get", "validatingwebhookconfiguration", "dragnet", "-o", "jsonpath={.webhooks}")
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return err
	}
	b.note("all created and Ready", fmt.Sprintf("%.1f s; %.0f rewrites; %d KiB", took.Seconds(), after-before, len(stored)>>10))

	var waits []float64
	for _, rule := range later {
		wait, err := b.untilReady(ctx, rule)
		if err != nil {
			return err
		}
		waits = append(waits, wait)
	}
	b.target("a rule on a new kind: created until Ready", slices.Max(waits), 250, "ms",
		fmt.Sprintf("the slowest of %d; median %.0f ms", len(waits), median(waits)))

	// The opted-out namespace "none" fails each entry's selector, so it is the baseline.
	for _, c := range []struct {
		name  string
		rules []*doc.Value
	}{{"a Pod that no rule covers", nil}, {"the same beside a targetNamespaceRegex", []*doc.Value{pattern}}} {
		if err := b.install(ctx, c.rules); err != nil {
			return err
		}
		f, err := inTurns(b.pods(httpClient, "none", "").latency(ctx), b.pods(httpClient, "bystander", "").latency(ctx))
		if err != nil {
			return err
		}
		b.note(c.name, fmt.Sprintf("%.2f ms; opted out %.2f ms", f[1]/1e3, f[0]/1e3))
	}
	return b.delete(ctx, slices.Concat(rules, later, []*doc.Value{pattern})...)
}

// untilReady returns the milliseconds from sending a rule until it is Ready.
func (b *bench) untilReady(ctx context.Context, rule *doc.Value) (float64, error) {
	key := client.ObjectKey{Namespace: rule.Get("metadata", "namespace").Text(), Name: rule.Get("metadata", "name").Text()}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	start := time.Now()
	err := b.create(ctx, rule)
	for m := (v1beta1.ModRule{}); err == nil && !meta.IsStatusConditionTrue(m.Status.Conditions, v1beta1.ConditionReady); {
		time.Sleep(2 * time.Millisecond)
		err = b.client.Get(ctx, key, &m)
	}
	return float64(time.Since(start)) / 1e6, err
}

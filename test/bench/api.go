package main

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"

	"k8s.io/client-go/rest"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/yamldoc"
	"dragnet/test/bench/workload"
)

// floorWebhook registers the floor for the Pods of the namespace "floor".
func (b *bench) floorWebhook(kind, path string) (*doc.Value, error) {
	return yamldoc.Parse(fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: %sWebhookConfiguration
metadata: {name: floor}
webhooks:
  - name: floor.example.com
    clientConfig: {url: "%s%s", caBundle: %s}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: floor}}
    sideEffects: None
    admissionReviewVersions: [v1]`, kind, b.floorURL, path, base64.StdEncoding.EncodeToString(b.floorCA)))
}

// api gives each contender a namespace of its own, so that they can take turns on one API server.
func (b *bench) api(ctx context.Context) error {
	b.heading("API server: median latency of creating a Pod with dryRun=All, core rules")
	mutating, err1 := b.floorWebhook("Mutating", "/patch")
	validating, err2 := b.floorWebhook("Validating", "/validate")
	httpClient, err3 := rest.HTTPClientFor(b.config)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	others := append(workload.Native("native", workload.Core()), mutating, validating)
	var namespaces []*doc.Value
	for _, name := range []string{"none", "floor", "native"} {
		namespaces = append(namespaces, namespace(name).WithPath([]string{"metadata", "labels", v1beta1.IgnoreLabel},
			doc.NewString("true")))
	}
	if err := b.create(ctx, slices.Concat(namespaces, others)...); err != nil {
		return err
	}
	// If every rule on Pods states its failurePolicy, the registration needs no matchConditions for critical Pods.
	var stated []*doc.Value
	rules := workload.ModRules(workload.Namespace, workload.Core())
	for _, rule := range rules {
		stated = append(stated, rule.WithPath([]string{"spec", "failurePolicy"}, doc.NewString(string(v1beta1.Fail))))
	}
	if err := errors.Join(b.addedLatency(ctx, httpClient, "with failurePolicy: Fail", stated), b.delete(ctx, stated...)); err != nil {
		return err
	}
	if err := b.addedLatency(ctx, httpClient, "by default", rules); err != nil {
		return err
	}
	if err := errors.Join(b.unnamedKind(ctx, httpClient), b.delete(ctx, slices.Concat(others, rules)...)); err != nil {
		return err
	}
	return b.registration(ctx, httpClient)
}

// addedLatency installs the rules, and compares Dragnet with the other contenders.
func (b *bench) addedLatency(ctx context.Context, httpClient *http.Client, name string, rules []*doc.Value) error {
	if err := b.install(ctx, rules); err != nil {
		return err
	}
	var measurements []func() (float64, error)
	for _, contender := range [][2]string{
		{"none", "checkout"}, {"floor", `"floor":"x"`}, {"native", "log-agent"}, {workload.Namespace, "log-agent"},
	} {
		t := b.pods(httpClient, contender[0], contender[1])
		if err := b.dragnet.Await(ctx, t.send); err != nil {
			return err
		}
		measurements = append(measurements, t.latency(ctx))
	}
	figures, err := inTurns(measurements...)
	if err != nil {
		return err
	}
	none, floor, native, dragnet := figures[0]/1e3, figures[1]/1e3, figures[2]/1e3, figures[3]/1e3
	b.target("latency added, "+name, (dragnet-none)/(floor-none), 1.15, "× floor",
		fmt.Sprintf("%.2f ms; no admission %.2f, floor %.2f, the API server's own policies %.2f", dragnet, none, floor, native))
	return nil
}

// pods creates Pods as dry runs.
func (b *bench) pods(httpClient *http.Client, namespace, want string) *traffic {
	return &traffic{
		client: httpClient, want: want,
		urls: []string{b.config.Host + "/api/v1/namespaces/" + namespace + "/pods?dryRun=All"},
		body: workload.Pod(2).WithPath([]string{"metadata", "namespace"}, doc.NewString(namespace)).JSON(),
	}
}

// apiCount sums the API server's own metrics whose line begins like a pattern.
func (b *bench) apiCount(ctx context.Context, pattern string) (sum float64, err error) {
	metrics, err := b.cluster.Kubectl(ctx, "", "get", "--raw", "/metrics")
	for _, line := range regexp.MustCompile(`(?m)^`+pattern+`.* (\S+)$`).FindAllStringSubmatch(metrics, -1) {
		value, malformed := strconv.ParseFloat(line[1], 64)
		sum, err = sum+value, errors.Join(err, malformed)
	}
	return sum, err
}

// unnamedKind writes ConfigMaps to the namespace whose rules are all on Pods.
func (b *bench) unnamedKind(ctx context.Context, httpClient *http.Client) error {
	const calls = `apiserver_admission_webhook_request_total\{.*dragnet\.kubemod\.io`
	t := &traffic{
		client: httpClient, body: []byte(`{"metadata": {"name": "settings"}}`),
		urls: []string{b.config.Host + "/api/v1/namespaces/" + workload.Namespace + "/configmaps?dryRun=All"},
	}
	before, err1 := b.apiCount(ctx, calls)
	sends, err2 := t.run(ctx, 1, span)
	after, err3 := b.apiCount(ctx, calls)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	if before == 0 {
		return errors.New("the API server's metrics show no call, even for Pods")
	}
	b.target("a kind that no rule names: no call is made", after-before, 0, "calls", fmt.Sprintf("in %d requests", len(sends)))
	return nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/client-go/rest"

	"dragnet/core/doc"
	"dragnet/test/bench/workload"
)

const scannedNamespace = "scanned"

func scannedPods() []*doc.Value {
	pod, pods := workload.Pod(2).WithPath([]string{"metadata", "namespace"}, doc.NewString(scannedNamespace)), make([]*doc.Value, 10_000)
	for i := range pods {
		pods[i] = pod.WithPath([]string{"metadata", "name"}, doc.NewString(fmt.Sprint("checkout-", i)))
	}
	return pods
}

// scan runs late, as it leaves 10,000 Pods behind.
func (b *bench) scan(ctx context.Context) error {
	b.heading("dragnet scan: stored Pods, core rules, of which four would patch every Pod")
	const name = scannedNamespace
	rules := b.path("scan.json")
	httpClient, err := rest.HTTPClientFor(b.config)
	if err := errors.Join(err, b.create(ctx, namespace(name)),
		os.WriteFile(rules, workload.List(workload.ModRules(name, workload.Core())...), 0o600)); err != nil {
		return err
	}
	pods := scannedPods()
	env := []string{"KUBECONFIG=" + b.cluster.Kubeconfig, "KUBECACHEDIR=" + b.path("kubectl")}
	scan := func(format string) []func() (float64, error) {
		return b.command(ctx, env, b.cluster.Binary, "scan", "-r", rules, "-o", format)
	}

	if err := b.create(ctx, pods[:1000]...); err != nil {
		return err
	}
	small, err := inTurns(scan("json")...)
	if err := errors.Join(err, b.create(ctx, pods[1000:]...)); err != nil {
		return err
	}
	list := timed(func() error { return listOnly(ctx, httpClient, b.config.Host+"/api/v1/namespaces/"+name+"/pods") })
	f, err := inTurns(slices.Concat(scan("text")[:1], scan("policyreport")[:1], scan("json"), []func() (float64, error){list})...)
	if err != nil {
		return err
	}
	for i, format := range []string{"text", "policyreport", "json"} {
		b.target("10,000 Pods, -o "+format, f[i]/f[4], 1.5, "× listing",
			fmt.Sprintf("%.0f ms; reading the pages and dropping them %.0f ms", f[i], f[4]))
	}
	b.target("memory, 1,000 → 10,000 Pods", f[3]/small[1], 1.5, "×", fmt.Sprintf("%.0f → %.0f MiB at most", small[1], f[3]))
	kubectl, err := b.command(ctx, env, filepath.Join(b.cluster.Bin, "kubectl"), "get", "pods", "-n", name, "-o", "name")[0]()
	b.note("kubectl get pods -o name", fmt.Sprintf("%.0f ms, once", kubectl))
	return err
}

var continueToken = regexp.MustCompile(`"continue":"([^"]+)"`)

// listOnly is the least that listing can be: it reads pages of kubectl's size, and parses nothing but the token at their start.
func listOnly(ctx context.Context, client *http.Client, address string) error {
	for token := ""; ; {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address+"?limit=500&continue="+url.QueryEscape(token), nil)
		if err != nil {
			return err
		}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		var head strings.Builder
		_, err1 := io.CopyN(&head, response.Body, 1024)
		_, err2 := io.Copy(io.Discard, response.Body)
		if err := errors.Join(err1, err2, response.Body.Close()); err != nil || response.StatusCode != http.StatusOK {
			return errors.Join(err, fmt.Errorf("listing: %s", response.Status))
		}
		found := continueToken.FindStringSubmatch(head.String())
		if found == nil {
			return nil
		}
		token = found[1]
	}
}

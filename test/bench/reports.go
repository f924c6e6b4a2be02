package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/test/bench/workload"
	"dragnet/test/controlplane"
)

// reports uses the Pods of the scan, if that has run. They have no owner, so each is a workload with four findings.
func (b *bench) reports(ctx context.Context) error {
	b.heading("Standing reports: 10,000 stored Pods, core rules")
	create := func(o client.Object) error { return client.IgnoreAlreadyExists(b.client.Create(ctx, o)) }
	module, err := controlplane.Output(exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/openreports/reports-api"))
	if err != nil {
		return err
	}
	_, err = b.cluster.Kubectl(ctx, "", "apply", "--server-side", "-f", filepath.Join(module, "config", "crd"))
	admitting := workload.ModRules(workload.Namespace, workload.Core())
	if err := errors.Join(err, b.each([]*doc.Value{namespace(scannedNamespace)}, create), b.each(scannedPods(), create),
		b.install(ctx, admitting)); err != nil {
		return err
	}
	reported, start := workload.ModRules(scannedNamespace, workload.Core()), time.Now()
	if err := errors.Join(b.create(ctx, reported...), b.awaitReports(ctx)); err != nil {
		return err
	}
	b.note("from creating the rules until counted", fmt.Sprintf("%.1f s", time.Since(start).Seconds()))

	var latency, peak [2][]float64
	var written [2]float64
	for range 3 {
		for i, interval := range []string{"0", "1s"} {
			figures, err := b.underReports(ctx, interval)
			if err != nil {
				return err
			}
			latency[i], peak[i], written[i] = append(latency[i], figures.latency), append(peak[i], figures.peak), written[i]+figures.writes
		}
	}
	off, on := median(latency[0]), median(latency[1])
	b.target("admission while checking without a break", on/off, 1.25, "× without reports", fmt.Sprintf("%.0f → %.0f µs", off, on))
	off, on = median(peak[0]), median(peak[1])
	b.target("peak memory that reports add", on-off, 50, "MiB", fmt.Sprintf("%.0f → %.0f MiB", off, on))
	b.target("writes while nothing changes", written[1], 0, "writes", "")
	return errors.Join(b.delete(ctx, append(admitting, reported...)...), b.renew(ctx))
}

type reportFigures struct{ latency, peak, writes float64 }

// underReports restarts Dragnet with a --report-interval, and sends it reviews one at a time for ten seconds.
func (b *bench) underReports(ctx context.Context, interval string) (f reportFigures, err error) {
	if err := errors.Join(b.dragnet.Stop(), b.dragnet.Start("--report-interval="+interval), b.dragnet.AwaitReady(ctx)); err != nil {
		return f, err
	}
	if interval != "0" {
		if err := b.awaitReports(ctx); err != nil {
			return f, err
		}
	}
	reviews, _ := b.admissions(workload.Pod(2))
	const writes = `apiserver_request_total\{.*dry_run="",.*resource="(?:reports|modrules)".*verb="(?:APPLY|PATCH|DELETE)"`
	before, err1 := b.apiCount(ctx, writes)
	sends, err2 := reviews.run(ctx, 1, 10*time.Second)
	after, err3 := b.apiCount(ctx, writes)
	peak, err4 := peakMiB(b.dragnet.Pid())
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return f, err
	}
	return reportFigures{median(sends), peak, after - before}, nil
}

func (b *bench) awaitReports(ctx context.Context) error {
	return b.dragnet.Await(ctx, func(ctx context.Context) error {
		var list v1beta1.ModRuleList
		err := b.client.List(ctx, &list)
		for _, m := range list.Items {
			if m.Status.Report == nil {
				return fmt.Errorf("the rule %s has no report", m.Name)
			}
		}
		return err
	})
}

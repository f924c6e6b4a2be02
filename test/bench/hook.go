package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"dragnet/api/v1beta1"
	"dragnet/app/operator/rulehook"
	"dragnet/core/doc"
	"dragnet/test/bench/workload"
)

func hookCases() []workload.Case {
	core := workload.ModRules(workload.Namespace, workload.Core())
	return []workload.Case{
		{Name: "core", Object: workload.Pod(2), Rules: core},
		{Name: "core, 40 containers", Object: workload.Pod(40), Rules: core},
		{Name: "teams-1000", Object: workload.Pod(2), Rules: workload.ModRules(workload.Namespace, workload.Teams(1000))},
		{Name: "regex-1000", Object: workload.Pod(2), Rules: workload.ModRules(workload.Namespace, workload.Regex(1000))},
		{Name: "core, rewritten with the additions", Object: workload.Pod(2),
			Rules: workload.ModRules(workload.Namespace, workload.Rewritten())},
	}
}

// elsewhere returns 1,000 other namespaces, and the core rules for each.
func elsewhere() (namespaces, rules []*doc.Value) {
	for i := range 1000 {
		name := fmt.Sprint("other-", i)
		namespaces, rules = append(namespaces, namespace(name)), append(rules, workload.ModRules(name, workload.Core())...)
	}
	return namespaces, rules
}

// cost is the CPU time of one admission, for Dragnet and, in turns with it, the floor.
type cost struct{ dragnet, floor float64 }

func (c cost) ratio() float64 { return c.dragnet / c.floor }

func (c cost) String() string { return fmt.Sprintf("%.0f µs; floor %.0f µs", c.dragnet, c.floor) }

// admissions makes both calls for a Pod.
func (b *bench) admissions(pod *doc.Value) (dragnet, floor *traffic) {
	to := func(urls ...string) *traffic {
		return &traffic{client: direct(), body: workload.Review(pod, false), want: "patchType", urls: urls}
	}
	base := b.dragnet.WebhookURL()
	return to(base+rulehook.MutatePath, base+rulehook.ValidatePath), to(b.floorURL+"/patch", b.floorURL+"/validate")
}

func (b *bench) costOf(ctx context.Context, pod *doc.Value) (cost, error) {
	dragnet, floor := b.admissions(pod)
	figures, err := inTurns(dragnet.cpu(ctx, b.dragnet.Pid()), floor.cpu(ctx, b.floor.Pid()))
	if err != nil {
		return cost{}, err
	}
	return cost{figures[0], figures[1]}, nil
}

func (b *bench) tailLatency(ctx context.Context, pod *doc.Value) error {
	const interval = 2 * time.Millisecond
	dragnet, floor := b.admissions(pod)
	figures, err := inTurns(dragnet.tail(ctx, interval), floor.tail(ctx, interval))
	if err == nil {
		b.note("core, 99th percentile at 500 a second", fmt.Sprintf("%.2f ms; floor %.2f ms", figures[0]/1e3, figures[1]/1e3))
	}
	return err
}

func (b *bench) hook(ctx context.Context) error {
	b.heading("Webhook: CPU time of one admission (the mutating and the validating call), over TLS")
	cases := hookCases()
	// A new process, so that its memory is not that of earlier sections.
	if err := errors.Join(b.renew(ctx), b.install(ctx, cases[0].Rules)); err != nil {
		return err
	}
	core, err := b.costOf(ctx, cases[0].Object)
	if err != nil {
		return err
	}
	b.target("core", core.ratio(), 2, "× floor", core.String())
	if err := b.tailLatency(ctx, cases[0].Object); err != nil {
		return err
	}
	large, err := b.costOf(ctx, cases[1].Object)
	if err != nil {
		return err
	}
	b.target(cases[1].Name, large.ratio(), 4, "× floor", large.String())

	// Each cost is taken relative to the floor of its own minute before it is compared with core.
	with := func(name string, most float64, more []*doc.Value) error {
		if err := b.install(ctx, more); err != nil {
			return err
		}
		c, err := b.costOf(ctx, cases[0].Object)
		if err == nil {
			b.target(name, c.ratio()/core.ratio(), most, "× core", c.String())
		}
		return err
	}
	if err := errors.Join(b.delete(ctx, cases[0].Rules...), b.create(ctx, workload.Settings()), b.allowLookups(ctx)); err != nil {
		return err
	}
	if err := with(cases[4].Name, 1.5, cases[4].Rules); err != nil {
		return err
	}
	if err := errors.Join(b.delete(ctx, cases[4].Rules...), b.install(ctx, cases[0].Rules)); err != nil {
		return err
	}
	teams, regex := cases[2].Rules[len(cases[0].Rules):], cases[3].Rules[len(cases[0].Rules):]
	if err := with(cases[2].Name, 1.25, teams); err != nil {
		return err
	}
	used, err := usageOf(b.dragnet.Pid())
	if err != nil {
		return err
	}
	b.target("RSS with teams-1000, under load", used.rssMiB, 80, "MiB", "")
	if err := b.delete(ctx, teams...); err != nil {
		return err
	}
	if err := with(cases[3].Name, 2, regex); err != nil {
		return err
	}
	namespaces, others := elsewhere()
	if err := b.delete(ctx, regex...); err != nil {
		return err
	}
	if err := b.create(ctx, namespaces...); err != nil {
		return err
	}
	if err := with("core, with 10,000 rules elsewhere", 1.1, others); err != nil {
		return err
	}
	return b.restart(ctx)
}

// allowLookups extends Dragnet's rights as an administrator would.
func (b *bench) allowLookups(ctx context.Context) error {
	_, err1 := b.cluster.Kubectl(ctx, "", "create", "clusterrole", "lookups", "--verb", "list,watch", "--resource", "configmaps")
	_, err2 := b.cluster.Kubectl(ctx, "", "create", "clusterrolebinding", "lookups", "--clusterrole", "lookups",
		"--serviceaccount", v1beta1.DefaultSystemNamespace+":dragnet")
	return errors.Join(err1, err2)
}

// restart times a whole start, of which loading the listed rules is a part.
func (b *bench) restart(ctx context.Context) error {
	b.dragnet.Kill()
	start := time.Now()
	if err := b.dragnet.Start(); err != nil {
		return err
	}
	if err := b.dragnet.Await(ctx, b.dragnet.Probe); err != nil {
		return err
	}
	elapsed := time.Since(start)
	used, err := usageOf(b.dragnet.Pid())
	b.note("from start to ready, with those rules", fmt.Sprintf("%.1f s, listing included; RSS %.0f MiB", elapsed.Seconds(), used.rssMiB))
	return err
}

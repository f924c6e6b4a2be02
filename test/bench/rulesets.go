package main

import (
	"context"
	"errors"
	"fmt"

	"dragnet/api/v1beta1"
	"dragnet/app/operator/rulehook"
	"dragnet/core/convert"
	"dragnet/core/doc"
	"dragnet/core/simulate"
	"dragnet/test/bench/workload"
	"dragnet/test/library"
)

// ruleSet is rules that people really install, with Pods for them.
type ruleSet struct {
	name  string
	rules []*doc.Value
	// passing gives a Pod that the rules admit. They reject workload.Pod.
	passing func(containers int) *doc.Value
}

// ruleSets returns the library's Patch and Reject rules, and imported Pod Security policies in each form.
func ruleSets() ([]ruleSet, error) {
	entries, err := library.ReadAdmitting()
	sets := []ruleSet{{name: "library", passing: workload.LibraryPod}}
	for _, e := range entries {
		if e.Rule.Get("spec", "type").Text() != string(v1beta1.TypeVerify) {
			sets[0].rules = append(sets[0].rules, e.In(workload.Namespace))
		}
	}
	for _, form := range workload.PolicyForms {
		set := ruleSet{name: "imported " + form, passing: workload.RestrictedPod}
		for _, p := range convert.Convert(workload.PodSecurityPolicies(form), convert.Options{SystemNamespace: v1beta1.DefaultSystemNamespace}) {
			if p.Refusal != nil {
				return nil, p.Refusal
			}
			set.rules = append(set.rules, p.Objects...)
		}
		sets = append(sets, set)
	}
	return sets, err
}

// admission is the two calls for one Pod. The mutating call gets it as submitted, and the validating call as patched.
type admission struct {
	name               string
	submitted, patched []byte
	// verdict is text that the answer to the validating call holds.
	verdict string
	// target is zero for none.
	target float64
}

func (s ruleSet) admissions(ctx context.Context) (all []admission, err error) {
	rules, err := load(s.rules)
	if err != nil {
		return nil, err
	}
	pipeline := simulate.Pipeline{Rules: rules.Snapshot(), Cluster: workload.LibraryCluster()}
	for _, c := range []struct {
		name    string
		pod     *doc.Value
		allowed bool
		target  float64
	}{{"passes", s.passing(2), true, 4}, {"fails", workload.Pod(2), false, 4}, {"40 containers", s.passing(40), true, 0}} {
		result, err := pipeline.Admit(ctx, simulate.Request{Operation: v1beta1.Create, Object: c.pod})
		if err != nil {
			return nil, err
		}
		all = append(all, admission{
			name: s.name + ", " + c.name, submitted: workload.Review(c.pod, false), patched: workload.Review(result.Object, false),
			verdict: fmt.Sprint(`"allowed":`, c.allowed), target: c.target,
		})
	}
	return all, nil
}

func (b *bench) ruleSets(ctx context.Context) error {
	b.heading("Rule sets: CPU time of one admission, over TLS")
	sets, err1 := ruleSets()
	_, err2 := b.cluster.Kubectl(ctx, library.Rights, "create", "-f", "-")
	if err := errors.Join(err1, err2, b.create(ctx, workload.LibraryObjects()...)); err != nil {
		return err
	}
	for _, set := range sets {
		admissions, err := set.admissions(ctx)
		if err := errors.Join(err, b.install(ctx, set.rules)); err != nil {
			return err
		}
		for _, a := range admissions {
			if err := b.admit(ctx, a, len(set.rules)); err != nil {
				return err
			}
		}
		if err := b.delete(ctx, set.rules...); err != nil {
			return err
		}
	}
	return b.delete(ctx, workload.LibraryObjects()...)
}

// admit makes both calls, even for rules that an API server would call only in the validating phase.
func (b *bench) admit(ctx context.Context, a admission, rules int) error {
	cpu := func(pid int, url string, body []byte, want string) func() (float64, error) {
		return (&traffic{client: direct(), body: body, want: want, urls: []string{url}}).cpu(ctx, pid)
	}
	figures, err := inTurns(
		cpu(b.dragnet.Pid(), b.dragnet.WebhookURL()+rulehook.MutatePath, a.submitted, `"allowed":true`),
		cpu(b.dragnet.Pid(), b.dragnet.WebhookURL()+rulehook.ValidatePath, a.patched, a.verdict),
		cpu(b.floor.Pid(), b.floorURL+"/patch", a.submitted, "patchType"),
		cpu(b.floor.Pid(), b.floorURL+"/validate", a.patched, `"allowed":true`))
	if err != nil {
		return err
	}
	c := cost{figures[0] + figures[1], figures[2] + figures[3]}
	if detail := fmt.Sprintf("%d rules; %s", rules, c); a.target > 0 {
		b.target(a.name, c.ratio(), a.target, "× floor", detail)
	} else {
		b.note(a.name, fmt.Sprintf("%.3g × floor; %s", c.ratio(), detail))
	}
	return nil
}

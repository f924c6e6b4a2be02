package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
	"dragnet/test/bench/workload"
	"dragnet/test/library"
)

// tools times the commands that work on rules, on an input and on ten times as much.
func (b *bench) tools(ctx context.Context) error {
	b.heading("Commands: the start, and growth of time and memory for ten times the input")
	start, err := inTurns(b.command(ctx, nil, b.cluster.Binary, "version")...)
	small, smallErr := b.toolCommands(1)
	large, largeErr := b.toolCommands(10)
	if err := errors.Join(err, smallErr, largeErr); err != nil {
		return err
	}
	b.note("version", fmt.Sprintf("%.0f ms; %.0f MiB at most", start[0], start[1]))
	for i := range small {
		f, err := inTurns(slices.Concat(b.command(ctx, nil, small[i]...), b.command(ctx, nil, large[i]...))...)
		if err != nil {
			return err
		}
		b.growth(small[i][1], f, "MiB at most")
	}
	return nil
}

// toolCommands writes so many times the library, the Pod Security policies, 100 rules and 10 Pods, and returns commands on them.
func (b *bench) toolCommands(copies int) (commands [][]string, err error) {
	folder, policies := b.path(fmt.Sprint("library-", copies)), b.path(fmt.Sprint("policies-", copies, ".json"))
	entries, err := library.Read()
	errs := []error{err, os.Mkdir(folder, 0o700)}
	var sources []*doc.Value
	for i := range copies {
		for _, e := range entries {
			file := filepath.Join(folder, fmt.Sprint(e.Name, i))
			errs = append(errs, os.WriteFile(file+".yaml", yamldoc.Marshal(e.Rule), 0o600))
			errs = append(errs, os.WriteFile(file+".test.yaml", yamldoc.Marshal(e.Tests), 0o600))
		}
		for _, policy := range workload.PodSecurityPolicies(workload.PolicyForms[0]) {
			name := doc.NewString(fmt.Sprint("policy-", len(sources)))
			sources = append(sources, policy.WithPath([]string{"metadata", "name"}, name))
		}
	}
	rules := b.path(fmt.Sprint("teams-", copies, ".json"))
	pods, _, err := b.writePods(10 * copies)
	errs = append(errs, err, os.WriteFile(policies, workload.List(sources...), 0o600))
	errs = append(errs, os.WriteFile(rules, workload.List(workload.ModRules(workload.Namespace, workload.Teams(100*copies))...), 0o600))
	core := b.path("core.json")
	errs = append(errs, os.WriteFile(core, workload.List(workload.ModRules(workload.Namespace, workload.Core())...), 0o600))
	binary := b.cluster.Binary
	return [][]string{
		{binary, "lint", rules}, {binary, "test", folder}, {binary, "import", policies}, {binary, "explain", "-r", core, pods},
	}, errors.Join(errs...)
}

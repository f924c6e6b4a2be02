package ruletest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/rule"
	"dragnet/core/simulate"
)

// Runner runs test files.
type Runner struct {
	engine.Settings
	// Only, unless nil, picks tests by their names.
	Only *regexp.Regexp
	// Update rewrites the expectations that are not met.
	Update bool
}

// Run runs the files in parallel, and reports on them in order. It fails only if ctx ends.
func (r Runner) Run(ctx context.Context, files []*manifest.File) (*Report, error) {
	report := &Report{Files: make([]FileReport, len(files))}
	err := offline.Parallel(ctx, len(files), func(i int) error {
		results, err := r.runFile(ctx, files[i])
		report.Files[i] = FileReport{File: files[i].Name, Tests: append([]Result{}, results...)}
		if err != nil {
			report.Files[i].Error = &FileError{err}
		}
		return nil
	})
	counts := map[Status]int{}
	for _, file := range report.Files {
		for _, result := range file.Tests {
			counts[result.Status]++
		}
	}
	report.Passed, report.Failed, report.Updated = counts[Passed], counts[Failed], counts[Updated]
	return report, err
}

func (r Runner) runFile(ctx context.Context, file *manifest.File) ([]Result, error) {
	s, err := readSuite(file)
	if err != nil {
		return nil, err
	}
	source, err := s.readRules(ctx, r.SystemNamespace)
	if err != nil {
		return nil, err
	}
	s.objects = append(source.objects, s.objects...)
	shared := simulate.NewCluster(s.objects, s.namespace)
	var results []Result
	updates := map[int]*doc.Value{} // by test, the expectations that it would meet
	var inScope bool
	var whyNot string
	for i, t := range s.tests {
		if ctx.Err() != nil || r.Only != nil && !r.Only.MatchString(t.name) {
			continue
		}
		start := time.Now()
		p := simulate.Pipeline{Settings: r.Settings, Cluster: shared, Namespace: s.namespace, Now: cmp.Or(t.now, start)}
		p.Secrets, p.Trace = engine.ShowSecrets, !inScope
		p.Rules, err = source.with(ctx, t.params)
		if err != nil {
			return nil, s.errorAt(t.field+".params", err)
		}
		if t.objects != nil {
			p.Cluster = simulate.NewCluster(slices.Concat(s.objects, t.objects), s.namespace)
		}
		result, expect, err := t.run(ctx, p)
		if _, missing := errors.AsType[*rule.MissingError](err); missing {
			err = fmt.Errorf("%w: add it to objects", err)
		}
		if err != nil {
			return nil, s.errorAt(t.field, err)
		}
		for _, outcome := range result.Rules {
			inScope = inScope || outcome.Status != engine.OutOfScope
			whyNot = cmp.Or(whyNot, outcome.ID+": "+outcome.Reason)
		}
		if result.Status == Passed {
			result.Rules = nil
		}
		if expect != t.expect {
			updates[i] = expect
		}
		result.Line, result.Duration = s.Place(t.field).Line, time.Since(start)
		results = append(results, result)
	}
	if !inScope && len(results) == len(s.tests) {
		// The tests would pass whatever the rules said, and an update would erase what they expect.
		return results, s.errorAt("tests", fmt.Errorf("none is in the scope of a rule; %s", whyNot))
	}
	if !r.Update || len(updates) == 0 || ctx.Err() != nil {
		return results, nil
	}
	if err := s.update(updates); err != nil {
		return results, err
	}
	for i, result := range results {
		if result.Status == Failed && result.Differences[len(result.Differences)-1].Part != SecondRun {
			results[i].Status = Updated
		}
	}
	return results, nil
}

// run also returns the expectations that the test would meet, which are its own if it meets those.
func (t test) run(ctx context.Context, p simulate.Pipeline) (Result, *doc.Value, error) {
	first, err := p.Admit(ctx, t.request)
	if err != nil {
		return Result{}, nil, err
	}
	result, met := Result{Name: t.name, Status: Passed, Rules: first.Outcomes}, t.expect
	none := doc.NewList()
	for _, part := range []struct {
		name            string
		actual, leftOut *doc.Value
	}{
		{"object", first.Patched, t.request.Object},
		{"rejections", doc.Strings(first.Rejections...), none},
		{"warnings", doc.Strings(first.Warnings...), none},
		{"generated", doc.NewList(first.Generated...), none},
	} {
		expected := t.expect.Get(part.name)
		if !expected.IsSet() {
			expected = part.leftOut
		}
		if doc.Equal(expected, part.actual) {
			continue
		}
		result.Differences = append(result.Differences, Difference{part.name, diff(expected, part.actual)})
		if doc.Equal(part.actual, part.leftOut) {
			part.actual = nil
		}
		met = doc.NewObject(met.Members()...).With(part.name, part.actual)
	}

	// The API server calls a webhook again when another has changed the object, and every update does.
	if len(first.Patch) > 0 {
		again := t.request
		again.Object = first.Patched
		second, err := p.Admit(ctx, again)
		if err != nil {
			return Result{}, nil, err
		}
		if !doc.Equal(first.Patched, second.Patched) {
			result.Differences = append(result.Differences, Difference{SecondRun, diff(first.Patched, second.Patched)})
		}
	}
	if result.Differences != nil {
		result.Status = Failed
		p.Trace = true
		traced, _ := p.Admit(ctx, t.request) // it has just succeeded
		result.Rules = traced.Outcomes
	}
	return result, met, nil
}

// diff leaves out the [] of a list that is empty on one side.
func diff(expected, actual *doc.Value) string {
	if none := doc.NewList(); doc.Equal(expected, none) {
		expected = nil
	} else if doc.Equal(actual, none) {
		actual = nil
	}
	return manifest.Outline(expected, actual)
}

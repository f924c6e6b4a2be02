package ruletest

import (
	"context"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/store"
)

// Runner runs test files.
type Runner struct {
	SystemNamespace string
	// Only, unless nil, picks tests by their names.
	Only *regexp.Regexp
	// Update rewrites the expectations that are not met.
	Update bool
}

// Run runs the files in parallel, and reports on them in order. It fails only if ctx ends.
func (r Runner) Run(ctx context.Context, files []*manifest.File) (*Report, error) {
	report := &Report{Files: make([]FileReport, len(files))}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		group.Go(func() error {
			results, err := r.runFile(ctx, file)
			if report.Files[i] = (FileReport{File: file.Name, Tests: append([]Result{}, results...)}); err != nil {
				report.Files[i].Error = &FileError{err}
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	counts := map[Status]int{}
	for _, file := range report.Files {
		for _, result := range file.Tests {
			counts[result.Status]++
		}
	}
	report.Passed, report.Failed, report.Updated = counts[Passed], counts[Failed], counts[Updated]
	return report, nil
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
	shared := offline.NewCluster(s.objects, s.namespace)
	var results []Result
	met := map[int]*doc.Value{} // by test, the expectations that it would meet
	var reach reach
	for i, t := range s.tests {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if r.Only != nil && !r.Only.MatchString(t.name) {
			continue
		}
		start, cluster := time.Now(), shared
		rules, err := source.with(ctx, t.params)
		if err != nil {
			return nil, s.errorAt(t.field+".params", err)
		}
		if t.objects != nil {
			cluster = offline.NewCluster(slices.Concat(s.objects, t.objects), s.namespace)
		}
		result, expect, err := t.run(ctx, rules, cluster)
		if err != nil {
			return nil, s.errorAt(t.field, err)
		}
		if !reach.found {
			reach.add(t.admit(ctx, rules, cluster, t.given, true))
		}
		if expect != t.expect {
			met[i] = expect
		}
		result.Line, result.Duration = s.Place(t.field).Line, time.Since(start)
		results = append(results, result)
	}
	if !reach.found && len(results) == len(s.tests) {
		// The tests would pass whatever the rules said, and an update would erase what they expect.
		return results, s.errorAt("tests", fmt.Errorf("none is in the scope of a rule; %s", reach.firstMiss))
	}
	if !r.Update || len(met) == 0 {
		return results, nil
	}
	if err := s.update(met); err != nil {
		return results, err
	}
	for i, result := range results {
		if result.Status == Failed && result.Differences[len(result.Differences)-1].Part != SecondRun {
			results[i].Status = Updated
		}
	}
	return results, nil
}

// reach says whether any test was in the scope of a rule.
type reach struct {
	found     bool
	firstMiss string
}

func (r *reach) add(traced *engine.Result) {
	for _, o := range traced.Outcomes {
		if r.found = r.found || o.Status != engine.OutOfScope; r.firstMiss == "" {
			r.firstMiss = o.ID + ": " + o.Reason
		}
	}
}

func (t test) admit(ctx context.Context, rules *store.Snapshot, cluster *offline.Cluster, object *doc.Value, trace bool) *engine.Result {
	req := t.request
	if req.Trace = trace; req.Operation == v1beta1.Delete {
		req.OldObject = object
	} else {
		req.Object = object
	}
	return offline.Admit(ctx, rules, cluster, req)
}

// run also returns the expectations that the test would meet, which are its own if it meets those.
func (t test) run(ctx context.Context, rules *store.Snapshot, cluster *offline.Cluster) (Result, *doc.Value, error) {
	admit := func(object *doc.Value, trace bool) *engine.Result { return t.admit(ctx, rules, cluster, object, trace) }
	first := admit(t.given, false)
	patched, err := offline.Patched(t.given, first)
	if err != nil {
		return Result{}, nil, err
	}

	result, met := Result{Name: t.name, Status: Passed}, t.expect
	none := doc.NewList()
	for _, part := range []struct {
		name            string
		actual, leftOut *doc.Value
	}{
		{"object", patched, t.given},
		{"rejections", texts(first.Rejections), none},
		{"warnings", texts(first.Warnings), none},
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
		again, err := offline.Patched(patched, admit(patched, false))
		if err != nil {
			return Result{}, nil, err
		}
		if !doc.Equal(patched, again) {
			result.Differences = append(result.Differences, Difference{SecondRun, diff(patched, again)})
		}
	}
	if result.Differences != nil {
		result.Status, result.Rules = Failed, admit(t.given, true).Outcomes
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

func texts(all []string) *doc.Value {
	values := make([]*doc.Value, len(all))
	for i, text := range all {
		values[i] = doc.NewString(text)
	}
	return doc.NewList(values...)
}

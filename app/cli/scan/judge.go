package scan

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"dragnet/app/offline"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/redact"
)

// maxMessage is enough for a reader, and keeps a full PolicyReport within what etcd stores.
const maxMessage = 1000

// parsers leave unparsed the bulky parts of a stored object that most rules never look at.
var parsers = sync.Pool{New: func() any {
	return &doc.Parser{Defer: func(parent, key string) bool {
		return key == "managedFields" || key == "status" || parent == "annotations" || parent == "data" || parent == "binaryData"
	}}
}}

var effects = map[engine.Status]Effect{
	engine.Patched: Patch, engine.WouldPatch: Patch, engine.Rejected: Reject, engine.WouldReject: Reject, engine.Failed: Error,
}

// judge returns the findings on one item of a list, which share no memory with it. scanned is false if no rule applies.
func (s *scan) judge(ctx context.Context, of job, item []byte) (findings []Finding, scanned bool, err error) {
	parser := parsers.Get().(*doc.Parser)
	defer parsers.Put(parser)
	object, err := parser.Parse(item)
	if err != nil {
		return nil, false, err
	}
	object = of.typed(object)
	metadata := func(field string) string { return strings.Clone(object.Get("metadata", field).Text()) }
	for _, operation := range of.passes {
		result := s.pipeline.JudgeStored(ctx, operation, of.Resource, object)
		scanned = result.Excluded == ""
		for i := range result.Outcomes {
			outcome := &result.Outcomes[i]
			// A patch may write what is there already, or be undone by a later one.
			undone := outcome.Status == engine.Patched && (len(outcome.Patch) == 0 || len(result.Patch) == 0)
			if undone || effects[outcome.Status] == "" || of.operations[outcome.Rule] != operation {
				continue
			}
			message := strings.Clone(redact.Shorten(cmp.Or(outcome.Reason, outcome.Patch.Summary()), maxMessage))
			reference := Object{of.Kind.GroupVersion().String(), of.Kind.Kind, metadata("namespace"), metadata("name"), metadata("uid")}
			findings = append(findings, Finding{outcome.ID, outcome.Rule.Action, effects[outcome.Status], operation, reference, message})
		}
	}
	return findings, scanned, nil
}

// judgePage judges on all processors, and reports in order.
func (s *scan) judgePage(ctx context.Context, b batch) error {
	findings, scanned := make([][]Finding, len(b.items)), make([]bool, len(b.items))
	err := offline.Parallel(ctx, len(b.items), func(i int) (err error) {
		findings[i], scanned[i], err = s.judge(ctx, b.job, b.items[i])
		return err
	})
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		s.gap("a page of "+b.String(), err)
	}
	for i, ofObject := range findings {
		if scanned[i] {
			s.summary.Objects++
		}
		s.count(ofObject)
		for _, f := range ofObject {
			if err := s.Found(f); err != nil {
				return err
			}
		}
	}
	s.Progress(b.progress)
	return nil
}

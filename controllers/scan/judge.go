package scan

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/redact"
	"dragnet/core/rule"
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
	engine.Patched: Patch, engine.WouldPatch: Patch, engine.Rejected: Reject, engine.WouldReject: Reject,
	engine.Generated: Generate, engine.WouldGenerate: Generate, engine.Failed: Error,
}

// judgement is what the rules make of one item of a list. It shares no memory with the item.
type judgement struct {
	// controller is set only for a part of a workload, and so is hasEnded.
	object, controller Object
	hasEnded           bool
	// judged is false if no rule applies to the object, or if it is left out.
	judged, isBuiltInRole bool
	// generated has the findings of Generate rules.
	findings, generated []finding
}

type finding struct {
	Finding
	rule *rule.Rule
}

func (s *scan) judge(ctx context.Context, of *job, item []byte) (j judgement, err error) {
	parser := parsers.Get().(*doc.Parser)
	defer parsers.Put(parser)
	object, err := parser.Parse(item)
	if err != nil {
		return j, err
	}
	object = of.typed(object)
	j.object = objectOf(object)
	if kube.IsPartOfWorkload(of.Kind.GroupKind()) {
		j.controller = controllerOf(object)
	}
	isOwned := j.controller != Object{}
	if of.generates && !guard.Terminating(object) {
		result := s.generating.GenerateFor(ctx, of.Resource, object)
		j.judged, j.generated = result.Excluded == "", s.findingsOf(result, of, v1beta1.Create, j.object)
	}
	j.isBuiltInRole = len(of.passes) > 0 && isBuiltInRole(object)
	if j.isBuiltInRole || isOwned && isDeadReplicaSet(object) || isStandingReport(j.object) {
		return j, nil
	}
	pipeline := s.admitting
	if s.MaxCostly > 0 {
		pipeline.Queue = costlyObjects{s, j.object.Namespace}
	}
	for _, operation := range of.passes {
		result := pipeline.JudgeStored(ctx, operation, of.Resource, object)
		j.judged = result.Excluded == ""
		j.findings = append(j.findings, s.findingsOf(result, of, operation, j.object)...)
	}
	j.hasEnded = isOwned && len(j.findings) > 0 && hasEnded(object)
	return j, nil
}

func (s *scan) findingsOf(result *engine.Result, of *job, operation v1beta1.Operation, object Object) (findings []finding) {
	for i := range result.Outcomes {
		outcome := &result.Outcomes[i]
		effect, message := effectOf(outcome, result)
		// Under an exception, the outcome has a copy of the rule with another action.
		r := s.Rules.Get(outcome.Rule.Namespace, outcome.Rule.Name)
		if effect != "" && of.operations[r] == operation {
			findings = append(findings, finding{
				rule: r, Rule: r.ID(), Action: r.Action, Effect: effect, Operation: operation, Object: object,
				Message: strings.Clone(redact.Shorten(message, maxMessage)),
			})
		}
	}
	return findings
}

// effectOf returns "" for an outcome that is no finding.
func effectOf(outcome *engine.Outcome, result *engine.Result) (effect Effect, message string) {
	effect = effects[outcome.Status]
	switch exception := outcome.Exception; {
	case exception != nil && exception.Until.IsZero():
		return Except, exception.Reason
	case exception != nil:
		return Except, exception.Reason + " (until " + strings.TrimSuffix(exception.Until.UTC().Format(time.RFC3339), "T00:00:00Z") + ")"
	case outcome.Status == engine.Patched && (len(outcome.Patch) == 0 || len(result.Patch) == 0):
		return "", "" // it writes what is there already, or a later patch undoes it
	case effect == Generate && len(outcome.Generated) == 0:
		return "", ""
	case effect == Generate:
		return effect, generatedNames(outcome.Generated, engine.RefOf(result.Input))
	}
	return effect, cmp.Or(outcome.Reason, outcome.Patch.Summary())
}

func generatedNames(manifests []*doc.Value, matched engine.Ref) string {
	names := make([]string, len(manifests))
	for i, manifest := range manifests {
		names[i] = engine.RefOf(manifest).String()
		if engine.RefOf(manifest) == matched {
			names[i] = "fields on the object itself"
		}
	}
	return strings.Join(names, ", ")
}

// costlyObjects is an engine.Queue that keeps the rules of one namespace from holding up the scan of all others.
type costlyObjects struct {
	*scan
	namespace string
}

func (c costlyObjects) Wait(system bool) bool {
	if system {
		return true
	}
	count, _ := c.costly.LoadOrStore(c.namespace, new(atomic.Int64))
	return count.(*atomic.Int64).Add(1) <= int64(c.MaxCostly)
}

// judgePage judges with all workers, and reports in order.
func (s *scan) judgePage(ctx context.Context, b batch) error {
	judgements := make([]judgement, len(b.items))
	var workers errgroup.Group
	for worker := range s.Workers {
		workers.Go(func() (failure error) {
			for i := worker; i < len(b.items) && ctx.Err() == nil; i += s.Workers {
				var err error
				judgements[i], err = s.judge(ctx, b.job, b.items[i])
				failure = cmp.Or(failure, err)
			}
			return failure
		})
	}
	err := workers.Wait()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		s.gap(b.job, "a page of "+b.String(), err)
	}
	for i := range judgements {
		if err := s.count(ctx, b.job, &judgements[i]); err != nil {
			return err
		}
	}
	if s.Progress != nil {
		s.Progress(b.progress)
	}
	return nil
}

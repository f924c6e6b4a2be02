package scan

import (
	"context"
	"strings"
	"time"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/redact"
	"dragnet/core/rule"
)

// maxMessage is enough for a reader, and keeps a full PolicyReport within what etcd stores.
const maxMessage = 1000

// judge evaluates objects one at a time, in memory that it reuses.
type judge struct {
	*scan
	parser doc.Parser
}

func (s *scan) newJudge() *judge { return &judge{s, doc.Parser{Defer: seldomRead}} }

// seldomRead names the bulky parts of a stored object that most rules never look at.
func seldomRead(parent, key string) bool {
	return key == "managedFields" || key == "status" || parent == "annotations" || parent == "data" || parent == "binaryData"
}

// verdict is what became of one item of a list.
type verdict struct {
	scanned  bool
	findings []Finding
}

func (j *judge) judge(ctx context.Context, of job, item []byte) (v verdict, err error) {
	object, err := j.parser.Parse(item)
	if err != nil {
		return v, err
	}
	object = of.typed(object)
	key := keyOf(object)
	if v.scanned = j.isSent(of, key); !v.scanned {
		return v, nil
	}
	for _, operation := range of.passes {
		req := engine.Request{
			Operation: operation, Namespace: key.namespace, Resource: of.Resource, Object: object, Scanning: true,
			Cluster: &beforeCreation{j.references, object}, Secrets: engine.HideSecrets, Now: time.Now(),
		}
		if operation == v1beta1.Update {
			req.OldObject, req.Cluster = object, j.references
		}
		v.findings = appendFindings(v.findings, of, operation, engine.Evaluate(ctx, j.rules, &req))
	}
	if len(v.findings) > 0 {
		reference := Object{
			APIVersion: of.Kind.GroupVersion().String(), Kind: of.Kind.Kind,
			Namespace: strings.Clone(key.namespace), Name: strings.Clone(key.name), UID: strings.Clone(object.Get("metadata", "uid").Text()),
		}
		for i := range v.findings {
			v.findings[i].Object = reference
		}
	}
	return v, nil
}

// isSent reports whether requests for an object would reach the webhook.
func (j *judge) isSent(of job, key objectKey) bool {
	switch {
	case of.Namespaced:
		return !j.references.leftAlone(key.namespace)
	case of.Resource == namespaces.Resource:
		return !j.references.leftAlone(key.name)
	}
	return key.name != rule.OwnObject(of.Resource)
}

func appendFindings(findings []Finding, of job, operation v1beta1.Operation, result *engine.Result) []Finding {
	for i := range result.Outcomes {
		outcome := &result.Outcomes[i]

		f := Finding{Rule: outcome.ID, Action: outcome.Rule.Action, Operation: operation, Effect: effects[outcome.Status], Message: outcome.Reason}
		if outcome.Status == engine.Patched {
			// A patch may write what is there already, or be undone by a later one.
			if len(outcome.Patch) == 0 || len(result.Patch) == 0 {
				continue
			}
			f.Message = outcome.Patch.Summary()
		}
		if f.Effect == "" || of.operations[outcome.Rule] != operation {
			continue
		}
		f.Message = strings.Clone(redact.Shorten(f.Message, maxMessage)) // it may be a part of the page
		findings = append(findings, f)
	}
	return findings
}

var effects = map[engine.Status]Effect{
	engine.Patched: Patch, engine.WouldPatch: Patch, engine.Rejected: Reject, engine.WouldReject: Reject, engine.Failed: Error,
}

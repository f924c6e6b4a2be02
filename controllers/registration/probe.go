package registration

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"iter"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/api/v1beta1"
	"dragnet/core/rule"
	"dragnet/core/store"
)

// The API server learns of a configuration through a watch of its own, and acknowledges nothing. So each
// configuration ends in an entry for a request that only Dragnet makes: a dry run that writes the
// configuration's revision into a rule's status. Once that is denied with ProbeAnswer, the API server
// uses this revision, trusts the certificate and can reach Dragnet.

// ProbeAnswer is the denial with which the handler of ModRules must answer a request for their status.
const ProbeAnswer = "the registration is in effect"

const (
	// probeTimeout is far more than a watch takes, and is how long a fault may hold up newer rules.
	probeTimeout  = 3 * time.Second
	firstProbeGap = 2 * time.Millisecond
)

var errNotPickedUp = errors.New("the API server does not use the webhook configurations yet")

// revisionOf fits the integers that JSON keeps exact, and is far above any real generation.
func revisionOf[W any](webhooks []W) int64 {
	hash := fnv.New64a()
	_ = json.NewEncoder(hash).Encode(webhooks) // neither these types nor a hash can fail
	return int64(hash.Sum64()>>12 | 1<<52)
}

func probeEntry(revision int64) entry {
	update := []admissionv1.OperationType{admissionv1.Update}
	return entry{
		name:  "probe",
		rules: []admissionv1.RuleWithOperations{resources(update, v1beta1.GroupVersion.Group, "modrules/status")},
		conditions: []admissionv1.MatchCondition{{
			Name:       "this-revision",
			Expression: fmt.Sprintf(`request.dryRun && object.?status.?observedGeneration.orValue(0) == %d`, revision),
		}},
		failurePolicy: admissionv1.Fail,
	}
}

// probe waits until the API server uses the revision.
func probe(ctx context.Context, c client.Client, rules *store.Snapshot, revision int64) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var err error
	closed := ""
	for r := range rules.All() {
		if r.Namespace == closed {
			continue
		}
		// Any rule will do that has not been deleted since, in a namespace where Dragnet still has its rights.
		err = probeWith(ctx, c, r, revision)
		if apierrors.IsForbidden(err) {
			closed = r.Namespace
		} else if !apierrors.IsNotFound(err) {
			break
		}
	}
	return err
}

func probeWith(ctx context.Context, c client.Client, r *rule.Rule, revision int64) error {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(v1beta1.GroupVersion.WithKind(v1beta1.Kind))
	object.SetNamespace(r.Namespace)
	object.SetName(r.Name)
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"status": {"observedGeneration": %d}}`, revision))
	problem := errNotPickedUp
	for gap := firstProbeGap; ; gap += gap / 2 {
		switch err := c.Status().Patch(ctx, object, patch, client.DryRunAll); {
		case ctx.Err() != nil:
			return problem
		case err == nil:
			problem = errNotPickedUp
		case strings.HasSuffix(err.Error(), ProbeAnswer):
			return nil
		case apierrors.IsNotFound(err), apierrors.IsForbidden(err):
			return err
		default:
			problem = fmt.Errorf("have the API server call Dragnet: %w", err)
		}
		select {
		case <-time.After(gap):
		case <-ctx.Done():
		}
	}
}

// Condition is a rule's Ready condition.
type Condition struct {
	Ready           bool
	Reason, Message string
}

// State is what is known to be in effect. It is immutable.
type State struct {
	// conditions holds the rules that the API server and every replica were seen to have.
	conditions map[*rule.Rule]Condition
	// others is the condition of the rest. It is zero while they need only wait.
	others Condition
}

// Of returns the condition of a rule, unless that is still to come.
func (s *State) Of(r *rule.Rule) (v Condition, decided bool) {
	if v, decided := s.conditions[r]; decided {
		return v, true
	}
	return s.others, s.others != Condition{}
}

// ChangedSince yields the rules that have a new condition. If all is true, any other may have one too.
func (s *State) ChangedSince(before *State) (rules iter.Seq[*rule.Rule], all bool) {
	return func(yield func(*rule.Rule) bool) {
		for r, v := range s.conditions {
			if before.conditions[r] != v && !yield(r) {
				return
			}
		}
	}, s.others != before.others || s.conditions == nil && before.conditions != nil
}

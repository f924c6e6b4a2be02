package registration

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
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
	probeTimeout = 3 * time.Second
	// probeCallSeconds is shorter, so that the API server reports a firewall that drops its packets.
	probeCallSeconds = 2
	firstProbeGap    = 2 * time.Millisecond
)

var (
	errNotPickedUp = errors.New("the API server does not use the webhook configurations yet")
	errNotCalled   = errors.New("the API server cannot call Dragnet")
)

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
	closed := sets.New[string]()
	// The API server decodes and validates the whole rule, which for a large one takes seconds.
	for _, r := range slices.SortedStableFunc(rules.All(), func(a, b *rule.Rule) int { return a.Size - b.Size }) {
		if closed.Has(r.Namespace) {
			continue
		}
		// Any rule will do that has not been deleted since, in a namespace where Dragnet still has its rights.
		err = probeWith(ctx, c, r, revision)
		if apierrors.IsForbidden(err) {
			closed.Insert(r.Namespace)
		} else if !apierrors.IsNotFound(err) {
			break
		}
	}
	return err
}

func probeWith(ctx context.Context, c client.Client, r *rule.Rule, revision int64) error {
	object := modRuleNamed(r.Namespace, r.Name)
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"status": {"observedGeneration": %d}}`, revision))
	return untilDenied(ctx, func() error { return c.Status().Patch(ctx, object, patch, client.DryRunAll) }, func(err error) bool {
		return apierrors.IsNotFound(err) || apierrors.IsForbidden(err)
	})
}

// probeFirstCall waits until the API server calls Dragnet at all, and needs no rule for that. It applies an empty ModRule as a
// dry run, which the mutating webhook denies before the API server finds that Dragnet may not create one.
func probeFirstCall(ctx context.Context, c client.Client, systemNamespace string) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	empty := modRuleNamed(systemNamespace, "dragnet-probe")
	body, err := empty.MarshalJSON()
	if err != nil {
		return err
	}
	apply := func() error {
		return c.Patch(ctx, empty, client.RawPatch(types.ApplyPatchType, body), client.DryRunAll, client.FieldOwner(Name))
	}
	return untilDenied(ctx, apply, func(error) bool { return false })
}

func modRuleNamed(namespace, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(v1beta1.GroupVersion.WithKind(v1beta1.Kind))
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

// untilDenied repeats a request until one of Dragnet's webhooks denies it, its error is final, or ctx ends.
func untilDenied(ctx context.Context, request func() error, isFinal func(error) bool) error {
	problem := errNotPickedUp
	for gap := firstProbeGap; ; gap += gap / 2 {
		switch err := request(); {
		case ctx.Err() != nil:
			return problem
		case err == nil:
			problem = errNotPickedUp
		case strings.Contains(err.Error(), nameSuffix+`" denied the request`):
			return nil
		case isFinal(err):
			return err
		case strings.Contains(err.Error(), "failed calling webhook"):
			problem = fmt.Errorf("%w: %w", errNotCalled, err)
		default:
			problem = fmt.Errorf("%w: %w", errNotPickedUp, err)
		}
		select {
		case <-time.After(gap):
		case <-ctx.Done():
		}
	}
}

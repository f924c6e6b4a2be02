package registration

import (
	"fmt"
	"strconv"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/api/v1beta1"
)

const (
	// timeoutSeconds is the API server's default.
	timeoutSeconds = 10
	// bindingTimeoutSeconds is shorter, as it is how long a hung Dragnet delays each Pod.
	bindingTimeoutSeconds = 5
)

var writes = []admissionv1.OperationType{admissionv1.Create, admissionv1.Update}

// webhooks is the content of the two configurations.
type webhooks struct {
	mutating   []admissionv1.MutatingWebhook
	validating []admissionv1.ValidatingWebhook
	// revisions tells each configuration from its earlier forms, to a probe.
	revisions [2]int64
}

// desired returns the webhooks to register. Every field that the API server would default is set, so
// that they compare equal to what it stores.
func desired(s Settings, p plan, caBundle []byte) webhooks {
	// ModRules are checked in both phases. The first precedes the CRD's own validation, which would
	// answer with only some of the errors. The second sees what other mutators made of the rule.
	modRules := s.webhook(modRuleEntry(), s.Paths.ModRule, caBundle)
	w := webhooks{
		mutating:   []admissionv1.MutatingWebhook{asMutating(modRules, admissionv1.NeverReinvocationPolicy)},
		validating: []admissionv1.ValidatingWebhook{modRules, s.webhook(optOutEntry(s), s.Paths.OptOut, caBundle)},
	}
	for i, e := range p.entries[mutating] {
		e.name = fmt.Sprint("rules-", i+1)
		w.mutating = append(w.mutating, asMutating(s.webhook(e, s.Paths.Mutate, caBundle), admissionv1.IfNeededReinvocationPolicy))
	}
	for i, e := range p.entries[validating] {
		e.name = fmt.Sprint("rules-", i+1)
		w.validating = append(w.validating, s.webhook(e, s.Paths.Validate, caBundle))
	}
	for i, e := range p.entries[binding] {
		e.name = fmt.Sprint("bindings-", i+1)
		binder := s.webhook(e, s.Paths.Binding, caBundle)
		binder.TimeoutSeconds = new(int32(bindingTimeoutSeconds))
		w.validating = append(w.validating, binder)
	}
	if len(p.conditions) > 0 {
		w.revisions = [2]int64{revisionOf(w.mutating), revisionOf(w.validating)}
		probe := s.webhook(probeEntry(w.revisions[0]), s.Paths.ModRule, caBundle)
		w.mutating = append(w.mutating, asMutating(probe, admissionv1.NeverReinvocationPolicy))
		w.validating = append(w.validating, s.webhook(probeEntry(w.revisions[1]), s.Paths.ModRule, caBundle))
	}
	return w
}

// modRuleEntry covers every namespace. It sends only new specs, and new fields beside the spec, so that a rule that is already
// stored can be labelled, finalized and deleted, even if it is invalid or Dragnet is down.
func modRuleEntry() entry {
	return entry{
		name:  "modrules",
		rules: []admissionv1.RuleWithOperations{resources(writes, v1beta1.GroupVersion.Group, "modrules")},
		conditions: []admissionv1.MatchCondition{
			{Name: "new-spec", Expression: `request.operation == "CREATE" || object.?spec != oldObject.?spec || ` +
				`object.exists(key, key != "status" && !(key in oldObject))`},
		},
		failurePolicy: admissionv1.Fail,
	}
}

// optOutEntry sends a Namespace that gains the opt-out label. Whoever the API server knows to have
// the right is not sent, so that an administrator can free a namespace while Dragnet is down.
func optOutEntry(s Settings) entry {
	labelled := func(object string) string {
		return fmt.Sprintf(`%s.metadata.?labels[?%q].orValue("") == "true"`, object, v1beta1.IgnoreLabel)
	}
	entitled := fmt.Sprintf(`authorizer.group(%q).resource("modrules").namespace(%s).check("create").allowed()`,
		v1beta1.GroupVersion.Group, strconv.QuoteToASCII(s.SystemNamespace))
	return entry{
		name:       "opt-out",
		rules:      []admissionv1.RuleWithOperations{resources(writes, "", "namespaces", "namespaces/finalize", "namespaces/status")},
		namespaces: s.sent(nil),
		objects:    []metav1.LabelSelectorRequirement{optedOut(metav1.LabelSelectorOpIn)},
		conditions: []admissionv1.MatchCondition{{
			Name:       "adds-the-label",
			Expression: fmt.Sprintf(`%s && (oldObject == null || !(%s)) && !%s`, labelled("object"), labelled("oldObject"), entitled),
		}},
		failurePolicy: admissionv1.Fail,
	}
}

// webhook declares side effects, as handlers send Events and annotate Pods.
func (s Settings) webhook(e entry, path string, caBundle []byte) admissionv1.ValidatingWebhook {
	target := admissionv1.WebhookClientConfig{CABundle: caBundle}
	if s.URL != nil {
		target.URL = new(s.URL.JoinPath(path).String())
	} else {
		target.Service = &admissionv1.ServiceReference{Namespace: s.SystemNamespace, Name: Name, Path: &path, Port: new(int32(443))}
	}
	return admissionv1.ValidatingWebhook{
		Name:                    e.name + ".dragnet.kubemod.io",
		ClientConfig:            target,
		Rules:                   e.rules,
		FailurePolicy:           &e.failurePolicy,
		MatchPolicy:             new(admissionv1.Equivalent),
		NamespaceSelector:       &metav1.LabelSelector{MatchExpressions: e.namespaces},
		ObjectSelector:          &metav1.LabelSelector{MatchExpressions: e.objects},
		MatchConditions:         e.conditions,
		SideEffects:             new(admissionv1.SideEffectClassNoneOnDryRun),
		TimeoutSeconds:          new(int32(timeoutSeconds)),
		AdmissionReviewVersions: []string{"v1", "v1beta1"},
	}
}

func asMutating(w admissionv1.ValidatingWebhook, reinvocation admissionv1.ReinvocationPolicyType) admissionv1.MutatingWebhook {
	return admissionv1.MutatingWebhook{
		Name: w.Name, ClientConfig: w.ClientConfig, Rules: w.Rules, FailurePolicy: w.FailurePolicy, MatchPolicy: w.MatchPolicy,
		NamespaceSelector: w.NamespaceSelector, ObjectSelector: w.ObjectSelector, MatchConditions: w.MatchConditions,
		SideEffects: w.SideEffects, TimeoutSeconds: w.TimeoutSeconds, AdmissionReviewVersions: w.AdmissionReviewVersions,
		ReinvocationPolicy: &reinvocation,
	}
}

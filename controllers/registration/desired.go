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

const modRulesName, nameSuffix = "modrules", ".dragnet.kubemod.io"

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
	w := s.withModRules(caBundle, modRuleEntry())
	for i, e := range p.entries[mutating] {
		e.name = fmt.Sprint("rules-", i+1)
		w.mutating = append(w.mutating, asMutating(s.webhook(e, s.Paths.Mutate, caBundle), admissionv1.IfNeededReinvocationPolicy))
	}
	for _, validator := range []struct {
		phase      phase
		name, path string
		seconds    int32
	}{
		{validating, "rules-", s.Paths.Validate, timeoutSeconds},
		{binding, "bindings-", s.Paths.Binding, bindingTimeoutSeconds},
		{criticalWorkload, "critical-workloads-", s.Paths.CriticalWorkload, timeoutSeconds},
	} {
		for i, e := range p.entries[validator.phase] {
			e.name = fmt.Sprint(validator.name, i+1)
			webhook := s.webhook(e, validator.path, caBundle)
			webhook.TimeoutSeconds = &validator.seconds
			w.validating = append(w.validating, webhook)
		}
	}
	if len(p.conditions) > 0 {
		s.addProbes(&w, caBundle)
	}
	return w
}

// desiredUntilCalled returns the webhooks for as long as no call of the API server has arrived. A firewall may be in the way,
// so no request depends on Dragnet, except those by which a tenant could gain rights unchecked.
func desiredUntilCalled(s Settings, caBundle []byte) webhooks {
	open, closed := modRuleEntry(), modRuleEntry()
	open.name, open.failurePolicy = "modrules-by-administrators", admissionv1.Ignore
	open.conditions = append(open.conditions, admissionv1.MatchCondition{Name: "administrator", Expression: isAdministrator})
	closed.name = "modrules-by-others"
	closed.conditions = append(closed.conditions, admissionv1.MatchCondition{Name: "other", Expression: "!" + isAdministrator})
	w := s.withModRules(caBundle, open, closed)
	for i := range w.mutating {
		w.mutating[i].TimeoutSeconds, w.validating[i].TimeoutSeconds = new(int32(probeCallSeconds)), new(int32(probeCallSeconds))
	}
	return w
}

// withModRules returns the webhooks that every registration has. ModRules are checked in both phases. The first precedes the
// CRD's own validation, which would answer with only some of the errors. The second sees what other mutators made of the rule.
func (s Settings) withModRules(caBundle []byte, entries ...entry) (w webhooks) {
	for _, e := range entries {
		w.mutating = append(w.mutating, asMutating(s.webhook(e, s.Paths.Author, caBundle), admissionv1.NeverReinvocationPolicy))
		w.validating = append(w.validating, s.webhook(e, s.Paths.ModRule, caBundle))
	}
	w.validating = append(w.validating, s.webhook(optOutEntry(s), s.Paths.OptOut, caBundle))
	return w
}

func (s Settings) addProbes(w *webhooks, caBundle []byte) {
	probe := func(revision int64) admissionv1.ValidatingWebhook {
		webhook := s.webhook(probeEntry(revision), s.Paths.ModRule, caBundle)
		webhook.TimeoutSeconds = new(int32(probeCallSeconds))
		return webhook
	}
	w.revisions = [2]int64{revisionOf(w.mutating), revisionOf(w.validating)}
	w.mutating = append(w.mutating, asMutating(probe(w.revisions[0]), admissionv1.NeverReinvocationPolicy))
	w.validating = append(w.validating, probe(w.revisions[1]))
}

// modRuleEntry covers rules and exceptions in every namespace. It sends only new specs, new fields beside the spec and changes to the
// recorded author, so that what is already stored can be labelled, finalized and deleted, even if it is invalid or Dragnet is down.
func modRuleEntry() entry {
	author := fmt.Sprintf(`.metadata.?annotations[?%q].orValue("")`, v1beta1.AuthorAnnotation)
	return entry{
		name:  modRulesName,
		rules: []admissionv1.RuleWithOperations{resources(writes, v1beta1.GroupVersion.Group, "modruleexceptions", "modrules")},
		conditions: []admissionv1.MatchCondition{
			{Name: "new-spec", Expression: `request.operation == "CREATE" || object.?spec != oldObject.?spec || ` +
				`object.exists(key, key != "status" && !(key in oldObject)) || ` +
				`object` + author + ` != oldObject` + author + ` || ` + endsOrphaningEarly},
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
		Name:                    e.name + nameSuffix,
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

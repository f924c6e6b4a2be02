package convert

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lint"
	"dragnet/core/rule"
)

// This file has the way from a draft to a manifest that a cluster would take.

var mention = regexp.MustCompile(`\b(variables|refs|syntheticRefs)\s*(?:\.\??\s*|\[\??\\?["'])(\w+)`)

// dropUnused leaves out the variables and lookups that nothing reads.
func (d *draft) dropUnused() {
	variables, refs := d.Variables, d.Refs
	d.Variables, d.Refs = nil, nil
	used := sets.New[string]()
	note := func(v *doc.Value) {
		eachText(v, func(text string) {
			text = strings.ReplaceAll(text, "syntheticRefs.variables", "variables")
			for _, found := range mention.FindAllStringSubmatch(text, -1) {
				used.Insert(strings.Replace(found[1], "syntheticRefs", "refs", 1) + "." + found[2])
			}
		})
	}
	note(documentOf(d.ModRuleSpec))
	for _, v := range slices.Backward(variables) {
		if used.Has("variables." + v.Name) {
			d.Variables = slices.Insert(d.Variables, 0, v)
			note(documentOf(v))
		}
	}
	for _, ref := range slices.Backward(refs) {
		if used.Has("refs." + ref.As) {
			d.Refs = slices.Insert(d.Refs, 0, ref)
			note(documentOf(ref))
		}
	}
}

// tidy leaves out what is the default anyway.
func (d *draft) tidy() {
	d.dropUnused()
	if d.Action == v1beta1.Enforce {
		d.Action = ""
	}
	if slices.Equal(d.AdmissionOperations, []v1beta1.Operation{v1beta1.Create, v1beta1.Update}) {
		d.AdmissionOperations = nil
	}
	// Elsewhere, a patch that cannot be applied refuses the request.
	if d.Type == v1beta1.TypePatch {
		d.FailurePolicy = cmp.Or(d.FailurePolicy, v1beta1.Fail)
	}
	if d.namespace != "" || d.TargetNamespaceRegex == everywhere && (d.NamespaceSelector != nil || d.targets.allClusterScoped()) {
		d.TargetNamespaceRegex = ""
	}
	if len(d.Match) == 0 && d.ForEach == "" && d.Type != v1beta1.TypeVerify {
		d.Match = []v1beta1.Criterion{{Select: "$.kind"}}
		if d.derived {
			d.Match[0].Select = "$.syntheticRefs.podSpec"
		}
	}
}

var notInObjectName = regexp.MustCompile(`[^a-z0-9]+`)

// objectName returns a valid name that no earlier rule has.
func (c *conversion) objectName(kind, namespace, wanted string) string {
	const maxName = 200
	base := cmp.Or(strings.Trim(notInObjectName.ReplaceAllString(strings.ToLower(wanted), "-"), "-"), "rule")
	if len(base) > maxName {
		base = fmt.Sprintf("%s%.4x", base[:maxName], sha256.Sum256([]byte(wanted)))
	}
	name := base
	for i := 2; c.names[kind+"/"+namespace+"/"+name]; i++ {
		name = fmt.Sprintf("%s-%d", base, i)
	}
	c.names[kind+"/"+namespace+"/"+name] = true
	return name
}

func (c *conversion) manifest(kind string, d *draft, spec *doc.Value) *doc.Value {
	text := doc.NewString
	namespace := cmp.Or(d.namespace, c.SystemNamespace)
	d.name = c.objectName(kind, namespace, d.name)
	annotations := doc.NewObject().With(PolicyAnnotation, text(d.policy))
	if d.rule != "" {
		annotations = annotations.With(RuleAnnotation, text(d.rule))
	}
	metadata := doc.NewObject().With("name", text(d.name)).With("namespace", text(namespace)).With("annotations", annotations)
	return doc.NewObject().With("apiVersion", text(v1beta1.GroupVersion.String())).With("kind", text(kind)).
		With("metadata", metadata).With("spec", inReadingOrder(spec))
}

// leaveOutWorkloads drops the resources of a rule that covers Pods and all workloads anyway, as it reads a pod view.
func (c *conversion) leaveOutWorkloads(d *draft) {
	if !d.derived || d.Type != v1beta1.TypeReject || len(distinct(d.Resources)) != 1+len(rule.Workloads) {
		return
	}
	short := &v1beta1.ModRule{Spec: d.ModRuleSpec}
	short.Namespace, short.Spec.Resources = c.SystemNamespace, nil
	if compiled, _ := rule.Compile(short, c.SystemNamespace); compiled != nil && compiled.Scope.Coverage == rule.PodTemplates {
		d.Resources = nil
	}
}

// finish adds the ModRule to p, if a cluster would take it.
func (c *conversion) finish(d *draft, p *Policy) {
	if d.namespace == c.SystemNamespace {
		d.at.refuse("no rule applies in the system namespace")
	}
	// The API server shows its admission policies to no other engine either, so those may be named along with others.
	isHidden := func(api kube.API) bool { return rule.NeverSent(api) && api.Group != admissionGroup }
	if d.Type != v1beta1.TypeGenerate && (d.targets.every(rule.NeverSent) || slices.ContainsFunc(d.targets.apis, isHidden)) {
		d.at.refuse("no rule sees webhook configurations, admission policies, or token and access reviews")
	}
	d.tidy()
	c.leaveOutWorkloads(d)
	manifest := c.manifest(v1beta1.Kind, d, documentOf(d.ModRuleSpec))
	compiled, errs := rule.Load(manifest.JSON(), c.SystemNamespace, nil)
	if compiled != nil {
		errs = lint.Refusals(compiled)
	}
	if len(errs) > 0 {
		d.at.refuse("as a ModRule it would be refused: %s: %s", errs[0].Field, cmp.Or(errs[0].Detail, errs[0].ErrorBody()))
	}
	d.checkRequestReads(compiled)
	d.noteScope(compiled, p)
	p.Objects, p.Rules = append(p.Objects, manifest), append(p.Rules, compiled)
}

// noteScope says where the rule gets other requests than its source did.
func (d *draft) noteScope(r *rule.Rule, p *Policy) {
	if d.namespace == metav1.NamespaceSystem || strings.Contains(d.TargetNamespaceRegex, metav1.NamespaceSystem) {
		p.note("no rule applies in kube-system, unless you take that off --ignored-namespaces")
	}
	readsReplicas := slices.ContainsFunc(r.Facts.Reads, func(keys []string) bool { return slices.Equal(keys, []string{"spec", "replicas"}) })
	if readsReplicas && d.Type == v1beta1.TypeReject && d.runsOn(v1beta1.Update) {
		p.note("the rule reads the replicas, so it also judges kubectl scale and autoscalers")
	}
}

// checkRequestReads refuses a rule that reads what Dragnet does not know of a request.
func (d *draft) checkRequestReads(r *rule.Rule) {
	if d.Type == v1beta1.TypeGenerate && (r.Facts.ReadsUser() || r.Facts.ReadsRef("oldObject")) {
		d.at.refuse("it reads the user or the old object, and a Generate rule sees only stored objects")
	}
	known := strings.Fields("operation userInfo dryRun subResource name namespace kind resource")
	for _, keys := range r.Facts.Reads {
		switch {
		case len(keys) < 3 || keys[0] != "syntheticRefs" || keys[1] != "request":
		case !slices.Contains(known, keys[2]):
			d.at.refuse("it reads request.%s, which a ModRule cannot see", keys[2])
		case keys[2] == "operation" && d.Type == v1beta1.TypeGenerate:
			d.at.refuse("it reads the operation, and a Generate rule matches stored objects")
		}
	}
}

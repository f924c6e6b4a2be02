package lint

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/render"
	"dragnet/core/rule"
)

// requiredFields holds what the API server demands of the kinds that are commonly generated.
var requiredFields = map[string][]string{
	"v1 Pod":                   {"spec.containers"},
	"v1 PersistentVolumeClaim": {"spec.accessModes", "spec.resources"},
	"apps/v1 Deployment":       {"spec.selector", "spec.template.spec.containers"},
	"apps/v1 DaemonSet":        {"spec.selector", "spec.template.spec.containers"},
	"apps/v1 StatefulSet":      {"spec.selector", "spec.template.spec.containers"},
	"batch/v1 Job":             {"spec.template.spec.containers"},
	"batch/v1 CronJob":         {"spec.schedule", "spec.jobTemplate.spec.template.spec.containers"},

	"autoscaling/v2 HorizontalPodAutoscaler":          {"spec.scaleTargetRef", "spec.maxReplicas"},
	"rbac.authorization.k8s.io/v1 RoleBinding":        {"roleRef"},
	"rbac.authorization.k8s.io/v1 ClusterRoleBinding": {"roleRef"},
}

var invalidManifest = Check{
	ID:      "invalid-manifest",
	Summary: "A generated object can never be valid: a value has the wrong type, or a name or a required field is wrong or missing.",
	Hint:    "kubectl explain lists the fields and their types",
	run: func(p *pass) {
		for i := range p.Generate {
			entry := &p.Generate[i]
			manifest, field, k := entry.Object.Sketch(), fmt.Sprintf("spec.generate[%d].object", i), p.kindOf(entry.Kind)
			checkTypes(p, manifest, k.schema(), field)
			checkMetadata(p, manifest.Get("metadata"), k, field+".metadata")
			required := []string{"metadata.name"}
			if standsAlone(p, entry) {
				required = append(required, requiredFields[k.apiVersion+" "+k.name]...)
			}
			for _, path := range required {
				if lacks(manifest, strings.Split(path, ".")) {
					p.warn(site{field: field}, "", "a %s needs %s", k.name, path)
				}
			}
		}
	},
}

func checkTypes(p *pass, v *doc.Value, t *schema.Type, field string) {
	for i := 0; i < v.Len() && !p.full(); i++ {
		m := v.Members()[i]
		child, form := field+"."+m.Key, t.Child(m.Key).Form()
		if v.Kind() == doc.List {
			child = fmt.Sprintf("%s[%d]", field, i)
		}
		if m.Value.IsContainer() && form.Accepts(m.Value) {
			checkTypes(p, m.Value, t.Child(m.Key), child)
			continue
		}
		if _, err := t.Conform(m.Key, m.Value); err == nil || m.Value == render.Computed {
			continue
		}
		hint := ""
		if strings.Contains(m.Value.Text(), "{{") {
			hint = "to copy a value whole, make the string one action, as in '{{ .Target.spec.selector }}'"
		}
		p.warn(site{child, Mark{Text: m.Key, OnKey: true}}, hint, "the field takes %s, and this is %s", form, m.Value.Kind())
	}
}

func checkMetadata(p *pass, metadata *doc.Value, k *kind, field string) {
	check := func(field string, v *doc.Value, validate func(string) []string) {
		if v.Kind() != doc.String || v == render.Computed {
			return
		}
		if problems := validate(v.Text()); len(problems) > 0 {
			p.warn(site{field, Mark{Text: v.Text()}}, "", "%q is not valid: %s", v.Text(), problems[0])
		}
	}
	// Other groups, such as that of roles, allow more in a name.
	if slices.Contains([]string{"", "apps", "batch", "policy"}, k.api.Kind.Group) {
		check(field+".name", metadata.Get("name"), content.IsDNS1123Subdomain)
	}
	for _, label := range metadata.Get("labels").Members() {
		check(field+".labels", doc.NewString(label.Key), content.IsLabelKey)
		check(field+".labels", label.Value, content.IsLabelValue)
	}
}

// standsAlone is false for an entry that may set fields on the matched object, or be merged with another.
func standsAlone(p *pass, entry *rule.Entry) bool {
	count := 0
	for i := range p.Generate {
		if p.Generate[i].Kind == entry.Kind {
			count++
		}
	}
	return count == 1 && !slices.ContainsFunc(p.kinds, func(k *kind) bool { return k.name == entry.Kind.Kind })
}

// lacks reports whether a field of a sketch is missing for certain.
func lacks(v *doc.Value, path []string) bool {
	for i := 0; i < len(path) && v != render.Computed; i++ {
		v = v.Get(path[i])
	}
	return v == nil
}

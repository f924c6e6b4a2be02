package workload

import (
	"fmt"

	"dragnet/core/doc"
)

const sidecar = `{
 "name": "log-agent",
 "image": "mirror.example.com/ops/log-agent:2.4.1",
 "resources": {"limits": {"cpu": "100m", "memory": "64Mi"}},
 "securityContext": {"allowPrivilegeEscalation": false}
}`

// Policy is one rule, as a ModRule and as the API server's own CEL policy.
type Policy struct {
	Name string
	// Match and Patch are the contents of YAML lists. A policy without Patch rejects.
	Match, Patch string
	// More holds further fields of the ModRule's spec.
	More string
	// CEL admits, or gives a JSON patch.
	CEL string
	// Team, if set, limits the CEL policy to objects with that label.
	Team string
}

// Core is four patches that fire and six rejections that do not.
func Core() []Policy {
	reject := func(name, criterion, admits string) Policy {
		return Policy{Name: name, Match: fmt.Sprintf("{select: %q}", criterion), CEL: admits}
	}
	return []Policy{
		{
			Name: "cost-center", Patch: `{op: add, path: /metadata/labels/cost-center, value: platform}`,
			CEL: `[JSONPatch{op: 'add', path: '/metadata/labels/cost-center', value: 'platform'}]`,
		}, {
			Name: "mirror",
			Patch: `{op: replace, select: '$.spec.containers[? @.image =~ "^docker.io/"].image', path: '/spec/containers/#0/image',
				value: 'mirror.example.com/{{ trimPrefix "docker.io/" .SelectedItem }}'}`,
			CEL: `object.spec.containers.transformList(i, c, c.image.startsWith('docker.io/'), JSONPatch{op: 'replace', ` +
				`path: '/spec/containers/' + string(i) + '/image', value: 'mirror.example.com/' + c.image.substring(10)})`,
		}, {
			Name: "no-escalation",
			Patch: `{op: add, select: '$.spec.containers[? isUndefined(@.securityContext.allowPrivilegeEscalation)]',
				path: '/spec/containers/#0/securityContext/allowPrivilegeEscalation', value: 'false'}`,
			CEL: `object.spec.containers.transformList(i, c, !has(c.securityContext), JSONPatch{op: 'add', ` +
				`path: '/spec/containers/' + string(i) + '/securityContext', value: {'allowPrivilegeEscalation': false}})`,
		}, {
			Name: "sidecar", Match: `{select: '$.spec.containers[*].name', matchValue: log-agent, negate: true}`,
			Patch: fmt.Sprintf(`{op: add, path: /spec/containers/-1, value: %q}`, sidecar),
			CEL: `object.spec.containers.exists(c, c.name == 'log-agent') ? [] : [JSONPatch{op: 'add', path: '/spec/containers/-',
				value: {` +
				`'name': dyn('log-agent'), 'image': dyn('mirror.example.com/ops/log-agent:2.4.1'), ` +
				`'resources': dyn({'limits': {'cpu': '100m', 'memory': '64Mi'}}), ` +
				`'securityContext': dyn({'allowPrivilegeEscalation': false})}}]`,
		},
		reject("no-privileged", `$.spec.containers[? @.securityContext.privileged == true]`,
			`!object.spec.containers.exists(c, c.?securityContext.?privileged.orValue(false))`),
		reject("no-latest", `$.spec.containers[? @.image =~ ":latest$"]`, `!object.spec.containers.exists(c, c.image.endsWith(':latest'))`),
		reject("need-limits", `$.spec.containers[? isUndefined(@.resources.limits.memory)]`,
			`object.spec.containers.all(c, c.?resources.?limits.?memory.hasValue())`),
		reject("no-host-path", `$.spec.volumes[*].hostPath`, `!object.spec.?volumes.orValue([]).exists(v, has(v.hostPath))`),
		reject("need-app", `isUndefined($.metadata.labels.app)`, `object.metadata.?labels.?app.hasValue()`),
		reject("no-host-network", `$.spec.hostNetwork == true`, `!object.spec.?hostNetwork.orValue(false)`),
	}
}

// Settings is the ConfigMap that Rewritten looks up.
func Settings() *doc.Value {
	return yaml(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: %s}, data: {cost-center: platform}}`, Namespace)
}

// Rewritten does what Core does with a lookup, merge, default, forEach and CEL.
func Rewritten() []Policy {
	const containers = `'$.syntheticRefs.containers[*]'`
	return []Policy{
		{
			Name: "cost-center", More: `refs: [{as: settings, apiVersion: v1, kind: ConfigMap, name: settings}]`,
			Patch: `{op: merge, path: /metadata/labels,
				value: {cost-center: '{{ index .Target.syntheticRefs.settings.data "cost-center" }}'}}`,
		},
		{Name: "mirror", Patch: `{op: replace, select: '$.syntheticRefs.containers[*].image', path: .,
			value: '{{ withRegistry "mirror.example.com" .SelectedItem }}'}`},
		{Name: "no-escalation", Patch: `{op: default, select: ` + containers +
			`, path: ./securityContext, value: {allowPrivilegeEscalation: false}}`},
		{Name: "sidecar", Patch: `{op: merge, select: $.syntheticRefs.podSpec, path: ./containers, value: [` + sidecar + `]}`},
		{Name: "no-privileged", More: `forEach: ` + containers, Match: `{select: '@.securityContext.privileged'}`},
		{Name: "no-latest", Match: `{cel: "object.spec.containers.exists(c, c.image.endsWith(':latest'))"}`},
		{Name: "need-limits", More: `forEach: ` + containers, Match: `{select: 'isUndefined(@.resources.limits.memory)'}`},
		{Name: "no-host-path", Match: `{cel: 'object.spec.?volumes.orValue([]).exists(v, has(v.hostPath))'}`},
		{Name: "need-app", Match: `{select: 'isUndefined($.syntheticRefs.podMetadata.labels.app)'}`},
		{Name: "no-host-network", Match: `{cel: 'object.spec.?hostNetwork.orValue(false)'}`},
	}
}

// Teams is Core and rules that each name one team label, total in all.
func Teams(total int) []Policy {
	return extend(total, func(p *Policy, i int) {
		p.Team = fmt.Sprint("team-", i)
		p.Match = `{select: $.metadata.labels.team, matchValue: ` + p.Team + `}`
		if i%2 == 1 {
			p.Match += `, {select: $.spec.hostPID == true}`
			p.CEL = `!object.spec.?hostPID.orValue(false)`
		} else {
			p.Patch = fmt.Sprintf(`{op: add, path: /metadata/labels/owner, value: owner-%d}`, i)
			p.CEL = fmt.Sprintf(`[JSONPatch{op: 'add', path: '/metadata/labels/owner', value: 'owner-%d'}]`, i)
		}
	})
}

// Regex is Core and rejections that each ban an image pattern, total in all.
func Regex(total int) []Policy {
	return extend(total, func(p *Policy, i int) {
		banned := fmt.Sprintf("/legacy-%d[a-z]*:v[0-9]+$", i)
		p.Match = fmt.Sprintf(`{select: '$.spec.containers[*].image', matchRegex: %q}`, banned)
		p.CEL = fmt.Sprintf(`!object.spec.containers.exists(c, c.image.matches('%s'))`, banned)
	})
}

func extend(total int, fill func(p *Policy, i int)) []Policy {
	policies := Core()
	for i := len(policies); i < total; i++ {
		policies = append(policies, Policy{Name: fmt.Sprint("rule-", i)})
		fill(&policies[i], i)
	}
	return policies
}

// ModRules returns the policies as rules on Pods in a namespace.
func ModRules(namespace string, policies []Policy) []*doc.Value {
	return modRules(namespace, "Pod", policies)
}

func modRules(namespace, kind string, policies []Policy) []*doc.Value {
	rules := make([]*doc.Value, len(policies))
	for i, p := range policies {
		action := `type: Reject, rejectMessage: '` + p.Name + `: {{ .Target.metadata.name }}'`
		if p.Patch != "" {
			action = `type: Patch, patch: [` + p.Patch + `]`
		}
		rules[i] = yaml(`{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {name: %s, namespace: %s},
			spec: {match: [{select: $.kind, matchValue: %s}, %s], %s, %s}}`, p.Name, namespace, kind, p.Match, action, p.More)
	}
	return rules
}

// Native returns the policies, and their bindings, for the API server to run on Pods in a namespace.
func Native(namespace string, policies []Policy) []*doc.Value {
	var objects []*doc.Value
	for _, p := range policies {
		constraints := `resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}],
			namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ` + namespace + `}}`
		if p.Team != "" {
			constraints += `, objectSelector: {matchLabels: {team: ` + p.Team + `}}`
		}
		kind, version, binding := "Validating", "v1", "validationActions: [Deny]"
		action := fmt.Sprintf(`validations: [{expression: %q}]`, p.CEL)
		if p.Patch != "" {
			kind, version, binding = "Mutating", "v1beta1", ""
			action = fmt.Sprintf(`reinvocationPolicy: Never, mutations: [{patchType: JSONPatch, jsonPatch: {expression: %q}}]`, p.CEL)
		}
		head := fmt.Sprintf(`apiVersion: admissionregistration.k8s.io/%s, metadata: {name: %s}, kind: %sAdmissionPolicy`, version,
			p.Name, kind)
		objects = append(objects,
			yaml(`{%s, spec: {matchConstraints: {%s}, %s}}`, head, constraints, action),
			yaml(`{%sBinding, spec: {policyName: %s, %s}}`, head, p.Name, binding))
	}
	return objects
}

// List returns objects as one JSON List.
func List(objects ...*doc.Value) []byte {
	return yaml(`{apiVersion: v1, kind: List}`).With("items", doc.NewList(objects...)).JSON()
}

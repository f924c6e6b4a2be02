package operations

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
)

func TestGenerate(t *testing.T) {
	installGenerating(t)
	const withoutReports = "--report-interval=0" // a restart would bring their counts up to date
	r := start(t, withoutReports)
	t.Run("in", func(t *testing.T) {
		for name, test := range map[string]func(tenant){
			"following the match":    followsTheMatch,
			"foreign objects":        leavesForeignObjects,
			"failing templates":      prunesNothingOnFailure,
			"lookups":                followsLookups,
			"shared objects":         sharesObjects,
			"fields":                 givesFieldsBack,
			"lists":                  givesListItemsBack,
			"contested fields":       reportsContestedFields,
			"loops":                  breaksLoops,
			"chains":                 endsChains,
			"secrets":                keepsSecrets,
			"missing kinds":          waitsForKindsAndRights,
			"bounded status":         boundsTheStatus,
			"rehearsals and opt-out": leavesAlone,
			"borrowed rights":        borrowsNoRights,
			"bounded memory":         boundsTheMemory,
			"impossible names":       outlivesImpossibleNames,
			"forged records":         staysBesideTheObject,
			"shared records":         endsOldContests,
			"switched profiles":      switchesProfiles,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(newTenant(t))
			})
		}
	})
	assert.NotContains(t, r.Log(), "hunter2")
	assert.NotContains(t, r.Log(), "panic")

	comesToRest(t, "")
	before := len(writes(t, ""))
	require.NoError(t, r.Stop())
	require.NoError(t, r.Start(withoutReports))
	sh(t, "kubectl delete configmap a -n foreign-objects")
	shows(t, "made", "%s", field("configmap a -n foreign-objects", "{.data.by}"))
	comesToRest(t, "")
	for _, write := range writes(t, "")[before:] {
		assert.Contains(t, write, "/foreign-objects/", "a restart writes only what has changed")
	}
}

var settings = object("ConfigMap", sameName, "data: {by: made}")

func followsTheMatch(n tenant) {
	secret := object("Secret", sameName, "stringData: {key: value}")
	n.rule("g", generating(settings, secret), "1 1 0")
	n.has("made dragnet/"+n.ns+"/g Apply", "configmap a --show-managed-fields",
		"{.data.by} {.metadata.managedFields[0].manager} {.metadata.managedFields[0].operation}")

	for _, drift := range []string{
		"delete configmap a", `patch configmap a -p '{"data": {"by": "edit", "extra": "kept"}}'`,
		`patch configmap a -p '{"data": {"by": null}}'`,
		`patch configmap a -p '{"metadata": {"labels": null, "annotations": null}, "data": {"by": "edit"}}'`,
	} {
		n.kubectl("%s", drift)
		n.has("made", "configmap a", "{.data.by}")
	}
	n.has("kept", "configmap a", "{.data.extra}")
	n.kubectl(`patch configmap a -p '{"metadata": {"finalizers": ["example.com/hold"]}}'`)
	n.kubectl("delete configmap a --wait=false")
	n.kubectl(`patch configmap a -p '{"data": {"by": "edit"}}'`)
	n.has("made", "configmap a", "{.data.by}")
	assert.Contains(n, awaitCounts(n.T, n.ns, "g", "1 0 1").Reasons[0], "it is being deleted")
	n.kubectl(`patch configmap a -p '{"metadata": {"finalizers": null}}'`)
	n.has("made", "configmap a", "{.data.by}{.metadata.deletionTimestamp}")
	n.kubectl(`patch secret a -p '{"stringData": {"key": "edit"}}'`)
	n.has("dmFsdWU=", "secret a", "{.data.key}")

	n.kubectl("create serviceaccount b")
	n.kubectl("label serviceaccount b on=1")
	n.has("a b", "configmaps", "{.items[*].metadata.name}")
	n.kubectl("label serviceaccount a on-")
	n.has("b b", "configmaps,secrets", "{.items[*].metadata.name}")

	status := n.rule("g", generating(secret), "1 1 0")
	assert.Equal(n, []v1beta1.GeneratedKind{{APIVersion: "v1", Kind: "Secret"}}, status.Kinds)
	assert.Equal(n, "secret/b", n.kubectl("get configmaps,secrets -o name"))

	// A rule of another type wants nothing.
	require.NoError(n, apply(modRule(n.ns, "g", rejecting)))
	n.has("", "modrule g", "{.metadata.finalizers}{.status.generate}")
	assert.Equal(n, "serviceaccount/a\nserviceaccount/b", n.kubectl("get configmaps,secrets,serviceaccounts -o name"))
}

func leavesForeignObjects(n tenant) {
	n.kubectl("create configmap a --from-literal by=someone")
	version := n.kubectl("get configmap a -o jsonpath={.metadata.resourceVersion}")
	own := object("ConfigMap", "name: own", "")
	status := n.rule("g", generating(settings, own), "1 0 1")
	assert.Equal(n, []string{"ServiceAccount foreign-objects/a: ConfigMap foreign-objects/a: conflict: someone else made an object of " +
		"this name, and it is left alone"}, status.Reasons)
	assert.Contains(n, n.rule("second", generating(own), "1 0 1").Reasons[0], "the rule foreign-objects/g made an object of this name")

	// A copy has the label and the annotation.
	n.kubectl(`get configmap own -o yaml --show-managed-fields | sed 's/name: own/name: copy/' | kubectl create -f -`)
	saved := n.kubectl("get configmap own -o yaml")
	n.kubectl("delete modrule g")
	awaitCounts(n.T, n.ns, "second", "1 1 0")
	n.kubectl("get configmap copy")
	n.has(version, "configmap a", "{.metadata.resourceVersion}")
	n.rule("g", generating(settings), "1 0 1")

	// So has an object that someone brings back by hand.
	n.kubectl("delete modrule second")
	_, err := cluster.Kubectl(n.Context(), saved, "create", "-f", "-")
	require.NoError(n, err)
	comesToRest(n.T, n.ns)
	n.kubectl("get configmap own")
}

func prunesNothingOnFailure(n tenant) {
	n.kubectl("annotate serviceaccount a size=big")
	sized := object("ConfigMap", sameName, "data: {size: '{{ .Target.metadata.annotations.size }}'}")
	n.rule("g", generating(sized, object("ConfigMap", "name: second", "")), "1 1 0")
	n.kubectl("annotate serviceaccount a size-")
	assert.Contains(n, awaitCounts(n.T, n.ns, "g", "1 0 1").Reasons[0], "ServiceAccount failing-templates/a: spec.generate[0]: ")
	n.rule("g", generating(sized), "1 0 1")
	comesToRest(n.T, n.ns)
	n.has("a second big", "configmaps", "{.items[*].metadata.name} {.items[0].data.size}")

	n.kubectl("annotate serviceaccount a size=small")
	n.has("a small", "configmaps", "{.items[*].metadata.name} {.items[0].data.size}")

	// This one stays failed over the restart.
	n.kubectl("annotate serviceaccount a size-")
	awaitCounts(n.T, n.ns, "g", "1 0 1")
}

func followsLookups(n tenant) {
	n.kubectl("create secret generic source --from-literal key=one")
	copying := generating(object("ConfigMap", sameName,
		`data: {key: '{{ .Target.syntheticRefs.source.data.key | b64dec }}', `+
			`team: '{{ .Target.syntheticRefs.namespace.metadata.labels.team | default "none" }}'}`))
	n.rule("g", copying+", refs: [{as: source, apiVersion: v1, kind: Secret, name: source}]", "1 1 0")
	n.has("one none", "configmap a", "{.data.key} {.data.team}")
	n.kubectl(`patch secret source -p '{"stringData": {"key": "two"}}'`)
	n.has("two", "configmap a", "{.data.key}")
	n.kubectl("label namespace %s team=shop", n.ns)
	n.has("shop", "configmap a", "{.data.team}")

	n.kubectl("delete secret source")
	awaitCounts(n.T, n.ns, "g", "1 0 1")
	n.kubectl("delete configmap a")
	n.has("two", "configmap a", "{.data.key}")

	require.NoError(n, apply(modRule(n.ns, "g",
		generating(object("ConfigMap", "name: other", ""))+", refs: [{as: source, apiVersion: v1, kind: Endpoints}]")))
	n.has(v1beta1.ReasonLookupForbidden, "modrule g", "{.status.conditions[0].reason}")
	assert.Equal(n, "configmap/a", n.kubectl("get configmaps -o name"))
	n.kubectl("delete modrule g")
	assert.Empty(n, n.kubectl("get configmaps -o name"))
}

func sharesObjects(n tenant) {
	n.kubectl("create serviceaccount b")
	n.kubectl("label serviceaccount b on=1")
	n.rule("g", generating(object("ConfigMap", "name: shared", "data: {level: '{{ .Target.metadata.labels.on }}'}")), "2 2 0")
	uid := n.kubectl("get configmap shared -o jsonpath={.metadata.uid}")
	n.kubectl("label serviceaccount b on=2 --overwrite")
	assert.Contains(n, awaitCounts(n.T, n.ns, "g", "2 1 1").Reasons[0],
		"conflict: it is generated differently for ServiceAccount shared-objects/a")
	n.kubectl("delete serviceaccount a")
	n.has("2 "+uid, "configmap shared", "{.data.level} {.metadata.uid}")
}

func labelled(labels string) string {
	return object("ServiceAccount", sameName+", labels: {"+labels+"}", "")
}

func givesFieldsBack(n tenant) {
	// What a webhook adds belongs to no manager.
	addRules(n.T, n.ns, modRule(n.ns, "p",
		`type: Patch, admissionOperations: [CREATE], match: [{select: $.kind, matchValue: ServiceAccount}],
		patch: [{op: add, path: /metadata/annotations/stray, value: x}, {op: add, path: /metadata/labels/same, value: x}]`))
	n.kubectl("delete serviceaccount a")
	n.kubectl("create serviceaccount a")
	n.kubectl("label serviceaccount a on=1 one=old two=old theirs=old")
	n.rule("g", generating(labelled("one: new, two: new, same: x, added: new, theirs: new")), "1 1 0")
	n.kubectl("label serviceaccount a one=edit added- --overwrite")
	n.has(`{"added":"new","on":"1","one":"new","same":"x","theirs":"new","two":"new"}`, "serviceaccount a", "{.metadata.labels}")

	n.rule("g", generating(labelled("one: old, same: x, theirs: new")), "1 1 0")
	n.has(`{"on":"1","one":"old","same":"x","theirs":"new","two":"old"}`, "serviceaccount a", "{.metadata.labels}")
	n.kubectl("label serviceaccount a on- theirs=mine --overwrite")
	n.has(`{"one":"old","same":"x","theirs":"mine","two":"old"} {"stray":"x"}`, "serviceaccount a",
		"{.metadata.labels} {.metadata.annotations}")

	// The record of what was there survives an edit.
	n.kubectl("label serviceaccount a on=1")
	n.has("new", "serviceaccount a", "{.metadata.labels.theirs}")
	n.kubectl(`patch serviceaccount a -p '{"metadata": {"annotations": null}}'`)
	n.kubectl("delete modrule g")
	assert.Equal(n, `{"on":"1","one":"old","same":"x","theirs":"mine","two":"old"}`,
		n.kubectl("get serviceaccount a -o jsonpath={.metadata.labels}{.metadata.annotations}"))
}

func givesListItemsBack(n tenant) {
	n.kubectl("create deployment web --image app:1 --replicas 3")
	n.kubectl(`patch deployment web -p '{"spec": {"template": {"spec": {"nodeSelector": {"disk": "ssd"}}}}}'`)
	before := n.kubectl("get deployment web -o jsonpath={.spec}")
	n.rule("g", `type: Generate, match: [{select: $.kind, matchValue: Deployment}], `+
		`generate: [{object: {apiVersion: apps/v1, kind: Deployment, metadata: {`+sameName+`},
		spec: {replicas: 1, template: {spec: {nodeSelector: {pool: a},
		containers: [{name: app, image: 'app:2'}, {name: side, image: side, ports: [{containerPort: 80}]}]}}}}}]`, "1 1 0")
	n.has("1 app:2 side", "deployment web", "{.spec.replicas} {.spec.template.spec.containers[*].image}")
	n.kubectl("set image deployment web side=edit")
	n.has("app:2 side", "deployment web", "{.spec.template.spec.containers[*].image}")
	n.kubectl("delete modrule g")
	assert.JSONEq(n, before, n.kubectl("get deployment web -o jsonpath={.spec}"))

	// Defaults, a respelled quantity and a patch are no drift, at the restart either.
	addRules(n.T, n.ns, modRule(n.ns, "p",
		`type: Patch, match: [{select: $.kind, matchValue: Deployment}, {select: $.metadata.name, matchValue: a}],
		patch: [{op: add, path: /spec/replicas, value: 7}, {op: add, path: /spec/template/spec/containers/0/args/-, value: again}]`))
	n.rule("g", generating(`{apiVersion: apps/v1, kind: Deployment, metadata: {`+sameName+`}, spec: {replicas: 1,
		selector: {matchLabels: {app: a}},
		template: {metadata: {labels: {app: a}},
		spec: {containers: [{name: a, image: a, env: [], ports: [{containerPort: 80}], resources: {limits: {cpu: 0.5}}}]}}}}`), "1 1 0")
	comesToRest(n.T, n.ns)
	n.has(`7 ["again"]`, "deployment a", "{.spec.replicas} {.spec.template.spec.containers[0].args}")
}

func reportsContestedFields(n tenant) {
	n.kubectl("label serviceaccount a colour=none")
	n.rule("red", generating(labelled("colour: red")), "1 1 0")
	assert.Equal(n, []string{"ServiceAccount contested-fields/a: its fields: conflict: the rule contested-fields/red already sets " +
		".metadata.labels.colour"},
		n.rule("blue", generating(labelled("colour: blue")), "1 0 1").Reasons)
	comesToRest(n.T, n.ns)
	n.has("red", "serviceaccount a", "{.metadata.labels.colour}")
	n.kubectl("delete modrule red")
	n.has("blue", "serviceaccount a", "{.metadata.labels.colour}")
	n.kubectl("delete modrule blue")
	n.has("none", "serviceaccount a", "{.metadata.labels.colour}")
}

func breaksLoops(n tenant) {
	n.rule("undoing", strings.Replace(generating(labelled("done: x")), "'$.metadata.labels.on'",
		"'isUndefined($.metadata.labels.done)'", 1), "1 1 0")
	n.rule("random", generating(labelled("dice: 'x{{ randAlpha 9 }}'")), "1 1 0")
	comesToRest(n.T, n.ns)

	status := n.rule("feeding",
		generating(object("ConfigMap", sameName, `data: {count: '{{ add1 (.Target.syntheticRefs.last.data.count | default 0) }}'}`))+
			", refs: [{as: last, apiVersion: v1, kind: ConfigMap, name: a}]", "1 0 1")
	assert.Contains(n, status.Reasons[0], "keeps changing")
	comesToRest(n.T, n.ns)
	n.kubectl("delete modrules --all")

	addRules(n.T, n.ns, modRule(n.ns, "p",
		"type: Patch, match: ["+onConfigMaps+"], patch: [{op: add, path: /metadata/labels, value: {only: this}}]"))
	assert.Contains(n, n.rule("unmarked", generating(settings), "1 0 1").Reasons[0], "takes the label")
	comesToRest(n.T, n.ns)
	n.kubectl("delete modrules --all")
	assert.Empty(n, n.kubectl("get configmaps -o name"))
}

func endsChains(n tenant) {
	copying := func(suffix string) string {
		return "type: Generate, match: [" + onConfigMaps + "], generate: [{object: " +
			object("ConfigMap", "name: '{{ .Target.metadata.name }}"+suffix+"'", "") + "}]"
	}
	n.kubectl("create configmap c")
	n.rule("one", copying("1"), "1 1 0")
	n.has("c c1", "configmaps", "{.items[*].metadata.name}")
	assert.Contains(n, n.rule("two", copying("2"), "6 5 1").Reasons[0], "ConfigMap chains/c12121: the object ends a chain of 5")
	n.kubectl("delete modrules --all")
	assert.Equal(n, "configmap/c", n.kubectl("get configmaps -o name"))
}

func keepsSecrets(n tenant) {
	n.kubectl("create secret generic source --from-literal key=hunter2!")
	const value = "{{ .Target.data.key | b64dec }}"
	for entry, want := range map[string]string{
		object("ConfigMap", "name: c, labels: {key: '"+value+"'}", ""):          "422 Invalid, FieldValueInvalid in metadata.labels",
		object("ConfigMap", "name: '{{ fail (b64dec .Target.data.key) }}'", ""): "withheld, as it could quote a Secret",
		object("Secret", sameName, "stringData: {key: other}"):                  "cannot overwrite the data of a Secret",
	} {
		status := n.rule("g", "type: Generate, match: [{select: $.kind, matchValue: Secret}], generate: [{object: "+entry+"}]", "1 0 1")
		assert.Contains(n, status.Reasons[0], want)
		assert.NotContains(n, n.kubectl("get modrule g -o yaml"), "hunter2")
	}
	n.kubectl("delete modrule g")
}

func waitsForKindsAndRights(n tenant) {
	require.NoError(n, apply(modRule(n.ns, "g", generating(object("PodTemplate", sameName, "")))))
	n.has(v1beta1.ReasonGenerateForbidden, "modrule g", "{.status.conditions[0].reason}{.metadata.finalizers}")
	assert.Contains(n, n.kubectl("get modrule g -o jsonpath={.status.conditions[0].message}"),
		`{apiGroups: [""], resources: ["podtemplates"], verbs: [get, list, watch, create, patch, delete]}`)

	require.NoError(n, apply(modRule(n.ns, "g",
		generating("{apiVersion: toys.example.com/v1, kind: Toy, metadata: {"+sameName+"}, spec: {parts: {wheels: 4}}}"))))
	n.has(v1beta1.ReasonNotServed, "modrule g", "{.status.conditions[0].reason}")
	require.NoError(n, apply(`---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: toys.toys.example.com},
spec: {group: toys.example.com, scope: Namespaced,
 names: {kind: Toy, plural: toys}, versions: [{name: v1, served: true, storage: true,
 schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`))
	awaitCounts(n.T, n.ns, "g", "1 1 0")
	n.kubectl(`patch toy a --type merge -p '{"spec": {"parts": {"wheels": 3}}}'`)
	n.has("4", "toy a", "{.spec.parts.wheels}")
}

func boundsTheStatus(n tenant) {
	var accounts strings.Builder
	for i := range 30 {
		fmt.Fprintf(&accounts, "---\n%s\n",
			object("ServiceAccount", fmt.Sprintf(`namespace: %s, name: s%d, labels: {"on": "1"}`, n.ns, i), ""))
	}
	require.NoError(n, apply(accounts.String()))
	assert.Len(n, n.rule("g", generating(object("ConfigMap", "name: '{{ .Target.missing }}'", "")), "31 0 31").Reasons, 5)
}

func boundsTheMemory(n tenant) {
	large := func(prefix string) string {
		var entries []string
		for i := range 3 {
			entries = append(entries, object("ConfigMap", fmt.Sprintf("name: %s%d", prefix, i), `data: {x: '{{ repeat 500000 "x" }}'}`))
		}
		return generating(entries...)
	}
	n.rule("a", large("a"), "1 1 0")
	n.rule("b", large("b"), "1 1 0")
	assert.Contains(n, n.rule("c", large("c"), "1 0 1").Reasons[0], "4 MiB for all the rules of another namespace")
	n.kubectl("delete modrules --all")
}

func leavesAlone(n tenant) {
	n.rule("g", "action: Audit, "+generating(settings), "1 0 0")
	assert.Empty(n, n.kubectl("get configmaps -o name"))
	n.rule("g", generating(settings), "1 1 0")

	n.kubectl("label namespace %s %s=true", n.ns, v1beta1.IgnoreLabel)
	n.has("0", "modrule g", "{.status.generate.matched}")
	n.kubectl(`patch configmap a -p '{"data": {"by": "edit"}}'`)
	comesToRest(n.T, n.ns)
	n.has("edit", "configmap a", "{.data.by}")
	n.kubectl("label namespace %s %s-", n.ns, v1beta1.IgnoreLabel)
	n.has("made", "configmap a", "{.data.by}")

	// The finalizer does not hold up the deletion of the rule's namespace.
	sh(n, "kubectl delete namespace %s --timeout 1m", n.ns)
}

func borrowsNoRights(n tenant) {
	n.kubectl("create role author --verb get,list,create,update,patch,delete --resource " +
		"modrules,configmaps,serviceaccounts,roles,rolebindings")
	n.kubectl("create role binder --verb bind --resource clusterroles --resource-name view")
	n.kubectl("create rolebinding author --role author --user author")
	n.kubectl("create rolebinding binder --role binder --user author")
	write := func(spec string) error {
		_, err := cluster.Kubectl(n.Context(), modRule(n.ns, "g", spec), "create", "--dry-run=server", "--as", "author", "-f", "-")
		return err
	}
	binding := func(role string) string {
		return generating("{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b}, " +
			"roleRef: {kind: ClusterRole, name: '" + role + "'}}")
	}
	eventually(n.T, func(c *assert.CollectT) { assert.NoError(c, write(generating(settings))) })
	eventually(n.T, func(c *assert.CollectT) { assert.NoError(c, write(binding("view"))) })
	// The API server would check what a patch grants against the rights of Dragnet, or of an administrator.
	patching := func(kind, operation string) string {
		return "type: Patch, match: [{select: $.kind, matchValue: " + kind + "}], patch: [{" + operation + "}]"
	}
	assert.NoError(n, write(patching("RoleBinding", "op: add, path: /metadata/labels/a, value: b")))
	for spec, want := range map[string]string{
		patching("RoleBinding", "op: add, path: /roleRef/name, value: cluster-admin"): `can change what ` +
			`rolebindings.rbac.authorization.k8s.io grant, and "author" may not bind clusterroles`,
		patching("RoleBinding", "op: add, select: '$.subjects[0]', path: ./name, value: author"): "bind roles",
		patching("Role", "op: merge, path: /, value: {rules: []}"):                               "escalate roles",
		patching("Role", "op: remove, path: '/{{ .Namespace }}/0/resourceNames'"):                "escalate roles",
	} {
		assert.ErrorContains(n, write(spec), want)
	}
	for spec, want := range map[string]string{
		generating(object("Secret", "name: s", "")): `spec.generate[0]: Forbidden: the rule generates Secret, ` +
			`and "author" may not create secrets in the namespace ` + n.ns,
		strings.Replace(generating(settings), "ServiceAccount", "Secret", 1): `spec.match: Forbidden: ` +
			`the rule reads every Secret, and "author" may not list secrets`,
		generating(object("Namespace", "name: other", "")):                   "Namespace is cluster-scoped",
		generating("{apiVersion: later.example.com/v1, kind: Key}"):          "create *.later.example.com",
		generating("{apiVersion: rbac.authorization.k8s.io/v1, kind: Role}"): "escalate roles.rbac.authorization.k8s.io",
		binding("cluster-admin"): "bind clusterroles.rbac.authorization.k8s.io " +
			"cluster-admin in",
		binding("{{ .Target.metadata.name }}"):                             "bind clusterroles.rbac.authorization.k8s.io in",
		generating(object("ConfigMap", "name: c, namespace: "+system, "")): "only in its own",
	} {
		assert.ErrorContains(n, write(spec), want)
	}
}

func outlivesImpossibleNames(n tenant) {
	n.kubectl("annotate serviceaccount a name=x/y")
	assert.Contains(n,
		n.rule("g", generating(object("ConfigMap", "name: '{{ .Target.metadata.annotations.name }}'", "")), "1 0 1").Reasons[0],
		"may not contain '/'")
	n.kubectl("delete modrule g --timeout 20s")
}

// Whoever may edit a matched object can write the record of the rule's fields on it.
func staysBesideTheObject(n tenant) {
	sh(n, "kubectl create namespace %s-other", n.ns)
	store(n.T, modRule(system, n.ns, generating(labelled("seen: x"), settings)+", targetNamespaceRegex: '^"+n.ns+"'"))
	awaitCounts(n.T, system, n.ns, "1 1 0")
	key := n.kubectl("get serviceaccount a -o yaml | grep -o 'admission.kubemod.io/fields-[0-9a-f]*'")
	n.kubectl(`annotate serviceaccount a --overwrite %s='{"fields": [{"path": ["f:metadata"], `+
		`"earlier": {"name": "a", "namespace": "%s-other", "labels": {"on": "1"}}}]}'`, key, n.ns)
	comesToRest(n.T, n.ns+"-other")
	assert.Empty(n, writes(n, n.ns+"-other"))
	sh(n, "kubectl delete modrule -n %s %s --timeout 20s", system, n.ns)
}

// A rule that went without cleaning up, as in an uninstall, comes back to find its field taken.
func endsOldContests(n tenant) {
	n.rule("red", generating(labelled("colour: red")), "1 1 0")
	n.rule("red", "action: Audit, "+generating(labelled("colour: red")), "1 0 0")
	n.kubectl(`patch modrule red --type merge -p '{"metadata": {"finalizers": null}}'`)
	n.kubectl("delete modrule red")
	n.rule("blue", generating(labelled("colour: blue")), "1 1 0")
	assert.Contains(n, n.rule("red", generating(labelled("colour: red")), "1 0 1").Reasons[0], "blue already sets")
	comesToRest(n.T, n.ns)
	n.has("blue", "serviceaccount a", "{.metadata.labels.colour}")
}

func switchesProfiles(n tenant) {
	const level = "pod-security.kubernetes.io/enforce"
	for name, cpu := range map[string]string{"restricted": "800m", "baseline": "2"} {
		store(n.T, modRule(system, name+"-profile", `type: Generate,
			match: [{select: $.kind, matchValue: Namespace}, {select: $.metadata.labels.profile, matchValue: `+name+`}],
			generate: [{object: `+object("ResourceQuota", "name: profile", "spec: {hard: {cpu: '"+cpu+"'}}")+`},
				{object: `+object("Namespace", sameName+", labels: {"+level+": "+name+"}", "")+`}]`))
	}
	n.kubectl("label namespace %s %s=privileged", n.ns, level)
	for _, step := range [][2]string{{"restricted", "800m"}, {"baseline", "2"}, {"restricted", "800m"}} {
		n.kubectl("label namespace %s --overwrite profile=%s", n.ns, step[0])
		n.has(step[1], "resourcequota profile", "{.spec.hard.cpu}")
		securityLabels(n.T, n.ns, "enforce="+step[0])
		awaitCounts(n.T, system, step[0]+"-profile", "1 1 0")
	}
	sh(n, "kubectl delete modrules -n %s restricted-profile baseline-profile --timeout 20s", system)
	securityLabels(n.T, n.ns, "enforce=privileged")
	assert.Empty(n, n.kubectl("get resourcequotas -o name"))
}

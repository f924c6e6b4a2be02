package operations

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/core/kube/marks"
)

// outage is what a case does while Dragnet is down, and then checks. Either may be nil.
type outage struct{ meanwhile, afterwards func(tenant) }

func TestGenerateLosesNothing(t *testing.T) {
	installGenerating(t, "garbagecollector")
	require.NoError(t, apply(`---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: policies, labels: {`+v1beta1.AggregateLabel+`: "true"}},
 rules: [{apiGroups: ["", rbac.authorization.k8s.io], resources: [limitranges, roles, rolebindings, clusterroles], verbs: ["*"]},
         {apiGroups: [apps], resources: [daemonsets, statefulsets], verbs: [get, list, watch, patch]}]}`))
	t.Cleanup(func() { sh(t, "kubectl delete clusterrole policies") })
	shows(t, "yes", "kubectl auth can-i create limitranges --as system:serviceaccount:%s:dragnet", system)
	r := start(t)

	cases := map[string]func(tenant) outage{
		"unreadable values": keepsWhatItCannotJudge,
		"made once":         makesOnce,
		"kept on remove":    keepsOnRemove,
		"excepted":          followsExceptions,
		"restart on change": restartsOnChange,
		"orphaning rules":   orphansWithTheRule,
		"orphaning targets": orphansWithTheTarget,
		"drawn values":      keepsDrawnValues,
		"drawn elsewhere":   takesUpValuesDrawnElsewhere,
		"forged marks":      distrustsForgedMarks,
		"whole policies":    restoresPoliciesWhole,
		"aggregated roles":  leavesAggregatedRules,
	}
	outages, namespaces := make(map[string]*outage), make(map[string]*string)
	inEach := func(phase string, run func(t *testing.T, name string)) {
		t.Run(phase, func(t *testing.T) {
			for name := range cases {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					run(t, name)
				})
			}
		})
	}
	for name := range cases {
		outages[name], namespaces[name] = &outage{}, new("")
	}
	inEach("running", func(t *testing.T, name string) {
		n := newTenant(t)
		*namespaces[name], *outages[name] = n.ns, cases[name](n)
	})
	require.NoError(t, r.Stop())
	for name, o := range outages {
		if o.meanwhile != nil {
			o.meanwhile(tenant{t, *namespaces[name]})
		}
	}
	require.NoError(t, r.Start())
	inEach("restarted", func(t *testing.T, name string) {
		if check := outages[name].afterwards; check != nil {
			check(tenant{t, *namespaces[name]})
		}
	})
	assert.NotContains(t, r.Log(), "panic")
	sh(t, "kubectl delete modrules -A --all --timeout 1m")
}

func keepsWhatItCannotJudge(n tenant) outage {
	n.kubectl("create serviceaccount b")
	n.kubectl("annotate serviceaccounts a b until=2999-01-01")
	spec := strings.Replace(generating(settings, labelled("seen: x"), object("Secret", "name: shared", "")),
		"'$.metadata.labels.on'", `'date($.metadata.annotations.until) > date("2027-01-01")'`, 1)
	n.rule("g", spec, "2 2 0")
	n.kubectl("annotate serviceaccount b until=soon --overwrite")
	assert.Contains(n, awaitCounts(n.T, n.ns, "g", "2 1 1").Reasons[0], "spec.match[1] cannot be judged: date takes")
	return outage{
		meanwhile: func(n tenant) { n.kubectl("delete serviceaccount a") },
		afterwards: func(n tenant) {
			awaitCounts(n.T, n.ns, "g", "1 0 1")
			n.has("b shared", "configmaps,secrets", "{.items[*].metadata.name}")
			n.has("x", "serviceaccount b", "{.metadata.labels.seen}")
			n.kubectl("annotate serviceaccount b until=2001-01-01 --overwrite")
			n.has("", "configmaps,secrets", "{.items[*].metadata.name}")
			n.has("", "serviceaccount b", "{.metadata.labels.seen}")
		},
	}
}

func orphansWithTheRule(n tenant) outage {
	n.rule("first", generating(settings, labelled("seen: x")), "1 1 0")
	n.rule("second", generating(object("Secret", sameName, "")), "1 1 0")
	n.kubectl("delete modrule first --cascade=orphan --timeout 1m")
	return outage{
		meanwhile: func(n tenant) {
			n.kubectl("delete modrule second --cascade=orphan --wait=false")
			// This is the garbage collector's next step.
			_, err := try("kubectl patch modrule second -n " + n.ns +
				` --type merge -p '{"metadata": {"finalizers": ["` + v1beta1.GenerateFinalizer + `"]}}'`)
			assert.ErrorContains(n, err, "failed calling webhook")
		},
		afterwards: func(n tenant) {
			n.has("", "modrules", "{.items[*].metadata.name}")
			assert.Equal(n, "configmap/a\nsecret/a", n.kubectl("get configmaps,secrets -o name"))
			n.has("x", "serviceaccount a", "{.metadata.labels.seen}")
		},
	}
}

func orphansWithTheTarget(n tenant) outage {
	create := func(name string) {
		require.NoError(n, apply(object("ServiceAccount", "namespace: "+n.ns+", name: "+name+`, labels: {"on": "1"}`, "")))
	}
	create("b")
	create("c")
	n.rule("g", generating(object("ConfigMap", sameName, "data: {id: '{{ uuidv4 }}'}")), "3 3 0")
	id := n.kubectl("get configmap b -o jsonpath={.data.id}")
	n.kubectl("delete serviceaccounts a b --cascade=orphan --timeout 1m")
	n.kubectl("delete serviceaccount c")
	awaitCounts(n.T, n.ns, "g", "0 0 0")
	n.has("a b", "configmaps", "{.items[*].metadata.name}")
	return outage{afterwards: func(n tenant) {
		// A new object of the same name takes up what the old one left, and takes it along.
		create("b")
		awaitCounts(n.T, n.ns, "g", "1 1 0")
		n.has(id, "configmap b", "{.data.id}")
		n.kubectl("delete serviceaccount b")
		n.has("a", "configmaps", "{.items[*].metadata.name}")
		n.kubectl("delete modrule g --timeout 1m")
		n.kubectl("get configmap a")
	}}
}

func keepsDrawnValues(n tenant) outage {
	spec := func(more string) string {
		return generating(
			object("ConfigMap", sameName, "data: {"+more+"password: '{{ randAlphaNum 12 }}', since: '{{ now }}', "+
				"url: '{{ randAlpha 8 }}@host{{ .Target.metadata.labels.on }}'}"),
			object("Secret", "name: 'job-{{ randAlpha 8 | lower }}'", "stringData: {key: '{{ randAlpha 8 }}'}"),
			object("Secret", "name: shared", "stringData: {key: '{{ randAlpha 8 }}'}"),
			labelled("id: 'x{{ randAlpha 8 }}'"))
	}
	values := func(n tenant) string {
		return n.kubectl("get configmap a -o jsonpath='{.data.password} {.data.since} {.data.url}'") +
			n.kubectl("get secrets -o jsonpath='{.items[*].metadata.name} {.items[*].data.key}'") +
			n.kubectl("get serviceaccount a -o jsonpath={.metadata.labels.id}")
	}
	n.rule("g", spec(""), "1 1 0")
	want := strings.Replace(values(n), "@host1", "@host2", 1)
	areKept := func(n tenant) {
		n.Helper()
		eventually(n.T, func(c *assert.CollectT) {
			_, err := try("kubectl get configmap/a secret/shared -n " + n.ns)
			require.NoError(c, err)
			assert.Equal(c, want, values(n))
		})
	}
	for _, change := range []string{
		"label serviceaccount a on=2 id=edit --overwrite", `patch configmap a -p '{"data": {"password": "edit", "since": null}}'`,
		"delete configmap/a secret/shared",
	} {
		n.kubectl("%s", change)
		areKept(n)
	}
	n.rule("g", spec("admin: '{{ randAlphaNum 12 }}', "), "1 1 0")
	areKept(n)

	// Another target that wants the shared object agrees on its value.
	n.kubectl("create serviceaccount b")
	n.kubectl("label serviceaccount b on=1")
	awaitCounts(n.T, n.ns, "g", "2 2 0")
	n.kubectl("delete serviceaccount b")
	areKept(n)
	return outage{
		meanwhile: func(n tenant) {
			n.kubectl("label serviceaccount a on=3 --overwrite")
			n.kubectl(`patch configmap a -p '{"data": {"admin": "edit", "since": null}}'`)
			want = strings.Replace(want, "@host2", "@host3", 1)
		},
		afterwards: func(n tenant) {
			areKept(n)
			comesToRest(n.T, n.ns)
			areKept(n)
			n.has("edit", "configmap a", "{.data.admin}")
		},
	}
}

// The rule has drawn a value that it could not write, when an object that it made earlier comes back from a backup.
func takesUpValuesDrawnElsewhere(n tenant) outage {
	spec := generating(object("ConfigMap", sameName, "data: {password: '{{ randAlphaNum 12 }}'}"))
	n.rule("g", spec, "1 1 0")
	password, backup := n.kubectl("get configmap a -o jsonpath={.data.password}"), n.kubectl("get configmap a -o yaml")
	n.kubectl("delete modrule g --timeout 1m")
	n.rule("g", "action: Audit, "+spec, "1 0 0")
	_, err := cluster.Kubectl(n.Context(), backup, "create", "-f", "-")
	require.NoError(n, err)
	n.rule("g", spec, "1 1 0")
	assert.Equal(n, password, n.kubectl("get configmap a -o jsonpath={.data.password}"))
	return outage{}
}

// Whoever may update an object can write the marks on it, and choose the name of their field manager.
func distrustsForgedMarks(n tenant) outage {
	n.rule("g", generating(settings, labelled("seen: x")), "1 1 0")
	uid := n.kubectl("get configmap a -o jsonpath={.metadata.uid}")
	n.kubectl("create configmap victim")
	for kind, name := range map[string]string{"ConfigMap": "victim", "ServiceAccount": "a"} {
		forged := object(kind, fmt.Sprintf(`namespace: %[1]s, name: %[2]s, labels: {%[3]s: "%[4]s"},
			annotations: {%[5]s: '{"rule": "%[1]s/g", "as": "%[6]s %[1]s/%[2]s", "for": {"kind": "ServiceAccount", "name": "gone"}}'}`,
			n.ns, name, marks.Label, marks.Digest([]byte(n.ns+"/g")), marks.Provenance, kind), "")
		_, err := cluster.Kubectl(n.Context(), forged, "apply", "--server-side", "--field-manager", "dragnet/"+n.ns+"/g", "-f", "-")
		require.NoError(n, err)
	}
	n.has("a", "configmaps,serviceaccounts -l "+marks.Label, "{.items[*].metadata.name}")
	harmless := func(n tenant) {
		comesToRest(n.T, n.ns)
		awaitCounts(n.T, n.ns, "g", "1 1 0")
		n.kubectl("get configmap/victim serviceaccount/a")
		n.has(uid, "configmap a", "{.metadata.uid}")
	}
	harmless(n)
	return outage{afterwards: harmless}
}

func restoresPoliciesWhole(n tenant) outage {
	// Neither of these is an edit: one is made once, and one with each write.
	store(n.T, modRule(system, n.ns+"-dns", `type: Patch, targetNamespaceRegex: `+n.ns+`, admissionOperations: [CREATE],
		match: [{select: $.kind, matchValue: NetworkPolicy}], patch: [{op: add, path: /spec/egress, value: [{ports: [{port: 53}]}]}]`)+
		modRule(system, n.ns+"-pods", `type: Patch, targetNamespaceRegex: `+n.ns+`,
		match: [{select: $.kind, matchValue: ResourceQuota}], patch: [{op: add, path: /spec/hard/pods, value: "9"}]`))
	sh(n, "kubectl wait modrules -n %s %[2]s-dns %[2]s-pods --for condition=Ready --timeout 1m", system, n.ns)
	const rbac = "apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: p}, "
	n.rule("g", generating(
		"{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: p}}",
		object("ResourceQuota", "name: p", "spec: {hard: {cpu: 0.5}}"),
		object("LimitRange", "name: p", "spec: {limits: [{type: Container, max: {cpu: 1}}]}"),
		"{"+rbac+"kind: Role}", "{"+rbac+"kind: RoleBinding, roleRef: {kind: Role, name: p}}"), "1 1 0")

	const all, bodies = "networkpolicy/p resourcequota/p limitrange/p role/p rolebinding/p", "{.items[*].spec}{..rules}{..subjects}"
	want := n.kubectl("get %s -o jsonpath=%s", all, bodies)
	assert.Contains(n, want, `"port":53`)
	assert.Contains(n, want, `"pods":"9"`)
	n.kubectl("label %s theirs=x", all)
	edit := func(n tenant) {
		for object, patch := range map[string]string{
			"networkpolicy": `{"spec": {"ingress": [{}], "podSelector": {"matchLabels": {"none": "x"}}}}`,
			"resourcequota": `{"spec": {"hard": {"memory": "1"}, "scopeSelector": {"matchExpressions": [` +
				`{"scopeName": "PriorityClass", "operator": "In", "values": ["none"]}]}}}`,
			"limitrange":  `{"spec": {"limits": [{"type": "Container", "max": {"cpu": "99"}}]}}`,
			"role":        `{"rules": [{"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"]}]}`,
			"rolebinding": `{"subjects": [{"kind": "User", "name": "eve"}]}`,
		} {
			n.kubectl("patch %s p --type merge -p '%s'", object, patch)
		}
	}
	restored := func(n tenant) {
		n.Helper()
		n.has(want, all, bodies)
		comesToRest(n.T, n.ns)
		n.has("x x x x x", all, "{.items[*].metadata.labels.theirs}")
	}
	edit(n)
	restored(n)

	// What a webhook adds to someone else's write belongs to no manager.
	n.kubectl(`patch networkpolicy p --type merge -p '{"spec": {"egress": null}}'`)
	addRules(n.T, n.ns, modRule(n.ns, "p", `type: Patch, patch: [{op: add, path: /spec/ingress, value: [{}]}],
		match: [{select: $.kind, matchValue: NetworkPolicy},
		{select: '$.syntheticRefs.request.userInfo.username', matchRegex: serviceaccount, negate: true}]`))
	assert.Contains(n, n.kubectl(`patch networkpolicy p -p '{"metadata": {"labels": {"again": "x"}}}' -o jsonpath={.spec}`), `"ingress":[{}]`)
	restored(n)
	n.kubectl("delete modrule p")
	// Its Patch rule would keep the quota from being edited while Dragnet is down.
	sh(n, "kubectl patch modrule -n %s %s-pods --type merge -p '{\"spec\": {\"failurePolicy\": \"Ignore\"}}'", system, n.ns)
	sh(n, "kubectl wait modrules -n %s %s-pods --for condition=Ready --timeout 1m", system, n.ns)
	return outage{edit, restored}
}

func leavesAggregatedRules(n tenant) outage {
	role := func(name, fields string) string {
		return fmt.Sprintf("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s-%s}, %s}", n.ns, name, fields)
	}
	const aggregation = `{"clusterRoleSelectors": [{"matchLabels": {"rbac.authorization.k8s.io/aggregate-to-view": "true"}}]}`
	store(n.T, modRule(system, n.ns, "targetNamespaceRegex: "+n.ns+", "+
		generating(role("all", "rules: [], aggregationRule: "+aggregation), role("none", ""))))
	awaitCounts(n.T, system, n.ns, "1 1 0")
	n.kubectl(`patch clusterrole %s-none -p '{"aggregationRule": %s}'`, n.ns, aggregation)
	settled := func(n tenant) {
		n.has("get", "clusterrole "+n.ns+"-all", "{.rules[0].verbs[0]}")
		n.has("", "clusterrole "+n.ns+"-none", "{.aggregationRule}{.rules[*]}")
		versions := field("clusterroles "+n.ns+"-all "+n.ns+"-none", "{.items[*].metadata.resourceVersion}")
		before := sh(n, "%s", versions)
		comesToRest(n.T, n.ns)
		assert.Equal(n, before, sh(n, "%s", versions))
	}
	settled(n)
	return outage{afterwards: settled}
}

// The order of events tells, not their times: the slow rules have minutes of work, and are still at it.
func TestSlowGenerateRulesHoldUpNobodyElse(t *testing.T) {
	installGenerating(t)
	start(t)
	var slow strings.Builder
	for _, namespace := range []string{"slow-1", "slow-2", "slow-3"} {
		fmt.Fprintf(&slow, "---\n%s\n", object("Namespace", "name: "+namespace, ""))
		for i := range 50 {
			fmt.Fprintf(&slow, "---\n%s\n", object("ServiceAccount", fmt.Sprintf(`namespace: %s, name: s%d, labels: {"on": "1"}`, namespace, i), ""))
		}
		for i := range 10 {
			slow.WriteString(modRule(namespace, fmt.Sprint("r", i), generating(object("ConfigMap", `name: 'x{{ bcrypt "a" | len }}'`, ""))))
		}
	}
	store(t, slow.String())
	shows(t, "30", "kubectl get modrules -A -o jsonpath='{.items[*].metadata.finalizers[*]}' | wc -w")

	n := newTenant(t)
	store(t, modRule(system, "quick", generating(object("Secret", sameName, ""))+", targetNamespaceRegex: "+n.ns))
	n.rule("quick", generating(settings), "1 1 0")
	awaitCounts(t, system, "quick", "1 1 0")
	assert.Empty(t, sh(t, "kubectl get configmaps -A --field-selector metadata.name=x60 -o name"))
	sh(t, "kubectl delete modrules -A --all --timeout 1m")
}

package cluster

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
)

func storedMap(namespace, name, data string) string {
	return manifest("v1", "ConfigMap", "namespace: "+namespace+", name: "+name, "data: {"+data+"}")
}

func storedPod(namespace, name, spec string) string {
	return manifest("v1", "Pod", "namespace: "+namespace+", name: "+name, "spec: {containers: [{name: app, image: app}], "+spec+"}")
}

func matchKind(kind, criteria string) string {
	return "match: [{select: $.kind, matchValue: " + kind + "}, " + criteria + "]"
}

func TestScanOfInstalledRules(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	pipe(t, storedPod(ns, "fine", "")+storedPod(ns, "host", "hostNetwork: true, hostPID: true, priorityClassName: ''")+
		storedMap(ns, "settings", ""), "create -f -")
	for name, spec := range map[string]string{
		"no-host": `type: Reject, allowExisting: true, rejectMessage: "\e[2Jhost", ` + matchKind("Pod", "{select: $.spec.hostNetwork}"),
		"no-pid":  `type: Reject, action: Audit, ` + matchKind("Pod", "{select: $.spec.hostPID}"),
		// The first is frozen on UPDATE, and the second changes nothing.
		"dns":       `type: Patch, patch: [{op: add, path: /spec/hostname, value: a}], ` + matchKind("Pod", ""),
		"same":      `type: Patch, patch: [{op: add, path: /spec/restartPolicy, value: Always}], ` + matchKind("Pod", ""),
		"on-update": `type: Reject, admissionOperations: [UPDATE], allowExisting: true, ` + matchKind("Pod", "{select: $.spec.hostPID}"),
		"immutable": `type: Reject, admissionOperations: [UPDATE], ` +
			matchKind("Pod", "{select: $.metadata.name != $.syntheticRefs.oldObject.metadata.name}"),
		"on-delete": `type: Reject, admissionOperations: [DELETE], ` + matchKind("ConfigMap", ""),
	} {
		pipe(t, modRule(ns, name, spec), "create -f -")
	}
	s := newScanner(t, ns, "clusterrolebinding", "namespaces, pods, modrules, deployments")

	// Other tests have rules in the system namespace.
	stdout, stderr := s.run(1, "-n", ns, "--examples", "1", "--cluster-modrules-namespace", "unused")
	assert.Equal(t, strings.ReplaceAll(`NS/dns would patch 2 objects
  NS: 2
    Pod fine: add /spec/hostname
    and 1 more

NS/no-host would reject 1 object
  NS: 1
    Pod host: [2Jhost

NS/no-pid would reject 1 object (Audit)
  NS: 1
    Pod host

NS/on-update would reject 1 object
  NS: 1
    Pod host

Scanned 2 objects with 6 rules: 1 rejected, 2 patched, 1 warned or audited, 0 with errors.
`, "NS", ns), stdout)
	assert.Equal(t, "note: the rule "+ns+
		"/on-delete is not scanned: it runs neither on CREATE nor on UPDATE\nerror: 1 of 2 objects would be rejected\n", stderr)
	assert.Equal(t, 1, s.asked("/pods"))
	assert.Zero(t, s.asked("/configmaps"))

	all, _ := s.findings(1)
	assert.Contains(t, all, "no-pid reject host")
}

func TestScanLeavesOutWhatTheWebhookDoes(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	const name = "scan-marker"
	objects := []string{manifest("v1", "Namespace", "name: "+ns+"-out, labels: {"+v1beta1.IgnoreLabel+": 'true'}", "")}
	for i := range 21 { // too many to list one by one
		objects = append(objects, manifest("v1", "Namespace", fmt.Sprintf("name: scan-filler-%d", i), ""))
	}
	for _, namespace := range []string{ns, ns + "-out", "kube-system", system} {
		objects = append(objects, storedMap(namespace, name, ""))
	}
	pipe(t, strings.Join(objects, ""), "create -f -")
	s := newScanner(t, ns, "clusterrolebinding", "namespaces, configmaps, clusterroles, deployments")
	rules := s.file(modRule(system, "all", `type: Reject, targetNamespaceRegex: '.*', rejectMessage: '{{ .Target.kind }} {{ .Namespace }}',
		match: [{select: $.kind, matchValues: [ConfigMap, Namespace, ClusterRole]},
		{select: $.metadata.name, matchValues: [`+name+`, dragnet, kube-system, `+ns+`-out, scan-filler-0]}]`))

	found, _ := s.findings(1, "-r", rules)
	assert.Equal(t, []string{"all reject " + name + ": ConfigMap " + ns, "all reject scan-filler-0: Namespace"}, found)
	assert.Equal(t, s.asked("/configmaps"), s.asked("/v1/configmaps"))

	found, _ = s.findings(1, "-r", rules, "--managed-namespaces", "kube-system")
	assert.Equal(t, []string{"all reject " + name + ": ConfigMap kube-system", "all reject kube-system: Namespace"}, found)

	_, stderr := s.run(1, "-r", rules, "-n", ns+"-out")
	assert.Contains(t, stderr, "no rule applies in "+ns+"-out")

	// The flags come from the Deployment.
	pipe(t, manifest("apps/v1", "Deployment", "name: dragnet, namespace: scan-filler-1", `spec: {selector: {matchLabels: {a: b}},
		template: {metadata: {labels: {a: b}},
		spec: {containers: [{name: a, image: a, args: [serve, --ignored-namespaces=`+ns+`]}]}}}`), "create -f -")
	_, stderr = s.run(1, "-r", s.file(modRule(ns, "own", "type: Reject, "+matchKind("ConfigMap", ""))), "-n", ns,
		"--cluster-modrules-namespace", "scan-filler-1")
	assert.Contains(t, stderr, "no rule applies in "+ns)
}

func TestScanListsWhatRulesReferToOnce(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	kubectl(t, "label namespace "+ns+" team=shop")
	pipe(t, manifest("v1", "Node", "name: "+ns+", labels: {zone: north}", "")+storedPod(ns, "a", "nodeName: "+ns)+
		storedPod(ns, "b", "nodeName: "+ns)+
		storedMap(ns, "a", "host: x")+storedMap(ns, "b", "host: x")+storedMap(ns, "c", "host: z"), "create -f -")
	s := newScanner(t, ns, "clusterrolebinding", "namespaces, nodes, pods, configmaps")

	found, _ := s.findings(1, "-n", ns, "-r", s.file(
		modRule(ns, "refs", `type: Reject, refs: [{as: own, apiVersion: v1, kind: ConfigMap, name: '{{ .Target.metadata.name }}'}],
			rejectMessage: '{{ .Target.syntheticRefs.namespace.metadata.labels.team }} `+
			`{{ .Target.syntheticRefs.node.metadata.labels.zone }} {{ .Target.syntheticRefs.own.data.host }}', `+matchKind("Pod", ""))+
			modRule(ns, "unique", `type: Reject, admissionOperations: [CREATE], refs: [{as: others, apiVersion: v1, kind: ConfigMap}], `+
				matchKind("ConfigMap", `{select: '$.syntheticRefs.others[? @.data.host == $.data.host]'}`))))
	assert.Equal(t, []string{"unique reject a", "unique reject b", "refs reject a: shop north x", "refs reject b: shop north x"}, found)
	assert.Equal(t, []int{1, 1, 2}, []int{s.asked("/nodes"), s.asked("/namespaces/" + ns), s.asked("/configmaps")})
}

func TestScanReportsWhatItMayNotList(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	pipe(t, storedMap(ns, "settings", ""), "create -f -")
	s := newScanner(t, ns, "rolebinding", "namespaces, configmaps")
	rules := s.file(modRule(ns, "secrets", "type: Reject, "+matchKind("Secret", "")) +
		modRule(ns, "maps", "type: Reject, action: Warn, refs: [{as: pods, apiVersion: v1, kind: Pod}], "+
			matchKind("ConfigMap", "{select: '$.syntheticRefs.pods[*]'}")))

	stdout, stderr := s.run(1, "-n", ns, "-r", rules)
	assert.Contains(t, stdout, ns+"/maps fails on 1 object (Warn)")
	assert.Regexp(t,
		"(?s)^note: Dragnet's Deployment may not be read.*\nnot scanned: pods in "+ns+", which rules refer to: pods is forbidden.*"+
			"\nnot scanned: secrets in "+ns+": secrets is forbidden.*\nerror: the scan is incomplete\n$", stderr)

	_, stderr = s.run(1, "-r", rules)
	assert.Contains(t, stderr, "cannot list the namespaces")
	_, stderr = s.run(1, "-n", ns)
	assert.Contains(t, stderr, "cannot list the installed rules")
}

func TestScanShowsNoSecret(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	const value = "hunter2"
	pipe(t, manifest("v1", "Secret", "namespace: "+ns+", name: login", "stringData: {password: "+value+"}")+storedMap(ns, "settings", ""),
		"apply -f -")
	s := newScanner(t, ns, "rolebinding", "namespaces, configmaps, secrets")
	const own, looked = "{{ b64dec .Target.data.password }}", "{{ b64dec .Target.syntheticRefs.login.data.password }}"
	const refs = "refs: [{as: login, apiVersion: v1, kind: Secret, name: login}], "
	rules := s.file(modRule(ns, "quotes", "type: Reject, rejectMessage: '"+own+"', "+matchKind("Secret", "")) +
		modRule(ns, "path", "type: Patch, patch: [{op: add, path: '/data/"+own+"', value: ''}], "+matchKind("Secret", "")) +
		modRule(ns, "fails", "type: Patch, patch: [{op: replace, path: '/no/"+own+"', value: a}], "+matchKind("Secret", "")) +
		modRule(ns, "looks", "type: Reject, "+refs+"rejectMessage: '"+looked+"', "+matchKind("ConfigMap", "")) +
		modRule(ns, "copies", "type: Patch, "+refs+"patch: [{op: add, path: /data/copy, value: '"+looked+"'}], "+
			matchKind("ConfigMap", "")) +
		modRule(ns, "quotes-copy", "type: Reject, rejectMessage: '{{ .Target.data.copy }}', "+matchKind("ConfigMap", "")))

	for _, format := range []string{"text", "json", "policyreport"} {
		stdout, stderr := s.run(1, "-n", ns, "-r", rules, "-o", format)
		assert.Equal(t, 4, strings.Count(stdout, "withheld"), stdout)
		assert.NotContains(t, stdout+stderr, value)
	}
}

func TestScanSurvivesAnExpiredToken(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	// A new kind has no cache from which its past could still be served.
	pipe(t, manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "name: leaves.scan.example.com",
		`spec: {group: scan.example.com, scope: Namespaced,
		names: {kind: Leaf, plural: leaves},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}`), "create -f -")
	kubectl(t, "wait --for condition=Established crd/leaves.scan.example.com")
	var objects, want []string
	for i := range 7 {
		objects = append(objects, manifest("scan.example.com/v1", "Leaf", fmt.Sprintf("namespace: %s, name: leaf-%d", ns, i), ""))
		want = append(want, fmt.Sprint("all reject leaf-", i))
	}
	eventually(t, func(c *assert.CollectT) { pipe(c, strings.Join(objects, ""), "apply -f -") })
	s := newScanner(t, ns, "rolebinding", "namespaces, leaves")

	// The second token is made as old as the cluster, whose first revisions are then compacted.
	require.NoError(t, cluster.Compact(t.Context(), 3))
	tokens := 0
	s.alter = func(u *url.URL) {
		query := u.Query()
		if token, _ := base64.RawURLEncoding.DecodeString(query.Get("continue")); len(token) > 0 {
			tokens++
			if tokens == 2 {
				query.Set("continue",
					base64.RawURLEncoding.EncodeToString(regexp.MustCompile(`"rv":\d+`).ReplaceAll(token, []byte(`"rv":2`))))
				u.RawQuery = query.Encode()
			}
		}
	}
	found, summary := s.findings(0, "-n", ns, "--chunk-size", "2", "-r",
		s.file(modRule(ns, "all", "type: Reject, action: Warn, "+matchKind("Leaf", ""))))
	assert.Equal(t, want, found)
	assert.Equal(t, 7, summary.Warned)
	assert.Equal(t, 5, s.asked("/leaves"))
	assert.Equal(t, 1, s.statuses[http.StatusGone])
}

func TestScanReadsEachVersionThatRulesName(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	pipe(t, manifest("autoscaling/v2", "HorizontalPodAutoscaler", "namespace: "+ns+", name: web",
		"spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}"), "create -f -")
	s := newScanner(t, ns, "rolebinding", "namespaces, horizontalpodautoscalers")
	const rejects = "type: Reject, rejectMessage: '{{ .Target.apiVersion }}', "
	found, _ := s.findings(1, "-n", ns, "-r", s.file(modRule(ns, "any", rejects+matchKind("HorizontalPodAutoscaler", ""))+
		modRule(ns, "old", rejects+matchKind("HorizontalPodAutoscaler", "{select: $.apiVersion, matchValue: autoscaling/v1}"))))
	assert.Equal(t, []string{"old reject web: autoscaling/v1", "any reject web: autoscaling/v2"}, found)
}

func TestScanPreviewsGenerateRules(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	pipe(t, storedPod(ns, "web", ""), "create -f -")
	s := newScanner(t, ns, "rolebinding", "namespaces, pods")
	rules := s.file(modRule(ns, "makes", `type: Generate, generate: [
		{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: 'of-{{ .Target.metadata.name }}'}}},
		{object: {apiVersion: v1, kind: Pod, metadata: {name: '{{ .Target.metadata.name }}', labels: {a: b}}}}], `+matchKind("Pod", "")) +
		modRule(ns, "rejects", "type: Reject, action: Warn, "+matchKind("Pod", "")))
	found, summary := s.findings(0, "-n", ns, "-r", rules)
	assert.Equal(t, []string{"makes generate web: ConfigMap " + ns + "/of-web, fields on the object itself", "rejects reject web"}, found)
	assert.Equal(t, []int{1, 1}, []int{summary.Objects, summary.Generating})
	assert.Empty(t, kubectl(t, "get configmaps -o name -n "+ns))
}

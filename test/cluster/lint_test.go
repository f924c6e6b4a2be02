package cluster

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
)

// warningsOf applies manifests, and returns the lines that kubectl prints as warnings.
func warningsOf(t *testing.T, manifests string, flags ...string) (lines []string) {
	cmd := cluster.KubectlCommand(t.Context(), append([]string{"apply", "-f", "-"}, flags...)...)
	cmd.Stdin = strings.NewReader(manifests)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	for line := range strings.Lines(string(output)) {
		if warning, ok := strings.CutPrefix(line, "Warning: "); ok {
			lines = append(lines, strings.TrimSpace(warning))
		}
	}
	return lines
}

func TestLintWarningsReachKubectl(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	const misspelt = `type: Reject, match: [{select: $.kind, matchValue: ConfigMap}, {select: $.imutable}]`
	want := []string{"ModRule " + ns + `/typo: spec.match[1].select: there is no field "imutable" in ConfigMap; ` +
		`did you mean "immutable"? [unknown-field]`}
	assert.Equal(t, want, warningsOf(t, modRule(ns, "typo", misspelt), "--dry-run=server"))
	assert.Equal(t, want, warningsOf(t, modRule(ns, "typo", misspelt), "--server-side"))
	assert.Equal(t, "Reject", get(t, "modrule typo -n "+ns, "{.spec.type}"), "a warning refuses nothing")

	ignoring := modRule(ns, "meant, annotations: {lint.kubemod.io/ignore: unknown-field}", misspelt)
	assert.Empty(t, warningsOf(t, ignoring))
	assert.Empty(t, warningsOf(t, modRule(ns, "sound", "resources: [configmaps], "+labelling("probe", "x"))))

	many := warningsOf(t, modRule(ns, "many", "type: Reject, resources: [pods], match: ["+strings.Repeat(`{select: `+
		`"$.metadata[`+"`a\\nb`"+`]"},`, 12)+"]"),
		"--dry-run=server")
	require.Len(t, many, 11)
	assert.Contains(t, many[10], "and 2 more")
}

func TestTheTierIsCheckedAgainstInstalledRules(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	const reader = `type: Patch, resources: [configmaps], match: [{select: $.metadata.labels.seen, matchValue: by-writer}], ` +
		`patch: [{op: add, path: /metadata/labels/next, value: x}]`
	applyRule(t, ns, "writer", labelling("probe", "by-writer"))
	assert.Empty(t, warningsOf(t, modRule(ns, "reader", "executionTier: 1, "+reader)))
	assert.Regexp(t, `^ModRule \w+/reader: .* \w+/writer writes metadata.labels.seen in the same tier.*\[same-tier\]$`,
		strings.Join(warningsOf(t, modRule(ns, "reader", reader)), "\n"))

	awaitReason(t, ns, "reader", "Active")
	assert.Regexp(t, `^ModRule \w+/second: .* a criterion of \w+/reader asks for metadata.labels.seen.*\[same-tier\]$`,
		strings.Join(warningsOf(t, modRule(ns, "second", "resources: [configmaps], "+labelling("other", "by-writer"))), "\n"))
}

// The check for defaulted fields rests on a table, which must claim no more than the API server does.
func TestTheAPIServerFillsInTheDefaultedFields(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	const (
		probe     = "{httpGet: {port: 80}}"
		container = "image: i, ports: [{containerPort: 80}], livenessProbe: " + probe + ", readinessProbe: " + probe +
			", startupProbe: " + probe
		podSpec = "containers: [{name: a, " + container + "}], " +
			"initContainers: [{name: b, restartPolicy: Always, " + container + "}], volumes: [" +
			"{name: a, configMap: {name: a}}, {name: b, secret: {secretName: a}}, {name: c, projected: {}}, {name: d, downwardAPI: {}}]"
		template = "template: {metadata: {labels: {a: b}}, spec: {" + podSpec + "}}"
		workload = "spec: {selector: {matchLabels: {a: b}}, " + template + "}"
		job      = "spec: {template: {spec: {restartPolicy: Never, " + podSpec + "}}}"
		scaler   = "spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}"
	)
	least := map[string]string{
		"Pod": "spec: {" + podSpec + "}", "PodTemplate": template, "ReplicationController": "spec: {" + template + "}",
		"Deployment": workload, "ReplicaSet": workload, "DaemonSet": workload, "StatefulSet": workload,
		"Job": job, "CronJob": "spec: {schedule: '@daily', jobTemplate: {" + job + "}}",
		"Service": "spec: {ports: [{port: 80}]}", "Secret": "", "NetworkPolicy": "spec: {}", "HorizontalPodAutoscaler": scaler,
		"PersistentVolumeClaim": "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}",
		"PersistentVolume":      "spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1}, hostPath: {path: /a}}",
		"PriorityClass":         "value: 1", "StorageClass": "provisioner: example.com/a",
	}
	var manifests strings.Builder
	for apiVersion, kind := range schema.BuiltIn() {
		if schema.Defaulted(apiVersion, kind) != nil {
			require.Contains(t, least, kind)
			manifests.WriteString(manifest(apiVersion, kind, "name: least", least[kind]))
		}
	}
	created := json.NewDecoder(strings.NewReader(pipe(t, manifests.String(), "create --dry-run=server -o json -f - -n "+ns)))
	for range strings.Count(manifests.String(), "---") {
		var object *doc.Value
		require.NoError(t, created.Decode(&object))
		kind := object.Get("kind").Text()
		for _, path := range schema.Defaulted(object.Get("apiVersion").Text(), kind) {
			// No object can be created with debug containers, and this API server runs without its ServiceAccount plugin.
			if !strings.Contains(path, "ephemeralContainers") && path != "spec.serviceAccountName" {
				assert.True(t, holds(object, strings.Split(path, ".")), "%s has no %s", kind, path)
			}
		}
	}
}

func holds(v *doc.Value, keys []string) bool {
	if len(keys) == 0 {
		return v.IsSet()
	} else if keys[0] != "*" {
		return holds(v.Get(keys[0]), keys[1:])
	}
	for _, m := range v.Members() {
		if holds(m.Value, keys[1:]) {
			return true
		}
	}
	return false
}

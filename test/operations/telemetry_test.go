package operations

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// audited returns Dragnet's annotations on the creation of a ConfigMap, without the webhook's name.
func audited(t require.TestingT, name string) map[string]string {
	log, err := cluster.AuditLog()
	require.NoError(t, err)
	found := map[string]string{}
	for line := range bytes.Lines(log) {
		if !bytes.Contains(line, []byte(`"name":"`+name+`"`)) {
			continue
		}
		var event struct{ Annotations map[string]string }
		require.NoError(t, json.Unmarshal(line, &event))
		for key, value := range event.Annotations {
			if _, key, ok := strings.Cut(key, "dragnet.kubemod.io/"); ok {
				found[key] = value
			}
		}
	}
	return found
}

func TestWhatARequestLeavesBehind(t *testing.T) {
	install(t)
	r := start(t)
	ns := ruledNamespace(t, "telemetry")
	addRules(t, ns, modRule(ns, "broken", "type: Patch, match: ["+onConfigMaps+", {select: $.data.breaks}], "+
		"patch: [{op: add, path: /data/x, value: '{{ fail .Target.data.breaks }}'}]"))
	const secret = "hunter2"
	reject := func(name, flags string) {
		_, err := try("kubectl create configmap " + name + " -n " + ns + " --from-literal bad=" + secret + flags)
		require.ErrorContains(t, err, secret)
	}

	reject("dry-one", " --dry-run=server")
	sh(t, "kubectl create configmap good-one -n %s", ns)
	sh(t, "kubectl create configmap breaking-one -n %s --from-literal breaks=%s", ns, secret)
	reject("bad-one", "")

	eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, map[string]string{"patched": "telemetry/label"}, audited(c, "good-one"))
		assert.Equal(c, map[string]string{"patched": "telemetry/label", "failed": "telemetry/broken"}, audited(c, "breaking-one"))
		assert.Equal(c, "telemetry/reject", audited(c, "bad-one")["rejected"])

		assert.Regexp(c, `Warning +Rejected .* dragnet +Rejected the CREATE of ConfigMap "bad-one" in "telemetry"`,
			sh(c, "kubectl describe modrule reject -n %s", ns))
		assert.Regexp(c, `Warning +Failed .*"breaking-one"`, sh(c, "kubectl describe modrule broken -n %s", ns))
	})
	scraped := metrics(t, r)
	assert.ElementsMatch(t, []string{
		`{outcome="patched",rule="label",rule_namespace="telemetry"} 4`,
		`{outcome="rejected",rule="reject",rule_namespace="telemetry"} 2`,
		`{outcome="failed",rule="broken",rule_namespace="telemetry"} 1`,
	}, regexp.MustCompile(`\{outcome.*`).FindAllString(scraped, -1))
	assert.Contains(t, scraped, `dragnet_admission_duration_seconds_count{phase="validating",result="denied"} 2`)

	for i := range 15 {
		reject(fmt.Sprint("flood-", i), "")
	}
	events := sh(t, "kubectl get events -n %s", ns)
	assert.NotContains(t, events, "dry-one")
	assert.Less(t, strings.Count(events, "flood-"), 10)
	assert.NotContains(t, events+scraped+r.Log(), secret)
	assert.Contains(t, r.Log(), `"rule":"telemetry/reject","outcome":"Rejected"`)
	for line := range strings.Lines(r.Log()) {
		assert.True(t, json.Valid([]byte(line)), line)
	}

	sh(t, "kubectl delete modrule reject -n %s", ns)
	eventually(t, func(c *assert.CollectT) { assert.NotContains(c, metrics(c, r), `rule="reject"`) })
}

package operations

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatARehearsalLeavesBehind(t *testing.T) {
	install(t)
	r := start(t)
	const ns, secret = "rehearsal", "hunter2"
	sh(t, "kubectl create namespace %s", ns)
	sh(t, "kubectl create configmap elder -n %s --from-literal old=x", ns)
	const trying = "match: [" + onConfigMaps + ", {select: $.data.tried}], "
	addRules(t, ns,
		modRule(ns, "patch",
			"type: Patch, action: Warn, "+trying+"patch: [{op: add, path: /data/copy, value: '{{ .Target.data.tried }}'}]")+
			modRule(ns, "reject", "type: Reject, action: Audit, "+trying+"rejectMessage: '{{ .Target.data.tried }}'")+
			modRule(ns, "lenient", "type: Reject, allowExisting: true, match: ["+onConfigMaps+", {select: $.data.old}]"))

	sh(t, "kubectl create configmap tried-one -n %s --from-literal tried=%s", ns, secret)
	sh(t, "kubectl label configmap elder a=b -n %s", ns)
	assert.NotContains(t, sh(t, "kubectl get configmap tried-one -n %s -o yaml", ns), "copy")
	eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, map[string]string{"would-patch": "rehearsal/patch (add /data/copy)", "would-reject": "rehearsal/reject"},
			audited(c, "tried-one"))
		events := sh(c, "kubectl get events -n %s", ns)
		assert.Regexp(c, `WouldPatch +modrule/patch +Would have patched the CREATE of ConfigMap "tried-one"`, events)
		assert.Regexp(c, `WouldReject +modrule/reject +Would have rejected the CREATE of ConfigMap "tried-one"`, events)
		assert.NotContains(c, events+r.Log(), secret)
	})
	assert.ElementsMatch(t, []string{
		`{outcome="would_patch",rule="patch",rule_namespace="rehearsal"} 1`,
		`{outcome="would_reject",rule="reject",rule_namespace="rehearsal"} 1`,
		`{outcome="exempt",rule="lenient",rule_namespace="rehearsal"} 1`,
	}, regexp.MustCompile(`\{outcome.*"rehearsal".*`).FindAllString(metrics(t, r), -1))
}

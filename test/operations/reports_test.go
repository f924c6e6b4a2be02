package operations

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/test/harness"
)

// openReportsCRDs prints the real CRDs of openreports.io, which come with its Go module.
const openReportsCRDs = `cat "$(go list -m -f '{{.Dir}}' github.com/openreports/reports-api)"/config/crd/*.yaml`

// standInCRDs prints those CRDs under the names of wgpolicyk8s.io. They are not that group's real ones.
const standInCRDs = openReportsCRDs + ` | sed -E 's/openreports\.io/wgpolicyk8s.io/; s/v1alpha1/v1alpha2/; /shortNames:/,+1d;
	s/^(    (kind|listKind): (Cluster)?)Report/\1PolicyReport/; s/^( +(name|plural|singular): (cluster)?)report/\1policyreport/'`

func installCRDs(t *testing.T, printCRDs string) {
	sh(t, "%s | kubectl apply --server-side -f -", printCRDs)
	t.Cleanup(func() { sh(t, "%s | kubectl delete -f -", printCRDs) })
}

func counts(namespace, name string) string {
	return field("modrule "+name+" -n "+namespace, "{.status.report.violations} {.status.report.excepted} {.status.report.checked}")
}

func results(resource, namespace string) string {
	return field(resource+" dragnet -n "+namespace, "{range .results[*]}{.policy} {.result} {.resources[0].name} {.message}|{end}")
}

// awaitScans waits until the replica has begun and ended a scan of the whole cluster.
func awaitScans(t *testing.T, r *harness.Replica) {
	seen := map[string]bool{}
	eventually(t, func(c *assert.CollectT) {
		seen[regexp.MustCompile(`dragnet_report_timestamp_seconds .*`).FindString(metrics(c, r))] = true
		delete(seen, "")
		assert.GreaterOrEqual(c, len(seen), 3)
	})
}

// reportWrites returns Dragnet's writes of reports and of the status of rules. The registration makes dry runs of its own.
func reportWrites(t *testing.T) (writes []string) {
	log, err := cluster.AuditLog()
	require.NoError(t, err)
	written := regexp.MustCompile(`"username":"system:serviceaccount:` + system + `:dragnet".*"resource":"(\w*reports|modrules)"`)
	for line := range bytes.Lines(log) {
		if written.Match(line) && !bytes.Contains(line, []byte("dryRun=")) {
			writes = append(writes, string(line))
		}
	}
	return writes
}

func barePod(namespace, name, image string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: %s}, "+
		"spec: {containers: [{name: a, image: %s}]}}\n",
		namespace, name, image)
}

func TestStandingReports(t *testing.T) {
	const ns, secret = "reported", "hunter2"
	install(t)
	installCRDs(t, standInCRDs)
	r := start(t)
	require.NoError(t, apply("{apiVersion: v1, kind: Namespace, metadata: {name: "+ns+"}}\n"+
		barePod(ns, "fine", "new")+barePod(ns, "old", "old")+barePod(ns, "spared", "old")))
	sh(t, "kubectl create secret generic login -n %s --from-literal password=%s", ns, secret)
	const noOld = `type: Reject, targetNamespaceRegex: ^reported$, rejectMessage: old image,
		match: [{select: '$.syntheticRefs.containers[*].image', matchValue: old}]`

	// The interval is ten minutes, so each of these steps follows from a change.
	addRules(t, system, modRule(system, "no-old", noOld+", action: Audit"))
	shows(t, "2 0 3", "%s", counts(system, "no-old"))
	addRules(t, system, modRule(system, "no-old", noOld+
		", exceptions: [{reason: vendor, match: [{select: $.metadata.name, matchValue: spared}]}]"))
	shows(t, "1 1 3", "%s", counts(system, "no-old"))
	const ofPods = system + "/no-old fail old old image|" + system + "/no-old skip spared vendor|"
	assert.Equal(t, ofPods, sh(t, "%s", results("policyreport", ns)))
	assert.Regexp(t, `VIOLATIONS.*\nno-old .* Active +1 `, sh(t, "kubectl get modrules -n %s", system))
	assert.Contains(t, metrics(t, r), `dragnet_rule_violations{rule="no-old",rule_namespace="`+system+`"} 1`)

	installCRDs(t, openReportsCRDs)
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, ofPods, sh(c, "%s", results("reports.openreports.io", ns))) })
	shows(t, "", "kubectl get policyreports -A -o name")

	// The status gives the role that is missing. No controller here aggregates it.
	addRules(t, ns, modRule(ns, "secrets", `type: Reject, action: Warn, rejectMessage: '{{ b64dec .Target.data.password }}',
		match: [{select: $.kind, matchValue: Secret}]`))
	shows(t, "0 0", "%s", counts(ns, "secrets"))
	message := sh(t, "%s", field("modrule secrets -n "+ns, "{.status.report.message}"))
	problem, role, _ := strings.Cut(message, " An administrator can allow it with:\n")
	assert.Equal(t, "Dragnet may not list secrets, so those are not checked.", problem)
	require.NoError(t, apply(role))
	t.Cleanup(func() { sh(t, "kubectl delete clusterrole,clusterrolebinding dragnet-list-secrets") })
	sh(t, "kubectl create clusterrolebinding dragnet-list-secrets --clusterrole dragnet-list-secrets --serviceaccount %s:dragnet", system)
	shows(t, "1 0 1", "%s", counts(ns, "secrets"))
	written := sh(t, "kubectl get modrules,reports.openreports.io -n %s -o yaml", ns)
	assert.Contains(t, written, "withheld")
	assert.NotContains(t, written+r.Log(), secret)

	addRules(t, system, modRule(system, "namespaces", `type: Reject, action: Audit,
		match: [{select: $.kind, matchValue: Namespace}, {select: $.metadata.name, matchValue: `+ns+`}]`))
	shows(t, system+"/namespaces warn "+ns+" |", "%s", results("clusterreports.openreports.io", ns))
	shows(t, "1", "%s", field("modrule namespaces -n "+system, "{.status.report.violations}"))

	// Neither a new leader nor further scans write anything.
	require.NoError(t, r.Stop())
	before := reportWrites(t)
	require.NotEmpty(t, before)
	r = start(t, "--report-interval=1s")
	awaitScans(t, r)
	assert.Empty(t, reportWrites(t)[len(before):])

	sh(t, "kubectl delete modrule namespaces -n %s; kubectl delete -n %s pod/old pod/spared secret/login", system, ns)
	shows(t, "0 0 1", "%s", counts(system, "no-old"))
	shows(t, "", "kubectl get reports.openreports.io,clusterreports.openreports.io -A -o name")

	require.NoError(t, r.Stop())
	start(t, "--report-interval=0")
	shows(t, "", "kubectl get modrules -A -o jsonpath='{..report}'")
}

package engine_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"dragnet/core/engine"
	"dragnet/core/kube/guard"
)

const (
	privilegedApp = `{name: app, image: a, privileged: true}`
	namedWeb      = `{select: $.metadata.name, matchValue: web}`
)

// podOf is the request with which a controller creates a Pod of a ReplicaSet, whose owner is the Deployment web.
func podOf(t *testing.T, deployment, replicaSet, containers string) *engine.Request {
	name := parse(t, replicaSet).Get("metadata", "name").Text()
	req := create(t, `{apiVersion: v1, kind: Pod, metadata: {generateName: `+name+`-, `+controlledBy("ReplicaSet", name)+`},
		spec: {containers: [`+containers+`]}}`)
	req.UserInfo = parse(t, "{username: '"+guard.ControllerManager+"'}")
	req.Workloads = storedWorkloads{"web": parse(t, deployment), name: parse(t, replicaSet)}
	return req
}

func TestAReplicaSetGainsNothingFromAnOwnerThatItIsGiven(t *testing.T) {
	const other = `{name: app, image: other, privileged: true}`
	web, owner := appsWorkload("Deployment", "web", "", privilegedApp), controlledBy("Deployment", "web")
	revision := appsWorkload("ReplicaSet", "web-1", owner, other)
	for name, c := range map[string]struct {
		deployment, replicaSet string
		refused                bool
	}{
		"an earlier revision":               {web, revision, false},
		"a name that no Deployment gives":   {web, appsWorkload("ReplicaSet", "web-mine", owner, other), true},
		"older than its owner":              {web, strings.Replace(revision, "2020-", "2019-", 1), true},
		"an owner that is spared nothing":   {appsWorkload("Deployment", "web", "", `{name: app, image: a}`), revision, true},
		"an owner that is spared elsewhere": {appsWorkload("Deployment", "web", "", `{name: b, privileged: true}`), revision, true},
	} {
		result, _ := admit(t, excepted(t, noPrivileged, `match: [`+namedWeb+`]`), podOf(t, c.deployment, c.replicaSet, other))
		assert.Equal(t, c.refused, result.Denial() != "", name)
	}
}

func TestAnExceptionForAWorkloadCoversItsPodsUnderARuleOnPodsAlone(t *testing.T) {
	const onPods = `{type: Reject, targetNamespaceRegex: .*, forEach: '$.spec.containers[*]',
		match: [{select: $.kind, matchValue: Pod}, {select: '@.privileged'}], `
	excepting := func(criteria string) string { return `exceptions: [{reason: r, match: [` + criteria + `]}]` }
	for _, c := range []struct {
		sparing, sidecar string
		refused          bool
	}{
		{sparing: excepting(namedWeb)},
		{sparing: excepting(`{cel: 'object.kind == "Deployment" && object.metadata.name == "web"'}`)},
		{sparing: excepting(namedWeb + `, {select: '@.name', matchValue: app}`)},
		{sparing: excepting(namedWeb + `, {select: '@.name', matchValue: other}`), refused: true},
		{sparing: excepting(namedWeb), sidecar: `, {name: side, privileged: true}`, refused: true},
		{sparing: excepting(`{select: $.metadata.name, matchValue: db}`), refused: true},
		// These hold for the Deployment only because it is no Pod.
		{sparing: excepting(`{select: $.spec.containers, negate: true}`), refused: true},
		{sparing: excepting(`{select: $.metadata.generateName, negate: true}`), refused: true},
		// The rule does not see what is written into the template.
		{sparing: "allowExisting: true", refused: true},
	} {
		req := podOf(t, appsWorkload("Deployment", "web", "", privilegedApp),
			appsWorkload("ReplicaSet", "web-1", controlledBy("Deployment", "web"), privilegedApp), privilegedApp+c.sidecar)
		result, _ := admit(t, snapshot(compile(t, system, "r", onPods+c.sparing+"}")), req)
		assert.Equal(t, c.refused, result.Denial() != "", "%v: %v", c, statuses(result))
	}
}

func TestAnExceptionForAUserCarriesOverOnlyFromWhatTheRuleHasAdmitted(t *testing.T) {
	const forAdmin = `exceptions: [{reason: r, match: [{select: $.syntheticRefs.request.userInfo.username, matchValue: admin}]}]`
	for operations, refused := range map[string]bool{"CREATE, UPDATE": false, "CREATE": true} {
		r := compile(t, system, "r", `{type: Reject, targetNamespaceRegex: .*, match: [{select: $..privileged}],
			admissionOperations: [`+operations+`], `+forAdmin+`}`)
		r.Created = r.Created.AddDate(2000, 0, 0) // before the workloads
		req := podOf(t, appsWorkload("Deployment", "web", "", privilegedApp),
			appsWorkload("ReplicaSet", "web-1", controlledBy("Deployment", "web"), privilegedApp), privilegedApp)
		result, _ := admit(t, snapshot(r), req)
		assert.Equal(t, refused, result.Denial() != "", operations)
	}
}

func TestOnlyTheControllerScalesAReplicaSetUpToWhatItsDeploymentIsSpared(t *testing.T) {
	rules := snapshot(compile(t, system, "r", `{type: Reject, targetNamespaceRegex: .*, allowExisting: true,
		match: [{select: '$.spec.replicas > 3'}]}`))
	scaled := func(workload, replicas string) string {
		return strings.Replace(workload, "spec: {selector", "spec: {replicas: "+replicas+", selector", 1)
	}
	replicaSet := appsWorkload("ReplicaSet", "web-1", controlledBy("Deployment", "web"), "{name: app}")
	const controller = guard.ControllerPrefix + "deployment-controller"
	for _, c := range []struct {
		user, from, to string
		refused        bool
	}{
		{controller, "3", "4", false}, {controller, "4", "9", false},
		{"tenant", "3", "4", true}, {"tenant", "4", "400", true}, {"tenant", "9", "4", false},
	} {
		req := update(t, scaled(replicaSet, c.from), scaled(replicaSet, c.to))
		req.UserInfo = parse(t, "{username: '"+c.user+"'}")
		req.Workloads = storedWorkloads{"web": parse(t, scaled(appsWorkload("Deployment", "web", "", "{name: app}"), "9"))}
		result, _ := admit(t, rules, req)
		assert.Equal(t, c.refused, result.Denial() != "", c)
	}
}

func TestWhatTheAPIServerAddsToAPodIsNoNewViolation(t *testing.T) {
	const written = `{name: app, privileged: true, ports: [{containerPort: 80}]}`
	const created = `{name: app, privileged: true, ports: [{containerPort: 80, hostPort: 80}],
		volumeMounts: [{name: kube-api-access-x, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}]}`
	const hostPorts = `forEach: '$.syntheticRefs.containers[*].ports[*]', match: [{select: '@.hostPort > 0'}]`
	const wholeContainers = `forEach: '$.syntheticRefs.containers[*]', match: [{cel: 'item.exists(key, key == "privileged")'}]`
	onHost := func(workload string) string {
		return strings.Replace(workload, "{containers:", "{hostNetwork: true, containers:", 1)
	}
	for _, c := range []struct {
		spec        string
		ruleCreated int
		refused     bool
	}{
		{wholeContainers + ", allowExisting: true", 2021, false},
		{hostPorts + ", allowExisting: true", 2021, false},
		{hostPorts + ", allowExisting: true", 2019, true},
		{hostPorts + ", allowExisting: true, exceptions: [{reason: r, match: [" + namedWeb + "]}]", 2019, false},
	} {
		r := compile(t, system, "r", "{type: Reject, targetNamespaceRegex: .*, "+c.spec+"}")
		r.Created = time.Date(c.ruleCreated, 1, 1, 0, 0, 0, 0, time.UTC)
		req := podOf(t, onHost(appsWorkload("Deployment", "web", "", written)),
			onHost(appsWorkload("ReplicaSet", "web-1", controlledBy("Deployment", "web"), written)), created)
		result, _ := admit(t, snapshot(r), req)
		assert.Equal(t, c.refused, result.Denial() != "", "%v: %v", c, statuses(result))
	}
}

package engine_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/image"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/rule"
)

// storedWorkloads holds workloads by name.
type storedWorkloads map[string]*doc.Value

func (w storedWorkloads) Workload(_ context.Context, _ kube.API, _, name string) (*doc.Value, error) {
	if w[name] == nil {
		return nil, errors.New("not found")
	}
	return w[name], nil
}

func controlledBy(kind, name string) string {
	return fmt.Sprintf("ownerReferences: [{apiVersion: apps/v1, kind: %s, name: %s, uid: %[2]s, controller: true}]", kind, name)
}

func appsWorkload(kind, name, owner, containers string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s, uid: %[2]s, creationTimestamp: '2020-01-01T00:00:00Z', %s},
		spec: {selector: {matchLabels: {pod-template-hash: '1'}}, template: {spec: {containers: [%s]}}}}`, kind, name, owner, containers)
}

func TestPodsInheritWhatTheirWorkloadIsSpared(t *testing.T) {
	const app, forWeb = `{name: app, image: 'a:latest'}`, `match: [{select: $.metadata.name, matchValue: web}]`
	const excepting = `exceptions: [{reason: vendor, ` + forWeb + `}]`
	const earlier, worse = `{name: app, image: 'a:latest', args: [old]}`, app + `, {name: more, image: 'm:latest'}`
	const eachItem = `forEach: '$.syntheticRefs.containers[*]', match: [{select: '@.image', matchRegex: latest}]`
	criteria := []string{
		eachItem,
		`match: [{select: '$..containers[*].image', matchRegex: latest}]`,
		`match: [{select: 'length($.syntheticRefs.containers[? @.image =~ "latest"]) > 0'}]`,
	}
	const mirror = `{targetNamespaceRegex: .*, match: [{select: $.kind, matchValue: Pod}], patch: [{op: replace,
		select: '$.spec.containers[? @.image !~ "^m/"].image', path: '/spec/containers/#0/image', value: 'm/{{ .SelectedItem }}'}]}`
	for _, c := range []struct {
		name, sparing, user, owner, pod, replicaSet, patch string
		refused                                            bool
	}{
		{name: "an exception", sparing: excepting},
		{name: "allowExisting", sparing: "allowExisting: true"},
		{name: "the controller's own account", sparing: excepting, user: guard.ControllerPrefix + "replicaset-controller"},
		{name: "a harmless sidecar, default resources and a digest", sparing: excepting,
			pod: `{name: app, image: 'a:latest@sha256:0', resources: {requests: {cpu: 1}}}, {name: side, image: 's:1'}`},
		{name: "the system's patches", sparing: excepting, patch: mirror},
		{name: "an earlier revision", sparing: excepting, replicaSet: earlier, pod: earlier},

		{name: "nothing spares it", sparing: "allowExisting: false", refused: true},
		{name: "an expired exception", sparing: `exceptions: [{reason: r, until: '2020-01-01', ` + forWeb + `}]`, refused: true},
		{name: "an exception for another user", refused: true,
			sparing: `exceptions: [{reason: r, match: [{select: $.syntheticRefs.request.userInfo.username, matchValue: admin}]}]`},
		{name: "a rule that misses updates", sparing: "allowExisting: true, admissionOperations: [CREATE]", refused: true},
		{name: "a tenant", sparing: excepting, user: "tenant", refused: true},
		{name: "another account of kube-system", sparing: "allowExisting: true", user: guard.ControllerPrefix + "default", refused: true},
		{name: "another UID", sparing: excepting, owner: strings.Replace(controlledBy("ReplicaSet", "web-1"), "uid: web-1", "uid: x", 1),
			refused: true},
		{name: "a ReplicaSet that claims the Deployment", sparing: excepting, owner: controlledBy("ReplicaSet", "forged"), refused: true},
		{name: "a ReplicaSet with a violation that its owner lacks", sparing: excepting, replicaSet: worse, pod: worse, refused: true},
		{name: "a sidecar that breaks the rule", sparing: excepting, pod: app + `, {name: side, image: 's:latest'}`, refused: true},
		{name: "and under allowExisting", sparing: "allowExisting: true", pod: app + `, {name: side, image: 's:latest'}`, refused: true},
	} {
		for _, criterion := range criteria {
			rules := []*rule.Rule{compile(t, system, "r", "{type: Reject, targetNamespaceRegex: .*, "+criterion+", "+c.sparing+"}")}
			if c.patch != "" {
				rules = append(rules, compile(t, system, "mirror", c.patch))
			}
			req := create(t, fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {generateName: web-1-, %s}, spec: {containers: [%s]}}`,
				cmp.Or(c.owner, controlledBy("ReplicaSet", "web-1")), cmp.Or(c.pod, app)))
			req.UserInfo = doc.NewObject().With("username", doc.NewString(cmp.Or(c.user, guard.ControllerManager)))
			req.Workloads = storedWorkloads{
				"web":    parse(t, appsWorkload("Deployment", "web", "", app)),
				"web-1":  parse(t, appsWorkload("ReplicaSet", "web-1", controlledBy("Deployment", "web"), cmp.Or(c.replicaSet, app))),
				"forged": parse(t, appsWorkload("ReplicaSet", "forged", controlledBy("Deployment", "web"), app)),
			}
			result, stored := admit(t, snapshot(rules...), req)
			assert.Equal(t, c.refused, result.Denial() != "", "%s: %s: %v", c.name, criterion, statuses(result))
			if c.refused {
				continue
			}
			req.Operation, req.UserInfo = "UPDATE", nil
			req.OldObject, req.Object = stored, stored.WithPath([]string{"metadata", "labels", "a"}, doc.NewString("b"))
			result, _ = admit(t, snapshot(rules...), req)
			assert.Empty(t, result.Denial(), "labelling the Pod: %s: %s", c.name, criterion)
		}
	}
}

func TestAPodInheritsTheActionOfAnException(t *testing.T) {
	const privileged = `{name: a, privileged: true}`
	req := create(t, `{apiVersion: v1, kind: Pod, metadata: {name: db-0, `+controlledBy("StatefulSet", "db")+`},
		spec: {containers: [`+privileged+`]}}`)
	req.UserInfo = parse(t, "{username: '"+guard.ControllerManager+"'}")
	req.Workloads = storedWorkloads{"db": parse(t, appsWorkload("StatefulSet", "db", "", privileged))}
	const forDB = `match: [{select: $.metadata.name, matchValue: db}]`
	result, _ := admit(t, excepted(t, noPrivileged, `action: Warn, `+forDB), req)
	assert.Equal(t, []string{"WouldReject a"}, statuses(result))
	result, _ = admit(t, excepted(t, noPrivileged, forDB), req)
	assert.Equal(t, []string{"Exempt there is an exception for the StatefulSet db: old (ModRuleException team/x)"}, statuses(result))
}

func TestControllersMayRunAsAnAdministrator(t *testing.T) {
	const privileged = `{name: a, privileged: true}`
	for _, c := range []struct {
		group, manager string
		want           engine.Status
	}{
		{"system:masters", "kube-controller-manager", engine.Exempt},
		{"system:masters", "kubectl-create", engine.Rejected},
		{"tenants", "kube-controller-manager", engine.Rejected},
	} {
		req := create(t, `{apiVersion: v1, kind: Pod, spec: {containers: [`+privileged+`]},
			metadata: {name: db-0, managedFields: [{manager: `+c.manager+`}], `+controlledBy("StatefulSet", "db")+`}}`)
		req.UserInfo = parse(t, "{username: someone, groups: ['"+c.group+"']}")
		req.Workloads = storedWorkloads{"db": parse(t, appsWorkload("StatefulSet", "db", "", privileged))}
		result, _ := admit(t, excepted(t, noPrivileged, `match: [{select: $.metadata.name, matchValue: db}]`), req)
		assert.Equal(t, c.want, result.Outcomes[0].Status, c)
	}
}

func TestAPodInheritsTheImagesThatAreSpared(t *testing.T) {
	const excepting = `exceptions: [{reason: vendor, match: [{select: $.metadata.name, matchValue: db}]}]`
	container := func(name, tag string) string { return "{name: " + name + ", image: '" + shop + "web:" + tag + "'}" }
	for _, c := range []struct {
		sparing, template, pod string
		refused                bool
	}{
		{excepting, container("a", "2"), container("a", "2") + ", " + container("signed", "1"), false},
		{excepting, container("a", "down"), container("a", "down"), false},
		{"allowExisting: true", container("a", "2"), container("a", "2"), false},
		{excepting, container("a", "2"), container("a", "2") + ", " + container("side", "2"), true},
		{excepting, container("a", "2"), container("a", "2") + ", " + container("side", "down"), true},
		{excepting, container("a", "1"), container("a", "2"), true},
	} {
		req := create(t, `{apiVersion: v1, kind: Pod, metadata: {name: db-0, `+controlledBy("StatefulSet", "db")+`},
			spec: {containers: [`+c.pod+`]}}`)
		req.UserInfo = parse(t, "{username: '"+guard.ControllerManager+"'}")
		req.Workloads = storedWorkloads{"db": parse(t, appsWorkload("StatefulSet", "db", "", c.template))}
		result, _ := newRegistry(image.Signed{By: alice}).admit(t, verifyRules(t, "", c.sparing), req)
		assert.Equal(t, c.refused, result.Denial() != "", "%v: %v", c, statuses(result))
	}
}

func TestThePodOfAWorkloadThatIsOnlyTriedInherits(t *testing.T) {
	for name, want := range map[string]engine.Status{"web": engine.Exempt, "other": engine.Rejected} {
		req := create(t, appsWorkload("Deployment", name, "", `{name: a, privileged: true}`))
		result, _ := admit(t, excepted(t, noPrivileged, `match: [{select: '$.kind == "Deployment" && $.metadata.name == "web"'}]`),
			req.ForPod(req.Object))
		assert.Equal(t, want, result.Outcomes[0].Status)
	}
}

package workload

import (
	"fmt"
	"slices"
	"strings"

	"dragnet/core/doc"
)

// control is a Pod Security control as a pattern of Kyverno's and in CEL. In the pattern, CONTAINERS stands for a pattern
// on each list of containers. The CEL may read variables.containers.
type control struct{ name, spec, container, cel string }

// onBoth asks the same of the Pod's securityContext and of each container's.
func onBoth(name, pattern, cel string) control {
	pattern = "=(securityContext): {" + pattern + "}"
	return control{name, pattern + ", CONTAINERS", pattern,
		fmt.Sprintf("[object.spec].all(c, %[1]s) && variables.containers.all(c, %[1]s)", cel)}
}

func onContainers(name, pattern, cel string) control {
	return control{name, "CONTAINERS", pattern, "variables.containers.all(c, " + cel + ")"}
}

func controls() []control {
	const context = "c.?securityContext"
	return []control{
		{name: "host-namespaces", spec: `=(hostNetwork): false, =(hostPID): false, =(hostIPC): false`,
			cel: `['hostNetwork', 'hostPID', 'hostIPC'].all(field, !object.spec[?field].orValue(false))`},
		{name: "host-path", spec: `=(volumes): [{X(hostPath): "null"}]`, cel: `object.spec.?volumes.orValue([]).all(v, !has(v.hostPath))`},
		{name: "sysctls", spec: `=(securityContext): {=(sysctls): [{name: "kernel.shm_rmid_forced | net.ipv4.tcp_syncookies"}]}`,
			cel: `object.spec.?securityContext.?sysctls.orValue([]).all(s, s.name in ['kernel.shm_rmid_forced', 'net.ipv4.tcp_syncookies'])`},
		{name: "volume-types", spec: `=(volumes): [{X(nfs): "null", X(iscsi): "null", X(gitRepo): "null", X(flexVolume): "null"}]`,
			cel: `!has(object.spec.volumes) || object.spec.volumes.all(v, v.all(key, key in ['name', 'configMap', 'emptyDir', 'secret']))`},
		onContainers("host-ports", `=(ports): [{=(hostPort): 0}]`, `c.?ports.orValue([]).all(p, p.?hostPort.orValue(0) == 0)`),
		onContainers("privileged", `=(securityContext): {=(privileged): false}`, context+`.?privileged.orValue(false) == false`),
		onContainers("proc-mount", `=(securityContext): {=(procMount): Default}`, context+`.?procMount.orValue('Default') == 'Default'`),
		onContainers("escalation", `securityContext: {allowPrivilegeEscalation: false}`,
			context+`.?allowPrivilegeEscalation == optional.of(false)`),
		onContainers("added-capabilities", `=(securityContext): {=(capabilities): {=(add): [NET_BIND_SERVICE]}}`,
			context+`.?capabilities.?add.orValue([]).all(name, name == 'NET_BIND_SERVICE')`),
		onContainers("dropped-capabilities", `securityContext: {capabilities: {drop: [ALL]}}`,
			`has(c.securityContext) && has(c.securityContext.capabilities) && c.securityContext.capabilities.drop.exists(name, name == 'ALL')`),
		onBoth("host-process", `=(windowsOptions): {=(hostProcess): false}`, `!`+context+`.?windowsOptions.?hostProcess.orValue(false)`),
		onBoth("apparmor", `=(appArmorProfile): {type: "RuntimeDefault | Localhost"}`,
			context+`.?appArmorProfile.?type.orValue('Localhost') != 'Unconfined'`),
		onBoth("seccomp", `=(seccompProfile): {type: "RuntimeDefault | Localhost"}`,
			context+`.?seccompProfile.?type.orValue('Localhost') in ['RuntimeDefault', 'Localhost']`),
		onBoth("selinux-type", `=(seLinuxOptions): {=(type): "container_t | container_init_t"}`,
			context+`.?seLinuxOptions.?type.orValue('container_t') in ['container_t', 'container_init_t']`),
		onBoth("selinux-user", `=(seLinuxOptions): {X(user): "null", X(role): "null"}`,
			`!has(`+context+`.seLinuxOptions.user) && !has(`+context+`.seLinuxOptions.role)`),
		onBoth("root-user", `=(runAsUser): ">0"`, context+`.?runAsUser.orValue(1) > 0`),
		onBoth("non-root", `=(runAsNonRoot): true`, context+`.?runAsNonRoot.orValue(true)`),
	}
}

// PolicyForms names Kyverno's three ways to write a policy.
var PolicyForms = []string{"patterns", "ClusterPolicy with CEL", "ValidatingPolicy"}

// PodSecurityPolicies returns 17 controls after the Pod Security Standards, as Kyverno policies in one of PolicyForms.
func PodSecurityPolicies(form string) (policies []*doc.Value) {
	const clusterPolicy = `{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: %[1]s}, spec: {validationFailureAction: Enforce,
		rules: [{name: %[1]s, match: {any: [{resources: {kinds: [Pod]}}]}, validate: %s}]}}`
	const validatingPolicy = `{apiVersion: policies.kyverno.io/v1, kind: ValidatingPolicy, metadata: {name: %s}, spec: {
		validationActions: [Deny], %s, validations: %s,
		matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}]}}}`
	const variables = `variables: [{name: containers,
		expression: "object.spec.containers + object.spec.?initContainers.orValue([]) + object.spec.?ephemeralContainers.orValue([])"}]`
	for _, c := range controls() {
		message := "message: the Pod breaks the control " + c.name
		tests := fmt.Sprintf("[{expression: %q, %s}]", c.cel, message)
		lists := fmt.Sprintf("containers: [{%[1]s}], =(initContainers): [{%[1]s}], =(ephemeralContainers): [{%[1]s}]", c.container)
		forms := []*doc.Value{
			yaml(clusterPolicy, c.name, "{"+message+", pattern: {spec: {"+strings.Replace(c.spec, "CONTAINERS", lists, 1)+"}}}"),
			yaml(clusterPolicy, c.name, "{cel: {"+variables+", expressions: "+tests+"}}"),
			yaml(validatingPolicy, c.name, variables, tests),
		}
		policies = append(policies, forms[slices.Index(PolicyForms, form)])
	}
	return policies
}

// RestrictedPod is Pod with what PodSecurityPolicies require.
func RestrictedPod(containers int) *doc.Value {
	return withSecurityContext(Pod(containers), yaml(`{allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}`)).
		WithPath([]string{"spec", "securityContext"}, yaml(`{runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}`))
}

package cluster

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/test/library"
)

// It is not parallel, as its PriorityClass and Dragnet's added rights are the whole cluster's.
func TestLibrary(t *testing.T) {
	withoutRules(t)
	ns := newNamespace(t)
	entries, err := library.ReadAdmitting()
	require.NoError(t, err)
	var rules strings.Builder
	for _, e := range entries {
		rules.Write(e.In(ns).JSON())
	}
	ingress := func(namespace, name, host string) string {
		return manifest("networking.k8s.io/v1", "Ingress", "namespace: "+namespace+", name: "+name,
			"spec: {tls: [{hosts: ["+host+"]}], rules: [{host: "+host+"}]}")
	}
	setup := library.Rights + ingress("default", "library", "taken.example.com") +
		manifest("scheduling.k8s.io/v1", "PriorityClass", "name: standard", "value: 1000, preemptionPolicy: Never")
	pipe(t, setup, "apply -f -")
	defer pipe(t, setup, "delete -f -")
	kubectl(t, "label namespace "+ns+" example.com/team=retail")
	pipe(t, podWith(ns, "old", "hostPID: true, "+plainContainer)+deploymentWith(ns, "old", plainContainer), "create -f -")
	pipe(t, deploymentWith(ns, "large", plainContainer), "create -f -")
	kubectl(t, "set resources deployment/large --limits memory=16Gi -n "+ns)

	pipe(t, rules.String(), "create --warnings-as-errors -f -")
	eventually(t, func(c *assert.CollectT) {
		assert.Empty(c, kubectl(c, "get modrules -n "+system, "-o", `go-template={{range .items}}{{$reason := ""}}`+
			`{{with .status}}{{range .conditions}}{{$reason = .reason}}{{end}}{{end}}`+
			`{{if ne $reason "`+v1beta1.ReasonActive+`"}}{{.metadata.name}}: {{$reason}}; {{end}}{{end}}`))
	})
	rejects := func(t *testing.T, object, rule string) {
		t.Helper()
		_, err := try(object, "create -f -")
		require.ErrorContains(t, err, system+"/"+rule+":")
	}

	t.Run("Pods", func(t *testing.T) {
		// The API server's own enforcement confirms that the patched Pod is restricted.
		kubectl(t, "label namespace "+ns+" pod-security.kubernetes.io/enforce=restricted")
		defer kubectl(t, "label namespace "+ns+" pod-security.kubernetes.io/enforce-")
		web := manifest("v1", "Pod", "namespace: "+ns+", name: web, labels: {app.kubernetes.io/name: web}, "+
			"annotations: {example.com/ca-bundle: 'true', example.com/sidecar: 'true'}",
			`spec: {containers: [{name: app, image: 'nginx:1.27', securityContext: {readOnlyRootFilesystem: true},
				resources: {limits: {cpu: 50m}}, readinessProbe: {tcpSocket: {port: 80}}, livenessProbe: {tcpSocket: {port: 80}}}]}`)
		for range 2 {
			pipe(t, web, "apply -f -")
		}
		pod := "pod web -n " + ns
		assert.Equal(t, "standard 1000 Never", get(t, pod, "{.spec['priorityClassName','priority','preemptionPolicy']}"))
		assert.Equal(t, `mirror.example.com/docker/library/nginx:1.27 Always {"cpu":"50m","memory":"128Mi"} HTTP_PROXY`,
			get(t, pod,
				"{.spec.containers[0]['image','imagePullPolicy']} {.spec.containers[0].resources.requests} "+
					"{.spec.containers[0].env[1].name}"))
		assert.Equal(t, "retail 2 injected-ca-bundle",
			get(t, pod, `{.metadata.labels.example\.com/team} {.spec.dnsConfig.options[*].value} {.spec.volumes[*].name}`))
		assert.Equal(t, "log-shipper 512Mi",
			get(t, pod, "{.spec.initContainers[*].name} {.spec.initContainers[*].resources.limits.memory}"))

		kubectl(t, "debug web -n "+ns+" --image busybox:1.37 --profile baseline")
		assert.Equal(t, "mirror.example.com/docker/library/busybox:1.37 false",
			get(t, pod, "{.spec.ephemeralContainers[0].image} {.spec.ephemeralContainers[0].securityContext.allowPrivilegeEscalation}"))

		pipe(t, manifest("v1", "Node", "name: library, labels: {topology.kubernetes.io/zone: north-a}", ""), "create -f -")
		defer kubectl(t, "delete node library")
		require.NoError(t, bind(ns, "web", "library", ""))
		assert.Equal(t, "north-a", get(t, pod, `{.metadata.labels.topology\.kubernetes\.io/zone}`))
	})
	t.Run("old objects stay manageable", func(t *testing.T) {
		kubectl(t, "label pod/old deployment/old still=updatable -n "+ns)
		kubectl(t, "set env deployment/old A=b -n "+ns)
		_, err := try("", "set image deployment/old app=app:2 -n "+ns)
		require.ErrorContains(t, err, system+"/allowed-registries:")
		rejects(t, deploymentWith(ns, "new", "hostPID: true, "+plainContainer), "pss-baseline-host-namespaces")
	})
	t.Run("an old limit may be lowered", func(t *testing.T) {
		kubectl(t, "set resources deployment/large --limits memory=12Gi -n "+ns)
		_, err := try("", "set resources deployment/large --limits memory=13Gi -n "+ns)
		require.ErrorContains(t, err, system+`/max-resources: "container app must not exceed 8Gi memory"`)
	})
	t.Run("lookups", func(t *testing.T) {
		rejects(t, ingress(ns, "thief", "taken.example.com"), "ingress-unique-host")
		pipe(t, ingress(ns, "own", "free.example.com"), "create -f -")
		budget := func(spec string) string {
			return manifest("policy/v1", "PodDisruptionBudget", "namespace: "+ns+", name: old",
				"spec: {selector: {matchLabels: {a: b}}, "+spec+"}")
		}
		// The budget selects both Deployments.
		rejects(t, budget("minAvailable: 2"), "pdb-below-replicas")
		rejects(t, budget("maxUnavailable: 0"), "pdb-allows-eviction")
		pipe(t, budget("maxUnavailable: 1"), "create -f -")
	})
	t.Run("rights and deletion", func(t *testing.T) {
		_, err := try("", "create rolebinding admin --clusterrole cluster-admin --user dev -n "+ns)
		require.ErrorContains(t, err, system+"/rbac-no-cluster-admin:")
		kubectl(t, "create rolebinding admin --clusterrole cluster-admin --group system:masters -n "+ns)

		kubectl(t, "label deployment/old example.com/protected=true -n "+ns)
		_, err = try("", "delete deployment/old -n "+ns)
		require.ErrorContains(t, err, system+"/deletion-protection:")
	})
}

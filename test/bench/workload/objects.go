// Package workload makes the objects and rules of the benchmarks.
package workload

import (
	"fmt"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

const (
	// Namespace holds the rules and the objects.
	Namespace = "bench"

	// Marker is replaced by a counter wherever it stands in a request, so that no two are equal.
	Marker = "00000000"
)

// yaml reads the workload's own text, so an error is a fault in this package.
func yaml(format string, args ...any) *doc.Value {
	v, err := yamldoc.Parse(fmt.Sprintf(format, args...))
	if err != nil {
		panic(err)
	}
	return v
}

// repeat joins format, filled with each number below count, with commas.
func repeat(count int, format string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = strings.ReplaceAll(format, "%d", fmt.Sprint(i))
	}
	return strings.Join(parts, ",")
}

func podSpec(containers int) *doc.Value {
	items := make([]*doc.Value, containers)
	for i := range items {
		items[i] = yaml(`
name: app-%[1]d
image: docker.io/shop/checkout-%[1]d:1.8.`+Marker+`
imagePullPolicy: IfNotPresent
args: ["--listen=:8080", --log-format=json]
ports: [{name: http-%[1]d, containerPort: %[2]d, protocol: TCP}]
env: [%[3]s]
resources: {limits: {cpu: 500m, memory: 512Mi}, requests: {cpu: 100m, memory: 256Mi}}
volumeMounts: [{name: config, mountPath: /etc/app}, {name: tmp, mountPath: /tmp}]
livenessProbe: &probe {httpGet: {path: /healthz, port: %[2]d, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1,
failureThreshold: 3}
readinessProbe: *probe
terminationMessagePath: /dev/termination-log
terminationMessagePolicy: File`, i, 8080+i, repeat(8, "{name: SETTING_%d, value: value-of-setting-%d}"))
	}
	return yaml(`
volumes: [{name: config, configMap: {name: checkout, defaultMode: 420}}, {name: tmp, emptyDir: {}}]
containers: []
restartPolicy: Always
terminationGracePeriodSeconds: 30
dnsPolicy: ClusterFirst
securityContext: {}
schedulerName: default-scheduler
enableServiceLinks: true`).With("containers", doc.NewList(items...))
}

func object(apiVersion, kind string) *doc.Value {
	return yaml(`
kind: %s
apiVersion: %s
metadata:
  name: checkout-%[3]s
  namespace: %s
  labels: {app: checkout, team: team-12, pod-template-hash: "%[3]s"}
  annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}`, kind, apiVersion, Marker, Namespace)
}

// Pod returns a Pod as a user submits it.
func Pod(containers int) *doc.Value {
	return object("v1", "Pod").With("spec", podSpec(containers)).With("status", doc.NewObject())
}

// fields returns the managedFields entry that the API server records for v.
func fields(v *doc.Value) *doc.Value {
	var members []doc.Member
	for _, m := range v.Members() {
		if v.Kind() == doc.Object {
			members = append(members, doc.Member{Key: "f:" + m.Key, Value: fields(m.Value)})
		} else if name := m.Value.Get("name"); name != nil {
			members = append(members, doc.Member{Key: fmt.Sprintf(`k:{"name":%s}`, name.JSON()),
				Value: fields(m.Value).With(".", doc.NewObject())})
		}
	}
	return doc.NewObject(members...)
}

// Review returns the AdmissionReview that creates object or, if update is set, stores it again.
func Review(object *doc.Value, update bool) []byte {
	owned := object.Without("kind").Without("apiVersion").Without("status").
		With("metadata", object.Get("metadata").Without("name").Without("namespace"))
	entry := yaml(`{manager: kube-controller-manager, operation: Update, apiVersion: v1, time: "2026-01-01T00:00:00Z",
		fieldsType: FieldsV1}`)
	object = object.WithPath([]string{"metadata", "managedFields"}, doc.NewList(entry.With("fieldsV1", fields(owned))))
	kind := object.Get("kind").Text()
	request := yaml(`
uid: %[1]s-5c1e-4b7a-9d55-3f0c6a1d2e4b
kind: &kind {group: "", version: v1, kind: %[2]s}
resource: &resource {group: "", version: v1, resource: %[3]ss}
requestKind: *kind
requestResource: *resource
name: checkout-%[1]s
namespace: %[4]s
operation: CREATE
userInfo: {username: deployer, groups: ["system:authenticated"]}
object: null
oldObject: null
dryRun: false
options: {kind: CreateOptions, apiVersion: meta.k8s.io/v1}`, Marker, kind, strings.ToLower(kind), Namespace).With("object", object)
	if update {
		request = request.With("operation", doc.NewString("UPDATE")).With("oldObject", object)
	}
	return yaml(`{kind: AdmissionReview, apiVersion: admission.k8s.io/v1}`).With("request", request).JSON()
}

package guard_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/kube/guard"
	"dragnet/core/kube/schema"
	"dragnet/core/yamldoc"
)

const (
	pod        = "apiVersion: v1, kind: Pod"
	configMap  = "apiVersion: v1, kind: ConfigMap"
	service    = "apiVersion: v1, kind: Service"
	volume     = "apiVersion: v1, kind: PersistentVolume"
	deployment = "apiVersion: apps/v1, kind: Deployment"
	replicaSet = "apiVersion: apps/v1, kind: ReplicaSet"
	custom     = "apiVersion: example.com/v1, kind: Pod"

	ownedReplicaSet = replicaSet + ", metadata: {ownerReferences: [{apiVersion: apps/v1, kind: Deployment, controller: true}]}"
	deleted         = "deletionTimestamp: '2024-05-01T10:00:00Z'"
)

// object joins fields in flow style.
func object(t *testing.T, fields ...string) *doc.Value {
	t.Helper()
	v, err := yamldoc.Parse("{" + strings.Join(fields, ", ") + "}")
	require.NoError(t, err, fields)
	return v
}

func assertSameJSON(t *testing.T, want, got *doc.Value) {
	t.Helper()
	assert.JSONEq(t, string(want.JSON()), string(got.JSON()))
}

func definitionOf(object *doc.Value) *schema.Definition {
	return new(schema.DefinitionOf(object.Get("apiVersion").Text(), object.Get("kind").Text()))
}

func TestCheck(t *testing.T) {
	const two = "spec: {containers: [{name: a, image: v1}, {name: b, image: v1}]}"
	debug := func(containers string) string { return "spec: {ephemeralContainers: [" + containers + "]}" }
	// An empty requested is the stored object, and an empty want the patched one.
	for name, test := range map[string]struct{ kind, stored, requested, patched, want, frozen string }{
		"a Pod's labels may change": {kind: pod, stored: "spec: {}", patched: "metadata: {labels: {a: b}}, spec: {}"},
		"its spec may not":          {kind: pod, stored: "spec: {hostname: a}", patched: "spec: {hostname: b}", frozen: "/spec/hostname"},
		"nor its AppArmor annotations": {
			kind: pod, stored: "metadata: {}",
			patched: "metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/a: b}}",
			frozen:  "/metadata/annotations/container.apparmor.security.beta.kubernetes.io~1a",
		},
		"a value that is stored alike is no change": {
			kind: pod, stored: "spec: {overhead: {cpu: 500m}}", patched: "spec: {overhead: {cpu: 0.5}, hostPID: false}",
		},
		"a kind of another group is not frozen": {kind: custom, stored: "spec: {hostname: a}", patched: "spec: {hostname: b}"},
		"no object is renamed": {
			kind: custom, stored: "metadata: {name: a}", patched: "metadata: {name: b}", frozen: "/metadata/name",
		},
		"no selector is removed": {
			kind: deployment, stored: "spec: {selector: {matchLabels: {a: b}}}", patched: "spec: {}", frozen: "/spec/selector",
		},
		"no container is restarted": {
			kind: pod, stored: two, patched: strings.ReplaceAll(two, "v1", "m/v1"), frozen: "/spec/containers/0/image",
		},
		"only the image that the request changes is patched": {
			kind: pod, stored: two,
			requested: "spec: {containers: [{name: a, image: v2}, {name: b, image: v1}]}",
			patched:   "spec: {containers: [{name: a, image: m/v2}, {name: b, image: m/v1}]}",
			want:      "spec: {containers: [{name: a, image: m/v2}, {name: b, image: v1}]}",
		},
		"a toleration may be added": {
			kind: pod, stored: "spec: {tolerations: [{key: a}]}", patched: "spec: {tolerations: [{key: b}, {key: a}]}",
		},
		"and not replaced": {
			kind: pod, stored: "spec: {tolerations: [{key: a}]}", patched: "spec: {tolerations: [{key: b}]}", frozen: "/spec/tolerations",
		},
		"a deadline may shrink": {kind: pod, stored: "spec: {activeDeadlineSeconds: 5}", patched: "spec: {activeDeadlineSeconds: 4}"},
		"a gate may be removed": {kind: pod, stored: "spec: {schedulingGates: [{name: a}]}", patched: "spec: {}"},
		"and not added": {
			kind: pod, stored: "spec: {}", patched: "spec: {schedulingGates: [{name: a}]}", frozen: "/spec/schedulingGates",
		},
		"a new debug container may be patched": {
			kind: pod, stored: debug("{name: a}"), requested: debug("{name: a}, {name: b}"),
			patched: debug("{name: a}, {name: b, tty: true}"),
		},
		"but not together with an old one": {
			kind: pod, stored: debug("{name: a}"), requested: debug("{name: a}, {name: b}"),
			patched: debug("{name: a, tty: true}, {name: b, tty: true}"), frozen: "/spec/ephemeralContainers",
		},
		"a volume may grow": {kind: volume, stored: "spec: {capacity: {storage: 1}}", patched: "spec: {capacity: {storage: 2}}"},
		"a Service keeps its address": {
			kind: service, stored: "spec: {clusterIP: a}", patched: "spec: {clusterIP: b}", frozen: "/spec/clusterIP",
		},
		"unless its type changes": {
			kind: service, stored: "spec: {type: ExternalName}", requested: "spec: {type: ClusterIP}",
			patched: "spec: {type: ClusterIP, clusterIP: b}",
		},
		"a deleted object gets no finalizer": {
			kind: configMap, stored: "metadata: {" + deleted + "}", patched: "metadata: {finalizers: [a], " + deleted + "}",
			frozen: "/metadata/finalizers",
		},
	} {
		t.Run(name, func(t *testing.T) {
			requested := object(t, test.kind, cmp.Or(test.requested, test.stored))
			update := guard.NewUpdate(requested, object(t, test.kind, test.stored), definitionOf(requested))
			allowed, frozen := update.Check(requested, object(t, test.kind, test.patched))
			assert.Equal(t, test.frozen, frozen.String())
			if test.frozen == "" {
				assertSameJSON(t, object(t, test.kind, cmp.Or(test.want, test.patched)), allowed)
			}
		})
	}
}

func TestWithoutReplicaSetPatch(t *testing.T) {
	const requested, patched = "spec: {selector: a, template: a}", "spec: {selector: b, template: b, replicas: 2}"
	ownedBy := func(owner string) string { return replicaSet + ", metadata: {ownerReferences: [{" + owner + "}]}" }
	for kind, want := range map[string]string{
		ownedReplicaSet: "spec: {selector: a, template: a, replicas: 2}",

		pod:        patched,
		replicaSet: patched,

		ownedBy("apiVersion: apps/v1, kind: Deployment"):                          patched,
		ownedBy("apiVersion: example.com/v1, kind: Deployment, controller: true"): patched,
	} {
		t.Run(kind, func(t *testing.T) {
			assertSameJSON(t, object(t, kind, want), guard.WithoutReplicaSetPatch(object(t, kind, requested), object(t, kind, patched)))
		})
	}
}

func TestCheckHoldsBackExactlyTheChangesOfFrozenFields(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := object(t, "a: a, b: 1, c: [a], d: [a, b], e: {a: b}, f: {a: c, d: e}, g: [{name: a}], h: [{name: a, v: 1}, {name: b}]")
	edit := func(v *doc.Value, paths []string) *doc.Value {
		for range 1 + random.IntN(3) {
			var value *doc.Value // nil removes the field
			if random.IntN(5) > 0 {
				value = values.At(random.IntN(values.Len()))
			}
			v = v.WithPath(strings.Split(paths[random.IntN(len(paths))], "."), value)
		}
		return v
	}
	free := []string{"metadata.labels", "status"}
	for _, test := range []struct {
		kind   string
		frozen []string
	}{
		{pod + ", spec: {}", []string{"spec.containers", "spec.volumes", "spec.hostname", "metadata.name"}},
		{deployment, []string{"spec.selector", "metadata.uid"}},
		{configMap + ", immutable: true", []string{"data", "binaryData"}},
		{"apiVersion: batch/v1, kind: Job", []string{"spec.template", "spec.completions"}},
		{"apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding", []string{"roleRef"}},
	} {
		for range 500 {
			stored := edit(object(t, test.kind), test.frozen)
			requested := edit(stored, free)
			patched := edit(edit(requested, test.frozen), free)
			_, frozen := guard.NewUpdate(requested, stored, definitionOf(stored)).Check(requested, patched)
			changed := slices.ContainsFunc(test.frozen, func(path string) bool {
				keys := strings.Split(path, ".")
				return !doc.Equal(stored.Get(keys...), patched.Get(keys...))
			})
			require.Equal(t, changed, frozen != nil, "stored %s, patched %s", stored.JSON(), patched.JSON())
		}
	}
}

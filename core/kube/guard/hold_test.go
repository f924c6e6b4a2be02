package guard_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/kube/guard"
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

func TestHoldOnUpdate(t *testing.T) {
	// An empty requested is the stored object, and an empty want the patched one.
	for name, test := range map[string]struct{ kind, stored, requested, patched, want string }{
		"a Pod's labels may change, but not its spec": {
			kind:    pod,
			stored:  "metadata: {}, spec: {hostname: a}",
			patched: "metadata: {labels: {a: b}}, spec: {hostname: b, subdomain: c}",
			want:    "metadata: {labels: {a: b}}, spec: {hostname: a}",
		},
		"a kind of another group is not frozen": {
			kind: custom, stored: "spec: {hostname: a}", patched: "spec: {hostname: b}",
		},
		"no object is renamed": {
			kind: custom, stored: "metadata: {name: a}", patched: "metadata: {name: b, namespace: c}", want: "metadata: {name: a}",
		},
		"a removed field comes back": {
			kind:    deployment,
			stored:  "spec: {selector: {matchLabels: {a: b}}, replicas: 1}",
			patched: "spec: {replicas: 2}",
			want:    "spec: {selector: {matchLabels: {a: b}}, replicas: 2}",
		},
		"what a rule puts back is taken from the stored object": {
			kind: pod, stored: "spec: {hostname: old}", requested: "spec: {}", patched: "spec: {hostname: new}",
			want: "spec: {hostname: old}",
		},
		"only the image that the request changes is patched": {
			kind:      pod,
			stored:    "spec: {containers: [{name: a, image: v1}, {name: b, image: v1}]}",
			requested: "spec: {containers: [{name: a, image: v2}, {name: b, image: v1}]}",
			patched:   "spec: {containers: [{name: a, image: mirror/v2, tty: true}, {name: b, image: mirror/v1}]}",
			want:      "spec: {containers: [{name: a, image: mirror/v2}, {name: b, image: v1}]}",
		},
		"no container is added beside a new image": {
			kind:      pod,
			stored:    "spec: {containers: [{name: a, image: v1}]}",
			requested: "spec: {containers: [{name: a, image: v2}]}",
			patched:   "spec: {containers: [{name: sidecar}, {name: a, image: v2}]}",
			want:      "spec: {containers: [{name: a, image: v2}]}",
		},
		"a container that is injected again stays as stored": {
			kind:      pod,
			stored:    "spec: {containers: [{name: a}, {name: sidecar, image: v1}]}",
			requested: "spec: {containers: [{name: a}]}",
			patched:   "spec: {containers: [{name: a}, {name: sidecar, image: v2}]}",
			want:      "spec: {containers: [{name: a}, {name: sidecar, image: v1}]}",
		},
		"items without names are matched by position": {
			kind: pod, stored: "spec: {list: [a, b]}", requested: "spec: {list: [a, c]}", patched: "spec: {list: [p, q]}",
			want: "spec: {list: [a, q]}",
		},
		"so are items that share a name": {
			kind:      pod,
			stored:    "spec: {list: [{name: a, v: 1}, {name: a, v: 2}]}",
			requested: "spec: {list: [{name: a, v: 1}, {name: a, v: 3}]}",
			patched:   "spec: {list: [{name: a, v: 8}, {name: a, v: 9}]}",
			want:      "spec: {list: [{name: a, v: 1}, {name: a, v: 9}]}",
		},
		"a list of the stored length does not grow": {
			kind: pod, stored: "spec: {list: [a]}", requested: "spec: {list: [b]}", patched: "spec: {list: [b, c]}",
			want: "spec: {list: [b]}",
		},
		"a list that the request shortens keeps its patch": {
			kind: pod, stored: "spec: {list: [a, b]}", requested: "spec: {list: [a]}", patched: "spec: {list: [a, b]}",
		},
		"a toleration may be added": {
			kind: pod, stored: "spec: {tolerations: [{key: a}]}", patched: "spec: {tolerations: [{key: b}, {key: a}]}",
		},
		"but not replaced": {
			kind: pod, stored: "spec: {tolerations: [{key: a}]}", patched: "spec: {tolerations: [{key: b}]}",
			want: "spec: {tolerations: [{key: a}]}",
		},
		"a deadline may be set": {
			kind: pod, stored: "spec: {}", patched: "spec: {activeDeadlineSeconds: 60}",
		},
		"a deadline may be shortened": {
			kind: pod, stored: "spec: {activeDeadlineSeconds: 60}", patched: "spec: {activeDeadlineSeconds: 59}",
		},
		"a deadline may not be extended": {
			kind: pod, stored: "spec: {activeDeadlineSeconds: 60}", patched: "spec: {activeDeadlineSeconds: 61}",
			want: "spec: {activeDeadlineSeconds: 60}",
		},
		"a deadline may not be removed": {
			kind: pod, stored: "spec: {activeDeadlineSeconds: 60}", patched: "spec: {}", want: "spec: {activeDeadlineSeconds: 60}",
		},
		"a volume's class may change, but not its source": {
			kind:    volume,
			stored:  "spec: {storageClassName: a, hostPath: {path: /a}}",
			patched: "spec: {storageClassName: b, hostPath: {path: /b}}",
			want:    "spec: {storageClassName: b, hostPath: {path: /a}}",
		},
		"immutable data stays": {
			kind: configMap, stored: "immutable: true, data: {a: b}", patched: "data: {a: c}", want: "immutable: true, data: {a: b}",
		},
		"data that only becomes immutable may change": {
			kind: configMap, stored: "data: {a: b}", requested: "immutable: true, data: {a: b}", patched: "immutable: true, data: {a: c}",
		},
		"a Service keeps its address": {
			kind: service, stored: "spec: {type: ClusterIP, clusterIP: a}", patched: "spec: {type: ClusterIP, clusterIP: b}",
			want: "spec: {type: ClusterIP, clusterIP: a}",
		},
		"unless the request changes its type": {
			kind: service, stored: "spec: {type: ExternalName}", requested: "spec: {type: ClusterIP}",
			patched: "spec: {type: ClusterIP, clusterIP: b}",
		},
		"a finalizer may be added": {
			kind: configMap, stored: "metadata: {}", patched: "metadata: {finalizers: [a]}",
		},
		"but not during deletion": {
			kind:    configMap,
			stored:  "metadata: {finalizers: [a], " + deleted + "}",
			patched: "metadata: {finalizers: [a, b], " + deleted + "}",
			want:    "metadata: {finalizers: [a], " + deleted + "}",
		},
		"a Deployment's ReplicaSet keeps its template": {
			kind: ownedReplicaSet, stored: "spec: {template: a}", patched: "spec: {template: b, replicas: 2}",
			want: "spec: {template: a, replicas: 2}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			requested := object(t, test.kind, cmp.Or(test.requested, test.stored))
			held := guard.Hold(requested, object(t, test.kind, test.patched), object(t, test.kind, test.stored))
			assertSameJSON(t, object(t, test.kind, cmp.Or(test.want, test.patched)), held)
		})
	}
}

func TestHoldOnCreate(t *testing.T) {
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
			assertSameJSON(t, object(t, kind, want), guard.Hold(object(t, kind, requested), object(t, kind, patched), nil))
		})
	}
}

func TestHoldNeverChangesAFrozenField(t *testing.T) {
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
			held := guard.Hold(requested, patched, stored)
			example := fmt.Sprintf("stored %s, patched %s, held %s", stored.JSON(), patched.JSON(), held.JSON())
			for _, path := range test.frozen {
				keys := strings.Split(path, ".")
				require.True(t, doc.Equal(stored.Get(keys...), held.Get(keys...)), "%s has changed: %s", path, example)
			}
			for _, path := range free {
				keys := strings.Split(path, ".")
				require.True(t, doc.Equal(patched.Get(keys...), held.Get(keys...)), "%s has lost its patch: %s", path, example)
			}
		}
	}
}

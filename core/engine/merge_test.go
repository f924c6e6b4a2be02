package engine_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
)

func TestMergeAndDefault(t *testing.T) {
	const widget = `{apiVersion: a.io/v1, kind: W, spec: %s}`
	for _, c := range []struct{ name, object, operation, want string }{
		{"a list without a key is replaced", pod(`{containers: [{name: a, args: [x]}]}`),
			`op: merge, path: /spec, value: {containers: [{name: a, args: [z, 1]}]}`, `{containers: [{name: a, args: [z, "1"]}]}`},
		{"but not by default", pod(`{containers: [{name: a, args: [x]}]}`),
			`op: default, path: /spec, value: {containers: [{name: a, args: [z], tty: true}]}`, `{containers: [{name: a, args: [x],
				tty: true}]}`},
		{"false, 0 and empty text are set, and null is not", pod(`{hostPID: false, priority: 0, hostname: "", subdomain: null}`),
			`op: default, path: /spec, value: {hostPID: true, priority: 1, hostname: h, subdomain: s}`, `{hostPID: false, priority: 0,
				hostname: "", subdomain: s}`},
		{"keys come from the types", pod(`{containers: [{name: a, volumeMounts: [{name: v, mountPath: /a}]}]}`),
			`op: merge, path: /spec/containers/0/volumeMounts, value: [{name: v, mountPath: /b}, {mountPath: /a, readOnly: true}]`,
			`{containers: [{name: a, volumeMounts: [{name: v, mountPath: /a, readOnly: true}, {name: v, mountPath: /b}]}]}`},
		{"a port is one for each protocol", pod(`{containers: [{ports: [{containerPort: 53, protocol: TCP}]}]}`),
			`op: merge, path: /spec/containers/0/ports, value: [{containerPort: 53, protocol: UDP}, {containerPort: 53, name: t}]`,
			`{containers: [{ports: [{containerPort: 53, protocol: TCP, name: t}, {containerPort: 53, protocol: UDP}]}]}`},
		{"merge replaces another source", pod(`{volumes: [{name: v, hostPath: {path: /}}],
			containers: [{name: a, env: [{name: E, valueFrom: {}}]}]}`),
			`op: merge, path: /spec, value: {volumes: [{name: v, emptyDir: {}}], containers: [{name: a, env: [{name: E, value: x}]}]}`,
			`{volumes: [{name: v, emptyDir: {}}], containers: [{name: a, env: [{name: E, value: x}]}]}`},
		{"also within valueFrom, and in every variable of the name",
			pod(`{containers: [{env: [{name: E, valueFrom: {fieldRef: {}}}, {name: E, value: x}]}]}`),
			`op: merge, path: /spec/containers/0/env, value: [{name: E, valueFrom: {secretKeyRef: {key: k}}}]`,
			`{containers: [{env: [{name: E, valueFrom: {secretKeyRef: {key: k}}}, {name: E, valueFrom: {secretKeyRef: {key: k}}}]}]}`},
		{"and where the path names the item", pod(`{containers: [{env: [{name: E, value: x}]}]}`),
			`op: merge, path: /spec/containers/0/env/0, value: {valueFrom: {}}`, `{containers: [{env: [{name: E, valueFrom: {}}]}]}`},
		{"the JSON of something missing deletes nothing", pod(`{nodeSelector: {a: b}}`),
			`op: merge, path: /spec, value: 'nodeSelector: {{ toJson .Target.nope }}'`, `{nodeSelector: {a: b}}`},
		{"default keeps it", pod(`{containers: [{env: [{name: E, valueFrom: {}}]}]}`),
			`op: default, path: /spec/containers/0/env, value: [{name: E, value: x}]`, `{containers: [{env: [{name: E, valueFrom: {}}]}]}`},
		{"a dash merges an item into the list", pod(`{containers: [{name: a}]}`),
			`op: merge, path: /spec/containers/-, value: {name: b}`, `{containers: [{name: a}, {name: b}]}`},
		{"a deletion creates nothing", pod(`{}`), `op: merge, path: /, value: {spec: {nodeSelector: {a: null}}}`, `{}`},
		{"a string value is YAML", pod(`{}`), `op: merge, select: $.spec, path: ., value: 'priority: {{ add 1 1 }}'`, `{priority: 2}`},
		{"named items of a custom resource", fmt.Sprintf(widget, `{l: [{name: a, x: 1}]}`),
			`op: merge, path: /spec/l, value: [{name: b}, {name: a, z: 2}]`, `{l: [{name: a, x: 1, z: 2}, {name: b}]}`},
		{"unless one has no name", fmt.Sprintf(widget, `{l: [{name: a}, {x: 1}]}`), `op: merge, path: /spec/l, value: [{name: b}]`,
			`{l: [{name: b}]}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			result, patched := admit(t, rulesOf(t, `{patch: [{`+c.operation+`}]}`), create(t, c.object))
			assert.Empty(t, result.Warnings)
			requireSame(t, parse(t, c.want), patched.Get("spec"))
		})
	}

	result, _ := admit(t, rulesOf(t, `{patch: [{op: merge, path: /spec, value: {containers: [{name: a, tty: "yes"}]}}]}`),
		create(t, pod(`{}`)))
	assert.Equal(t, []string{"ModRule team/r0 was skipped: spec.patch[0]: merge /spec: containers: item 0: tty: " +
		"the field takes a boolean, but the value is a string"}, result.Warnings)
}

// spec draws from the fields of a pod spec, so that the same values also serve a custom resource.
func (d dice) spec(nulls bool) *doc.Value {
	maybe := func(v *doc.Value) *doc.Value {
		if nulls && d.IntN(8) == 0 {
			return doc.NewNull()
		}
		return pick(d, v, v, nil)
	}
	word := func() *doc.Value { return doc.NewString(pick(d, "a", "b", "c")) }
	list := func(item func() *doc.Value) *doc.Value {
		items := make([]*doc.Value, d.IntN(4))
		for i := range items {
			items[i] = item()
		}
		return maybe(doc.NewList(items...))
	}
	named := func() *doc.Value { return doc.NewObject().With("name", pick(d, word(), word(), word(), maybe(word()))) }
	return doc.NewObject().
		With("nodeSelector", maybe(doc.NewObject().With("a", maybe(word())).With("b", maybe(word())))).
		With("free", maybe(d.value(3))).
		With("tolerations", list(func() *doc.Value { return doc.NewObject().With("key", maybe(word())).With("value", maybe(word())) })).
		With("volumes", list(func() *doc.Value { return named().With(pick(d, "emptyDir", "hostPath"), maybe(doc.NewObject())) })).
		With("containers", list(func() *doc.Value {
			return named().With("image", maybe(word())).With("args", list(word)).
				With("env", list(func() *doc.Value {
					return pick(d, named().With("value", maybe(word())), named().With("valueFrom", doc.NewObject()))
				}))
		}))
}

// keeps reports whether everything that is set in before is still there in after.
func keeps(before, after *doc.Value) bool {
	for i, m := range before.Members() {
		counterpart := after.At(i)
		if before.Kind() == doc.Object {
			counterpart = after.Get(m.Key)
		}
		if !keeps(m.Value, counterpart) {
			return false
		}
	}
	return !before.IsSet() || before.Kind() == after.Kind() && before.Text() == after.Text()
}

func TestMergeAndDefaultAreIdempotent(t *testing.T) {
	changed := 0
	for seed := range uint64(3000) {
		d := dice{rand.New(rand.NewPCG(seed, 3))}
		op := pick(d, "merge", "default")
		rules := rulesOf(t, fmt.Sprintf(`{patch: [{op: %s, path: /spec, value: %s}]}`, op, d.spec(true).JSON()))
		req := create(t, pick(d, `{apiVersion: v1, kind: Pod}`, `{apiVersion: a.io/v1, kind: W}`))
		req.Object = req.Object.With("spec", d.spec(false))
		before := req.Object

		first, once := admit(t, rules, req)
		require.Empty(t, first.Warnings, "seed %d", seed)
		require.True(t, op == "merge" || keeps(before, once), "seed %d", seed)
		changed += min(len(first.Patch), 1)

		req.Object = once
		second, _ := admit(t, rules, req)
		require.Equal(t, "[]", string(second.Patch.JSON()), "seed %d: %s after %s on %s", seed, op, first.Patch.JSON(), before.JSON())
	}
	assert.Greater(t, changed, 2000)
}

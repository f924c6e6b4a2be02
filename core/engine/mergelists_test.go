package engine_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/simulate"
)

const (
	widget     = `apiVersion: a.io/v1, kind: Widget`
	deployment = `apiVersion: apps/v1, kind: Deployment`
	barePod    = `apiVersion: v1, kind: Pod`
)

// requirePatch also requires that a second run changes nothing.
func requirePatch(t *testing.T, req *engine.Request, operation string, want *doc.Value) {
	t.Helper()
	rules := rulesOf(t, `{patch: [{`+operation+`}]}`)
	result, patched := admit(t, rules, req)
	require.Empty(t, result.Warnings)
	requireSame(t, want, patched)
	req.Object = patched
	again, _ := admit(t, rules, req)
	require.Empty(t, again.Patch)
}

func TestAMergeKeepsTheOtherItemsAndNeverCombinesAUnion(t *testing.T) {
	container := func(fields string) string { return `spec: {containers: [{name: a, ` + fields + `}]}` }
	const first = `path: /spec/containers/0/`
	// An empty want is the given object.
	for name, c := range map[string]struct{ kind, given, operation, want string }{
		"an argument": {barePod, container(`args: [a]`), `op: merge, ` + first + `args/-, value: 1`, container(`args: [a, "1"]`)},
		"a source of variables": {barePod, container(`envFrom: [{secretRef: {name: a}}]`),
			`op: default, ` + first + `envFrom/-, value: {secretRef: {name: b}}`,
			container(`envFrom: [{secretRef: {name: a}}, {secretRef: {name: b}}]`)},
		"the first item": {barePod, container(`tty: true`), `op: merge, ` + first + `args/-, value: b`, container(`tty: true, args: [b]`)},
		"an item that has got its defaults": {`apiVersion: networking.k8s.io/v1, kind: NetworkPolicy`,
			`spec: {egress: [{ports: [{port: 53, protocol: TCP}]}]}`, `op: merge, path: /spec/egress/-, value: {ports: [{port: 53}], to: []}`, ``},
		"an item that is part of another": {`apiVersion: networking.k8s.io/v1, kind: NetworkPolicy`,
			`spec: {egress: [{to: [{namespaceSelector: {}, podSelector: {}}]}]}`, `op: merge, path: /spec/egress/0/to/-, value: {podSelector: {}}`,
			`spec: {egress: [{to: [{namespaceSelector: {}, podSelector: {}}, {podSelector: {}}]}]}`},
		"an item of a custom resource": {widget, `spec: {hosts: [{id: a}]}`, `op: merge, path: /spec/hosts/-, value: {name: b}`,
			`spec: {hosts: [{id: a}, {name: b}]}`},
		"a reference to an object of the same name": {widget, `spec: {to: [{kind: Service, name: web}]}`,
			`op: merge, path: /spec/to/-, value: {kind: Secret, name: web}`, `spec: {to: [{kind: Service, name: web}, {kind: Secret, name: web}]}`},
		"another port of a backend": {widget, `spec: {backendRefs: [{name: a, port: 1}]}`,
			`op: merge, path: /spec/backendRefs, value: [{name: a, port: 2}]`, `spec: {backendRefs: [{name: a, port: 1}, {name: a, port: 2}]}`},
		"names that repeat": {widget, `spec: {list: [{name: a, v: 1}, {name: a, v: 2}]}`, `op: merge, path: /spec/list/-, value: {name: a, v: 3}`,
			`spec: {list: [{name: a, v: 1}, {name: a, v: 2}, {name: a, v: 3}]}`},
		"a name for an address": {barePod, `spec: {hostAliases: [{ip: a, hostnames: [b]}]}`,
			`op: merge, path: /spec/hostAliases/-, value: {ip: a, hostnames: [c]}`, `spec: {hostAliases: [{ip: a, hostnames: [b, c]}]}`},
		"a port by its name": {barePod, container(`ports: [{name: http, containerPort: 80}]`),
			`op: merge, ` + first + `ports, value: [{name: http, hostPort: 80}]`,
			container(`ports: [{name: http, containerPort: 80, hostPort: 80}]`)},
		"finalizers": {barePod, `metadata: {finalizers: [a]}`, `op: merge, path: /metadata, value: {finalizers: [b]}`,
			`metadata: {finalizers: [a, b]}`},
		"pull secrets": {`apiVersion: v1, kind: ServiceAccount`, `imagePullSecrets: [{name: a}]`,
			`op: merge, path: /imagePullSecrets, value: [{name: b}]`, `imagePullSecrets: [{name: a}, {name: b}]`},
		"DNS options": {barePod, `spec: {dnsConfig: {options: [{name: edns0}, {name: ndots, value: "5"}]}}`,
			`op: merge, path: /spec/dnsConfig/options, value: [{name: ndots, value: 2}]`,
			`spec: {dnsConfig: {options: [{name: edns0}, {name: ndots, value: "2"}]}}`},
		"subjects of one name": {`apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding`,
			`subjects: [{kind: ServiceAccount, name: a, namespace: x}]`,
			`op: merge, path: /subjects, value: [{kind: ServiceAccount, name: a, namespace: z}, {kind: User, name: a}]`,
			`subjects: [{kind: ServiceAccount, name: a, namespace: x}, {kind: ServiceAccount, name: a, namespace: z}, {kind: User, name: a}]`},
		"claim templates": {`apiVersion: apps/v1, kind: StatefulSet`, `spec: {volumeClaimTemplates: [{metadata: {name: a}}]}`,
			`op: merge, path: /spec/volumeClaimTemplates, value: [{metadata: {name: b}}]`,
			`spec: {volumeClaimTemplates: [{metadata: {name: a}}, {metadata: {name: b}}]}`},
		"a pod template in a custom resource": {widget,
			`spec: {head: {spec: {tolerations: [{key: a}], containers: [{name: a, volumeMounts: [{name: v, mountPath: /a}]}]}}}`,
			`op: merge, path: /spec/head/spec, value: {tolerations: [{key: b}],
				containers: [{name: a, env: [{name: E, value: 1}], volumeMounts: [{name: v, mountPath: /b}]}]}`,
			`spec: {head: {spec: {tolerations: [{key: a}, {key: b}],
				containers: [{name: a, env: [{name: E, value: "1"}], volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /b}]}]}}}`},
		"a field that only has the name of a Pod's": {widget, `spec: {}`, `op: merge, path: /spec, value: {containers: 3, env: {A: 1}}`,
			`spec: {containers: 3, env: {A: 1}}`},

		"a default beside another handler": {barePod, container(`livenessProbe: {exec: {}}`),
			`op: default, ` + first + `livenessProbe, value: {tcpSocket: {port: 1}, periodSeconds: 5}`,
			container(`livenessProbe: {exec: {}, periodSeconds: 5}`)},
		"a path into another handler": {barePod, container(`livenessProbe: {exec: {}}`),
			`op: default, ` + first + `livenessProbe/tcpSocket/port, value: 1`, ``},
		"a merge takes its place": {barePod, container(`lifecycle: {preStop: {exec: {}}}`),
			`op: merge, ` + first + `lifecycle/preStop/sleep/seconds, value: 5`, container(`lifecycle: {preStop: {sleep: {seconds: 5}}}`)},
		"also within an item": {widget, container(`startupProbe: {grpc: {port: 1}}`),
			`op: merge, path: /spec/containers, value: [{name: a, startupProbe: {exec: {}}}]`, container(`startupProbe: {exec: {}}`)},
		"deleting a member leaves the others": {barePod, container(`livenessProbe: {exec: {}}`),
			`op: merge, ` + first + `livenessProbe, value: {grpc: null}`, ``},
		"another profile": {barePod, container(`securityContext: {appArmorProfile: {type: Localhost, localhostProfile: p}}`),
			`op: merge, ` + first + `securityContext/appArmorProfile/type, value: RuntimeDefault`,
			container(`securityContext: {appArmorProfile: {type: RuntimeDefault}}`)},
		"a default profile": {barePod, `spec: {securityContext: {seccompProfile: {type: Unconfined}}}`,
			`op: default, path: /spec/securityContext/seccompProfile, value: {localhostProfile: p, type: Localhost}`, ``},
		"another strategy": {deployment, `spec: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}}`,
			`op: merge, path: /spec, value: {strategy: {type: Recreate}}`, `spec: {strategy: {type: Recreate}}`},
		"the settings of another strategy": {deployment, `spec: {strategy: {type: Recreate}}`,
			`op: merge, path: /spec/strategy/rollingUpdate, value: {maxSurge: 1}`,
			`spec: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}}`},
		"a budget": {`apiVersion: policy/v1, kind: PodDisruptionBudget`, `spec: {minAvailable: 1}`,
			`op: default, path: /spec/maxUnavailable, value: 1`, ``},
	} {
		t.Run(name, func(t *testing.T) {
			want := parse(t, `{`+c.kind+`, `+cmp.Or(c.want, c.given)+`}`)
			requirePatch(t, create(t, `{`+c.kind+`, `+c.given+`}`), c.operation, want)
		})
	}
}

const widgetCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: a.io
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      subresources: {scale: {specReplicasPath: .spec.instances}}
      schema:
        openAPIV3Schema:
          properties:
            spec:
              x-kubernetes-validations: [{rule: has(self.size) == has(oldSelf.size)}]
              properties:
                class: {x-kubernetes-validations: [{rule: self == oldSelf}]}
                zones: {x-kubernetes-list-type: set, items: {type: string}}
                listeners:
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [port, protocol]
                  items: {properties: {protocol: {default: TCP}, name: {x-kubernetes-validations: [{rule: self == oldSelf}]}}}
`

func withWidgets(t *testing.T, req *engine.Request, objects ...*doc.Value) *engine.Request {
	known := simulate.NewCluster(append(objects, parse(t, widgetCRD)), "team")
	req.Cluster, req.Workloads = known, known
	return req
}

func TestACustomResourceMergesByTheKeysOfItsCRD(t *testing.T) {
	const given = `{` + widget + `, spec: {zones: [a], listeners: [{port: 1, protocol: TCP, name: x}]}}`
	const operation = `op: merge, path: /spec, value: {zones: [b], listeners: [{port: 1, tls: true}, {port: 2, name: x}]}`
	requirePatch(t, withWidgets(t, create(t, given)), operation,
		parse(t, `{`+widget+`, spec: {zones: [a, b], listeners: [{port: 1, protocol: TCP, name: x, tls: true}, {port: 2, name: x}]}}`))

	withoutCRD := create(t, given)
	withoutCRD.AnyKind = false
	result, _ := admit(t, rulesOf(t, `{match: [{select: $.kind, matchValue: Widget}], patch: [{`+operation+`}]}`), withoutCRD)
	assert.ErrorContains(t, result.Missing, "the CustomResourceDefinition of Widget.a.io is needed")
}

package schema_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/kube/schema"
	"dragnet/core/yamldoc"
)

func TestForms(t *testing.T) {
	for _, test := range []struct {
		apiVersion, kind, path string
		want                   schema.Form
	}{
		{"v1", "Pod", "", schema.Struct},
		{"v1", "Pod", "kind", schema.String},
		{"v1", "Pod", "metadata.labels", schema.Map},
		{"v1", "Pod", "metadata.creationTimestamp", schema.Time},
		{"v1", "Pod", "metadata.managedFields.0.fieldsV1", schema.Unknown},
		{"v1", "Pod", "spec.containers", schema.List},
		{"v1", "Pod", "spec.hostNetwork", schema.Bool},
		{"v1", "Pod", "spec.hostnetwork", schema.Unknown},
		{"v1", "Pod", "spec.metadata.labels", schema.Unknown},
		{"v1", "Pod", "spec.priority", schema.Int32},
		{"v1", "Pod", "spec.activeDeadlineSeconds", schema.Int64},
		{"v1", "Pod", "spec.containers.0.resources.limits.cpu", schema.Quantity},
		{"v1", "Pod", "spec.volumes.0.configMap.name", schema.String},
		{"v1", "Service", "spec.ports.0.targetPort", schema.IntOrString},
		{"v1", "Secret", "data.key", schema.Bytes},
		{"coordination.k8s.io/v1", "Lease", "spec.renewTime", schema.Time},
		{"example.com/v1", "Widget", "", schema.Unknown},
		{"example.com/v1", "Widget", "metadata.generation", schema.Int64},
		{"example.com/v1", "Widget", "spec.replicas", schema.Unknown},
		{"example.com/v1", "Widget", "spec.template.metadata.annotations.a", schema.String},
		{"example.com/v1", "Widget", "spec.template.metadata.name", schema.Unknown},
	} {
		assert.Equal(t, test.want, at(schema.Of(test.apiVersion, test.kind), test.path).Form(), "%s %s", test.kind, test.path)
	}
}

func TestPatchMergeKey(t *testing.T) {
	for path, want := range map[string]string{
		"metadata.ownerReferences":       "uid",
		"spec.containers":                "name",
		"spec.containers.0.ports":        "containerPort",
		"spec.containers.0.volumeMounts": "mountPath",
		"spec.containers.0.args":         "",
		"spec.tolerations":               "",
		"spec.unknown":                   "",
	} {
		assert.Equal(t, want, at(schema.Of("v1", "Pod"), path).PatchMergeKey(), path)
	}
}

func TestFor(t *testing.T) {
	type embedded struct {
		Weight float64 `json:"weight"`
	}
	type node struct {
		embedded `json:",inline"`
		Name     string `json:"name"`
		Note     string `json:"note,omitempty"`
		Next     *node  `json:"next"`
		Hidden   string `json:"-"`
		Untagged string
	}
	described := schema.For(reflect.TypeFor[*node]())
	assert.Equal(t, []string{"name", "next", "note", "weight"}, described.Fields())
	assert.Equal(t, schema.Float, described.Child("weight").Form())
	assert.Same(t, described, described.Child("next"))
	for field, want := range map[string]bool{"name": true, "weight": true, "note": false, "next": false, "unknown": false} {
		assert.Equal(t, want, described.Requires(field), field)
	}
}

func TestNilTypeKnowsNothing(t *testing.T) {
	var unknown *schema.Type
	assert.Equal(t, schema.Unknown, unknown.Form())
	assert.Nil(t, unknown.Child("spec"))
	assert.Nil(t, unknown.Fields())
	assert.False(t, unknown.Requires("name"))
}

func TestBuiltIn(t *testing.T) {
	listed := map[[2]string]bool{}
	for apiVersion, kind := range schema.BuiltIn() {
		listed[[2]string{apiVersion, kind}] = true
	}
	for kind, want := range map[[2]string]bool{
		{"v1", "Pod"}:             true,
		{"apps/v1", "Deployment"}: true,
		{"autoscaling/v2", "HorizontalPodAutoscaler"}: true,
		{"v1", "pod"}:                  false,
		{"v1", "Deployment"}:           false,
		{"apps/v1beta1", "Deployment"}: false,
		{"example.com/v1", "Pod"}:      false,
	} {
		assert.Equal(t, want, schema.IsBuiltIn(kind[0], kind[1]), kind)
		assert.Equal(t, want, listed[kind], kind)
	}
}

func TestDefaulted(t *testing.T) {
	assert.Equal(t, []string{"spec.type", "spec.sessionAffinity", "spec.ports.*.protocol", "spec.ports.*.targetPort"},
		schema.Defaulted("v1", "Service"))
	assert.Empty(t, schema.Defaulted("v1", "ConfigMap"))
	assert.Empty(t, schema.Defaulted("example.com/v1", "Pod"))

	assert.Subset(t, schema.Defaulted("v1", "Pod"), []string{"spec.priority", "spec.initContainers.*.imagePullPolicy"})
	assert.Contains(t, schema.Defaulted("batch/v1", "CronJob"), "spec.jobTemplate.spec.template.spec.dnsPolicy")
	assert.NotContains(t, schema.Defaulted("apps/v1", "Deployment"), "spec.template.spec.priority", "only a Pod gets it")
}

func TestDefaultedFieldsExist(t *testing.T) {
	kinds := 0
	for apiVersion, kind := range schema.BuiltIn() {
		paths := schema.Defaulted(apiVersion, kind)
		for _, path := range paths {
			assert.NotNil(t, at(schema.Of(apiVersion, kind), path), "%s has no %s", kind, path)
		}
		if len(paths) > 0 {
			kinds++
		}
	}
	assert.Equal(t, 18, kinds)
}

func TestDefinitionsFindTheFieldsThatValidationRulesFreeze(t *testing.T) {
	crd, err := yamldoc.Parse(`
spec:
  versions:
    - name: v1
      subresources: {scale: {specReplicasPath: .spec.instances}}
      schema:
        openAPIV3Schema:
          properties:
            spec:
              x-kubernetes-validations:
                - rule: self.size >= oldSelf.size && oldSelf.?zone == self.?zone
                - rule: self.a == oldSelf.b || self.c == self.c || self.d == oldSelf.d
              properties:
                class: {x-kubernetes-validations: [{rule: self==oldSelf}]}
                disks: {items: {properties: {id: {x-kubernetes-validations: [{rule: oldSelf == self}]}}}}
`)
	require.NoError(t, err)
	definition := schema.Definitions(crd)["v1"]
	assert.Equal(t, []string{"spec", "instances"}, definition.Replicas)
	assert.Equal(t, []schema.FrozenField{
		{Path: []string{"spec", "zone"}},
		{Path: []string{"spec", "d"}, Conditional: true},
		{Path: []string{"spec", "class"}, OnceSet: true},
		{Path: []string{"spec", "disks", "*", "id"}, OnceSet: true},
	}, definition.Frozen)
}

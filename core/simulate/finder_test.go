package simulate

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/rule"
	"dragnet/core/store"
	"dragnet/core/yamldoc"
)

func TestWhereFindsObjectsByAField(t *testing.T) {
	parse := func(format string, args ...any) *doc.Value {
		v, err := yamldoc.Parse(fmt.Sprintf(format, args...))
		require.NoError(t, err)
		return v
	}
	object := func(namespace, name, values string) *doc.Value {
		return parse("{apiVersion: v1, kind: Service, metadata: {namespace: %s, name: %s, labels: {id: %[2]s}}, values: %s}",
			namespace, name, values)
	}
	known := NewCluster([]*doc.Value{
		object("b", "both", "[a.example.com, b.example.com, a.example.com]"), object("a", "one", "[a.example.com]"),
		object("a", "wild", "['*.example.com']"), object("a", "deep", "[x.a.example.com]"), object("a", "none", "[]"),
		object("a", "number", "[80, null]"), object("a", "marks", "['?', '', .example.com]"),
	}, "a")
	for _, c := range []struct{ lookup, compareAs, values, want string }{
		{"namespace: '*'", "Text", "[a.example.com, b.example.com]", "one both"},
		{"namespace: '*'", "Text", "[A.example.com, '*.example.com']", "wild"},
		{"namespace: '*'", "Text", "['80']", "number"},
		{"namespace: '*'", "Text", "[]", ""},
		{"namespace: '*'", "Text", "[null]", ""},
		{"namespace: '*'", "Host", "[B.example.com]", "wild both"},
		{"namespace: '*'", "Host", "['*.a.example.com']", "deep"},
		{"namespace: '*'", "Host", "[example.com]", ""},
		{"namespace: b", "Text", "[a.example.com]", "both"},
		{"selector: id!=one", "Host", "[a.example.com]", "wild"},
	} {
		const names = "{{ range $i, $o := .Target.syntheticRefs.it }}{{ if $i }} {{ end }}{{ $o.metadata.name }}{{ end }}"
		r, errs := rule.Load(parse(`{metadata: {namespace: system, name: r}, spec: {type: Patch, targetNamespaceRegex: .,
			refs: [{as: it, apiVersion: v1, kind: Service, %s, where: {field: '@.values[*]', in: '$.values[*]', compareAs: %s}}],
			match: [{select: $.kind}], patch: [{op: add, path: /found, value: [%q]}]}}`,
			c.lookup, c.compareAs, names).JSON(), "system", nil)
		require.Empty(t, errs)
		rules := store.New("system")
		rules.Put(r)
		pipeline := Pipeline{Rules: rules.Snapshot(), Cluster: known, Namespace: "a"}
		verdict, err := pipeline.Admit(t.Context(), Request{Operation: v1beta1.Create, Object: object("a", "new", c.values)})
		require.NoError(t, err)
		require.Equal(t, 1, verdict.Patched.Get("found").Len(), c)
		assert.Equal(t, c.want, verdict.Patched.Get("found").At(0).Text(), c)
	}
}

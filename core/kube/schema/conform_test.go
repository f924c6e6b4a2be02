package schema_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/yamldoc"
)

func parse(t *testing.T, text string) *doc.Value {
	t.Helper()
	v, err := yamldoc.Parse(text)
	require.NoError(t, err, text)
	return v
}

// at returns the type at a path such as spec.containers.0. The path "" is t itself.
func at(t *schema.Type, path string) *schema.Type {
	for _, key := range strings.FieldsFunc(path, func(r rune) bool { return r == '.' }) {
		t = t.Child(key)
	}
	return t
}

func TestConform(t *testing.T) {
	pod, secret, custom := schema.Of("v1", "Pod"), schema.Of("v1", "Secret"), schema.Of("example.com/v1", "Widget")
	labels, container := at(pod, "metadata.labels"), at(pod, "spec.containers.0")
	for name, test := range map[string]struct {
		parent           *schema.Type
		key, value, want string
	}{
		"a number becomes text":           {labels, "a", "12", `"12"`},
		"a number keeps its spelling":     {labels, "a", "1.10", `"1.10"`},
		"a boolean becomes text":          {labels, "a", "true", `"true"`},
		"a null label becomes text":       {labels, "a", "null", `"null"`},
		"a null unsets a text field":      {container, "image", "null", `null`},
		"a null unsets a list":            {container, "args", "null", `null`},
		"the items of a list":             {container, "args", "[a, 1, false, null]", `["a","1","false","null"]`},
		"nested fields":                   {container, "env", "[{name: A, value: 0}]", `[{"name":"A","value":"0"}]`},
		"a number stays in its own field": {container, "ports", "[{containerPort: 80}]", `[{"containerPort":80}]`},
		"a quantity stays as written":     {container, "resources", "{limits: {cpu: 1}}", `{"limits":{"cpu":1}}`},
		"an unknown field stays":          {container, "unknown", "{a: 1}", `{"a":1}`},
		"digits that are base64":          {secret, "data", "{a: 1234}", `{"a":"1234"}`},
		"a custom resource's metadata":    {custom, "metadata", "{name: 1}", `{"name":"1"}`},
		"embedded labels":                 {custom, "spec", "{metadata: {labels: {a: 1}}}", `{"metadata":{"labels":{"a":"1"}}}`},
		"no type at all":                  {nil, "a", "[1, null]", `[1,null]`},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := test.parent.Conform(test.key, parse(t, "v: "+test.value).Get("v"))
			require.NoError(t, err)
			assert.Equal(t, test.want, string(got.JSON()))
		})
	}
}

func TestConformTurnsAPrintedNullIntoEmptyText(t *testing.T) {
	got, err := at(schema.Of("v1", "Pod"), "spec").Conform("hostname", doc.NewNull().AsPrinted())
	require.NoError(t, err)
	assert.Equal(t, `""`, string(got.JSON()))
}

func TestConformMismatches(t *testing.T) {
	for _, test := range []struct{ kind, object, want string }{
		{"Pod", "spec: []", "the field /spec takes a map, but the value is a list"},
		{"Pod", "metadata: {labels: a}", "the field /metadata/labels takes a map, but the value is a string"},
		{"Pod", "spec: {containers: {}}", "the field /spec/containers takes a list, but the value is a map"},
		{"Pod", "spec: {hostPID: 'true'}", "the field /spec/hostPID takes a boolean, but the value is a string"},
		{"Pod", "spec: {priority: 2147483648}", "the field /spec/priority takes a 32-bit integer, but the value is a number"},
		{"Pod", "spec: {activeDeadlineSeconds: 1.5}", "the field /spec/activeDeadlineSeconds takes an integer, but the value is a number"},
		{"Pod", "spec: {overhead: {cpu: lots}}", "the field /spec/overhead/cpu takes a quantity, but the value is a string"},
		{"Pod", "status: {startTime: today}", "the field /status/startTime takes an RFC 3339 time, but the value is a string"},
		{"Secret", "data: {key: not-base64}", "the field /data/key takes base64 text, but the value is a string"},
		{
			"Service", "spec: {ports: [{}, {targetPort: true}]}",
			"the field /spec/ports/1/targetPort takes an integer or a string, but the value is a boolean",
		},
		{
			"ConfigMap", "data: {a/b: {c: d}}",
			"the field /data/a~1b takes a string, but the value is a map; quote the value to keep it as text",
		},
	} {
		t.Run(test.object, func(t *testing.T) {
			got, err := schema.Of("v1", test.kind).ConformWhole(parse(t, test.object))
			assert.EqualError(t, err, test.want)
			assert.Nil(t, got)
		})
	}
}

func TestMismatchPathIsRelativeToTheValue(t *testing.T) {
	spec := at(schema.Of("v1", "Pod"), "spec")
	_, err := spec.Conform("containers", parse(t, "[{name: a}, {stdin: 1}]"))
	assert.Equal(t, &schema.Mismatch{Path: doc.Pointer{"1", "stdin"}, Want: schema.Bool, Got: doc.Number}, err)

	_, err = spec.Conform("hostname", parse(t, "[a]"))
	assert.EqualError(t, err, "the field takes a string, but the value is a list; quote the value to keep it as text")
}

// randomValue follows the fields of a type, and ends in scalars that may or may not fit.
func randomValue(random *rand.Rand, of *schema.Type, depth int) *doc.Value {
	scalars := []string{"1", "1.10", "true", "null", "a", "1Gi", "1234"}
	form := of.Form()
	if depth == 0 || form != schema.Struct && form != schema.Map && form != schema.List {
		return yamldoc.Plain(scalars[random.IntN(len(scalars))])
	}
	keys := of.Fields()
	if len(keys) == 0 {
		keys = []string{"a", "b"}
	}
	var members []doc.Member
	var items []*doc.Value
	for range random.IntN(3) {
		key := keys[random.IntN(len(keys))]
		child := randomValue(random, of.Child(key), depth-1)
		members = append(members, doc.Member{Key: key, Value: child})
		items = append(items, child)
	}
	if form == schema.List {
		return doc.NewList(items...)
	}
	return doc.NewObject(members...)
}

func TestConformIsIdempotent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pod := schema.Of("v1", "Pod")
	changed := 0
	for range 5000 {
		given := randomValue(random, pod, 6)
		written := string(given.JSON())
		once, err := pod.ConformWhole(given)
		require.Equal(t, written, string(given.JSON()), "the input is never changed")
		if err != nil {
			continue
		}
		twice, err := pod.ConformWhole(once)
		require.NoError(t, err, written)
		require.Same(t, once, twice, written)
		if once != given {
			changed++
		}
	}
	assert.Greater(t, changed, 500)
}

func TestAccepts(t *testing.T) {
	values := []string{
		`null`, `true`, `1.5`, `-2147483648`, `2147483647`, `2147483648`, `"1"`, `"YQ=="`, `"2024-05-01T10:00:00Z"`, `[]`, `{}`,
	}
	for form, want := range map[schema.Form][]string{
		schema.Unknown:     values,
		schema.Struct:      {`{}`},
		schema.Map:         {`{}`},
		schema.List:        {`[]`},
		schema.String:      {`"1"`, `"YQ=="`, `"2024-05-01T10:00:00Z"`},
		schema.Bool:        {`true`},
		schema.Int32:       {`-2147483648`, `2147483647`},
		schema.Int64:       {`-2147483648`, `2147483647`, `2147483648`},
		schema.Float:       {`1.5`, `-2147483648`, `2147483647`, `2147483648`},
		schema.Bytes:       {`"YQ=="`},
		schema.Time:        {`"2024-05-01T10:00:00Z"`},
		schema.Quantity:    {`1.5`, `-2147483648`, `2147483647`, `2147483648`, `"1"`},
		schema.IntOrString: {`-2147483648`, `2147483647`, `"1"`, `"YQ=="`, `"2024-05-01T10:00:00Z"`},
	} {
		var accepted []string
		for _, text := range values {
			v, err := doc.Parse([]byte(text))
			require.NoError(t, err)
			if form.Accepts(v) {
				accepted = append(accepted, text)
			}
		}
		assert.Equal(t, want, accepted, form.String())
	}
}

func TestParseQuantity(t *testing.T) {
	for text, want := range map[string]string{"500m": "500m", "0.5": "500m", "1e3": "1e3", "2E": "2E", "1Ei": "1Ei"} {
		quantity, ok := schema.ParseQuantity(text)
		assert.True(t, ok, text)
		assert.Equal(t, want, quantity.String())
	}
	padded, _ := schema.ParseQuantity(" 1Gi ")
	assert.Equal(t, "1Gi", padded.String())
	for _, text := range []string{"", "lots", "1 Gi", "1GB", "1e-999999999"} {
		_, ok := schema.ParseQuantity(text)
		assert.False(t, ok, text)
	}
}

func TestSlowQuantity(t *testing.T) {
	for text, want := range map[string]bool{
		"":                        false,
		"999":                     false,
		"1e200":                   false,
		"1e201":                   true,
		"-1E-201":                 true,
		".1e999":                  true,
		"node999":                 false,
		strings.Repeat("1", 1000): false,
		strings.Repeat("1", 1001): true,
		strings.Repeat("a", 1001): false,
	} {
		assert.Equal(t, want, schema.SlowQuantity(text), "%.20s (%d bytes)", text, len(text))
	}
}

package fieldset

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/structured-merge-diff/v7/fieldpath"

	"dragnet/core/doc"
)

func parse(t *testing.T, text string) *doc.Value {
	t.Helper()
	v, err := doc.Parse([]byte(text))
	require.NoError(t, err)
	return v
}

func setOf(fields *doc.Value) *Set { return Entry{fields: fields}.Fields() }

// randomObject returns a map of values, maps and lists that merge by name, and the set of one who applied it.
func randomObject(random *rand.Rand, depth int) (object, set *doc.Value) {
	for i := range 1 + random.IntN(3) {
		value, below := doc.NewInt(random.Int64N(5)), doc.NewObject()
		switch shape := random.IntN(3); {
		case depth > 0 && shape == 0:
			value, below = randomObject(random, depth-1)
		case depth > 0 && shape == 1:
			var items []*doc.Value
			for j := range 1 + random.IntN(3) {
				item, fields := randomObject(random, depth-1)
				items = append(items, item.With("name", doc.NewString(fmt.Sprint("n", j))))
				below = below.With(fmt.Sprintf(`k:{"name":"n%d"}`, j), fields.With(".", doc.NewObject()).With("f:name", doc.NewObject()))
			}
			value = doc.NewList(items...)
		}
		key := fmt.Sprint("a/b:", i)
		object, set = object.With(key, value), set.With("f:"+key, below)
	}
	return object, set
}

func TestTheLeavesOfASetMakeUpItsObject(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		object, fields := randomObject(random, 3)
		set := setOf(fields)
		text := string(object.JSON())
		require.True(t, Covers(set, object, object), text)
		require.True(t, doc.Equal(object, Project(object.With("other", doc.NewInt(1)), nil, set)), text)
		require.Empty(t, Unowned(object, set, nil), text)

		var rebuilt *doc.Value
		rest := object
		for _, path := range Leaves(set) {
			require.True(t, path.In(set))
			rebuilt, rest = path.With(rebuilt, path.Get(object)), path.With(rest, nil)
			require.Nil(t, path.Get(rest), "%s in %s", path, text)
			if !path.IsKey() {
				changed := path.With(object, doc.NewString("other"))
				require.Equal(t, "other", path.Get(changed).Text())
				require.False(t, Covers(set.Difference(fieldpath.NewSet(fieldpath.Path(path))), object, changed),
					"%s was taken from %s", path, text)
				require.True(t, doc.Equal(object, path.With(changed, path.Get(object))), text)
			}
		}
		require.True(t, doc.Equal(object, rebuilt), "%s became %s", text, rebuilt)
		require.Zero(t, rest.Len(), "%s is left of %s", rest, text)
		require.Equal(t, text, string(object.JSON()), "With changed its argument")
	}
}

func TestWhatCountsAsDrift(t *testing.T) {
	for name, c := range map[string]struct {
		set, want, live string
		covered         bool
	}{
		"a respelled value": {`{"f:cpu":{}}`, `{"cpu":0.5}`, `{"cpu":"500m"}`, true},
		"an empty list":     {`{"f:a":{}}`, `{"a":1,"env":[]}`, `{"a":1}`, true},
		"a default in a key": {`{"k:{\"port\":80,\"protocol\":\"TCP\"}":{".":{},"f:port":{}}}`, `[{"port":80}]`,
			`[{"port":80,"protocol":"TCP"}]`, true},
		"a set with more":         {`{"v:\"a\"":{}}`, `["a"]`, `["b","a"]`, true},
		"a map that is one field": {`{"f:m":{}}`, `{"m":{"a":1}}`, `{"m":{"a":1,"default":2}}`, true},
		"a set with less":         {`{"v:\"a\"":{}}`, `["a","b"]`, `["a"]`, false},
		"a map without its keys":  {`{"f:m":{}}`, `{"m":{"a":1}}`, `{"m":{"a":2}}`, false},
	} {
		assert.Equal(t, c.covered, Covers(setOf(parse(t, c.set)), parse(t, c.want), parse(t, c.live)), name)
	}
}

func TestUnownedFieldsAreInMapsThatNobodyElseHolds(t *testing.T) {
	live := parse(t, `{"kind":"K","metadata":{"name":"n","labels":{"own":"x","stray":"x"},
		"annotations":{"own":"x","stray":"x","theirs":"x"}}}`)
	own := parse(t, `{"f:metadata":{"f:labels":{"f:own":{}},"f:annotations":{"f:own":{}}}}`)
	theirs := parse(t, `{"f:metadata":{"f:annotations":{"f:theirs":{}}}}`)
	assert.Equal(t, []Path{Field("metadata", "labels", "stray")}, Unowned(live, setOf(own), setOf(theirs)))
}

// Paths are read from annotations, which anyone may edit.
func TestAPathThatFitsNothingFindsNothing(t *testing.T) {
	object := parse(t, `{"list":[{"name":"a"},1],"map":{"a":1},"text":"x"}`)
	for _, text := range []string{
		`["f:text","f:a"]`, `["f:map","k:{\"a\":1}"]`, `["f:list","f:name"]`, `["f:list","v:2"]`, `["f:list","i:0"]`,
	} {
		var path Path
		require.NoError(t, json.Unmarshal([]byte(text), &path))
		assert.Nil(t, path.Get(object), "%q", path)
		assert.True(t, doc.Equal(object, path.With(object, nil)), "%q", path)
		assert.NotPanics(t, func() { path.With(object, doc.NewInt(1)).JSON() }, "%q", path)
	}
}

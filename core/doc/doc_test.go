package doc_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
)

func parse(t *testing.T, text string) *doc.Value {
	v, err := doc.Parse([]byte(text))
	require.NoError(t, err)
	return v
}

func TestRoundTripKeepsOrderAndNumbers(t *testing.T) {
	const text = `{"b":[9007199254740993,123456789012345678901234567890,0.25,null],"a":"<\u0001\"é\n","":{}}`
	v := parse(t, " "+text+"\n")
	assert.Equal(t, text, string(v.JSON()))
	assert.Equal(t, []any{9007199254740993, json.Number("123456789012345678901234567890"), 0.25, nil}, v.Get("b").Go())
	assert.True(t, strings.HasPrefix(string(v.AppendSortedJSON(nil)), `{"":{},"a":`))
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "line 1: unexpected end of JSON input",
		"{\n\"a\": nope}":         "line 2: invalid character 'o' in literal null (expecting 'u')",
		`{} {}`:                   "line 1: invalid character '{' after top-level value",
		`{"a":1,"a":2}`:           `line 1: the key "a" appears twice in one map`,
		"\"\xff\"":                "not valid UTF-8",
		strings.Repeat("[", 1001): "nested deeper than 1000 levels",
	} {
		_, err := doc.Parse([]byte(text))
		assert.EqualError(t, err, want)
	}
}

func TestEqual(t *testing.T) {
	assert.True(t, doc.Equal(parse(t, `{"a":1.0,"b":[]}`), parse(t, `{"b":[],"a":1}`)))
	for _, pair := range [][2]string{
		{`9007199254740993`, `9007199254740992`}, {`"1"`, `1`}, {`"1"`, `"1.0"`}, {`{}`, `[]`}, {`{"a":null}`, `{"b":null}`},
	} {
		assert.False(t, doc.Equal(parse(t, pair[0]), parse(t, pair[1])), pair)
	}
}

func TestDraftLeavesTheOriginalAndDiffReadsItsEdits(t *testing.T) {
	var wide strings.Builder
	for i := range 40 {
		fmt.Fprintf(&wide, `"k%d":%d,`, i, i)
	}
	text := `{"list":["a","b",{"c":1}],"wide":{` + wide.String() + `"x/y":0}}`
	original := parse(t, text)
	draft := doc.NewDraft(original, nil)
	list, keys := draft.Root().Open(0), draft.Root().Open(1)
	list.Open(2).Set("d", doc.NewBool(true))
	list.Insert(0, doc.NewString("first"))
	list.Drop(2)
	keys.Drop(keys.Find("k3"))
	keys.Set("x/y", doc.NewNull())
	draft.Settle()

	assert.Equal(t, text, string(original.JSON()))
	assert.Equal(t, "39", draft.Value().Get("wide", "k39").Text())
	for was, now := range []int{1, -1, 2} {
		assert.Equal(t, now, list.Follow(original.At(0), was))
	}
	assert.JSONEq(t, `[{"op":"add","path":"/list/0","value":"first"},{"op":"remove","path":"/list/2"},
		{"op":"add","path":"/list/2/d","value":true},{"op":"remove","path":"/wide/k3"},
		{"op":"replace","path":"/wide/x~1y","value":null}]`, string(doc.Diff(original, draft.Value()).JSON()))
}

func TestSummaryListsTheFirstEditsWithoutValues(t *testing.T) {
	assert.Empty(t, doc.Patch{}.Summary())
	patch := doc.Diff(parse(t, `{"a":1}`), parse(t, `{"b/c":"value"}`))
	assert.Equal(t, "remove /a, add /b~1c", patch.Summary())
	assert.Equal(t, strings.Repeat("remove /a, add /b~1c, ", 50)+"...", slices.Repeat(patch, 1000).Summary())
}

func TestDraftsOfASeriesLeaveEveryVersionAsItWas(t *testing.T) {
	random, series := rand.New(rand.NewPCG(1, 1)), &doc.Series{}
	versions, wants := []*doc.Value{parse(t, `{}`)}, []map[string]any{{}}
	for range 600 {
		// Mostly the last version goes on; sometimes it is dropped, as after a rule that failed.
		from := max(0, len(versions)-1-random.IntN(10)/8)
		draft, want := doc.NewDraft(versions[from], series), maps.Clone(wants[from])
		for range 1 + random.IntN(2) {
			key := fmt.Sprint(random.IntN(900))
			if at := draft.Value().Find(key); at >= 0 && random.IntN(2) == 0 {
				draft.Root().Drop(at)
				delete(want, key)
			} else {
				draft.Root().Set(key, doc.NewInt(int64(len(versions))))
				want[key] = len(versions)
			}
			draft.Settle()
		}
		versions, wants = append(versions, draft.Value()), append(wants, want)
	}
	for i, version := range versions {
		require.Equal(t, len(wants[i]), version.Len())
		for key := range 900 {
			if got, want := version.Get(fmt.Sprint(key)).Go(), wants[i][fmt.Sprint(key)]; got != want {
				t.Fatalf("version %d has %v at %d, want %v", i, got, key, want)
			}
		}
	}
}

// FuzzParse compares with encoding/json, with and without deferred members.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a":{"b":[1,"\ud83d\ude00",-0.5e3]}}`, `[01]`, `{"a":}`, `1 ,`, `[1,]`, `{"a":1,}`, `tru`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := doc.Parse(data)
		if err != nil {
			assert.False(t, json.Valid(data) && strings.HasPrefix(err.Error(), "line "))
			return
		}
		require.True(t, json.Valid(data))
		lazy, err := (&doc.Parser{Defer: func(_, key string) bool { return len(key) == 1 }}).Parse(data)
		require.NoError(t, err)
		require.Equal(t, v.JSON(), lazy.JSON())
		require.Equal(t, v.JSON(), parse(t, string(v.JSON())).JSON())
	})
}

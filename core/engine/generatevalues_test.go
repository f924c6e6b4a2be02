package engine_test

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/kube/marks"
)

// stored is what a cluster holds of a rule's objects. Nothing else is remembered, as after a restart.
type stored struct {
	*testing.T
	objects []*doc.Value
	now     time.Time
}

func (s *stored) Named(manifest *doc.Value) []*doc.Value {
	return slices.DeleteFunc(slices.Clone(s.objects), func(o *doc.Value) bool { return engine.RefOf(o) != engine.RefOf(manifest) })
}

func (s *stored) OfKind(*doc.Value) []*doc.Value { return s.objects }

func newStored(t *testing.T) *stored {
	return &stored{T: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
}

// generate runs a rule a day later, on a ConfigMap with some data. Its entries are given as text.
func (s *stored) generate(data string, entries ...string) {
	var list []*doc.Value
	for _, entry := range entries {
		list = append(list, doc.NewObject().With("object", doc.NewString(entry)))
	}
	s.run(data, string(doc.NewList(list...).JSON()))
}

func (s *stored) run(data, entries string) {
	s.Helper()
	s.now = s.now.AddDate(0, 0, 1)
	req := create(s, `{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: team}, data: {`+data+`}}`)
	req.Generate, req.Written, req.Now = true, s, s.now
	result, _ := admit(s, rulesOf(s, `{type: Generate, match: [{select: $.kind, matchValue: ConfigMap}], generate: `+entries+`}`), req)
	require.Empty(s, result.Warnings)
	s.objects = nil
	for _, object := range result.Generated {
		s.objects = append(s.objects, kube.AsReference(kube.WithoutStringData(object)))
	}
}

// data returns a key of the first object, which is a Secret.
func (s *stored) data(key string) string {
	text, err := base64.StdEncoding.DecodeString(s.objects[0].Get("data", key).Text())
	require.NoError(s, err)
	return string(text)
}

var valuesMark = []string{"metadata", "annotations", marks.ValuesPrefix + marks.Digest([]byte("team/r0"))}

func secretOf(lines ...string) string {
	return "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  " + strings.Join(lines, "\n  ")
}

func TestEveryRandomAndClockFunctionKeepsItsValue(t *testing.T) {
	for _, action := range []string{
		`randAlpha 9`, `randAlphaNum 9 | lower`, `randAscii 9`, `randNumeric 9`, `randBytes 9`, `uuidv4 | trunc 8`, `shuffle "abcdefghij"`,
		`randInt 0 1000000`, `mod (randInt 0 1000) 3`, `index (list "a" "b" "c") (randInt 0 3)`, `randAlpha (randInt 5 50)`,
		`randAlpha 9 | sha256sum`, `htpasswd "u" "p"`, `encryptAES "k" "text"`, `genPrivateKey "ed25519"`,
		`now`, `now | date "2006-01-02"`, `now | dateModify "+24h" | unixEpoch`, `ago 0`,
		`date "2006-01-02" "text"`, `durationRound (toDate "2006-01-02" "2030-01-01")`, `if eq (randInt 0 2) 0 }}a{{ else }}b{{ end`,
	} {
		s := newStored(t)
		entries := `[{object: {apiVersion: v1, kind: Secret, metadata: {name: s},
			stringData: {kept: 'x{{ ` + action + ` }}', follows: '{{ .Target.data.host }}'}}}]`
		s.run("host: one", entries)
		first, mark := s.data("kept"), s.objects[0].Get(valuesMark...).Text()
		s.run("host: two", entries)
		assert.Equal(t, first+" two", s.data("kept")+" "+s.data("follows"), action)
		assert.JSONEq(t, mark, s.objects[0].Get(valuesMark...).Text(), action)
		if len(first) > 8 && !strings.HasPrefix(action, "now") && !strings.HasPrefix(action, "date") {
			assert.NotContains(t, mark, first[1:], action)
		}
	}
}

func TestARandomValueStaysWhileTheTextAroundItFollowsItsSource(t *testing.T) {
	s := newStored(t)
	entry := secretOf(`url: "db://u:{{ randAlphaNum 12 }}@{{ .Target.data.host }}:{{ randInt 1000 9999 }}/{{ now | date "0102" }}"`)
	s.generate("host: one", entry)
	first := s.data("url")
	for _, host := range []string{"a-longer-one", "two"} {
		s.generate("host: "+host, entry)
		assert.Equal(t, strings.Replace(first, "@one", "@"+host, 1), s.data("url"))
	}
}

func TestEditingTheRuleKeepsTheValuesThatItDoesNotTouch(t *testing.T) {
	s := newStored(t)
	const password, created = `password: "{{ $p := randAlphaNum 12 }}{{ $p }}"`, `created: "{{ now | date "2006-01-02" }}"`
	s.generate("", secretOf(password, created))
	first := s.data("password")

	s.generate("", secretOf(`admin: "{{ randAlphaNum 12 }}"`, password, created,
		`header: "{{ b64enc $p }}"`, `added: "{{ now | date "02" }}"`))
	assert.Equal(t, first, s.data("password"))
	assert.NotEqual(t, first, s.data("admin"))
	assert.Equal(t, base64.StdEncoding.EncodeToString([]byte(first)), s.data("header"))
	assert.Equal(t, "2030-01-02 03", s.data("created")+" "+s.data("added"))

	s.generate("", secretOf(`password: "{{ randAlphaNum 20 }}"`))
	assert.Len(t, s.data("password"), 20)
	s.generate("", secretOf(`password: changeme`))
	assert.Equal(t, "changeme", s.data("password"))
	assert.Nil(t, s.objects[0].Get(valuesMark...))
}

func TestAHashFollowsThePasswordThatItIsMadeOf(t *testing.T) {
	s := newStored(t)
	hashOf := func(password string) string {
		s.generate("password: "+password, secretOf(`hash: "{{ bcrypt .Target.data.password }}"`))
		return s.data("hash")
	}
	first := hashOf("one")
	assert.Equal(t, first, hashOf("one"))
	assert.NotEqual(t, first, hashOf("two"))
}

func TestFieldsThatShareARandomValueStayInStep(t *testing.T) {
	for action, kept := range map[string]bool{
		"randAlphaNum 12": true, "randAlphaNum 12 | lower": true, "randAlphaNum 12 | upper": true, "randAlphaNum 12 | sha256sum": false,
	} {
		s := newStored(t)
		entry := secretOf(`password: "{{ $p := `+action+` }}{{ $p }}"`, `url: "{{ $p }}@{{ .Target.data.host }}"`, `other: "{{ uuidv4 }}"`)
		s.generate("host: one", entry)
		first, other := s.data("password"), s.data("other")
		s.generate("host: two", entry)
		assert.Equal(t, s.data("password")+"@two", s.data("url"), action)
		assert.Equal(t, kept, first == s.data("password"), action)

		s.objects[0] = s.objects[0].WithPath([]string{"data", "password"}, nil)
		s.generate("host: two", entry)
		assert.Equal(t, s.data("password")+"@two", s.data("url"), action)
		assert.Equal(t, kept, first == s.data("password"), action)
		assert.Equal(t, other, s.data("other"))
	}
}

func TestARandomValueInLowerCaseDoesNotReplaceItsOriginal(t *testing.T) {
	s := newStored(t)
	entry := secretOf(`id: "{{ $p := randAlpha 40 }}{{ lower $p }}"`, `url: "{{ $p }}@{{ .Target.data.host }}"`)
	s.generate("host: one", entry)
	id, url := s.data("id"), s.data("url")
	s.generate("host: two", entry)
	assert.Equal(t, id+" "+strings.Replace(url, "@one", "@two", 1), s.data("id")+" "+s.data("url"))
}

func TestEachUserInAListKeepsTheirOwnPassword(t *testing.T) {
	s := newStored(t)
	const users = `{{ range splitList " " .Target.data.users }}`
	entries := `[{object: {apiVersion: v1, kind: Secret, metadata: {name: s},
		stringData: {users: "` + strings.ReplaceAll(users, `"`, `\"`) + `{{ . }}={{ randAlpha 9 }}\n{{ end }}"}}}]`
	s.run("users: bob eve", entries)
	before := strings.Fields(s.data("users"))
	s.run("users: amy bob dan", entries)
	after := strings.Fields(s.data("users"))
	assert.Equal(t, before[0], after[1])
	assert.NotContains(t, s.data("users"), strings.TrimPrefix(before[1], "eve="))

	pod := `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, env: [` +
		users + `{name: {{ . }}, value: {{ randAlpha 9 }} },{{ end }}]}]}}`
	env := func(i int) *doc.Value { return s.objects[0].Get("spec", "containers").At(0).Get("env").At(i) }
	s.generate("users: bob eve", pod)
	bob := env(0)
	s.generate("users: amy bob", pod)
	requireSame(t, bob, env(1))
}

func TestRandomNamesAndKeysStay(t *testing.T) {
	s := newStored(t)
	entry := func(value string) string {
		return `{{ $id := randAlpha 8 }}{apiVersion: v1, kind: ConfigMap, metadata: {name: "job-{{ lower $id }}"},
			data: {id: "{{ $id }}", "{{ uuidv4 }}": x, follows: "` + value + `"}}`
	}
	s.generate("", entry("one"), entry("other"))
	first := s.objects
	require.Len(t, first, 2)
	s.objects = []*doc.Value{first[1], first[0].WithPath([]string{"data", "theirs"}, doc.NewString("x"))}
	s.generate("", entry("two"), entry("other"))
	requireSame(t, doc.NewList(first[0].WithPath([]string{"data", "follows"}, doc.NewString("two")), first[1]), doc.NewList(s.objects...))
}

func TestAnObjectWithoutAMarkKeepsWhatLooksLikeItsValue(t *testing.T) {
	for value, kept := range map[string]bool{"Zy8kQw2mXp4r": true, "changeme": false} {
		s := newStored(t)
		s.generate("", secretOf("password: "+value))
		s.generate("", secretOf(`password: "{{ randAlphaNum 12 }}"`))
		assert.Equal(t, kept, s.data("password") == value)
	}
}

func TestAnEditedMarkDoesNoHarm(t *testing.T) {
	entry := secretOf(`url: "{{ randAlpha 9 }}@{{ .Target.data.host }}"`)
	for _, edit := range [][2]string{{`"end":9`, `"end":999`}, {`"end":9`, `"start":-1,"end":9`}, {`["data","url"]`, `[]`}, {`{`, `[`}} {
		s := newStored(t)
		s.generate("host: one", entry)
		mark := s.objects[0].Get(valuesMark...).Text()
		require.Contains(t, mark, edit[0])
		s.objects[0] = s.objects[0].WithPath(valuesMark, doc.NewString(strings.Replace(mark, edit[0], edit[1], 1)))
		s.generate("host: other", entry)
		assert.Regexp(t, `^[a-zA-Z]{9}@other$`, s.data("url"))
	}
}

// Clusters hold marks in this form. If a fingerprint changed, an upgrade would replace every password.
func TestTheStoredFormOfTheMarkStays(t *testing.T) {
	s := newStored(t)
	s.generate("", secretOf(`url: "u:{{ randAlphaNum 12 }}"`, `all: "{{ list (randAlpha 2) (randAscii 2) (randNumeric 2) (randBytes 2) `+
		`(randInt 0 9) uuidv4 (shuffle "abc") (htpasswd "u" "p") (genPrivateKey "ed25519") now | toJson | sha1sum }}"`))
	var mark struct{ Fields []json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(s.objects[0].Get(valuesMark...).Text()), &mark))
	assert.JSONEq(t, `{"path": ["data", "url"], "from": "0e96edeaae8f7a32d8dee199", "time": "2030-01-02T00:00:00Z", "length": 14,
		"parts": [{"call": "23e3af337922d76bf54902f0", "line": "27e14d2b41b03178ea220560", "start": 2, "end": 14}]}`, string(mark.Fields[0]))
	assert.Equal(t, "38802f80cf59a72472384829", parse(t, string(mark.Fields[1])).Get("from").Text())
}

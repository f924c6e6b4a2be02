package rule

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
)

// The values of compareAs.
const (
	compareAsText = "Text"
	compareAsHost = "Host"
)

// The first byte of a key says what it stands for, so that no value can pass for another kind of key.
const (
	valueKey  = "="
	domainKey = "."
	// unknownKey is that of an object whose field is too large to read. Every query finds it, so none misses it.
	unknownKey = "?"
)

// Where narrows the list of a lookup through an index: each object has keys, and a request asks for some.
type Where struct {
	IndexID
	field, in *selector.Select
}

// IndexID is equal for lookups that give an object the same keys, and so can share an index.
type IndexID struct {
	source string
	hosts  bool
}

func (c *compiler) compileWhere(spec *v1beta1.Where, at *field.Path) *Where {
	optional(c, at.Child("compareAs"), spec.CompareAs, compareAsText, compareAsHost)
	w := &Where{IndexID: IndexID{spec.Field, spec.CompareAs == compareAsHost}}
	if spec.Field == "" || spec.In == "" {
		c.Report(field.Required(at, "field and in, as in {field: '@.spec.nodeName', in: '$.spec.nodeName'}"))
		return w
	}
	w.field = c.Select(at.Child("field"), spec.Field, true)
	w.in = c.Select(at.Child("in"), spec.In, false)
	if w.field != nil && !isSimpleItemPath(w.field) {
		c.Report(field.Invalid(at.Child("field"), spec.Field,
			"must be a path of keys and wildcards from @, the object that is looked up, as in @.spec.rules[*].host"))
	}
	return w
}

// isSimpleItemPath keeps the work of indexing an object within the size of that object.
func isSimpleItemPath(s *selector.Select) bool {
	outline := s.Outline()
	if outline.Whole == nil || !outline.Whole.FromItem || len(outline.Paths) != 1 {
		return false
	}
	return !slices.ContainsFunc(outline.Whole.Steps, func(step selector.Step) bool {
		return step.Kind != selector.Each && len(step.Keys) != 1
	})
}

// envs are apart from that of the request, as a lookup is made in the middle of another select.
var envs = sync.Pool{New: func() any { return new(selector.Env) }}

// textsOf returns the results of a select as a criterion compares them. A type error gives none.
func textsOf(s *selector.Select, context *eval.Context) (texts []string) {
	env := envs.Get().(*selector.Env)
	defer envs.Put(env)
	defer env.Reset()
	env.Context = *context
	before := context.Budget.Spent()
	selected, _ := s.Value(env)
	if selected.Kind() != doc.List {
		selected = doc.NewList(selected)
	}
	for _, result := range selected.Members() {
		if result.Value.IsSet() {
			text := selector.Text(result.Value, &env.Context.Budget)
			env.Context.Budget.Scan(len(text))
			texts = append(texts, text)
		}
	}
	context.Budget.Spend(env.Context.Budget.Spent() - before)
	if err := env.Context.Budget.Err(); err != nil {
		context.Budget.Abort(err)
		return nil
	}
	return texts
}

// KeysOf returns the keys under which an index holds an object, each once. They share no memory with it.
func (w *Where) KeysOf(object *doc.Value) (keys []string) {
	context := &eval.Context{Item: object}
	for _, text := range textsOf(w.field, context) {
		if w.hosts {
			text = strings.ToLower(text)
			_, domain, _ := strings.Cut(text, ".")
			keys = append(keys, domainKey+domain)
		}
		keys = append(keys, valueKey+text)
	}
	if context.Budget.Err() != nil {
		return []string{unknownKey}
	}
	return distinctKeys(keys)
}

// wantedKeys returns the keys that the object of s asks for.
func (w *Where) wantedKeys(s *eval.Context) []string {
	keys := []string{unknownKey}
	for _, text := range textsOf(w.in, s) {
		if !w.hosts {
			keys = append(keys, valueKey+text)
			continue
		}
		host := strings.ToLower(text)
		label, domain, _ := strings.Cut(host, ".")
		if label == "*" {
			keys = append(keys, domainKey+domain)
		} else {
			keys = append(keys, valueKey+host, valueKey+"*."+domain)
		}
	}
	return distinctKeys(keys)
}

func distinctKeys(keys []string) []string {
	slices.Sort(keys)
	return slices.Compact(keys)
}

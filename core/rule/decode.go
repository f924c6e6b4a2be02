package rule

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube/schema"
)

// MaxSize bounds a ModRule as JSON. It is the most that etcd stores.
const MaxSize = 1536 << 10

var (
	modRuleType   = sync.OnceValue(func() *schema.Type { return schema.For(reflect.TypeFor[v1beta1.ModRule]()) })
	exceptionType = sync.OnceValue(func() *schema.Type { return schema.For(reflect.TypeFor[v1beta1.ModRuleException]()) })
)

// Load decodes and compiles a ModRule given as JSON, and reports the errors of both. adjust, which
// may be nil, can change the rule in between.
func Load(data []byte, systemNamespace string, adjust func(*v1beta1.ModRule)) (*Rule, field.ErrorList) {
	modRule, errs := Decode(data)
	if modRule == nil {
		return nil, errs
	}
	if adjust != nil {
		adjust(modRule)
	}
	compiled, more := Compile(modRule, systemNamespace)
	errs = withLaterErrors(errs, more)
	if len(errs) > 0 {
		return nil, errs
	}
	compiled.Size = len(data)
	return compiled, nil
}

// withLaterErrors adds the errors of compiling to those of decoding. A field of the wrong type was left out, and would be
// reported again as missing.
func withLaterErrors(errs, more field.ErrorList) field.ErrorList {
	return append(errs, slices.DeleteFunc(more, func(later *field.Error) bool {
		return slices.ContainsFunc(errs, func(first *field.Error) bool {
			return later.Field == first.Field || strings.HasPrefix(later.Field, first.Field+".")
		})
	})...)
}

// Decode reads a ModRule from JSON, and reports every unknown field and wrong type. The ModRule
// holds the other fields, and is nil only if nothing could be read.
func Decode(data []byte) (*v1beta1.ModRule, field.ErrorList) {
	return decode[v1beta1.ModRule](data, v1beta1.Kind, modRuleType())
}

func decode[T v1beta1.ModRule | v1beta1.ModRuleException](data []byte, kind string, t *schema.Type) (*T, field.ErrorList) {
	whole := func(err error) field.ErrorList {
		return field.ErrorList{field.Invalid(field.NewPath(kind), field.OmitValueType{}, err.Error())}
	}
	if len(data) > MaxSize {
		return nil, whole(fmt.Errorf("larger than %d KiB", MaxSize>>10))
	}
	v, err := doc.Parse(data)
	if err == nil && v.Kind() != doc.Object {
		err = fmt.Errorf("must be a map, not %s", v.Kind())
	}
	if err != nil {
		return nil, whole(err)
	}
	var c checker
	object := new(T)
	v = c.check(v.Without("status"), t, nil)
	if err := json.Unmarshal(v.JSON(), object); err != nil {
		return nil, whole(err)
	}
	for _, f := range [][2]string{{"apiVersion", v1beta1.GroupVersion.String()}, {"kind", kind}} {
		if given := v.Get(f[0]); given.IsSet() && given.Text() != "" && given.Text() != f[1] {
			c.report(field.NotSupported(field.NewPath(f[0]), given.Text(), f[1:]))
		}
	}
	return object, c.errs
}

// maxErrors keeps the report on a file that is no rule at all readable, and quick to make.
const maxErrors = 100

type checker struct{ errs field.ErrorList }

func (c *checker) report(err *field.Error) {
	if len(c.errs) < maxErrors {
		c.errs = append(c.errs, err)
	}
}

// check returns v with null in place of whatever does not fit t.
func (c *checker) check(v *doc.Value, t *schema.Type, at *field.Path) *doc.Value {
	form := t.Form()
	if !v.IsSet() || form == schema.Unknown {
		return v
	}
	if !form.Accepts(v) {
		detail := fmt.Sprintf("must be %s, not %s", form, v.Kind())
		if form == schema.String {
			detail += "; put it in quotes"
		}
		c.report(field.TypeInvalid(at, field.OmitValueType{}, detail))
		return doc.NewNull()
	}
	if !v.IsContainer() {
		return v
	}
	members := slices.Clone(v.Members())
	for i, m := range members {
		switch child := t.Child(m.Key); {
		case form == schema.List:
			members[i].Value = c.check(m.Value, child, at.Index(i))
		case child == nil:
			c.report(field.Forbidden(at.Child(m.Key), "unknown field; "+schema.Suggest(m.Key, t.Fields())))
			members[i].Value = nil
		default:
			members[i].Value = c.check(m.Value, child, at.Child(m.Key))
		}
	}
	return doc.Container(v.Kind(), members)
}

// CheckFields reports every unknown field and wrong type in v, in the words that Decode has for a ModRule.
func CheckFields(v *doc.Value, t *schema.Type) field.ErrorList {
	var c checker
	c.check(v, t, nil)
	return c.errs
}

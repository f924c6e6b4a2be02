package schema

import (
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"dragnet/core/doc"
)

// Mismatch is a value that the API server could not decode. It never quotes the value, which may be secret.
type Mismatch struct {
	// Path is relative to the value that was checked.
	Path doc.Pointer
	Want Form
	Got  doc.Kind
}

func (m *Mismatch) Error() string {
	place := "the field"
	if len(m.Path) > 0 {
		place = "the field " + m.Path.String()
	}
	hint := ""
	if m.Want == String && m.Got >= doc.List {
		hint = "; quote the value to keep it as text"
	}
	return fmt.Sprintf("%s takes %s, but the value is %s%s", place, m.Want, m.Got, hint)
}

// String names the form for error messages.
func (f Form) String() string {
	return [...]string{
		"anything", "a map", "a map", "a list", "a string", "a boolean", "a 32-bit integer", "an integer", "a number",
		"base64 text", "an RFC 3339 time", "a quantity", "an integer or a string",
	}[f]
}

// Conform returns v as member key of t accepts it: scalars in text fields become the text that was
// written. It returns v itself if nothing needs to change, and a *Mismatch if v does not fit.
func (t *Type) Conform(key string, v *doc.Value) (*doc.Value, error) {
	v, mismatch := t.conform(key, v)
	if mismatch != nil {
		return nil, mismatch
	}
	return v, nil
}

// ConformWhole is Conform for a value of the type t itself.
func (t *Type) ConformWhole(v *doc.Value) (*doc.Value, error) {
	v, mismatch := t.conformMembers(v)
	if mismatch != nil {
		return nil, mismatch
	}
	return v, nil
}

func (t *Type) conform(key string, v *doc.Value) (*doc.Value, *Mismatch) {
	field, kind := t.Child(key), v.Kind()
	form := field.Form()
	switch {
	// A null unsets a field, unless a template printed it. A label or an argument cannot be unset.
	case kind == doc.Null && (form != String && form != Bytes || t.form == Struct && !v.Printed()):
		return v, nil
	case (form == String || form == Bytes || field != nil && field.prefersText) && kind != doc.String && !v.IsContainer():
		v = doc.NewString(v.Spelling())
	}
	if !form.Accepts(v) {
		return nil, &Mismatch{Want: form, Got: kind}
	}
	return field.conformMembers(v)
}

func (t *Type) conformMembers(v *doc.Value) (*doc.Value, *Mismatch) {
	kind := v.Kind()
	var changed []doc.Member
	for i, m := range v.Members() {
		child, mismatch := t.conform(m.Key, m.Value)
		if mismatch != nil {
			if kind == doc.List {
				m.Key = strconv.Itoa(i)
			}
			mismatch.Path = slices.Insert(mismatch.Path, 0, m.Key)
			return nil, mismatch
		}
		if child != m.Value {
			if changed == nil {
				changed = slices.Clone(v.Members())
			}
			changed[i].Value = child
		}
	}
	if changed == nil {
		return v, nil
	}
	return doc.Container(kind, changed), nil
}

// Accepts reports whether a field of this form can be decoded from v, whatever the members of v are.
func (f Form) Accepts(v *doc.Value) bool {
	kind := v.Kind()
	switch f {
	case Struct, Map:
		return kind == doc.Object
	case List:
		return kind == doc.List
	case String:
		return kind == doc.String
	case Bool:
		return kind == doc.Bool
	case Float:
		return kind == doc.Number
	case Int32, Int64:
		n, ok := v.Int()
		return kind == doc.Number && ok && (f == Int64 || math.MinInt32 <= n && n <= math.MaxInt32)
	case IntOrString:
		return kind == doc.String || Int32.Accepts(v)
	case Bytes:
		_, err := base64.StdEncoding.DecodeString(v.Text())
		return kind == doc.String && err == nil
	case Time:
		_, err := time.Parse(time.RFC3339, v.Text())
		return err == nil
	case Quantity:
		_, ok := ParseQuantity(v.Text())
		return ok
	}
	return true
}

// SlowQuantity recognises what Kubernetes' parser would work out in full, such as 1e-999999999, which takes minutes.
func SlowQuantity(text string) bool {
	const maxLength, maxExponent = 1000, 200
	exponent, _ := strconv.ParseFloat(text[strings.IndexAny(text, "eE")+1:], 64)
	return text != "" && strings.IndexByte("+-.0123456789", text[0]) >= 0 &&
		(len(text) > maxLength || strings.ContainsAny(text, "eE") && math.Abs(exponent) > maxExponent)
}

// ParseQuantity reads a Kubernetes quantity such as 500m or 1Gi.
func ParseQuantity(text string) (resource.Quantity, bool) {
	text = strings.TrimSpace(text)
	if SlowQuantity(text) {
		return resource.Quantity{}, false
	}
	q, err := resource.ParseQuantity(text)
	return q, err == nil
}

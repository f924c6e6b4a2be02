// Package ruletest runs the tests that lie beside rules, in files named NAME.test.yaml.
package ruletest

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/rule"
	"dragnet/core/simulate"
)

// format names the fields of a test file and their types.
type format struct {
	Rules     []string     `json:"rules"`
	Namespace string       `json:"namespace"`
	Action    string       `json:"action"`
	Now       string       `json:"now"`
	Objects   []*doc.Value `json:"objects"`
	Tests     []struct {
		Name      string                    `json:"name"`
		Object    *doc.Value                `json:"object"`
		OldObject *doc.Value                `json:"oldObject"`
		Operation string                    `json:"operation"`
		UserInfo  authenticationv1.UserInfo `json:"userInfo"`
		Objects   []*doc.Value              `json:"objects"`
		Params    *doc.Value                `json:"params"`
		Now       string                    `json:"now"`
		Expect    struct {
			Object     *doc.Value   `json:"object"`
			Rejections []string     `json:"rejections"`
			Warnings   []string     `json:"warnings"`
			Generated  []*doc.Value `json:"generated"`
		} `json:"expect"`
	} `json:"tests"`
}

var formatType = sync.OnceValue(func() *schema.Type { return schema.For(reflect.TypeFor[format]()) })

// identity holds the fields in which an object and its stored version always agree.
var identity = []doc.Pointer{{"kind"}, {"metadata", "name"}, {"metadata", "namespace"}}

// suite is a test file.
type suite struct {
	*manifest.Parsed
	namespace string
	action    v1beta1.Action
	now       time.Time
	objects   []*doc.Value
	tests     []test

	errs []error
}

type test struct {
	name, field string
	request     simulate.Request
	// now is zero for the real time.
	now     time.Time
	objects []*doc.Value
	params  *doc.Value
	expect  *doc.Value
}

// readSuite returns the tests of a file, or all that is wrong with it.
func readSuite(file *manifest.File) (*suite, error) {
	parsed, err := onlyDocument(file)
	if err != nil {
		return nil, err
	}
	root := parsed.Value
	s := &suite{Parsed: parsed, namespace: cmp.Or(root.Get("namespace").Text(), "default")}
	for _, fault := range rule.CheckFields(root, formatType()) {
		s.fault(fault.Field, fault.Detail)
	}
	if s.errs != nil {
		return nil, errors.Join(s.errs...)
	}
	if len(validation.IsDNS1123Label(s.namespace)) > 0 {
		s.fault("namespace", fmt.Sprintf("%q is not a valid name for a namespace", s.namespace))
	}
	s.action = v1beta1.Action(root.Get("action").Text())
	if !slices.Contains([]v1beta1.Action{"", v1beta1.Enforce, v1beta1.Warn}, s.action) {
		s.fault("action", fmt.Sprintf("%q is not one of Enforce, Warn", s.action))
	}
	if root.Get("tests").Len() == 0 {
		s.fault("tests", "the file has no tests")
	}
	s.now = s.readTime(root.Get("now"), "now")
	s.objects = s.storedObjects(root.Get("objects"), "objects")
	named := map[string]bool{}
	for i, m := range root.Get("tests").Members() {
		t := s.readTest(m.Value, fmt.Sprintf("tests[%d]", i))
		if t.name == "" {
			s.fault(t.field+".name", "a test needs a name")
		} else if named[t.name] {
			s.fault(t.field+".name", fmt.Sprintf("an earlier test is also named %q", t.name))
		}
		s.tests, named[t.name] = append(s.tests, t), true
	}
	return s, errors.Join(s.errs...)
}

func onlyDocument(file *manifest.File) (only *manifest.Parsed, err error) {
	for _, document := range file.Documents {
		parsed, err := document.ParseData()
		switch {
		case err != nil:
			return nil, err
		case parsed.Value == nil:
			continue
		case only != nil:
			return nil, &manifest.Error{Place: parsed.Place(""),
				Err: errors.New("a test file has one document: add these tests to the first")}
		case parsed.Value.Kind() != doc.Object:
			return nil, &manifest.Error{Place: parsed.Place(""), Err: errors.New("expected a map with the field tests")}
		}
		only = parsed
	}
	if only == nil {
		return nil, fmt.Errorf("%s: the file has no tests", file.Name)
	}
	return only, nil
}

func (s *suite) errorAt(field string, err error) error {
	return &manifest.Error{Place: s.Place(field), Err: fmt.Errorf("%s: %w", field, err)}
}

func (s *suite) fault(field, problem string) {
	s.errs = append(s.errs, s.errorAt(field, errors.New(problem)))
}

func (s *suite) readTest(v *doc.Value, field string) test {
	t := test{
		name: v.Get("name").Text(), field: field, expect: v.Get("expect"),
		now:     cmp.Or(s.readTime(v.Get("now"), field+".now"), s.now),
		objects: s.storedObjects(v.Get("objects"), field+".objects"),
	}
	if v.Get("params").IsSet() {
		t.params = v.Get("params")
	}
	t.request = simulate.Request{Operation: v1beta1.Create, Object: s.object(v.Get("object"), field+".object"), User: v.Get("userInfo")}
	if old := v.Get("oldObject"); old.IsSet() {
		t.request.Operation, t.request.OldObject = v1beta1.Update, s.object(old, field+".oldObject")
		for _, path := range identity {
			if was, is := old.Get(path...).Text(), t.request.Object.Get(path...).Text(); was != is && was != "" && is != "" {
				s.fault(field+".oldObject."+strings.Join(path, "."), fmt.Sprintf("an update cannot change %q to %q", was, is))
			}
		}
	}
	written := v.Get("operation").Text()
	switch operation := v1beta1.Operation(strings.ToUpper(written)); operation {
	case "":
	case v1beta1.Create, v1beta1.Update, v1beta1.Delete:
		t.request.Operation = operation
		if operation != v1beta1.Update && t.request.OldObject != nil {
			s.fault(field+".oldObject", "only an UPDATE has one; on DELETE, object is the stored object")
		}
	default:
		s.fault(field+".operation", fmt.Sprintf("%q is not one of CREATE, UPDATE, DELETE", written))
	}
	return t
}

// object returns v, which must be one manifest.
func (s *suite) object(v *doc.Value, field string) *doc.Value {
	if objects, err := s.ObjectsIn(v, field); err != nil {
		s.errs = append(s.errs, err)
	} else if len(objects) != 1 || objects[0].Value != v {
		s.fault(field, "expected one object, not a List")
	}
	return v
}

func (s *suite) storedObjects(list *doc.Value, field string) (values []*doc.Value) {
	for i, m := range list.Members() {
		objects, err := s.ObjectsIn(m.Value, fmt.Sprintf("%s[%d]", field, i))
		stored, unnamed := manifest.Stored(objects)
		values = append(values, stored...)
		s.errs = append(s.errs, err, unnamed)
	}
	return values
}

func (s *suite) readTime(v *doc.Value, field string) time.Time {
	now, err := rule.ParseTime(v.Text())
	if v.IsSet() && err != nil {
		s.fault(field, err.Error())
	}
	return now
}

// Example is the input of a test.
type Example struct {
	simulate.Request
	Namespace string
	Objects   []*doc.Value
}

// FirstExample returns the first test in a file that runs the rules with their own params.
func FirstExample(file *manifest.File) (Example, error) {
	s, err := readSuite(file)
	if err != nil {
		return Example{}, err
	}
	for _, t := range s.tests {
		if t.params == nil {
			return Example{t.request, s.namespace, slices.Concat(s.objects, t.objects)}, nil
		}
	}
	return Example{}, fmt.Errorf("%s: every test has params of its own", file.Name)
}

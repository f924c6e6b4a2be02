package render

import (
	"reflect"
	"slices"
)

// inputType is that of the dot of a template.
var inputType = reflect.TypeFor[data]()

// InputNames returns the names that a template is given, such as Target.
func InputNames() (names []string) {
	for field := range inputType.Fields() {
		names = append(names, field.Name)
	}
	return names
}

// noteInput takes the keys that a template reads of its input, and keeps those up to the first that cannot exist.
func (a *analysis) noteInput(keys []string) {
	if len(keys) == 0 {
		return
	}
	field, exists := inputType.FieldByName(keys[0])
	switch {
	case !exists:
		a.unknown = append(a.unknown, slices.Clone(keys[:1]))
	case len(keys) > 1 && field.Type.Kind() != reflect.Interface:
		a.unknown = append(a.unknown, slices.Clone(keys[:2]))
	}
}

// Functions returns the Go signature of each function by its name. It is empty for those that text/template has built in.
func Functions() map[string]string {
	all := map[string]string{}
	for _, name := range builtins {
		all[name] = ""
	}
	for name, f := range funcMap() {
		all[name] = reflect.TypeOf(f.bind(&executor{})).String()
	}
	return all
}

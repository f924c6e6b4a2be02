package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

func sprint(args ...any) string   { return fmt.Sprint(args...) }
func sprintln(args ...any) string { return fmt.Sprintln(args...) }

// sprintf lets an integer take the verbs of floats and strings, since JSON has one type of number
// and a captured key may be either.
func sprintf(format string, args ...any) string {
	if !strings.Contains(format, "*") {
		for i, arg := range args {
			if n, ok := arg.(int); ok {
				args[i] = anyVerb(n)
			}
		}
	}
	return fmt.Sprintf(format, args...)
}

type anyVerb int

func (n anyVerb) Format(out fmt.State, verb rune) {
	var v any = int(n)
	switch verb {
	case 'e', 'E', 'f', 'F', 'g', 'G':
		v = float64(n)
	case 's':
		verb = 'd'
	}
	_, _ = fmt.Fprintf(out, fmt.FormatString(out, verb), v)
}

var errIncomparable = errors.New("incompatible types for comparison")

// compare orders two strings, or two numbers of any type.
func compare(a, b any) (int, error) {
	x, y := reflect.ValueOf(a), reflect.ValueOf(b)
	switch {
	case x.CanInt() && y.CanInt():
		return cmp.Compare(x.Int(), y.Int()), nil
	case x.Kind() == reflect.String && y.Kind() == reflect.String:
		return strings.Compare(x.String(), y.String()), nil
	case isNumber(x) && isNumber(y):
		float := reflect.TypeFor[float64]()
		return cmp.Compare(x.Convert(float).Float(), y.Convert(float).Float()), nil
	}
	return 0, errIncomparable
}

func isNumber(v reflect.Value) bool { return v.CanInt() || v.CanUint() || v.CanFloat() }

func ordered(test func(order int) bool) func(a, b any) (bool, error) {
	return func(a, b any) (bool, error) {
		order, err := compare(a, b)
		return test(order), err
	}
}

func equalsAny(a, b any, more ...any) (bool, error) {
	for _, other := range append([]any{b}, more...) {
		order, err := compare(a, other)
		switch {
		case err == nil && order == 0:
			return true, nil
		case err == nil:
		case a != nil && other != nil && reflect.TypeOf(a) != reflect.TypeOf(other):
			return false, err
		case reflect.DeepEqual(a, other):
			return true, nil
		}
	}
	return false, nil
}

func differs(a, b any) (bool, error) {
	equal, err := equalsAny(a, b)
	return !equal, err
}

// index is text/template's, except that below a missing value everything is missing, as with fields.
func index(container any, keys ...any) (any, error) {
	for _, key := range keys {
		switch c, k := reflect.ValueOf(container), reflect.ValueOf(key); {
		case container == nil:
		case c.Kind() == reflect.Map && k.Kind() == reflect.String:
			container = nil
			if c.MapIndex(k).IsValid() {
				container = c.MapIndex(k).Interface()
			}
		case c.Kind() != reflect.Slice && c.Kind() != reflect.String || !k.CanInt():
			return nil, fmt.Errorf("cannot index %T with %T", container, key)
		case k.Int() < 0 || k.Int() >= int64(c.Len()):
			return nil, fmt.Errorf("index out of range: %d", k.Int())
		default:
			container = c.Index(int(k.Int())).Interface()
		}
	}
	return container, nil
}

// sortedKeys and sortedValues replace Sprig's, whose order changes from call to call.
func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}

func toYAML(v any) (string, error) {
	value, err := doc.FromGo(v)
	if err != nil {
		return "", err
	}
	if value.Kind() == doc.String {
		return yamldoc.Scalar(value.Text()), nil
	}
	text := string(yamldoc.Marshal(value))
	if !endsInBlock(value) {
		text = strings.TrimSuffix(text, "\n")
	}
	return text, nil
}

// endsInBlock reports whether the last scalar of v ends in a newline, which its YAML must keep.
func endsInBlock(v *doc.Value) bool {
	for v.Len() > 0 {
		v = v.At(v.Len() - 1)
	}
	return strings.HasSuffix(v.Text(), "\n")
}

func (x *executor) fromYAML(text string) (any, error) {
	v, err := parseYAML(text, x.budget)
	if err != nil {
		return nil, err
	}
	return x.copy(v, &usage{all: true}), nil
}

// mustFromJSON replaces Sprig's, which rounds large integers.
func mustFromJSON(text string) (any, error) {
	v, err := doc.Parse([]byte(text))
	return v.Go(), err
}

func fromJSON(text string) any {
	v, _ := mustFromJSON(text)
	return v
}

// mutatingFunctions wraps those that write into a dict, so that they store a copy where they would
// otherwise build a dict that contains itself and overflow the stack of whatever reads it.
func mutatingFunctions(all map[string]function) map[string]function {
	type dict = map[string]any
	deepCopy := all["deepCopy"].plain.(func(any) any)
	wrapped := map[string]function{
		"unset": {plain: all["unset"].plain, mutates: true},
		"set": {mutates: true, plain: func(d dict, key string, v any) dict {
			if reaches(reflect.ValueOf(v), reflect.ValueOf(d).Pointer()) {
				v = deepCopy(v)
			}
			d[key] = v
			return d
		}},
	}
	for name, must := range map[string]string{
		"merge": "mustMerge", "mustMerge": "mustMerge", "mergeOverwrite": "mustMergeOverwrite", "mustMergeOverwrite": "mustMergeOverwrite",
	} {
		merge := all[must].plain.(func(dict, ...dict) (any, error))
		wrapped[name] = function{mutates: true, plain: func(d dict, sources ...dict) (any, error) {
			for i, source := range sources {
				sources[i] = deepCopy(source).(dict)
			}
			return merge(d, sources...)
		}}
	}
	return wrapped
}

func reaches(v reflect.Value, dict uintptr) bool {
	switch v.Kind() {
	case reflect.Interface:
		return reaches(v.Elem(), dict)
	case reflect.Map, reflect.Slice:
		for _, member := range v.Seq2() {
			if reaches(member, dict) {
				return true
			}
		}
		return v.Pointer() == dict
	}
	return false
}

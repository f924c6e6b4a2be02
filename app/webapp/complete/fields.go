package complete

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"dragnet/api/v1beta1"
	"dragnet/config"
)

// field is a part of a JSON Schema.
type field struct {
	Type, Description string
	Enum, Required    []string
	Properties        map[string]*field
	Items             *field
}

var schemas = sync.OnceValues(func() (rule, exception *field) {
	// Both are generated, and the tests read them.
	_ = json.Unmarshal(config.ModRuleSchema, &rule)
	_ = json.Unmarshal(config.ExceptionSchema, &exception)
	return rule, exception
})

// schema describes the value at the cursor, or the map if the cursor is in a key. It is nil within a free value.
func (c cursor) schema() *field {
	f, exception := schemas()
	if c.rule.Get("kind").Text() == v1beta1.ExceptionKind {
		f = exception
	}
	for _, s := range c.steps {
		switch {
		case f == nil || s.key == marker:
			return f
		case s.key == "":
			f = f.Items
		default:
			f = f.Properties[s.key]
		}
	}
	return f
}

// wantsKey also holds for the first key of a map, which is a scalar until it gets its colon.
func (c cursor) wantsKey(f *field) bool {
	isMap := f.Properties != nil || f.Items != nil && f.Items.Properties != nil
	return c.isKey || c.startsLine && isMap
}

// keys returns the fields that the map at the cursor does not have yet.
func (c cursor) keys(f *field) (options []Option) {
	dash := ""
	if f.Items != nil {
		f, dash = f.Items, "- "
	}
	for _, name := range slices.Sorted(maps.Keys(f.Properties)) {
		if c.isKey && c.steps[len(c.steps)-1].in.Get(name) != nil {
			continue
		}
		child := f.Properties[name]
		options = append(options, Option{
			Label: name, Insert: dash + name + ": ", Detail: child.Type, Likely: slices.Contains(f.Required, name),
			Info: strings.Join(strings.Fields(child.Description), " "),
		})
	}
	return options
}

func (f *field) values() (options []Option) {
	values := f.Enum
	if f.Type == "boolean" {
		values = []string{"true", "false"}
	}
	for _, value := range values {
		options = append(options, Option{Label: value, Insert: value})
	}
	return options
}

package complete

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"dragnet/core/lang/celexpr"
	"dragnet/core/lang/render"
	"dragnet/core/lang/selector"
	"dragnet/docs"
)

// exampleRow is a row of the manual's tables: a select, what it yields, and a remark.
var exampleRow = regexp.MustCompile("(?m)^\\| `(.+)` \\| `(.+?)` \\| ?(.*?) ?\\|$")

var selectFunctions = sync.OnceValue(func() []Option {
	page, _ := docs.Pages.ReadFile("selects.md") // the tests ask for an example of each function
	rows := exampleRow.FindAllStringSubmatch(string(page[max(strings.Index(string(page), "## Functions"), 0):]), -1)
	return optionsOf(selector.Functions(), func(name string, arity int) Option {
		option := Option{Insert: name + "(", Detail: "(" + strings.Join(strings.Fields("a b c d")[:arity], ", ") + ")"}
		mention := regexp.MustCompile(`\b` + name + "[(`]")
		if at := slices.IndexFunc(rows, func(row []string) bool { return mention.MatchString(row[0]) }); at >= 0 {
			option.Info = strings.TrimSpace(rows[at][1] + " → " + rows[at][2] + "\n" + strings.ReplaceAll(rows[at][3], "`", ""))
		}
		return option
	})
})

var templateFunctions = sync.OnceValue(func() []Option {
	plain := strings.NewReplacer("func", "", "interface {}", "any")
	return optionsOf(render.Functions(), func(name, signature string) Option {
		return Option{Insert: name + " ", Detail: plain.Replace(signature)}
	})
})

var (
	celFunctions = sync.OnceValue(func() []Option { return optionsOf(celexpr.Functions(false), celOption) })
	celMethods   = sync.OnceValue(func() []Option { return optionsOf(celexpr.Functions(true), celOption) })
)

func celOption(name string, signatures []string) Option {
	const maxSignatures = 6
	return Option{Insert: name + "(", Detail: "()", Info: strings.Join(signatures[:min(len(signatures), maxSignatures)], "\n")}
}

func optionsOf[T any](functions map[string]T, describe func(name string, function T) Option) (options []Option) {
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		option := describe(name, functions[name])
		option.Label = name
		options = append(options, option)
	}
	return options
}

package engine

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"dragnet/core/doc"
	"dragnet/core/redact"
)

// Overwrite is a change of an earlier rule that a rule replaced or undid.
type Overwrite struct {
	// Rule is the earlier one.
	Rule string `json:"rule"`
	// Path is a JSON pointer into the object as the later rule found it.
	Path string `json:"path"`
}

// maxOverwrites is as many of one rule as anyone reads.
const maxOverwrites = 20

// authorship says which rule wrote a value of the object, and which wrote parts of it since.
type authorship struct {
	// rule is empty for what came with the request. It also goes for the parts that have no entry.
	rule string
	// removed says that the rule took this key out.
	removed bool
	parts   map[string]*authorship
}

// overwrites notes the changes of a rule, and returns those of earlier rules that are lost to them.
func (e *evaluation) overwrites(id string, before, after *doc.Value) []Overwrite {
	if e.authors == nil {
		e.authors = &authorship{}
	}
	c := changes{rule: id}
	c.compare(e.authors, before, after, nil)
	return c.lost
}

// changes follows what one rule did.
type changes struct {
	rule string
	lost []Overwrite
}

// compare brings a, which describes before, up to date.
func (c *changes) compare(a *authorship, before, after *doc.Value, path doc.Pointer) {
	if before.Kind() != after.Kind() || !after.IsContainer() {
		if !doc.Equal(before, after) {
			c.lose(a, path, "")
			*a = authorship{rule: c.rule, removed: after == nil}
		}
		return
	}
	// Keys stay where they are, while items move.
	earlier, isList := a.parts, after.Kind() == doc.List
	if isList || a.parts == nil {
		a.parts = map[string]*authorship{}
	}
	from, to := 0, 0
	for pair := range doc.Pairs(before, after) {
		was, now := pair.Key, pair.Key
		if isList {
			was, now = step(&from, pair.Was), step(&to, pair.Now)
		} else if pair.Was == pair.Now {
			continue
		}
		part := earlier[was]
		if part == nil && pair.Was == nil {
			part = &authorship{}
		}
		part = cmp.Or(part, &authorship{rule: a.rule})
		if pair.Was != pair.Now {
			c.compare(part, pair.Was, pair.Now, append(path, was))
		}
		if !isList || pair.Now != nil {
			a.parts[now] = part
		}
	}
}

// step returns the index of the next item of a list, or "" if there is no item.
func step(next *int, item *doc.Value) string {
	if item == nil {
		return ""
	}
	*next++
	return strconv.Itoa(*next - 1)
}

// lose reports the rules that wrote a value or its parts, except the one reported for the whole.
func (c *changes) lose(a *authorship, path doc.Pointer, reported string) {
	if a.rule != "" && a.rule != reported && len(c.lost) < maxOverwrites {
		c.lost = append(c.lost, Overwrite{a.rule, redact.Line(path.String(), tracedSize)})
	}
	for _, step := range slices.Sorted(maps.Keys(a.parts)) {
		if part := a.parts[step]; !part.removed {
			c.lose(part, append(path, step), a.rule)
		}
	}
}

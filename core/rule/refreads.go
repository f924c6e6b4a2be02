package rule

import (
	"fmt"
	"slices"
	"strconv"

	"dragnet/core/kube"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
)

// This file works out what a rule reads of the objects behind its lookups and its node reference. Facts.Reads ends at
// the first wildcard or filter, and so has the whole of any list. The outline of a select goes further.

// refRead is a path into a reference.
type refRead struct {
	// name is empty if it may be any reference.
	name  string
	steps []selector.Step
	// presence says that the rule only asks whether the path leads anywhere.
	presence bool
}

// publicNodeFields is what any rule may read of a Node.
var publicNodeFields = [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "labels"}}

// compileRefReads needs Facts.Reads, with its duplicates.
func (c *compiler) compileRefReads() {
	if len(c.Lookups) == 0 && !c.Facts.ReadsRef(eval.Node) {
		return
	}
	reads := c.refReads()
	c.narrowReads(reads)
	c.Facts.NodeDetails = slices.ContainsFunc(pathsInto(eval.Node, false, reads), func(path []string) bool {
		return !slices.ContainsFunc(publicNodeFields, func(public []string) bool {
			return len(path) >= len(public) && slices.Equal(path[:len(public)], public)
		})
	})
	for i := range c.Lookups {
		l := &c.Lookups[i]
		paths := slices.Concat(kube.IdentityPaths, pathsInto(l.As, l.Name == nil, reads))
		if l.selector != nil {
			paths = append(paths, []string{"metadata", "labels"})
		}
		if l.Where != nil {
			paths = append(paths, leadingKeys(l.Where.field.Outline().Whole.Steps))
		}
		l.Reads = distinct(paths)
	}
}

// narrowReads replaces a read of all references by the ones that the rule names, where that read is only a union such as
// $.syntheticRefs["a", "b"]. The rule would otherwise count as reading the user.
func (c *compiler) narrowReads(reads []refRead) {
	isAll := func(keys []string) bool { return slices.Equal(keys, []string{eval.RefsKey}) }
	if !slices.ContainsFunc(c.Facts.Reads, isAll) || slices.ContainsFunc(reads, func(read refRead) bool { return read.name == "" }) {
		return
	}
	c.Facts.Reads = slices.DeleteFunc(c.Facts.Reads, isAll)
	for _, read := range reads {
		c.Facts.Reads = append(c.Facts.Reads, append([]string{eval.RefsKey, read.name}, leadingKeys(read.steps)...))
	}
}

// refReads returns those of the selects that it can follow, and the rest of Facts.Reads as they are. So a field that
// it does not know of makes it less exact, and never wrong.
func (c *compiler) refReads() (reads []refRead) {
	followed := map[string]int{}
	c.eachSelect(func(s *selector.Select, presence bool) {
		outline := s.Outline()
		if slices.ContainsFunc(outline.Paths, beginsAnywhere) {
			return
		}
		for _, keys := range s.Reads() {
			followed[fmt.Sprintf("%q", keys)]++
		}
		for _, path := range outline.Paths {
			reads = append(reads, refReadsOf(path, path.Test != 0 || presence && path == outline.Whole)...)
		}
	})
	for _, keys := range c.Facts.Reads {
		name, isRef := eval.RefName(keys)
		id := fmt.Sprintf("%q", keys)
		followed[id]--
		if !isRef || followed[id] >= 0 {
			continue
		}
		read := refRead{name: name}
		for _, key := range keys[min(2, len(keys)):] {
			read.steps = append(read.steps, selector.Step{Keys: []selector.Name{{Text: key}}})
		}
		reads = append(reads, read)
	}
	return reads
}

// eachSelect visits the selects of the rule. presence says that the rule does not look at the results.
func (c *compiler) eachSelect(visit func(s *selector.Select, presence bool)) {
	criteria := slices.Clone(c.Match.Criteria)
	for i := range c.Exceptions {
		criteria = append(criteria, c.Exceptions[i].Match.Criteria...)
	}
	for i := range c.Generate {
		criteria = append(criteria, c.Generate[i].Match.Criteria...)
	}
	for i := range criteria {
		if criteria[i].Select != nil {
			visit(criteria[i].Select, !criteria[i].Compares())
		}
	}
	others := []*selector.Select{c.ForEach}
	for i := range c.Patch {
		others = append(others, c.Patch.Select(i))
	}
	for _, s := range others {
		if s != nil {
			visit(s, false)
		}
	}
}

// beginsAnywhere reports whether the first step of a path from $ is other than one key.
func beginsAnywhere(path *selector.Path) bool {
	return !path.FromItem && len(path.Steps) > 0 && len(path.Steps[0].Keys) != 1
}

func refReadsOf(path *selector.Path, presence bool) (reads []refRead) {
	if path.FromItem || len(path.Steps) == 0 || path.Steps[0].Keys[0].Text != eval.RefsKey {
		return nil
	}
	if len(path.Steps) == 1 || path.Steps[1].Kind != selector.Named {
		return []refRead{{}}
	}
	for _, name := range path.Steps[1].Keys {
		reads = append(reads, refRead{name.Text, path.Steps[2:], presence})
	}
	return reads
}

// pathsInto returns what is read of the object of a reference or, if that is a list, of each of its objects.
func pathsInto(name string, isList bool, reads []refRead) (paths [][]string) {
	for _, read := range reads {
		if read.name != name && read.name != "" {
			continue
		}
		steps := read.steps
		if isList && len(steps) > 0 {
			if !takesItems(steps[0]) {
				return [][]string{{}}
			}
			steps = steps[1:]
		}
		if len(steps) > 0 || !read.presence {
			paths = append(paths, leadingKeys(steps))
		}
	}
	return paths
}

func takesItems(step selector.Step) bool {
	isKey := func(key selector.Name) bool {
		_, err := strconv.Atoi(key.Text)
		return err != nil
	}
	return step.Kind != selector.Anywhere && !slices.ContainsFunc(step.Keys, isKey)
}

func leadingKeys(steps []selector.Step) (keys []string) {
	for _, step := range steps {
		if len(step.Keys) != 1 {
			break
		}
		keys = append(keys, step.Keys[0].Text)
	}
	return keys
}

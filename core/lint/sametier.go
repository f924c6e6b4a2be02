package lint

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/render"
	"dragnet/core/lang/selector"
	"dragnet/core/rule"
)

var sameTier = Check{
	ID:      "same-tier",
	Summary: "A criterion waits for what another rule of its tier writes, and so does not see it.",
	Hint:    "give the rule that depends on the other a higher executionTier",
	run: func(p *pass) {
		for _, w := range p.wants() {
			if by := p.writers.find(p.subject, w); by != nil {
				p.warn(w.site, "", "%s writes %s in the same tier, and this criterion is judged before it does", by.ID(), by.at)
			}
		}
	},
}

// dependants reports on the side of the writer, for rules that are already installed.
func (s *subject) dependants(others []*subject) []Finding {
	p, own := &pass{subject: s, check: sameTier}, writers{}
	own.add(s)
	for _, other := range others {
		for _, w := range other.wants() {
			if by := own.find(other, w); by != nil {
				p.warn(site{field: by.leaf.field}, "",
					"a criterion of %s asks for %s in the same tier, and is judged before this writes it", other.ID(), by.at)
			}
		}
	}
	return p.findings
}

// mayFeed reports whether a Patch rule names a key that ends a path which another reads. That is cheap enough to ask of
// all installed rules whenever one is written.
func mayFeed(writer, reader *rule.Rule) bool {
	return reader.Type == v1beta1.TypePatch && slices.ContainsFunc(reader.Facts.Reads, func(keys []string) bool {
		if len(keys) < 2 || slices.ContainsFunc(kube.IdentityPaths, func(path []string) bool { return slices.Equal(path, keys) }) {
			return false
		}
		last := keys[len(keys)-1:]
		if last[0] == "containers" {
			// syntheticRefs.containers shows all of these.
			last = eval.ContainerLists[:]
		}
		isLast := func(key string) bool { return slices.Contains(last, key) }
		return writer.Patch.HasKey(isLast) ||
			slices.ContainsFunc(writer.Facts.Writes, func(path []string) bool { return slices.ContainsFunc(path, isLast) })
	})
}

// want is something without which a criterion of a Patch rule fails. One that asks for the absence of
// something is none: rules that guard against each other's work are common, and mostly sound.
type want struct {
	site
	places []place
	// need has no Select if any value will do.
	need rule.Need
}

func (s *subject) wants() []want {
	if s.wanted != nil || s.Type != v1beta1.TypePatch {
		return s.wanted
	}
	s.wanted = []want{}
	for _, sel := range s.selects {
		c := sel.criterion
		if c == nil || c.inException || c.Negate {
			continue
		}
		at := site{field: sel.field}
		for _, need := range c.Needs() {
			if need.Select == sel.Select {
				s.wanted = append(s.wanted, want{at, sel.results(), need})
			} else if whole := need.Select.Outline().Whole; whole != nil && s.affords(len(s.kinds)) {
				places, _ := s.resolve(whole.Steps, 0)
				s.wanted = append(s.wanted, want{at, places, need})
			}
		}
		for _, p := range sel.paths {
			test, decides := testOf(sel, p)
			if decides && test >= 0 && all(p.places, func(at place) bool { return !inList(at) && !isDefaulted(at) }) {
				s.wanted = append(s.wanted, want{site: at, places: p.places})
			}
		}
	}
	return s.wanted
}

// metBy reports whether a value that is written to a place is what is wanted.
func (w want) metBy(v *doc.Value, at place) bool {
	switch {
	case v == render.Computed:
		// In a list it is nearly always a rewrite of each item, such as of its image.
		return !inList(at)
	case w.need.Select == nil:
		return at.form() != schema.Bool || v.IsTrue()
	case w.need.Values != nil:
		return slices.Contains(w.need.Values, textAt(v, at))
	}
	return w.need.Pattern.MatchString(textAt(v, at))
}

func textAt(v *doc.Value, at place) string {
	if at.form() == schema.String {
		return v.Spelling()
	}
	return v.Text()
}

// dependsOn reports whether a write can give an object that reader is to judge something that it wants.
func dependsOn(reader *subject, w want, by *write) bool {
	if by.ID() == reader.ID() || !w.metBy(by.leaf.value, by.at) || !reader.meets(by.subject) {
		return false
	}
	if w.need.Select == nil && by.op == v1beta1.OpReplace {
		return false
	}
	// The writer adds nothing if it only runs where the same is already there.
	return !slices.ContainsFunc(by.wants(), func(own want) bool {
		sameNeed := own.need.Select != nil && own.need.Pattern == w.need.Pattern && slices.Equal(own.need.Values, w.need.Values)
		return anyPair(own.places, []place{by.at}, same) && (w.need.Select == nil || sameNeed)
	}) && !excludes(reader, by.subject, w.need.Select)
}

func same(a, b place) bool { return a.keys.len() == b.keys.len() && related(a, b) }

// meets reports whether two rules may run on one request.
func (s *subject) meets(other *subject) bool {
	both := func(operation v1beta1.Operation) bool {
		return s.Scope.RunsOn(operation) && other.Scope.RunsOn(operation)
	}
	return (both(v1beta1.Create) || both(v1beta1.Update)) && s.Scope.SharesNamespace(&other.Scope) &&
		slices.ContainsFunc(s.kinds, func(k *kind) bool { return slices.Contains(other.kinds, k) })
}

// excludes reports whether two rules ask one field, other than except, for different values.
func excludes(a, b *subject, except *selector.Select) bool {
	for _, x := range a.Match.Needs[:min(len(a.Match.Needs), maxCandidates)] {
		for _, y := range b.Match.Needs[:min(len(b.Match.Needs), maxCandidates)] {
			if x.Select != except && x.Values != nil && y.Values != nil && x.Select.Plain() && isPath(y, x.Select.Reads()[0]...) &&
				!sets.New(y.Values...).HasAny(x.Values...) {
				return true
			}
		}
	}
	return false
}

// maxCandidates bounds the writes that one criterion is compared with, so that the time stays linear
// in the rules even where thousands write one field.
const maxCandidates = 32

// write is a scalar that a rule puts somewhere.
type write struct {
	*subject
	op   v1beta1.PatchOp
	leaf leaf
	at   place
}

// writers finds writes by their place and value.
type writers map[writeKey][]*write

// writeKey has "*" for the namespace or the value in the lists that hold all.
type writeKey struct {
	tier                   int
	namespace, path, value string
}

// The values of a writeKey. A constant is prefixed with "=".
const (
	anyValue      = "*"
	computedValue = "?"
)

func pathKey(at place) string { return strings.Join(at.keys.slice(), "\x00") }

func (ws writers) add(s *subject) {
	if s.Action != v1beta1.Enforce {
		return
	}
	for _, o := range s.operations {
		for _, l := range o.leaves {
			for _, at := range l.places {
				if !l.value.IsSet() || at.ref != "" || at.lost() || at.keys == nil {
					continue
				}
				value := computedValue
				if l.value != render.Computed {
					value = "=" + textAt(l.value, at)
				}
				w, path := &write{s, o.Op, l, at}, pathKey(at)
				for _, namespace := range []string{s.Namespace, v1beta1.AllNamespaces} {
					ws.put(writeKey{s.Tier, namespace, path, value}, w)
					ws.put(writeKey{s.Tier, namespace, path, anyValue}, w)
				}
			}
		}
	}
}

// put keeps one write for each value in a rule, whatever its kinds.
func (ws writers) put(key writeKey, w *write) {
	list := ws[key]
	last := len(list) - 1
	if len(list) < maxCandidates && (last < 0 || list[last].leaf.site != w.leaf.site || list[last].subject != w.subject) {
		ws[key] = append(list, w)
	}
}

// find returns a write that reader depends on for w, or nil.
func (ws writers) find(reader *subject, w want) *write {
	namespaces := []string{reader.Namespace, reader.systemNamespace}
	if reader.Scope.System {
		namespaces[1] = v1beta1.AllNamespaces
	}
	values := []string{anyValue}
	if w.need.Values != nil {
		values[0] = computedValue
		for _, value := range w.need.Values {
			values = append(values, "="+value)
		}
	}
	last := ""
	for _, at := range w.places {
		path := pathKey(at)
		if at.ref != "" || path == last {
			continue
		}
		last = path
		for _, namespace := range namespaces {
			for _, value := range values {
				candidates := ws[writeKey{reader.Tier, namespace, path, value}]
				if !reader.affords(len(candidates) * (1 + len(reader.Match.Needs))) {
					return nil
				}
				for _, by := range candidates {
					if dependsOn(reader, w, by) {
						return by
					}
				}
			}
		}
	}
	return nil
}

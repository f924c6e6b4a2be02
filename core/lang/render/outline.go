package render

import (
	"maps"
	"slices"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
)

// Outline is what is known of one or more templates without running them.
type Outline struct {
	// Functions lists those that they call.
	Functions []string
	// Target and Item hold the leading keys of what they read of .Target and .SelectedItem.
	Target, Item [][]string
	// Unknown holds the keys that they read of their input, and that it cannot have.
	Unknown [][]string

	// keys is one more than the highest N of any .#N.
	keys                      int
	readsKeys, readsNamespace bool
}

func (p *program) outline() Outline {
	o := Outline{
		Functions:      slices.Sorted(maps.Keys(p.functions)),
		Target:         p.reads.of("Target").paths(),
		Item:           p.reads.of("SelectedItem").paths(),
		Unknown:        p.unknown,
		keys:           p.keys,
		readsKeys:      p.reads.of("SelectKeyParts") != nil,
		readsNamespace: p.reads.of("Namespace") != nil,
	}
	if p.namesRefs && o.Target != nil && p.reads.of("Target").all {
		o.Target = append(o.Target, []string{eval.RefsKey})
	}
	return o
}

// Add makes o cover another template too.
func (o *Outline) Add(other Outline) {
	o.Functions = append(o.Functions, other.Functions...)
	o.Target = append(o.Target, other.Target...)
	o.Item = append(o.Item, other.Item...)
	o.Unknown = append(o.Unknown, other.Unknown...)
	o.keys = max(o.keys, other.keys)
	o.readsKeys = o.readsKeys || other.readsKeys
	o.readsNamespace = o.readsNamespace || other.readsNamespace
}

// OutlineOf outlines templates as if they were one. Any may be nil.
func OutlineOf(texts ...*Text) (o Outline) {
	for _, t := range texts {
		if t != nil {
			o.Add(t.outline)
		}
	}
	return o
}

// ReadsItem reports whether a template reads the selected item or its keys.
func (o Outline) ReadsItem() bool { return o.Item != nil || o.readsKeys }

var randomFunctions = strings.Fields(`randAlpha randAlphaNum randAscii randBytes randInt randNumeric shuffle uuidv4 bcrypt htpasswd
	encryptAES genPrivateKey genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey`)

// IsRandomFunction reports whether a function draws random numbers, be it for a salt.
func IsRandomFunction(name string) bool { return slices.Contains(randomFunctions, name) }

// IsClockFunction reports whether a function is there to read the clock. See also clockFunctions.
func IsClockFunction(name string) bool { return name == "now" || name == "ago" }

// dateFunctions read the clock only for some arguments: date does for text, which it cannot read.
var dateFunctions = strings.Fields(`date dateInZone date_in_zone htmlDate htmlDateInZone durationRound`)

// MayVary reports whether the templates can give another result for the same input, at another time or by chance.
func (o Outline) MayVary() bool {
	return slices.ContainsFunc(o.Functions, func(name string) bool {
		return IsRandomFunction(name) || IsClockFunction(name) || slices.Contains(dateFunctions, name)
	})
}

// pureFunctions lists common functions whose result depends on their arguments alone.
var pureFunctions = strings.Fields(`and or not eq ne lt le gt ge index len print printf default quote toString toJson toYaml
	indent nindent trim trimPrefix trimSuffix lower upper replace join list dict b64enc b64dec sha256sum`)

// sameForItems reports whether the templates are known to give the same for each result of a select.
func (o Outline) sameForItems() bool {
	return !o.ReadsItem() && !slices.ContainsFunc(o.Functions, func(name string) bool { return !slices.Contains(pureFunctions, name) })
}

// sameForRequests reports whether the templates read the rule's params, and nothing else.
func (o Outline) sameForRequests() bool {
	isOther := func(keys []string) bool {
		name, _ := eval.RefName(keys)
		return name != eval.Params
	}
	return o.sameForItems() && !o.readsNamespace && o.Target != nil && !slices.ContainsFunc(o.Target, isOther)
}

// Computed stands, in a Sketch, for what is known only at run time. Compare with the pointer.
var Computed = doc.NewString("{{ }}")

// Sketch returns the value with Computed in place of what templates yield, and without computed keys.
func (v *Value) Sketch() *doc.Value { return v.root.sketch() }

// Fixed returns the text under keys, if the author wrote it out with no action in it and outside any if
// or range. Otherwise it returns "". A later part of the template may still print the same key again.
func (v *Value) Fixed(keys ...string) string {
	root := v.root
	if root == nil {
		root, _ = parseNode(v.program.markedYAML())
	}
	if text := root.sketch().Get(keys...); text != Computed {
		return text.Text()
	}
	return ""
}

func (n *node) sketch() *doc.Value {
	switch {
	case n != nil && n.constant != nil:
		return n.constant
	case n != nil && n.neverFits:
		return doc.NewString(n.template.source)
	case n == nil || n.kind == doc.Absent:
		return Computed
	}
	var members []doc.Member
	for _, e := range n.entries {
		if e.value != nil && e.key.constant != nil {
			members = append(members, doc.Member{Key: e.key.constant.Text(), Value: e.value.sketch()})
		}
	}
	return doc.Container(n.kind, members)
}

// HasKey reports whether a key of the Sketch passes a test.
func (v *Value) HasKey(test func(string) bool) bool { return hasKey(v.Sketch(), test) }

func hasKey(v *doc.Value, test func(string) bool) bool {
	return slices.ContainsFunc(v.Members(), func(m doc.Member) bool { return test(m.Key) || hasKey(m.Value, test) })
}

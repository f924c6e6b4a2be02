package offline

import (
	"slices"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/render"
)

// Withheld stands for a message that could quote a Secret.
const Withheld = "(withheld, as it could quote a Secret)"

// PublicFields are those of a Secret that say which object it is.
var PublicFields = []doc.Pointer{{"apiVersion"}, {"kind"}, {"type"}, {"metadata", "name"}, {"metadata", "namespace"}}

// Taint says that an object may hold the values of a Secret. A template can turn a value into any
// other, so it goes by who wrote to the object, and not by what they wrote.
type Taint bool

// TaintOf is true of a Secret.
func TaintOf(object *doc.Value) Taint { return object.Get("kind").Text() == "Secret" }

// Reaches reports whether a rule could read such values. It must be called for each outcome in turn,
// as what a patch copies from a Secret, any later rule may quote.
func (t *Taint) Reaches(o *engine.Outcome) bool {
	looksUp := o.Rule.LooksUpSecrets()
	if looksUp && o.Status == engine.Patched {
		*t = true
	}
	return bool(*t) || looksUp
}

// withhold replaces the reasons, rejections and warnings that could quote a Secret.
func withhold(object *doc.Value, result *engine.Result) {
	taint := TaintOf(object)
	for i := range result.Outcomes {
		o := &result.Outcomes[i]
		rejects := o.Status == engine.Rejected || o.Status == engine.WouldReject
		if !taint.Reaches(o) || o.Status != engine.Failed && (!rejects || quotesNoValue(o.Rule.Message)) {
			continue
		}
		o.Reason = Withheld
		cutMessages(result.Rejections, o.ID+": ")
		cutMessages(result.Warnings, "ModRule "+o.ID+" ")
	}
}

func cutMessages(lines []string, prefix string) {
	for i, line := range lines {
		if head, _, found := strings.Cut(line, ": "); found && strings.HasPrefix(line, prefix) {
			lines[i] = head + ": " + Withheld
		}
	}
}

func quotesNoValue(message *render.Text) bool {
	outline := render.OutlineOf(message)
	return outline.Item == nil && !slices.ContainsFunc(outline.Target, func(keys []string) bool {
		ofRuleOrUser := len(keys) > 1 && keys[0] == eval.RefsKey && (keys[1] == eval.Params || keys[1] == eval.Request)
		return !ofRuleOrUser && !slices.ContainsFunc(PublicFields, func(p doc.Pointer) bool { return slices.Equal(p, keys) })
	})
}

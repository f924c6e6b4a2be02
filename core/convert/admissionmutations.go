package convert

import (
	"regexp"
	"slices"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
)

// reinvokedTier is for a mutation that must see what the others have done. Those of one Kyverno policy count up from 0.
const reinvokedTier = 1000

// mutations makes the draft a Patch rule.
func (p *celPolicy) mutations(spec node, out *Policy) {
	p.d.dropDelete()
	if spec.get("reinvocationPolicy").choice("Never", "IfNeeded") == "IfNeeded" {
		p.d.ExecutionTier = reinvokedTier
		out.note("for reinvocationPolicy: IfNeeded, the rule runs after those of a lower executionTier, and again after other webhooks")
	}
	for _, m := range spec.get("mutations").required().items() {
		m.only("patchType applyConfiguration jsonPatch")
		op := m.oneOf(string(v1beta1.OpApplyConfiguration), string(v1beta1.OpJSONPatch))
		m.get("patchType").required().choice(op)
		operation := v1beta1.PatchOperation{Op: v1beta1.PatchOp(op), CEL: p.expression(p.d, m.get(op).only("expression").get("expression"))}
		if p.d.derived {
			operation.Path = v1beta1.PodTemplatePath
		}
		p.d.Patch = append(p.d.Patch, operation)
	}
}

var (
	// insertion finds a JSON patch that adds an item to a list.
	insertion = regexp.MustCompile(`/-["']|op:\s*["']add["'][^}]*/\d+["']`)
	// guard finds what could keep an expression from doing the same again.
	guard = regexp.MustCompile(`[^.[]\?|\.filter\(|["']test["']`)
)

// checkRepeatable is for a policy that the API server runs once. Dragnet is called again if anything changes the object after it,
// as the ServiceAccount plugin does when it finds a new container.
func (p *celPolicy) checkRepeatable(spec node, out *Policy) {
	readsObject := func(chain string) bool { return startsWith(chain, "object", "variables") }
	hasCondition := slices.ContainsFunc(spec.get("matchConditions").items(), func(condition node) bool {
		return slices.ContainsFunc(cel.Chains(condition.get("expression").text()), readsObject)
	})
	for i, operation := range p.d.Patch {
		if operation.Op == v1beta1.OpJSONPatch && insertion.MatchString(operation.CEL) && !hasCondition && !guard.MatchString(operation.CEL) {
			spec.get("mutations").items()[i].refuse("Dragnet can be called twice for one request, and would then add the item twice: " +
				"give the policy a matchCondition that fails once the item is there")
		}
		if p.d.ExecutionTier != reinvokedTier && slices.ContainsFunc(cel.Chains(operation.CEL), readsObject) {
			out.note("despite reinvocationPolicy: Never, the rule runs again if a later webhook changes the object, so it must be idempotent")
		}
	}
}

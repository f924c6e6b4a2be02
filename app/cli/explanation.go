package cli

import (
	"fmt"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/app/cli/explain"
	"dragnet/app/manifest"
	"dragnet/core/engine"
	"dragnet/core/redact"
)

// fewRules is as many as fit on a screen or two in full.
const fewRules = 10

// look is how the status of a rule is shown.
type look struct {
	status engine.Status
	word   string
	colour colour
}

var looks = []look{
	{engine.Rejected, "rejected", red},
	{engine.Failed, "failed", red},
	{engine.Patched, "patched", green},
	{engine.Generated, "generated", green},
	{engine.Verified, "verified", green},
	{engine.WouldReject, "would reject", yellow},
	{engine.WouldPatch, "would patch", yellow},
	{engine.WouldGenerate, "would generate", yellow},
	{engine.Exempt, "exempt", yellow},
	{engine.Unchanged, "unchanged", cyan},
	{engine.NoMatch, "no match", dim},
	{engine.OutOfScope, "out of scope", dim},
}

func lookOf(status engine.Status) look {
	if i := slices.IndexFunc(looks, func(l look) bool { return l.status == status }); i >= 0 {
		return looks[i]
	}
	return look{status, string(status), ""}
}

func isIdle(status engine.Status) bool {
	return status == engine.NoMatch || status == engine.OutOfScope
}

// printExplanation prints the rules that matched in the order in which they ran, then the others, then the verdict.
func printExplanation(out page, e explain.Explanation, inFull bool) {
	where := "cluster-scoped"
	if e.Namespace != "" {
		where = "in the namespace " + e.Namespace
	}
	out.line(out.paint(bold, e.Object), printable(fmt.Sprintf(": %s, %s", e.Operation, where)), out.paint(dim, placeOf(e.File, e.Line)))

	idle := map[engine.Status][]explain.Rule{}
	for _, r := range e.Rules {
		if isIdle(r.Status) {
			idle[r.Status] = append(idle[r.Status], r)
		} else {
			printRule(out, r)
		}
	}
	for _, status := range []engine.Status{engine.NoMatch, engine.OutOfScope} {
		if !inFull {
			printIdle(out, idle[status])
			continue
		}
		for _, r := range idle[status] {
			printRule(out, r)
		}
	}
	if e.Undone != "" {
		out.line()
		out.line(out.paint(yellow, "UNDONE"), " because these fields were patched at creation and cannot change (- as sent, + as stored)")
		out.write(out.diff("  ", e.Undone))
	}
	printVerdict(out, e)
}

// printPods goes on from the explanation of a workload.
func printPods(out page, workload explain.Explanation, inFull bool) {
	if workload.PodsError != "" {
		out.line("  ", out.paint(yellow, "its Pods cannot be judged:"), " ", printable(workload.PodsError))
	}
	if workload.Pods != nil {
		out.line()
		printExplanation(out, *workload.Pods, inFull)
	}
}

// placeOf returns "" for what has come from a cluster.
func placeOf(file string, line int) string {
	if file == "" {
		return ""
	}
	return fmt.Sprintf("  %s:%d", file, line)
}

func printRule(out page, r explain.Rule) {
	about := string(r.Type)
	if r.Type == v1beta1.TypePatch {
		about += fmt.Sprint(", tier ", r.Tier)
	}
	if r.Rule.Action != v1beta1.Enforce {
		about += ", " + string(r.Rule.Action)
	}
	l := lookOf(r.Status)
	out.line()
	out.line(out.paint(l.colour, strings.ToUpper(l.word)), " ", out.paint(bold, r.ID), "  ",
		out.paint(dim, about+placeOf(r.File, r.Line)))
	if r.Scope != "" {
		out.line("  ", out.paint(dim, "in scope: "+r.Scope))
	}
	if r.ForEach != nil {
		printItems(out, r.Outcome)
	}
	for _, c := range r.Criteria {
		printCriterion(out, c, "")
	}
	effect := r.Reason
	if r.Diff != "" { // it says more than the reason of WouldPatch
		effect = "the change:"
	} else if len(r.Generated) > 0 {
		effect = counted(len(r.Generated), "object") + ":"
	}
	if effect != "" {
		out.line("  ", out.paint(l.colour, "→"), " ", printable(effect))
	}
	out.write(out.diff("    ", r.Diff))
	for i, object := range r.Generated {
		if i > 0 {
			out.line("      ---")
		}
		out.write(out.diff("    ", manifest.Outline(nil, object)))
	}
	for i, change := range r.HeldBack {
		heading := "! not applied, because " + change.Reason + ":"
		if change.Reason == effect {
			heading = "! not applied:"
		}
		out.line("  ", out.paint(yellow, heading))
		out.write(out.diff("    ", r.HeldBackDiffs[i]))
	}
	for _, lost := range r.Overwrites {
		out.line("  ", out.paint(yellow, fmt.Sprintf("! overwrites the change of %s at %s", lost.Rule, lost.Path)))
	}
	for _, note := range r.Notes {
		out.line("  ", out.paint(yellow, "! "+note))
	}
}

func (p page) tick(holds bool) string {
	if holds {
		return p.paint(green, "✓")
	}
	return p.paint(red, "✗")
}

// printItems numbers the items of forEach, for the criteria to refer to.
func printItems(out page, o engine.Outcome) {
	each := *o.ForEach
	if len(each.Values) == 0 {
		printCriterion(out, each, "for each ")
		return
	}
	out.line("  ", out.tick(true), " for each ", printable(explain.Test(each)))
	for i, item := range each.Values {
		out.line("      ", out.paint(dim, fmt.Sprintf("%d: %s", i+1, explain.Brief(item))))
	}
	if more := each.Count - len(each.Values); more > 0 {
		out.line("      ", out.paint(dim, fmt.Sprintf("and %d more", more)))
	}
}

func printCriterion(out page, c engine.CriterionTrace, prefix string) {
	test, found, beside := prefix+explain.Test(c), explain.Found(c), ""
	if len(test)+len(found[0]) < lineWidth {
		beside, found = "  "+out.paint(dim, found[0]), found[1:]
	}
	out.line("  ", out.tick(c.Holds), " ", printable(test), beside)
	for _, line := range found {
		out.line("      ", out.paint(dim, line))
	}
}

// printIdle lists rules of one status, and puts together those that have the same reason.
func printIdle(out page, rules []explain.Rule) {
	if len(rules) == 0 {
		return
	}
	var reasons []string
	ids := map[string][]string{}
	for _, r := range rules {
		reason := out.whyIdle(r)
		if ids[reason] == nil {
			reasons = append(reasons, reason)
		}
		ids[reason] = append(ids[reason], r.ID)
	}
	out.line()
	out.line(strings.ToUpper(lookOf(rules[0].Status).word), ": ", counted(len(rules), "rule"))
	for _, reason := range reasons {
		for _, line := range wrapNames(ids[reason]) {
			out.line("  ", out.paint(bold, line))
		}
		out.write(reason)
	}
}

// lineWidth is what criteria and lists of rules are fitted to, after their indentation.
const lineWidth = 100

// whyIdle returns the lines that say in short why a rule did not match.
func (p page) whyIdle(r explain.Rule) string {
	var text strings.Builder
	add := func(line string) { text.WriteString("    " + line + "\n") }
	if c, found := explain.Decisive(r.Outcome); found {
		test, got := explain.Test(c), explain.Found(c)[0]
		got = redact.Shorten(got, max(lineWidth/2, lineWidth-len(test)))
		add(p.tick(false) + " " + printable(redact.Shorten(test, max(lineWidth/2, lineWidth-len(got)))) + "  " + p.paint(dim, got))
	}
	if r.Reason != "" {
		add("→ " + printable(r.Reason))
	}
	for _, note := range r.Notes {
		add(p.paint(yellow, "! "+note))
	}
	return text.String()
}

// wrapNames leaves out the namespace of a rule that is in the same as the one before.
func wrapNames(ids []string) []string {
	lines := []string{ids[0]}
	for i, id := range ids[1:] {
		if namespace, name, _ := strings.Cut(id, "/"); strings.HasPrefix(ids[i], namespace+"/") {
			id = name
		}
		if last := &lines[len(lines)-1]; len(*last)+len(id) < lineWidth {
			*last += ", " + id
		} else {
			*last += ","
			lines = append(lines, id)
		}
	}
	return lines
}

func printVerdict(out page, e explain.Explanation) {
	counts := map[engine.Status]int{}
	for _, r := range e.Rules {
		counts[r.Status]++
	}
	var totals []string
	for _, l := range looks {
		if counts[l.status] > 0 {
			totals = append(totals, fmt.Sprint(counts[l.status], " ", l.word))
		}
	}
	verdict := out.paint(green, "allowed")
	if len(e.Rejections) > 0 {
		verdict = out.paint(red, "rejected")
	}
	out.line()
	out.line(out.paint(bold, e.Object), " is ", verdict, ". Rules: ", strings.Join(totals, ", "), ".")
	for _, rejection := range e.Rejections {
		out.line("  ", out.paint(red, "rejected:"), " ", printable(rejection))
	}
	for _, warning := range e.Warnings {
		out.line("  ", out.paint(yellow, "warning:"), " ", printable(warning))
	}
}

package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
)

// choose picks an entry of the menu.
func (p *page) choose(value string) {
	p.Helper()
	eval[bool](p, `new Promise((resolve) => {
		addEventListener("hashchange", () => setTimeout(resolve, 0, true), { once: true });
		examples.value = %q;
		examples.dispatchEvent(new Event("change"));
	})`, value)
	p.settle()
}

func TestTheLessonsLeadFromAFirstRuleToTheManual(t *testing.T) {
	p := open(t, "")
	assert.Contains(t, p.text("#purpose"), "Try admission rules")
	assert.Contains(t, p.text("#lesson"), "Lesson 1 of 9: Add a label.")
	p.click("#lesson a:last-child")
	p.await(`document.querySelector("#verdict h2").innerText === "Rejected"`)
	assert.Contains(t, p.text("#lesson"), "Lesson 2 of 9")

	p.choose("example=guard-an-update")
	assert.Equal(t, "UPDATE", eval[string](p, "operation.value"))
	assert.Contains(t, p.text(".rejection"), "only ops may")
	p.choose("example=make-an-object")
	assert.Contains(t, p.text("#generated pre"), "kind: ServiceAccount")

	p.do(chromedp.Navigate(eval[string](p, `document.querySelector("#lesson a").href`)))
	assert.Contains(t, p.text("h1"), "Generat")
	p.do(chromedp.Navigate(p.url + "docs/selects.md"))
	assert.Contains(t, p.text("table"), "$.metadata.name")
}

func TestAnEmptyPageOffersARuleToStartFrom(t *testing.T) {
	p := open(t, "#empty")
	p.await(`document.querySelector("#rule-starters button")`)
	assert.Equal(t, "Patch\nReject\nGenerate", p.text("#rule-starters button"))
	p.screenshot("empty")
	p.click("#rule-starters button:nth-of-type(2)")
	p.settle()
	assert.Equal(t, "Rejected", p.text("#verdict h2"))
	assert.False(t, eval[bool](p, `[...document.querySelectorAll(".starters")].some((e) => e.checkVisibility())`))
}

func TestNoExampleOrUndoLosesTheUsersWork(t *testing.T) {
	p := open(t, "")
	p.write("modRules", copyName)
	p.choose("example=refuse-a-pod")
	p.write("modRules", strings.Replace(rejecting("no"), "mine", "second", 1))
	p.do(chromedp.Reload())
	p.settle()
	p.await(`lesson.innerText.startsWith("Lesson 2")`) // it stays with its draft

	p.click("#modRules .cm-line")
	p.pressControl("z")
	assert.Contains(t, p.text("#modRules .cm-content"), "name: second", "there is nothing to undo after a reload")

	assert.Equal(t, "Draft 1: mine\nDraft 2: second", p.text("#drafts option"))
	p.choose("draft=0")
	assert.Equal(t, "+  labels:\n+    app: web", p.text("#diff ins"))
}

// accept types, waits for the list to select an option, and takes that.
func (p *page) accept(keys, option, with string) {
	p.Helper()
	p.press(keys)
	p.await(`document.querySelector(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled) [aria-selected] .cm-completionLabel")
		?.innerText === %q`, option)
	// CodeMirror passes on a key that comes within 75 ms of a new list.
	eval[bool](p, `new Promise((resolve) => setTimeout(resolve, 80, true))`)
	p.screenshot("completion-" + option)
	p.pressAlone(with)
}

func TestCompletionOfFieldsFunctionsAndPaths(t *testing.T) {
	p := open(t, "")
	p.fill(ruleHead+"  ", pod+"\n  labels: {app.io: shop}")
	p.click("#modRules .cm-line:last-child")
	p.accept("ty", "type", kb.Tab)
	p.accept("Reject", "Reject", kb.Enter) // a whole word needs no completion, so this begins a line
	p.accept("match: [{select: 'isDe", "isDefined", kb.Enter)
	p.accept("$.metadata.labels.", "app.io", kb.Enter)
	p.press(")'}]")
	p.pressAlone(kb.Enter)
	p.accept("rejectMessage: '{{ .Target.metadata.n", "name", kb.Enter)
	p.accept(" | upp", "upper", kb.Enter)
	p.press("}}'")
	p.settle()
	assert.Contains(t, p.text("#modRules .cm-content"),
		`  type: Reject`+"\n"+`  match: [{select: 'isDefined($.metadata.labels["app.io"])'}]`)
	assert.Equal(t, `shop/mine: "WEB"`, p.text(".rejection"))
}

const kyvernoPolicy = `apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: require-team}
spec:
  validationFailureAction: Enforce
  rules:
    - name: team
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate: {message: a team is needed, pattern: {metadata: {labels: {team: '?*'}}}}`

func TestAPastedPolicyOffersToConvertItself(t *testing.T) {
	p := open(t, "")
	p.write("modRules", kyvernoPolicy+"\n  unheardOf: true")
	p.click(".fix")
	p.await(`document.querySelector(".problem").innerText.includes("is left out")`)
	assert.Equal(t, []string{"10"}, p.markedLines("modRules", "error"))

	p.write("modRules", kyvernoPolicy)
	p.screenshot("offer")
	p.click(".fix")
	p.await(`document.querySelector(".rejection")?.innerText.includes("a team is needed")`)
	assert.Contains(t, p.text("#notice"), "Converted 1 of 1")
	p.screenshot("converted")

	p.choose("draft=0")
	assert.Contains(t, p.text("#modRules .cm-content"), "kind: ClusterPolicy")
}

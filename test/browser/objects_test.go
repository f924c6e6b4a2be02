package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
)

func TestEveryObjectOfAChartIsJudged(t *testing.T) {
	p := open(t, "#example=check-each-container")
	assert.Equal(t, "Rejected\n1 of 2 objects", p.text("#verdict > *"))
	p.screenshot("many")

	p.write("resourceManifest", "---\n# Source: shop/web.yaml\n"+pod+"\n---\n# Source: shop/none.yaml\n---\n"+
		"apiVersion: v1\nkind: List\nitems:\n"+
		"- {apiVersion: v1, kind: Pod, metadata: {name: <b>db</b>}, spec: {containers: [{name: sql}]}}")
	assert.Equal(t, "Pod <b>db</b>\nRejected\nPod web\nAllowed", p.text("#verdicts button > *"))
	assert.Contains(t, p.text(".rejection"), "sql needs a memory limit")

	p.click("#verdicts button:nth-child(2)")
	p.settle()
	assert.Equal(t, "Pod web, line 3", p.text("#answer h3"))
	assert.Empty(t, p.text(".rejection"))
	assert.Equal(t, "Rejected\n1 of 2 objects", p.text("#verdict > *"), "the verdict is on all of them")
	assert.Equal(t, "Pod webAllowed", p.focused())
}

func TestAnUpdateAsksForTheOldObjectAndShowsWhatIsHeldBack(t *testing.T) {
	p := open(t, "")
	p.fill(copyName+"\n    - {op: add, path: /spec/hostname, value: h}", pod+"\nspec: {}")
	p.do(chromedp.SendKeys(chromedp.ID("operation"), "U"))
	p.settle()
	assert.Equal(t, "Not run\nthe old object is missing", p.text("#verdict > *"))
	assert.Empty(t, p.text(".rule"))

	p.click(".fix")
	p.settle()
	assert.Equal(t, "Allowed\n1 rule held back", p.text("#verdict.warn > *"))
	assert.Equal(t, "Held back", p.text(".rule .badge"))
	assert.Contains(t, p.text(".held-back"), "it would change /spec/hostname of an object that exists")
	assert.Equal(t, "/metadata/labels\n/spec/hostname", p.text(".held-back code:not(.value)"))
	p.screenshot("held-back")

	p.do(chromedp.Evaluate[chromedp.Void](`operation.value = "CREATE"; operation.dispatchEvent(new Event("input", {bubbles: true}))`))
	p.do(chromedp.Reload())
	p.settle()
	assert.Equal(t, "Patched", p.text("#verdict h2"))
	p.click("#share")
	p.await(`location.hash.startsWith("#share=")`)
	other := open(t, eval[string](p, "location.hash"))
	other.do(chromedp.SendKeys(chromedp.ID("operation"), "U"))
	other.settle()
	assert.Equal(t, "Held back", other.text(".rule .badge"), "the hidden old object outlasts a reload and a link")
}

func TestSlipsInYAMLAndTemplatesAreOnTheirLine(t *testing.T) {
	p := open(t, "")
	for _, c := range []struct{ right, wrong, line, message string }{
		{"type: Patch", "type Patch", "5", "a key needs a colon"},
		{"$.kind", "'$.kind", "7", "a quote on this line is not closed"},
		{".Target", ".Traget", "9", "did you mean .Target?"},
	} {
		p.write("modRules", strings.Replace(copyName, c.right, c.wrong, 1))
		assert.Equal(t, []string{c.line}, p.markedLines("modRules", "error"), c.wrong)
		assert.Contains(t, p.text(".problem"), c.message)
	}
}

package browser

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
)

const (
	pod      = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web"
	ruleHead = "apiVersion: api.kubemod.io/v1beta1\nkind: ModRule\nmetadata: {name: mine}\nspec:\n"
	// copyName puts the name into a label.
	copyName = ruleHead + `  type: Patch
  match:
    - {select: $.kind, matchValue: Pod}
  patch:
    - {op: add, path: /metadata/labels/app, value: '{{ .Target.metadata.name }}'}`
)

func rejecting(message string) string {
	return ruleHead + "  type: Reject\n  match: [{select: $.metadata.name}]\n  rejectMessage: '" + message + "'"
}

func (p *page) fill(rules, object string) {
	p.Helper()
	p.write("modRules", rules)
	p.write("resourceManifest", object)
}

// markedLines returns the numbers that stand beside an editor's marks of a severity.
func (p *page) markedLines(editor, severity string) []string {
	p.Helper()
	return eval[[]string](p, `new Promise(requestAnimationFrame).then(() => {
		const top = (e) => Math.round(e.closest(".cm-gutterElement").getBoundingClientRect().top);
		const marks = [...document.querySelectorAll("#%[1]s .cm-lint-marker-%[2]s")].map(top);
		return [...document.querySelectorAll("#%[1]s .cm-lineNumbers > *")]
			.filter((e) => e.offsetHeight && marks.includes(top(e))).map((e) => e.textContent);
	})`, editor, severity)
}

func (p *page) focused() string {
	return eval[string](p, `document.activeElement.id || document.activeElement.ariaLabel || document.activeElement.textContent`)
}

func TestTheAnswerFollowsTyping(t *testing.T) {
	p := open(t, "")
	assert.Equal(t, "Patched", p.text("#verdict h2"), "the first example")
	p.screenshot("playground")

	p.fill(copyName, pod)
	p.press("-2")
	p.settle()
	assert.Equal(t, "+  labels:\n+    app: web-2", p.text("#diff ins"))
	assert.Equal(t, "Patched", p.text(".rule .badge"))
	assert.Equal(t, `"Pod"`, p.text(".criterion .value"))
	assert.Equal(t, `{"app":"web-2"}`, p.text(".operation .value"))

	p.write("resourceManifest", strings.Replace(pod, "Pod", "Service", 1))
	assert.Equal(t, "Allowed\nno rule matched", p.text("#verdict > *"))
	assert.Equal(t, "✗\n\"Service\"", p.text(".criterion :is(.sign, .value)"))

	p.write("resourceManifest", "apiVersion: v1\nkind: Pod")
	assert.Equal(t, "Allowed\n1 rule failed", p.text("#verdict.warn > *"), "it prints a missing name")

	p.fill(strings.Replace(copyName, "$.kind, matchValue: Pod", "$.serial", 1), pod+"\nserial: 9007199254740993")
	assert.Equal(t, "9007199254740993", p.text(".criterion .value"))
}

func TestErrorsAreOnTheirLine(t *testing.T) {
	p := open(t, "")
	p.fill(strings.Replace(copyName, "$.kind", "'$.kind ='", 1), strings.Replace(pod, "Pod", "pod", 1))
	assert.Equal(t, "Not run\n2 errors", p.text("#verdict > *"))
	assert.Equal(t, []string{"7"}, p.markedLines("modRules", "error"))
	assert.Equal(t, []string{"2"}, p.markedLines("resourceManifest", "error"))
	assert.Equal(t, "Rules, line 7\nObject, line 2", p.text(".problem button"))
	p.screenshot("errors")

	p.click(".problem button")
	assert.Equal(t, "Rules", p.focused())
	assert.Contains(t, p.text("#modRules .cm-activeLine"), "$.kind =")

	p.fill(copyName, pod)
	assert.Empty(t, p.text(".problem, .cm-lint-marker"))

	p.click("#objects-tab")
	p.write("objects", "# Nodes\nkind: Node")
	p.click("#resourceManifest-tab")
	p.click(".problem button")
	assert.Equal(t, "Other objects", p.focused(), "a problem leads to its tab")
	assert.Equal(t, []string{"2"}, p.markedLines("objects", "error"))
}

func TestWarningsAreOnTheirLine(t *testing.T) {
	p := open(t, "")
	p.fill(copyName+"\n    - {op: add, path: /spec/hostNetwrok, value: true}", pod)
	assert.Equal(t, "Patched", p.text("#verdict h2"))
	assert.Equal(t, []string{"10"}, p.markedLines("modRules", "warning"))
	assert.Contains(t, p.text(".problem.warn"), `did you mean "hostNetwork"?`)
	p.screenshot("warning")

	p.click("#modRules .cm-line")
	p.press(kb.F8)
	assert.Contains(t, p.text("#modRules .cm-activeLine"), "hostNetwrok")
	p.pressControl("/")
	p.settle()
	assert.Empty(t, p.text(".problem"), "the line is commented out")
}

func TestExamples(t *testing.T) {
	p := open(t, "#example=ingress-unique-host")
	assert.Equal(t, "Rejected", p.text("#verdict h2"))
	assert.Contains(t, p.text(".rejection"), "ingress-unique-host")
	assert.GreaterOrEqual(t, eval[int](p, `document.querySelectorAll("#examples optgroup option").length`), 40)
	p.screenshot("rejected")

	p.write("modRules", copyName)
	// One key, since a list starts a new search after a pause.
	p.do(chromedp.SendKeys(chromedp.ID("examples"), "j"))
	p.await(`document.querySelector("#diff")?.innerText.includes("ttlSecondsAfterFinished")`)
	assert.Equal(t, "#example=job-ttl", eval[string](p, "location.hash"))

	p.click("#modRules .cm-line")
	p.pressControl("z")
	assert.Contains(t, p.text("#modRules .cm-content"), "name: mine", "undo brings back what an example replaced")
}

func TestALinkAndAReloadKeepTheWholeRequest(t *testing.T) {
	p := open(t, "")
	p.fill(rejecting(`{{ with .Target.syntheticRefs }}{{ .request.userInfo.username }} {{ last .request.userInfo.groups }} `+
		`{{ .oldObject.spec.hostname }} {{ .namespace.metadata.labels.team }}{{ end }} ✓`), pod)
	p.do(chromedp.SendKeys(chromedp.ID("operation"), "U"), chromedp.Focus(chromedp.ID("namespace")))
	eval[bool](p, `document.activeElement.select(), true`)
	p.press("lab\tdeployer\tci, ops")
	p.click("#oldResourceManifest-tab")
	p.write("oldResourceManifest", pod+"\nspec: {hostname: old}")
	p.click("#objects-tab")
	p.write("objects", "{apiVersion: v1, kind: Namespace, metadata: {name: lab, labels: {team: a}}}")
	const want = `lab/mine: "deployer ops old a ✓"`
	assert.Equal(t, want, p.text(".rejection"))

	p.do(chromedp.Reload())
	p.settle()
	assert.Equal(t, want, p.text(".rejection"))

	p.click("#share")
	p.await(`document.querySelector("#notice").innerText.includes("all that you entered")`)
	link := eval[string](p, "location.hash")
	other := open(t, link)
	assert.Equal(t, want, other.text(".rejection"))
	other.screenshot("link")
	other.write("resourceManifest", pod+"x")
	assert.Empty(t, eval[string](other, "location.hash"), "an edit ends the link")

	cut := open(t, link[:len(link)/2])
	assert.Equal(t, "This link is damaged or cut short.", cut.text("#notice"))
}

func TestLightAndDark(t *testing.T) {
	p := open(t, "#example=sidecar")
	const isDark = `parseInt(getComputedStyle(document.querySelector(".cm-gutters")).backgroundColor.slice(4)) < 128`
	p.await("!(%s)", isDark)
	p.prefer("dark")
	p.await(isDark)
	p.screenshot("dark")
	p.click("#theme")
	p.await("!(%s)", isDark)
	p.do(chromedp.Reload())
	p.settle()
	assert.False(t, eval[bool](p, isDark), "the choice outlasts a reload")
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)><b>bold</b>`
	p := open(t, "")
	p.fill(copyName+"\n---\n"+strings.Replace(rejecting("{{ .Target.metadata.name }}"), "mine", "other", 1),
		strings.Replace(pod, "web", markup, 1))
	for _, place := range []string{"#diff ins", ".rejection", ".reason", ".criterion .value", ".operation .value"} {
		assert.Contains(t, p.text(place), markup, place)
	}
	assert.Zero(t, eval[int](p, `document.querySelectorAll("main :is(img[src], b)").length`))

	p.write("resourceManifest", strings.Replace(pod, "Pod", markup, 1))
	assert.Contains(t, p.text(".problem"), markup)
	assert.Zero(t, eval[int](p, `document.querySelectorAll("main :is(img[src], b)").length`))
	assert.True(t, eval[bool](p, `fetch(".").then((r) => r.headers.get("Content-Security-Policy").startsWith("default-src 'none'"))`))
}

func TestALateAnswerIsNotShown(t *testing.T) {
	api, arrived, release := newHandler(), make(chan struct{}), make(chan struct{})
	p := openOn(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		answer := httptest.NewRecorder()
		if bytes.Contains(body, []byte(`name: web1"`)) {
			api.ServeHTTP(answer, httptest.NewRequest(r.Method, r.URL.Path, bytes.NewReader(body)))
			close(arrived)
			<-release
			_, _ = answer.Body.WriteTo(w)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		api.ServeHTTP(w, r)
	}), "")
	finish := sync.OnceFunc(func() { close(release) })
	defer finish()
	p.fill(copyName, pod)
	// The answer must be dropped even if it is too late to abort its request.
	eval[bool](p, `{
		const send = fetch;
		window.read = 0;
		window.fetch = async (url, options) => {
			const text = await (await send(url, { ...options, signal: null })).text();
			return { text: async () => (setTimeout(() => read++), text) };
		};
		true
	}`)

	p.press("1")
	select {
	case <-arrived:
	case <-p.ctx.Done():
		t.Fatal("the page sent no request")
	}
	p.press("2")
	p.await("read === 1")
	finish()
	p.await("read === 2")
	assert.Contains(t, p.text("#diff ins"), "app: web12")
}

func TestTheKeyboardReachesEverything(t *testing.T) {
	p := open(t, "")
	for _, want := range []string{"examples", "Manual", "OpenAPI", "theme", "share", "Read more", "Hide", "Next lesson", "Rules",
		"resourceManifest-tab", "Object", "operation", "namespace", "username", "groups", "report", "Diff"} {
		p.press(kb.Escape + kb.Tab)
		assert.Equal(t, want, p.focused())
	}
	p.do(chromedp.Focus(chromedp.ID("resourceManifest-tab")))
	p.press(kb.ArrowRight + kb.Tab)
	assert.Equal(t, "Other objects", p.focused())
	p.press(kb.Tab + "a")
	assert.Equal(t, "  a", p.text("#objects .cm-line"), "Tab indents")
}

func TestNarrowWindowsScrollOnlyDown(t *testing.T) {
	p := open(t, "")
	p.click("#lesson button")
	p.do(chromedp.SendKeys(chromedp.ID("operation"), "U"))
	for name, width := range map[string]int64{"phone": 360, "tablet": 900} {
		p.do(chromedp.EmulateViewport(width, 740))
		p.settle()
		assert.Empty(t, eval[[]string](p, `[...document.querySelectorAll("html, .pane, .pane > header, #report")]
			.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.outerHTML.slice(0, 80))`), name)
		const lowest = `Math.min(...["modRules", "resourceManifest", "report"].map((id) => document.getElementById(id).offsetHeight))`
		assert.Greater(t, eval[int](p, lowest), 200, name)
		p.screenshot(name)
	}
}

func TestOnAPhoneTheVerdictIsInViewWhileTyping(t *testing.T) {
	p := open(t, "")
	p.do(chromedp.EmulateViewport(390, 500)) // what a keyboard leaves
	const inView = `(({ top, bottom }) => top >= 0 && bottom <= innerHeight)(document.querySelector(%q).getBoundingClientRect())`
	for editor, text := range map[string]string{"modRules": rejecting("not today"), "resourceManifest": pod} {
		p.write(editor, text)
		assert.True(t, eval[bool](p, inView, "#"+editor+" .cm-activeLine"), editor)
		assert.True(t, eval[bool](p, inView, "#verdict"), editor)
	}
	assert.Contains(t, eval[string](p, `getComputedStyle(verdict, "::after").content`), "not today")
	p.click("#verdict")
	p.await(inView, ".rejection")
}

func TestGeneratedObjectsAreShown(t *testing.T) {
	p := open(t, "")
	p.fill(ruleHead+"  type: Generate\n  match: [{select: $.kind, matchValue: Pod}]\n"+
		"  generate: [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Target.metadata.name }}-env'}}}]", pod)
	assert.Equal(t, "Allowed\n1 object generated", p.text("#verdict > *"))
	assert.Contains(t, p.text("#generated pre"), "  name: web-env\n")
	assert.Equal(t, "ConfigMap shop/web-env", p.text(".operation code"))
	p.screenshot("generated")
}

func TestTheTraceSaysWhy(t *testing.T) {
	p := open(t, "")
	second := strings.NewReplacer("mine", "second", "{{ .Target.metadata.name }}", "shop").Replace(copyName)
	slip := strings.NewReplacer("mine", "slip", "$.kind, matchValue: Pod", "$.metadata.label.app, matchValue: web").Replace(copyName)
	p.fill(copyName+"\n---\n"+second+"\n---\n"+slip, pod)
	assert.Equal(t, "Overwrites what shop/mine wrote at /metadata/labels/app", p.text(".overwrite"))
	assert.Contains(t, p.text(".rule:first-of-type .criterion"), "is\n\"web\"\n→\nnothing")
	assert.Regexp(t, `^\$.metadata.label is missing: .*labels`, p.text(".read"))
	p.screenshot("trace")

	p.click(".rule:first-of-type button")
	p.press(kb.ArrowDown + kb.ArrowDown)
	assert.Equal(t, "metadata: {name: slip}", p.text("#modRules .cm-activeLine"), "a rule's name leads to its text")
}

// Package browser tests the playground in headless Chromium.
package browser

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/app/webapp"
	"dragnet/core/engine"
)

// patience is long, for a busy machine. Nothing waits for it unless a test fails.
const patience = 30 * time.Second

var browser context.Context

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintf(os.Stderr, "These tests need Chromium or Chrome, on the PATH or named by $CHROMIUM (on Debian: "+
			"apt-get install chromium): %v\n", err)
		os.Exit(1)
	}
}

func run(m *testing.M) error {
	// chromedp finds the browser, and turns off its sandbox for root alone.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WSURLReadTimeout(4*patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// Chromium's own calls home go nowhere. A page's attempts are still seen.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if name := os.Getenv("CHROMIUM"); name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return err
		}
		options = append(options, chromedp.ExecPath(path))
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	defer release()
	var stop context.CancelFunc
	browser, stop = chromedp.NewContext(allocator)
	defer stop()
	if err := chromedp.Do(browser); err != nil {
		return err
	}
	m.Run()
	return nil
}

// page is a tab on a server of its own, so it shares no storage with other tests.
type page struct {
	*testing.T
	ctx context.Context
	url string
}

func newHandler() http.Handler {
	return webapp.New(logr.Discard(), engine.DefaultSettings(v1beta1.DefaultSystemNamespace)).Handler()
}

func open(t *testing.T, fragment string) *page { return openOn(t, newHandler(), fragment) }

func openOn(t *testing.T, handler http.Handler, fragment string) *page {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return newTab(t, server.URL+"/", fragment)
}

// newTab fails the test if the page throws, breaks its Content-Security-Policy, or asks another server for anything.
func newTab(t *testing.T, url, fragment string) *page {
	var mutex sync.Mutex
	var faults []string
	requests := 0
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithListener(func(event any) {
		mutex.Lock()
		defer mutex.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			requests++
			if !strings.HasPrefix(e.Request.URL, url) {
				faults = append(faults, "a request for "+e.Request.URL)
			}
		case *runtime.EventExceptionThrown:
			faults = append(faults, e.ExceptionDetails.Text+" "+e.ExceptionDetails.Exception.Description)
		case *cdplog.EventEntryAdded:
			if e.Entry.Level == "error" && !strings.Contains(e.Entry.URL, "/v1/") {
				faults = append(faults, e.Entry.Text)
			}
		}
	}))
	t.Cleanup(func() {
		closeTab()
		mutex.Lock()
		defer mutex.Unlock()
		assert.Empty(t, faults)
		assert.Positive(t, requests)
	})
	require.NoError(t, chromedp.Do(ctx))
	ctx, cancel := context.WithTimeout(ctx, 4*patience)
	t.Cleanup(cancel)

	p := &page{t, ctx, url}
	p.prefer("light")
	p.do(chromedp.EmulateViewport(1440, 760), chromedp.Navigate(url+fragment))
	p.settle()
	return p
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	require.NoError(p, chromedp.Do(p.ctx, steps...))
}

func eval[T any](p *page, format string, args ...any) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	require.NoError(p, err)
	return value
}

func (p *page) await(format string, args ...any) {
	p.Helper()
	for deadline := time.Now().Add(patience); !eval[bool](p, "Boolean("+format+")", args...); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("never true: %s\n%s", fmt.Sprintf(format, args...), p.text("body"))
		}
	}
}

// settle waits for the answer to the last change.
func (p *page) settle() {
	p.Helper()
	p.await(`document.querySelector("#result[aria-busy=false]")`)
}

// text returns what the elements show, with a line for each.
func (p *page) text(selector string) string {
	p.Helper()
	return eval[string](p, `[...document.querySelectorAll(%q)].map((e) => e.innerText).join("\n")`, selector)
}

func (p *page) click(selector string) {
	p.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

func (p *page) press(keys string) {
	p.Helper()
	p.do(chromedp.KeyEvent(keys))
}

// pressAlone sends a key without its character, which press would send even after the page has handled the key.
func (p *page) pressAlone(key string) {
	p.Helper()
	for _, event := range kb.Encode([]rune(key)[0]) {
		if event.Type != "char" {
			_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, *event)
			require.NoError(p, err)
		}
	}
}

func (p *page) pressControl(key string) {
	p.Helper()
	modifier := kb.ModifierCtrl
	if eval[bool](p, `navigator.platform.startsWith("Mac")`) {
		modifier = kb.ModifierMeta
	}
	p.do(chromedp.KeyEvent(key, chromedp.KeyModifiers(modifier)))
}

// write replaces the text of an editor, and leaves the cursor at its end.
func (p *page) write(editor, text string) {
	p.Helper()
	p.click("#" + editor + " .cm-line")
	p.pressControl("a")
	p.press(kb.Backspace)
	_, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text})
	require.NoError(p, err)
	p.settle()
}

func (p *page) prefer(scheme string) {
	p.Helper()
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	require.NoError(p, err)
}

// screenshot saves the page in the folder $SCREENSHOTS, if that is set.
func (p *page) screenshot(name string) {
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		image, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
		require.NoError(p, err)
		require.NoError(p, os.WriteFile(filepath.Join(folder, name+".png"), image, 0o644))
	}
}

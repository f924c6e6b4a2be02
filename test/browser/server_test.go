package browser

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

// fault takes the place of the API for dry runs, while it is set.
type fault struct {
	atomic.Pointer[http.HandlerFunc]
}

func (f *fault) set(handler http.HandlerFunc) { f.Store(&handler) }

func (f *fault) before(api http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if handler := f.Load(); handler != nil && strings.HasSuffix(r.URL.Path, "/dryrun/text") {
			(*handler)(w, r)
			return
		}
		api.ServeHTTP(w, r)
	}
}

func TestThePageSaysWhyThereIsNoAnswerAndAsksAgain(t *testing.T) {
	var broken fault
	p := openOn(t, broken.before(newHandler()), "")
	p.fill(copyName, pod)
	says := func(message string) {
		t.Helper()
		p.await(`document.querySelector(".problem")?.innerText === %q`, message)
		assert.True(t, eval[bool](p, "answer.inert"), "the last result is dimmed")
	}

	broken.set(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // or the server would not see the client leave
		<-r.Context().Done()
	})
	p.press("1")
	says("The server has not answered yet.")
	assert.Equal(t, "Waiting", p.text("#verdict h2"))

	broken.set(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "<h1>nginx</h1>", http.StatusBadGateway) })
	p.press("2")
	says("The server did not answer: something on the way sent 502 Bad Gateway.")

	broken.set(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error": "busy"}`, http.StatusTooManyRequests)
	})
	p.press("3")
	says("The server is busy.")

	broken.set(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }) // as while it restarts
	p.press("4")
	says("The server did not answer.")
	assert.Equal(t, "Not run\ntrying again", p.text("#verdict > *"))

	broken.Store(nil)
	p.await(`document.querySelector("#diff").innerText.includes("app: web1234")`)
	assert.Empty(t, p.text(".problem"))

	assert.Equal(t, "the request is larger than the limit of 16 MiB",
		eval[string](p, `import("./page/api.js").then(({ ask }) => ask("v1/dryrun/text", " ".repeat(17 << 20))).then((a) => a.error)`))
}

package bodylimit_test

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/app/bodylimit"
)

const mebibyte = 1 << 20

var limits = bodylimit.Limits{MaxBytes: mebibyte, TotalBytes: mebibyte, MaxValues: 60_000, UncountedBytes: 100, MaxWait: time.Second}

func post(body string) *http.Request {
	return httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
}

func chunked(body string) *http.Request {
	r := post(body)
	r.ContentLength = -1
	return r
}

func spaces(size int) string { return strings.Repeat(" ", size) }

// list returns a JSON text of so many values.
func list(values int) string { return "[" + strings.Repeat("0,", values-2) + "0]" }

// hold reads a request that must be accepted, and leaves its reservation to the caller.
func hold(t *testing.T, limiter *bodylimit.Limiter, r *http.Request) *bodylimit.Reservation {
	reservation, refusal := limiter.Read(httptest.NewRecorder(), r, new(bytes.Buffer))
	require.Nil(t, refusal)
	return &reservation
}

// serve reads a request and releases its reservation.
func serve(limiter *bodylimit.Limiter, r *http.Request) *bodylimit.Refusal {
	reservation, refusal := limiter.Read(httptest.NewRecorder(), r, new(bytes.Buffer))
	reservation.Release()
	return refusal
}

var busy = &bodylimit.Refusal{Status: http.StatusTooManyRequests, Message: "too many requests at once: try again in a second"}

func TestReadGivesTheBody(t *testing.T) {
	text := `{"a": 1}` + spaces(200)
	for _, r := range []*http.Request{post(text), chunked(text)} {
		var body bytes.Buffer
		_, refusal := bodylimit.New(limits).Read(httptest.NewRecorder(), r, &body)
		assert.Nil(t, refusal)
		assert.Equal(t, text, body.String())
	}
}

func TestLimitsOfOneBody(t *testing.T) {
	tooLarge := &bodylimit.Refusal{Status: 413, Message: "the request is larger than the limit of 1 MiB"}
	tooMany := &bodylimit.Refusal{Status: 413, Message: "the request has more than the limit of 60000 JSON values"}
	unreadable := &bodylimit.Refusal{Status: 400, Message: "cannot read the request: reset"}
	for name, c := range map[string]struct {
		request *http.Request
		want    *bodylimit.Refusal
	}{
		"the largest body":          {post(spaces(mebibyte)), nil},
		"one byte more":             {post(spaces(mebibyte + 1)), tooLarge},
		"one byte more, in chunks":  {chunked(spaces(mebibyte + 1)), tooLarge},
		"the most values":           {post(list(60_000)), nil},
		"one value more":            {post(list(60_001)), tooMany},
		"commas in a string":        {post(`"\"` + strings.Repeat(",", 70_000) + `"`), nil},
		"a connection that is lost": {httptest.NewRequest(http.MethodPost, "/", iotest.ErrReader(errors.New("reset"))), unreadable},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				limiter := bodylimit.New(limits)
				assert.Equal(t, c.want, serve(limiter, c.request))
				assert.Nil(t, serve(limiter, chunked(list(60_000))), "everything is released")
			})
		})
	}
}

func TestRequestsWaitForOthers(t *testing.T) {
	for name, request := range map[string]func() *http.Request{
		"bytes":                   func() *http.Request { return post(spaces(mebibyte/2 + 1)) },
		"values":                  func() *http.Request { return post(list(30_001)) },
		"a body of unknown bytes": func() *http.Request { return chunked("{}") },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				limiter := bodylimit.New(limits)
				first := hold(t, limiter, request())

				start := time.Now()
				assert.Nil(t, serve(limiter, post(spaces(100))), "a small body is not counted")
				assert.Zero(t, time.Since(start))

				w := httptest.NewRecorder()
				second, refusal := limiter.Read(w, request(), new(bytes.Buffer))
				second.Release()
				assert.Equal(t, busy, refusal)
				assert.Equal(t, "1", w.Header().Get("Retry-After"))
				assert.Equal(t, limits.MaxWait, time.Since(start))

				start = time.Now()
				time.AfterFunc(300*time.Millisecond, first.Release)
				assert.Nil(t, serve(limiter, request()))
				assert.Equal(t, 300*time.Millisecond, time.Since(start))
			})
		})
	}
}

func TestMinReservationBoundsTheNumberOfRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		twoAtOnce := limits
		twoAtOnce.UncountedBytes = -1
		twoAtOnce.MinReservation = mebibyte / 2
		limiter := bodylimit.New(twoAtOnce)
		hold(t, limiter, post(""))
		hold(t, limiter, post("{}"))
		assert.Equal(t, busy, serve(limiter, post("{}")))
	})
}

func TestARequestStopsWaitingWhenItsClientLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := bodylimit.New(limits)
		hold(t, limiter, chunked("{}"))
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		start := time.Now()
		assert.Equal(t, busy, serve(limiter, chunked("{}").WithContext(ctx)))
		assert.Equal(t, time.Millisecond, time.Since(start))
	})
}

func TestAddedValuesCountUntilTheRelease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := bodylimit.New(limits)
		w, r := httptest.NewRecorder(), post("{}")
		reservation := hold(t, limiter, r)
		require.Nil(t, reservation.AddValues(w, r, 60_000))
		assert.Equal(t, http.StatusRequestEntityTooLarge, reservation.AddValues(w, r, 1).Status)
		assert.Equal(t, busy, serve(limiter, post(list(100))))
		reservation.Release()
		assert.Nil(t, serve(limiter, post(list(60_000))))
	})
}

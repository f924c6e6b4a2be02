package rulehook

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/rule"
	"dragnet/core/store"
)

func TestACostlyRequestWaitsOnlyBehindItsOwnNamespace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newCostlyQueue()
		release := q.acquire(t.Context(), "busy")
		var served []string
		var waiting sync.WaitGroup
		enqueue := func(namespace string) {
			waiting.Go(func() {
				done := q.acquire(t.Context(), namespace)
				served = append(served, namespace)
				done()
			})
			synctest.Wait()
		}
		enqueue("busy")
		enqueue("busy")
		enqueue("neighbour")
		assert.Equal(t, []string{"neighbour"}, served)

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		assert.Nil(t, q.acquire(ctx, "busy"))
		release()
		waiting.Wait()
		assert.Len(t, served, 3)
		assert.Empty(t, q.each.semaphores, "a namespace with no request takes no memory")
	})
}

func TestALargeReviewWaitsOnlyBehindItsOwnNamespace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rules := store.New("system")
		enforced, errs := rule.Load([]byte(`{"metadata": {"namespace": "system", "name": "r"}, "spec": {"type": "Reject",
			"failurePolicy": "Ignore", "targetNamespaceRegex": "^ruled$", "match": [{"select": "$.bad"}]}}`), "system", nil)
		require.Empty(t, errs)
		rules.Put(enforced)
		h := New(rules, nil, Options{}, logr.Discard())
		send := func(namespace string) *httptest.ResponseRecorder {
			response := httptest.NewRecorder()
			h.Mutating().ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/", strings.NewReader(
				`{"apiVersion":"admission.k8s.io/v1","request":{"uid":"u","namespace":"`+namespace+`","operation":"CREATE",`+
					`"object":{"metadata":{"namespace":"other"},"text":"`+strings.Repeat("x", 100<<10)+`"}}}`)))
			return response
		}
		defer h.largeReviews.acquire(t.Context(), "busy", MaxReview)()
		defer h.largeReviews.acquire(t.Context(), "ruled", MaxReview)()

		assert.Contains(t, send("neighbour").Body.String(), `"allowed":true`)
		assert.Equal(t, http.StatusTooManyRequests, send("busy").Code, "the failure policy decides")
		assert.Contains(t, send("ruled").Body.String(), `"uid":"u","allowed":false`, "but a system rule is never skipped")
	})
}

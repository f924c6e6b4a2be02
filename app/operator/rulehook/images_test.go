package rulehook

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/image"
	"dragnet/core/rule"
	"dragnet/core/store"
)

type hangingRegistry struct{}

func (hangingRegistry) Cached(image.Query) *image.Answer { return nil }

func (hangingRegistry) Fetch(ctx context.Context, _ []image.Query) []*image.Answer {
	<-ctx.Done()
	return []*image.Answer{{Err: ctx.Err()}}
}

func TestWaitingForARegistryHoldsNoPlaceAmongTheCostlyRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rules := store.New("system")
		costly, errs := rule.Load([]byte(`{"metadata": {"namespace": "system", "name": "r"}, "spec": {"type": "Verify",
			"targetNamespaceRegex": "shop", "match": [{"cel": "lists.range(20000).all(i, i >= 0 && i < 20000)"}],
			"verify": {"images": ["**"], "pinOnly": true}}}`), "system", nil)
		require.Empty(t, errs)
		rules.Put(costly)
		h := New(rules, nil, Options{Images: hangingRegistry{}}, logr.Discard())
		release := h.costlyForSystem.acquire(t.Context(), "shop")
		start, response, answered := time.Now(), httptest.NewRecorder(), make(chan struct{})
		go func() {
			defer close(answered)
			h.Mutating().ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/?timeout=10s", strings.NewReader(
				`{"apiVersion":"admission.k8s.io/v1","request":{"uid":"u","namespace":"shop","operation":"CREATE",`+
					`"object":{"apiVersion":"v1","kind":"Pod","spec":{"containers":[{"image":"web"}]}}}}`)))
		}()
		synctest.Wait()
		require.Equal(t, 2, h.costlyForSystem.each.use("shop", 0).users, "the request is costly, and waits for its turn")
		release()
		synctest.Wait()
		assert.Zero(t, h.costlyForSystem.each.use("shop", 0).users)

		<-answered
		assert.Equal(t, 6*time.Second, time.Since(start))
		assert.Contains(t, response.Body.String(), "could not be evaluated: the image web")
	})
}

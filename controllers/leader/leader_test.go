package leader

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

type accepting struct{}

func (accepting) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{Body: http.NoBody}, nil
}

func TestTheFenceHoldsOnlyTheWritesOfAFormerLeader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := WithoutLease()
		leaderOnly := context.WithValue(t.Context(), electionKey{}, e)
		call := func(ctx context.Context, method string) error {
			response, err := Fence(accepting{}).RoundTrip(httptest.NewRequestWithContext(ctx, method, "/", nil))
			if err != nil {
				return err
			}
			return response.Body.Close()
		}
		term, end := context.WithCancel(t.Context())
		e.begin(term)
		assert.NoError(t, call(leaderOnly, http.MethodPut))

		end()
		assert.NoError(t, call(leaderOnly, http.MethodGet))
		assert.NoError(t, call(t.Context(), http.MethodPut))
		held := make(chan error, 1)
		go func() { held <- call(leaderOnly, http.MethodPut) }()
		synctest.Wait()
		assert.Empty(t, held)

		e.begin(t.Context())
		assert.ErrorIs(t, <-held, ErrLeaseLost)
		assert.NoError(t, call(leaderOnly, http.MethodPut))
	})
}

package fairqueue

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// run gives the items that were begun so far. An item's group is its first letter.
func run(t *testing.T, q *Queue[string], process func(item string) time.Duration) (begun func() string) {
	var mu sync.Mutex
	var items []string
	go q.Run(t.Context(), func(_ context.Context, item string) time.Duration {
		mu.Lock()
		items = append(items, item)
		mu.Unlock()
		return process(item)
	})
	return func() string {
		synctest.Wait()
		mu.Lock()
		defer mu.Unlock()
		return strings.Join(items, " ")
	}
}

func newQueue(workers, perGroup int, bulk string) *Queue[string] {
	q := New(workers, perGroup, func(item string) string { return item[:1] })
	for item := range strings.FieldsSeq(bulk) {
		q.Add(item, Bulk)
	}
	return q
}

func atOnce(string) time.Duration { return 0 }

func TestGroupsTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		assert.Equal(t, "a1 b1 c1 a2 b2 a3 a4", run(t, newQueue(1, 1, "a1 a2 a3 a1 a4 b1 b2 c1"), atOnce)())
	})
}

func TestASlowGroupLeavesWorkersToTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue(4, 2, "")
		for i := range 100 {
			q.Add(fmt.Sprint("a", i), Urgent)
		}
		begun := run(t, q, func(item string) time.Duration {
			if item[0] == 'a' {
				<-t.Context().Done()
			}
			return 0
		})
		assert.ElementsMatch(t, []string{"a0", "a1"}, strings.Fields(begun()))
		q.Add("b1", Bulk)
		assert.ElementsMatch(t, []string{"a0", "a1", "b1"}, strings.Fields(begun()))
	})
}

func TestUrgentItemsOvertakeButDoNotStarveTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue(1, 1, "a1 a2 a3")
		for _, item := range []string{"a3", "b1", "b2", "b3", "b4"} {
			q.Add(item, Urgent)
		}
		q.Add("b1", Bulk)
		assert.Equal(t, "a3 b1 b2 a1 b3 b4 a2", run(t, q, atOnce)())
	})
}

func TestAnItemThatIsAddedWhileItRunsRunsOnceMoreAfterwards(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, release := newQueue(2, 2, "a"), make(chan struct{})
		begun := run(t, q, func(string) time.Duration {
			<-release
			return 0
		})
		assert.Equal(t, "a", begun())
		q.Add("a", Bulk)
		q.Add("a", Urgent)
		assert.Equal(t, "a", begun())
		close(release)
		assert.Equal(t, "a a", begun())
		assert.Empty(t, q.busy)
		assert.Empty(t, q.wanted)
	})
}

func TestTheDelayThatEndsFirstCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newQueue(1, 1, "")
		begun := run(t, q, atOnce)
		for _, wait := range []time.Duration{time.Hour, time.Minute, 2 * time.Minute} {
			q.AddAfter("a", wait)
		}
		time.Sleep(time.Minute - 1)
		assert.Empty(t, begun())
		time.Sleep(time.Nanosecond)
		assert.Equal(t, "a", begun())
		time.Sleep(2 * time.Hour)
		assert.Equal(t, "a", begun())
	})
}

func TestAPanicCostsNoWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failed := false
		begun := run(t, newQueue(1, 1, "a1 a2"), func(string) time.Duration {
			if !failed {
				failed = true
				panic("a bug")
			}
			return 0
		})
		assert.Equal(t, "a1 a2", begun())
		time.Sleep(panicRetry)
		assert.Equal(t, "a1 a2 a1", begun())
	})
}

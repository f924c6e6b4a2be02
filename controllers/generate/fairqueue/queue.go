// Package fairqueue is a work queue whose workers are shared fairly between groups of items, such as namespaces.
package fairqueue

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/go-logr/logr"
)

// Priority lets the repair of one object overtake the work on thousands.
type Priority int

// The priorities.
const (
	Bulk Priority = iota
	Urgent
)

const (
	// bulkEvery gives every fourth turn to bulk work, so that urgent items cannot starve it.
	bulkEvery = 4
	// panicRetry is how soon an item is tried again after a panic.
	panicRetry = 20 * time.Second
)

// Queue gives the groups that have work one turn after another, however many items each has. As in client-go's
// workqueue, an item waits at most once, and only one worker has it at a time. It is safe for concurrent use.
type Queue[T comparable] struct {
	workers, workersPerGroup int
	groupOf                  func(T) string

	mu   sync.Mutex
	wake *sync.Cond
	// lines holds what waits, by priority.
	lines [2]line[T]
	// wanted holds the items that wait, or will once their worker is done.
	wanted  map[T]Priority
	running map[T]bool
	// busy counts the workers of each group.
	busy    map[string]int
	delayed map[T]*delay
	turns   int
}

type delay struct {
	until time.Time
	timer *time.Timer
}

// New returns a Queue in which no group has more than workersPerGroup of the workers. So a group whose items are
// slow leaves workers to the others.
func New[T comparable](workers, workersPerGroup int, groupOf func(T) string) *Queue[T] {
	q := &Queue[T]{
		workers: workers, workersPerGroup: workersPerGroup, groupOf: groupOf, lines: [2]line[T]{newLine[T](), newLine[T]()},
		wanted: map[T]Priority{}, running: map[T]bool{}, busy: map[string]int{}, delayed: map[T]*delay{},
	}
	q.wake = sync.NewCond(&q.mu)
	return q
}

// Add never waits. It raises the priority of an item that is there already.
func (q *Queue[T]) Add(item T, priority Priority) {
	q.mu.Lock()
	defer q.mu.Unlock()
	before, isWanted := q.wanted[item]
	if isWanted && before >= priority {
		return
	}
	q.wanted[item] = priority
	if q.running[item] {
		return
	}
	if isWanted {
		q.lines[before].remove(q.groupOf(item), item)
	}
	q.lines[priority].push(q.groupOf(item), item)
	q.wake.Signal()
}

// AddAfter adds an item as Bulk later. Of several delays, the one that ends first counts.
func (q *Queue[T]) AddAfter(item T, wait time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	next := &delay{until: time.Now().Add(wait)}
	if before := q.delayed[item]; before != nil {
		if before.until.Before(next.until) {
			return
		}
		before.timer.Stop()
	}
	q.delayed[item] = next
	next.timer = time.AfterFunc(wait, func() {
		q.mu.Lock()
		if q.delayed[item] == next {
			delete(q.delayed, item)
		}
		q.mu.Unlock()
		q.Add(item, Bulk)
	})
}

// Run calls process for each item until ctx ends. process returns how soon it wants the item again, or zero.
func (q *Queue[T]) Run(ctx context.Context, process func(context.Context, T) (again time.Duration)) {
	var workers sync.WaitGroup
	for range q.workers {
		workers.Go(func() {
			for item, ok := q.take(ctx); ok; item, ok = q.take(ctx) {
				q.work(ctx, item, process)
			}
		})
	}
	<-ctx.Done()
	q.mu.Lock()
	q.wake.Broadcast()
	q.mu.Unlock()
	workers.Wait()
}

// work survives a panic, which would end admission too.
func (q *Queue[T]) work(ctx context.Context, item T, process func(context.Context, T) time.Duration) {
	defer q.done(item)
	defer func() {
		if cause := recover(); cause != nil {
			logr.FromContextOrDiscard(ctx).Error(fmt.Errorf("panic: %v", cause), "Internal error", "stack", string(debug.Stack()))
			q.AddAfter(item, panicRetry)
		}
	}()
	if again := process(ctx, item); again > 0 {
		q.AddAfter(item, again)
	}
}

// take waits for an item, and reports false once ctx has ended.
func (q *Queue[T]) take(ctx context.Context) (item T, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for ctx.Err() == nil {
		item, ok = q.next()
		if ok {
			delete(q.wanted, item)
			q.running[item] = true
			q.busy[q.groupOf(item)]++
			q.turns++
			return item, true
		}
		q.wake.Wait()
	}
	return item, false
}

func (q *Queue[T]) next() (item T, ok bool) {
	first, second := &q.lines[Urgent], &q.lines[Bulk]
	if q.turns%bulkEvery == bulkEvery-1 {
		first, second = second, first
	}
	hasRoom := func(group string) bool { return q.busy[group] < q.workersPerGroup }
	item, ok = first.pop(hasRoom)
	if ok {
		return item, true
	}
	return second.pop(hasRoom)
}

func (q *Queue[T]) done(item T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	group := q.groupOf(item)
	delete(q.running, item)
	q.busy[group]--
	if q.busy[group] == 0 {
		delete(q.busy, group)
	}
	if priority, isWanted := q.wanted[item]; isWanted {
		q.lines[priority].push(group, item)
	}
	q.wake.Signal()
}

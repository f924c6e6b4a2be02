// Package budget bounds the work of one rule on one request.
//
// Work is counted in steps rather than time, so a rule gives the same answer on a busy machine as
// on an idle one, and is stopped without a second goroutine.
package budget

import (
	"cmp"
	"errors"
)

const (
	// Steps is what a rule may spend. A step is at most some 20 ns of work, which stops a runaway
	// rule within 100 ms and lets an ordinary one walk the largest object that etcd stores.
	Steps = 3_000_000

	// BytesPerStep is how much text a step may copy or scan.
	BytesPerStep = 8

	// searchSteps is what pattern searches may spend besides, for each byte of the object. One pass of
	// an ordinary pattern over a large ConfigMap is honest work, and alone takes more than Steps.
	searchSteps = 8

	// Output is how many bytes a rule may write. The API server accepts no object above 3 MiB.
	Output = 4 << 20
)

// The ways to run out of budget.
var (
	ErrSteps  = errors.New("the rule ran out of its budget of steps")
	ErrOutput = errors.New("the rule ran out of its budget of output (4 MiB)")
)

// Budget is what a rule has spent. The zero value has spent nothing.
//
// Its error is sticky: code that cannot pass an error on, such as a filter in a select, just stops,
// and whoever started the work asks Err afterwards.
type Budget struct {
	// Object, if set, is the object of the request, whose size adds to the allowance for searches.
	Object interface{ Size() int }
	// Pool, if set, is charged too.
	Pool *Pool

	steps, output       int
	searched, allowance int
	refunded            int
	err                 error
}

// Spend takes steps, and reports whether work may go on.
func (b *Budget) Spend(steps int) bool {
	if steps > Steps-b.steps {
		b.Abort(ErrSteps)
	} else {
		b.steps += steps
		b.chargePool(steps)
	}
	return b.err == nil
}

// Pool counts the steps of several budgets together.
type Pool struct {
	// Owner is asked before the work that takes the count past AskAt.
	Owner PoolOwner
	AskAt int
	steps int
}

// PoolOwner decides whether work may go on. It may make it wait.
type PoolOwner interface {
	// Allow should raise AskAt, unless it returns an error.
	Allow(steps int) error
}

// ownSteps is what a rule may spend whatever its Pool says, so that no costly rule stops an ordinary one.
const ownSteps = 1000

func (b *Budget) chargePool(steps int) {
	if p := b.Pool; p != nil {
		p.steps += steps
		if p.steps > p.AskAt {
			b.askPool()
		}
	}
}

func (b *Budget) askPool() {
	if err := b.Pool.Owner.Allow(b.Pool.steps); b.Spent() > ownSteps {
		b.Abort(err)
	}
}

// Scan takes the steps for copying or scanning so many bytes.
func (b *Budget) Scan(bytes int) bool { return b.Spend(1 + bytes/BytesPerStep) }

// Search takes the steps of a pattern search.
func (b *Budget) Search(steps int) bool {
	// Short searches do not justify measuring the object.
	b.searched += steps
	if b.searched > Steps/10 && b.Object != nil {
		b.allowance = searchSteps * b.Object.Size()
		b.Object = nil
	}
	covered := min(steps, b.allowance)
	b.allowance -= covered
	b.chargePool(covered)
	return b.Spend(steps - covered)
}

// Write takes bytes of output.
func (b *Budget) Write(bytes int) bool {
	b.output += bytes
	if b.output > Output {
		b.Abort(ErrOutput)
	}
	return b.Scan(bytes)
}

// Refund takes back what was spent since b was copied to before, for work that has to be done again in another way.
// The Pool keeps its count. All refunds together come to one budget at most, so a rule can no more than double its work.
func (b *Budget) Refund(before Budget) {
	refunded := b.refunded + b.Spent() - before.Spent()
	if b.err == nil && (b.refunded == 0 || refunded <= Steps) {
		*b = before
		b.refunded = refunded
	}
}

// Abort stops the work, for a reason that leaves the rule unable to judge the request.
func (b *Budget) Abort(err error) { b.err = cmp.Or(b.err, err) }

// Resume takes back Abort. What was spent stays spent.
func (b *Budget) Resume() { b.err = nil }

// Err returns why the work was stopped, or nil.
func (b *Budget) Err() error { return b.err }

// Written returns the bytes of output so far.
func (b *Budget) Written() int { return b.output }

// Spent grows with the work done so far.
func (b *Budget) Spent() int { return b.steps + b.searched }

// Product multiplies sizes, stopping at a number that no budget covers instead of overflowing.
func Product(factors ...int) int {
	const ceiling = 1 << 30
	product := int64(1)
	for _, factor := range factors {
		product = min(product*int64(min(max(factor, 0), ceiling)), ceiling)
	}
	return int(product)
}

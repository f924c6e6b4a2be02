package engine

import (
	"errors"
	"math"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/rule"
)

const (
	// namespaceSteps is what the rules of a namespace may spend on one request together. It lets two rules run away, and
	// leaves the others as much as one may spend.
	namespaceSteps = 3 * budget.Steps
	// namespaceStepsPerByte is for pattern searches in a large object: four rules may each use their whole allowance.
	namespaceStepsPerByte = 32
	// Past so many steps, which take some 2 and 10 ms, a request waits for its turn. Ordinary ones take a few thousand.
	namespaceStepsBeforeWait = 100_000
	systemStepsBeforeWait    = 500_000
)

var (
	errNamespaceSteps = errors.New("the rules of the namespace ran out of their shared budget of steps")
	errBusy           = errors.New("too many costly requests of this namespace are waiting; try again")
)

// Queue bounds the number of costly requests that run at once, and so their CPU and memory.
type Queue interface {
	// Wait is called when the system's rules, or else the namespace's, turn out to be costly. It reports whether they may go
	// on, which then holds until the request is answered.
	Wait(system bool) bool
}

// allowance is what the system's rules, or else those of the request's namespace, have used of a request. They are counted
// apart, so that a namespace cannot use up what the system's rules need.
type allowance struct {
	budget.Pool
	system bool
	queue  Queue
	object *doc.Value
	// written counts the bytes that the rules have put into the object.
	written int
	waited  bool
	err     error
}

type allowances struct{ system, namespace allowance }

func (a *allowances) init(queue Queue, object *doc.Value) {
	a.system = allowance{Owner: &a.system, AskAt: systemStepsBeforeWait, system: true, queue: queue}
	a.namespace = allowance{Owner: &a.namespace, AskAt: namespaceStepsBeforeWait, queue: queue, object: object}
}

// queueAgain is for a request that has waited for a registry, and has given up its turn meanwhile.
func (a *allowances) queueAgain() {
	if a.system.err == nil {
		a.system.waited, a.system.AskAt = false, systemStepsBeforeWait
	}
	if a.namespace.err == nil {
		a.namespace.waited, a.namespace.AskAt = false, namespaceStepsBeforeWait
	}
}

func (a *allowances) of(r *rule.Rule) *allowance {
	if r.Scope.System {
		return &a.system
	}
	return &a.namespace
}

// Allow implements budget.PoolOwner.
func (a *allowance) Allow(steps int) error {
	if !a.waited {
		a.waited = true
		a.wait()
	}
	if a.err == nil && steps > a.AskAt {
		a.err = errNamespaceSteps
	}
	return a.err
}

func (a *allowance) wait() {
	switch {
	case a.queue != nil && !a.queue.Wait(a.system):
		a.err = errBusy
	case a.system:
		a.AskAt = math.MaxInt
	default:
		a.AskAt = namespaceSteps + namespaceStepsPerByte*a.object.Size()
	}
}

// write takes bytes of output. Rules that each stay within their budget must not build a huge object together.
func (a *allowance) write(bytes int) error {
	if a.written+bytes > budget.Output {
		return budget.ErrOutput
	}
	a.written += bytes
	return nil
}

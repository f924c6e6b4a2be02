package selector

import (
	"github.com/PaesslerAG/gval"

	"dragnet/core/doc"
	"dragnet/core/scope"
)

// Env runs selects for one goroutine, and can be reused for one request after another.
type Env struct {
	Scope scope.Scope

	// memo holds the results of selects on the object memoOf, so rules that share one pay once.
	memo     map[string]*doc.Value
	memoOf   *doc.Value
	memoSize int

	// invariants holds the results that are the same for each item of a filter or of forEach, and searched
	// the long lists that in has seen. Both last for one select, or while inItems.
	invariants map[*gval.Evaluable]*doc.Value
	searched   map[*doc.Value]searches
	inItems    bool

	// blocks holds the nodes of the select that is running.
	blocks []*[blockSize]node
	used   int
}

const (
	blockSize = 128
	// keptBlocks bounds what an idle Env holds on to.
	keptBlocks = 64
	// maxMemo bounds the remembered results to some 6 MiB.
	maxMemo = 250_000
)

// Reset forgets the request.
func (e *Env) Reset() {
	e.Scope, e.memoOf = scope.Scope{}, nil
	e.EndItems()
	clear(e.memo)
	if len(e.blocks) > keptBlocks {
		e.blocks = nil
	}
}

func (e *Env) recall(source string) (*doc.Value, bool) {
	if e.memo == nil {
		e.memo = map[string]*doc.Value{}
	}
	if e.memoOf != e.Scope.Object {
		e.memoOf, e.memoSize = e.Scope.Object, 0
		clear(e.memo)
	}
	v, ok := e.memo[source]
	return v, ok
}

func (e *Env) remember(source string, v *doc.Value) {
	if e.memoSize += v.Len() + len(v.Text())/16; e.memoSize < maxMemo {
		e.memo[source] = v
	}
}

// begin starts a select, and returns its root.
func (e *Env) begin() *node {
	if e.used = 0; !e.inItems {
		e.forget()
	}
	return e.newNode(node{value: e.Scope.Object, role: roleRoot})
}

func (e *Env) newNode(n node) *node {
	if e.used == len(e.blocks)*blockSize {
		e.blocks = append(e.blocks, new([blockSize]node))
	}
	place := &e.blocks[e.used/blockSize][e.used%blockSize]
	e.used++
	*place = n
	place.env = e
	return place
}

package selector

import (
	"dragnet/core/doc"
	"dragnet/core/scope"
)

// Env runs selects for one goroutine, and can be reused for one request after another.
type Env struct {
	Scope scope.Scope

	// memo holds the results of selects on the object memoOf, so rules that share one pay once.
	memo   map[string]*doc.Value
	memoOf *doc.Value

	// nodes serves the select that is running; a select that visits more goes on to the heap.
	nodes [512]node
	used  int
}

// Reset forgets the request.
func (e *Env) Reset() {
	e.Scope, e.memoOf = scope.Scope{}, nil
	clear(e.memo)
}

func (e *Env) recall(source string) (*doc.Value, bool) {
	if e.memo == nil {
		e.memo = map[string]*doc.Value{}
	}
	if e.memoOf != e.Scope.Object {
		e.memoOf = e.Scope.Object
		clear(e.memo)
	}
	v, ok := e.memo[source]
	return v, ok
}

// begin starts a select, and returns its root.
func (e *Env) begin() *node {
	e.used = 0
	return e.newNode(node{value: e.Scope.Object, role: roleRoot})
}

func (e *Env) newNode(n node) *node {
	var place *node
	if e.used < len(e.nodes) {
		place = &e.nodes[e.used]
		e.used++
	} else {
		place = new(node)
	}
	*place = n
	place.env = e
	return place
}

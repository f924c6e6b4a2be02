package selector

import (
	"slices"

	"github.com/PaesslerAG/gval"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
)

// Env runs selects for one goroutine, and can be reused for one request after another.
type Env struct {
	Context eval.Context

	// memo holds the results of selects on the object memoOf, so rules that share one pay once.
	memo map[string]*doc.Value
	// eachMemo does the same for Each.
	eachMemo map[string][]Item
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
	e.Context, e.memoOf = eval.Context{}, nil
	e.EndItems()
	clear(e.memo)
	clear(e.eachMemo)
	if len(e.blocks) > keptBlocks {
		e.blocks = nil
	}
}

// refreshMemos drops what is remembered of another object.
func (e *Env) refreshMemos() {
	if e.memo == nil {
		e.memo, e.eachMemo = map[string]*doc.Value{}, map[string][]Item{}
	}
	if e.memoOf != e.Context.Object {
		e.memoOf, e.memoSize = e.Context.Object, 0
		clear(e.memo)
		clear(e.eachMemo)
	}
}

func (e *Env) recall(source string) (*doc.Value, bool) {
	e.refreshMemos()
	v, ok := e.memo[source]
	return v, ok
}

func (e *Env) remember(source string, v *doc.Value) {
	if e.memoSize += v.Len() + len(v.Text())/16; e.memoSize < maxMemo {
		e.memo[source] = v
	}
}

func (e *Env) rememberEach(source string, items []Item) {
	size := 0
	for _, item := range items {
		size += 3 + len(item.Keys) + len(item.Location) + len(item.Value.Text())/16
	}
	if e.memoSize += size; e.memoSize < maxMemo {
		e.eachMemo[source] = slices.Clone(items)
	}
}

// begin starts a select, and returns its root.
func (e *Env) begin() *node {
	if e.used = 0; !e.inItems {
		e.forget()
	}
	return e.newNode(node{value: e.Context.Object, role: roleRoot})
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

package selector

import (
	"dragnet/core/doc"
	"dragnet/core/lang/eval"
)

// Env runs selects for one goroutine, and can be reused for one request after another.
type Env struct {
	Context eval.Context

	// memo holds the results of selects on the object memoOf, so rules that share one pay once.
	memo map[*Select]*doc.Value
	// eachMemo does the same for Each.
	eachMemo map[*Select][]Item
	memoOf   *doc.Value
	memoSize int

	// invariants holds the results that are the same for each item of a filter or of forEach, and searched
	// the long lists that in has seen. Both last for one select, or while inItems.
	invariants map[expr]*doc.Value
	searched   map[*doc.Value]searches
	inItems    bool

	// doubt is the first value that a select has passed over; see ValueWithDoubt.
	doubt error

	// blocks holds the nodes of the select that is running.
	blocks []*[blockSize]node
	used   int
	root   *node
	// found and args are stacks: of the results of paths, and of the arguments of calls.
	found []*node
	args  []*doc.Value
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
	e.Context.Reset()
	e.memoOf = nil
	e.EndItems()
	clear(e.memo)
	clear(e.eachMemo)
	if len(e.blocks) > keptBlocks || cap(e.args) > blockSize {
		e.blocks, e.root, e.found, e.args = nil, nil, nil, nil
	}
}

// BeginItems says that nothing but Context.Item changes until EndItems. In between, the list in a test
// such as @ in $.a[*].b is collected once, and not for each item.
func (e *Env) BeginItems() {
	e.forget()
	e.inItems = true
}

// EndItems forgets the item, and what was collected since BeginItems.
func (e *Env) EndItems() {
	e.inItems = false
	e.Context.Item = nil
	e.forget()
}

func (e *Env) forget() {
	// Clearing a map takes as long as it was ever large.
	const keptInvariants = 8
	e.searched = nil
	if len(e.invariants) > keptInvariants {
		e.invariants = nil
	} else if len(e.invariants) > 0 {
		clear(e.invariants)
	}
}

// once keeps the value of an invariant part until the select ends, or else until EndItems.
func (e *Env) once(part expr, item *node, evaluate func(*Env, *node) (*doc.Value, error)) (*doc.Value, error) {
	if v, known := e.invariants[part]; known {
		return v, nil
	}
	v, err := evaluate(e, item)
	if err == nil {
		if e.invariants == nil {
			e.invariants = map[expr]*doc.Value{}
		}
		e.invariants[part] = v
	}
	return v, err
}

// refreshMemos drops what is remembered of another object.
func (e *Env) refreshMemos() {
	if e.memo == nil {
		e.memo, e.eachMemo = map[*Select]*doc.Value{}, map[*Select][]Item{}
	}
	if e.memoOf != e.Context.Object {
		e.memoOf = e.Context.Object
		e.memoSize = 0
		clear(e.memo)
		clear(e.eachMemo)
	}
}

func (e *Env) recall(s *Select) (*doc.Value, bool) {
	e.refreshMemos()
	v, ok := e.memo[s]
	return v, ok
}

func (e *Env) remember(s *Select, v *doc.Value) {
	e.memoSize += v.Len() + len(v.Text())/16
	if e.memoSize < maxMemo {
		e.memo[s] = v
	}
}

func (e *Env) rememberEach(s *Select, items []Item) {
	size := 0
	for _, item := range items {
		size += 3 + len(item.Keys) + len(item.Location) + len(item.Value.Text())/16
	}
	e.memoSize += size
	if e.memoSize < maxMemo {
		e.eachMemo[s] = items
	}
}

// begin starts a select and pays for its tokens. It returns the node of the item of forEach.
func (e *Env) begin(s *Select) *node {
	if !e.inItems {
		e.forget()
	}
	e.Context.Budget.Spend(tokenSteps * s.tokens)
	e.used = 0
	e.found = e.found[:0]
	e.root = e.newNode(node{value: e.Context.Object, role: roleRoot})
	return e.newNode(node{value: e.Context.Item, role: roleRef})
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

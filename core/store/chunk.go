package store

import (
	"math/bits"
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"dragnet/api/v1beta1"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
	"dragnet/core/rule"
)

const (
	// chunkSize weighs the cost of a write, which re-indexes one chunk, against that of a request,
	// which probes each.
	chunkSize = 1024

	// maxResolved bounds the namespaces that a chunk remembers, as short-lived ones come and go.
	maxResolved = 10_000
)

// set has a bit for each rule of a chunk.
type set [chunkSize / 64]uint64

func (s *set) add(i int)      { s[i/64] |= 1 << (i % 64) }
func (s *set) has(i int) bool { return s[i/64]&(1<<(i%64)) != 0 }

func (s *set) keep(other *set) {
	for i, word := range other {
		s[i] &= word
	}
}

func (s *set) meets(other *set) bool {
	for i, word := range s {
		if word&other[i] != 0 {
			return true
		}
	}
	return false
}

// chunk is a run of rules with its index.
type chunk struct {
	rules           []*rule.Rule
	byName          map[string]*rule.Rule
	byOperation     []operationSet
	readingAuthored set
	probes          []*probe

	// resolved is set in the system namespace, and holds the rules that cover each namespace.
	resolved *resolved
}

type operationSet struct {
	operation v1beta1.Operation
	rules     set
}

type resolved struct {
	sets  sync.Map // namespace → *set
	count atomic.Int64
}

func newChunk(rules []*rule.Rule, system bool) *chunk {
	c := &chunk{rules: rules, byName: make(map[string]*rule.Rule, len(rules)), probes: newProbes(rules)}
	if system {
		c.resolved = &resolved{}
	}
	for i, r := range rules {
		c.byName[r.Name] = r
		if r.FactsIn(v1beta1.AllNamespaces).ReadsRef(eval.Authored) {
			c.readingAuthored.add(i)
		}
		for _, operation := range r.Scope.Operations {
			if c.runningOn(operation) == nil {
				c.byOperation = append(c.byOperation, operationSet{operation: operation})
			}
			c.runningOn(operation).add(i)
		}
	}
	return c
}

func (c *chunk) runningOn(operation v1beta1.Operation) *set {
	for i := range c.byOperation {
		if c.byOperation[i].operation == operation {
			return &c.byOperation[i].rules
		}
	}
	return nil
}

func (c *chunk) holdsAny(changed changes) bool {
	for name := range changed {
		if c.byName[name] != nil {
			return true
		}
	}
	return false
}

func (c *chunk) covering(namespace string) *set {
	if known, ok := c.resolved.sets.Load(namespace); ok {
		return known.(*set)
	}
	covering := new(set)
	for i, r := range c.rules {
		if r.Scope.CoversNamespace(namespace) {
			covering.add(i)
		}
	}
	if c.resolved.count.Add(1)%maxResolved == 0 {
		c.resolved.sets.Clear()
	}
	c.resolved.sets.Store(strings.Clone(namespace), covering)
	return covering
}

func (c *chunk) candidates(rules []*rule.Rule, q Query, env *selector.Env) []*rule.Rule {
	if tier(c.rules[len(c.rules)-1]) < q.FromTier {
		return rules
	}
	var live set
	for i := range c.byOperation {
		if s := &c.byOperation[i]; s.operation == q.Operation || q.OrCreate && s.operation == v1beta1.Create {
			for j, word := range &s.rules {
				live[j] |= word
			}
		}
	}
	if q.ReadingAuthored {
		live.keep(&c.readingAuthored)
	}
	if c.resolved != nil {
		live.keep(c.covering(q.Namespace))
	}
	if tier(c.rules[0]) < q.FromTier {
		first := sort.Search(len(c.rules), func(i int) bool { return tier(c.rules[i]) >= q.FromTier })
		clear(live[:first/64])
		live[first/64] &^= 1<<(first%64) - 1
	}
	// All probes share one budget, so that they cost no more than one rule. One that fails drops no rule.
	env.Context.Budget = budget.Budget{Pool: q.NamespacePool}
	if c.resolved != nil {
		env.Context.Budget.Pool = q.SystemPool
	}
	for _, p := range c.probes {
		if p.needing.meets(&live) {
			env.Context.Recover(func() { p.narrow(&live, env) })
		}
	}
	for i, word := range live {
		for ; word != 0; word &= word - 1 {
			rules = append(rules, c.rules[i*64+bits.TrailingZeros64(word)])
		}
	}
	return rules
}

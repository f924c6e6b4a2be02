// Package intern lets rules share what they have in common. Thousands of rules use a handful of
// selects, so sharing them saves most of the compile time, the memory and the collector's work.
package intern

import (
	"runtime"
	"sync"
	"weak"
)

// Table holds immutable values by their source, for as long as anything else refers to them. The
// zero value is ready for concurrent use.
type Table[T any] struct {
	entries sync.Map // source → weak.Pointer[T]
}

// Get returns the value for source, and compiles it if there is none. compile must be a pure function.
func (t *Table[T]) Get(source string, compile func(string) (*T, error)) (*T, error) {
	if entry, ok := t.entries.Load(source); ok {
		if v := entry.(weak.Pointer[T]).Value(); v != nil {
			return v, nil
		}
	}
	v, err := compile(source)
	if err != nil {
		return nil, err
	}
	entry := weak.Make(v)
	t.entries.Store(source, entry)
	runtime.AddCleanup(v, func(source string) { t.entries.CompareAndDelete(source, entry) }, source)
	return v, nil
}

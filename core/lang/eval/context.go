// Package eval holds what the selects and templates of a rule can see and spend.
package eval

import (
	"fmt"
	"time"

	"cel.dev/cel-go/common/types/ref"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
)

// RefsKey is the key under which rules see the synthetic references.
const RefsKey = "syntheticRefs"

// The references that are not views, besides a rule's own lookups.
const (
	Namespace = "namespace"
	Node      = "node"
	Request   = "request"
	OldObject = "oldObject"
	Authored  = "authored"
	Params    = "params"
	// Variables is a reference only in a rule that has any. An older rule may have a lookup of that name.
	Variables = "variables"
)

// Variable identifies a variable of one rule by its address.
type Variable struct{ Name string }

// VariableValue is what a variable gave for an object and an item: a Value if cel-go evaluated it, and else a Document.
type VariableValue struct {
	Of           *Variable
	Object, Item *doc.Value
	Document     *doc.Value
	Value        ref.Val
}

// IsShared reports whether a reference is built in, and the same for every rule.
func IsShared(name string) bool {
	return IsView(name) || name == Namespace || name == Node || name == Request || name == OldObject || name == Authored
}

// Refs supplies the synthetic references of a request.
type Refs interface {
	// Names lists the references, other than views, that may exist.
	Names() []string
	// Ref returns a reference, or nil if there is none. An error means that nobody can tell.
	Ref(name string) (*doc.Value, error)
}

// Context belongs to one request, and so to one goroutine.
type Context struct {
	// Object is the object as the current rule sees it.
	Object *doc.Value
	// Namespace is empty for a cluster-scoped object.
	Namespace string
	// Now is the time of the request. Rules read no other clock.
	Now time.Time
	// Deleting says that Object is the stored one, which is being deleted.
	Deleting bool
	// Refs may be nil.
	Refs   Refs
	Budget budget.Budget
	// Series links the drafts of the request's rules. It may be nil.
	Series *doc.Series
	// Item is the current item of forEach or, for its CEL, of an operation.
	Item *doc.Value
	// Variables holds those that have been worked out, each at its position in its rule.
	Variables []VariableValue
	// Locals is the stack of the variables of CEL's macros.
	Locals []*doc.Value
	// GuessedListKeys is set when a merge replaces a list of maps that the CRD of the object may give keys.
	GuessedListKeys bool

	views views
}

// Reset forgets the request, and keeps the memory of the stacks.
func (c *Context) Reset() {
	clear(c.Variables)
	clear(c.Locals[:cap(c.Locals)])
	*c = Context{Variables: c.Variables[:0], Locals: c.Locals[:0]}
}

// Ref returns a synthetic reference. A lookup that fails stops the rule through its budget.
func (c *Context) Ref(name string) *doc.Value {
	if IsView(name) {
		return c.view(name)
	}
	if c.Refs == nil {
		return nil
	}
	v, err := c.Refs.Ref(name)
	if err != nil {
		c.Budget.Abort(UnavailableError{err})
	}
	return v
}

// UnavailableError says that a rule could not get a reference. That is the cluster's doing, and not the object's.
type UnavailableError struct{ error }

// Unwrap returns the cause.
func (e UnavailableError) Unwrap() error { return e.error }

// AllRefs returns every synthetic reference that exists, as one object.
func (c *Context) AllRefs() *doc.Value {
	var members []doc.Member
	names := []string{PodSpec, PodMetadata, Containers}
	if c.Refs != nil {
		names = append(names, c.Refs.Names()...)
	}
	for _, name := range names {
		members = append(members, doc.Member{Key: name, Value: c.Ref(name)})
	}
	return doc.NewObject(members...)
}

// Recover runs work. If that panics, it stops the rule through its budget, as any other failure does.
func (c *Context) Recover(work func()) {
	defer func() {
		if fault := recover(); fault != nil {
			c.Budget.Abort(fmt.Errorf("internal error: %v", fault))
		}
	}()
	work()
}

// RefName returns the synthetic reference that a path from $ leads into. The name is empty if it may be any.
func RefName(keys []string) (name string, isRef bool) {
	if len(keys) == 0 || keys[0] != RefsKey {
		return "", false
	}
	if len(keys) == 1 {
		return "", true
	}
	return keys[1], true
}

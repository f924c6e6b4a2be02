// Package scope is what the selects and templates of a rule can see and spend.
package scope

import (
	"dragnet/core/budget"
	"dragnet/core/doc"
)

// RefsKey is the key under which rules see the synthetic references.
const RefsKey = "syntheticRefs"

// Refs supplies the synthetic references of a request.
type Refs interface {
	// Names lists the references that may exist.
	Names() []string
	// Ref returns a reference, or nil if there is none. An error means that nobody can tell.
	Ref(name string) (*doc.Value, error)
}

// Scope belongs to one request, and so to one goroutine.
type Scope struct {
	// Object is the object as the current rule sees it.
	Object *doc.Value
	// Namespace is empty for a cluster-scoped object.
	Namespace string
	// Refs may be nil.
	Refs   Refs
	Budget budget.Budget
	// Series links the drafts of the request's rules. It may be nil.
	Series *doc.Series
}

// Ref returns a synthetic reference. A lookup that fails stops the rule through its budget.
func (s *Scope) Ref(name string) *doc.Value {
	if s.Refs == nil {
		return nil
	}
	v, err := s.Refs.Ref(name)
	if err != nil {
		s.Budget.Abort(err)
	}
	return v
}

// AllRefs returns every synthetic reference that exists, as one object.
func (s *Scope) AllRefs() *doc.Value {
	var members []doc.Member
	if s.Refs != nil {
		for _, name := range s.Refs.Names() {
			members = append(members, doc.Member{Key: name, Value: s.Ref(name)})
		}
	}
	return doc.NewObject(members...)
}

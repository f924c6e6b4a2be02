package rule

import (
	"dragnet/core/lang/pattern"
	"dragnet/core/lang/render"
)

// Negated reports whether the criterion has negate.
func (c *Criterion) Negated() bool { return c.negate }

// ForAll reports whether it has matchFor: All.
func (c *Criterion) ForAll() bool { return c.all }

// Compares reports whether it has matchValue, matchValues or matchRegex.
func (c *Criterion) Compares() bool { return c.compares() }

// Pattern returns the matchRegex that it uses, or nil.
func (c *Criterion) Pattern() *pattern.Pattern { return c.pattern }

// Needs returns what must be true of an object for it to hold.
func (c *Criterion) Needs() []Need { return c.needs() }

// Criteria returns those of the exception's match.
func (e *Exception) Criteria() []Criterion { return e.match.Criteria }

// Templates returns those of the lookup's namespace and name. Either may be nil.
func (l *Lookup) Templates() (namespace, name *render.Text) { return l.namespace, l.name }

// Carries reports whether r is a subresource whose requests have that kind of their own.
func (r Resource) Carries(kind string) bool {
	return r.Subresource != "" && r.Subresource == subresourceOf[kind]
}

// Criteria returns those of the entry's match.
func (e *Entry) Criteria() []Criterion { return e.match.Criteria }

// Object returns the entry's manifest.
func (e *Entry) Object() *render.Value { return e.object }

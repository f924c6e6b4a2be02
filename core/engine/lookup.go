package engine

import (
	"context"
	"fmt"
	"slices"

	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lang/eval"
	"dragnet/core/redact"
	"dragnet/core/rule"
)

// Cluster gives rules the other objects that they read, from watch caches, from lists or from files.
//
// The objects are in the form of kube.AsReference, are shared, and are never changed. No method may outlast its ctx,
// or keep the texts that it is given, whose memory is reused.
type Cluster interface {
	Kinds() *kube.Kinds
	// Namespace and Node return nil if there is none of that name. They are called only when a rule reads the reference.
	Namespace(ctx context.Context, name string) (*doc.Value, error)
	Node(ctx context.Context, name string) (*doc.Value, error)
	// OptedOut reports whether a namespace has the ignore label. It must not wait.
	OptedOut(namespace string) bool
	// Find returns the objects that a query asks for, in the order of namespace and name. They may lack the fields
	// that are not in the Reads of its lookup.
	Find(ctx context.Context, q Query) ([]*doc.Value, error)
}

// Query asks a Cluster for objects on behalf of a lookup.
type Query struct {
	Lookup *rule.Lookup
	API    kube.API
	// Namespace is empty for all namespaces, and for a cluster-scoped kind. Name is empty for all objects.
	Namespace, Name string
	// Keys narrows a list if the lookup has Where, to the objects that have any of them.
	Keys []string
}

// lookup returns what an entry of spec.refs finds for the current object.
func (r *refs) lookup(as string) (*doc.Value, error) {
	i := slices.IndexFunc(r.rule.Lookups, func(l rule.Lookup) bool { return l.As == as })
	if i < 0 {
		return nil, nil
	}
	s := &r.evaluation.env.Context
	if r.lookupsOf != s.Object && !r.lookupsFixed {
		r.lookups, r.lookupsOf = make([]memo, len(r.rule.Lookups)), s.Object
	}
	m := &r.lookups[i]
	if m.done {
		return m.value, m.err
	}
	// A template that reads all references finds this one undefined.
	m.done = true
	var err error
	m.value, err = r.resolve(&r.rule.Lookups[i], s)
	if err != nil {
		m.err = fmt.Errorf("spec.refs[%d]: %w", i, err)
	}
	s.Budget.Spend(20 + m.value.Len())
	return m.value, m.err
}

// fixLookups makes the lookups of the running rule for the current object, and keeps them while its criteria read an attestation.
func (r *refs) fixLookups() {
	for i := range r.rule.Lookups {
		_, _ = r.lookup(r.rule.Lookups[i].As) // a criterion that reads it gets the error
	}
	r.lookupsFixed = true
}

// resolve returns one object or nil for a lookup with a name, and else a list.
func (r *refs) resolve(lookup *rule.Lookup, s *eval.Context) (*doc.Value, error) {
	wanted, ok, err := lookup.Query(s)
	if !ok {
		return nil, err
	}
	cluster := r.evaluation.cluster()
	api, served := cluster.Kinds().Of(lookup.Kind)
	if !served {
		return nil, redact.Public(kube.NotServed(lookup.Kind))
	}
	if !api.Namespaced {
		wanted.Namespace = ""
	}
	found, err := cluster.Find(r.ctx, Query{lookup, api, wanted.Namespace, wanted.Name, wanted.Keys})
	switch {
	case err != nil:
		return nil, redact.Public(err)
	case wanted.Name != "" && len(found) == 0:
		return nil, nil
	case wanted.Name != "":
		return found[0], nil
	}
	var selected []doc.Member
	for _, object := range found {
		if wanted.Selector.Empty() || wanted.Selector.Matches(kube.Labels{Object: object}) {
			selected = append(selected, doc.Member{Value: object})
		}
	}
	return doc.ListOf(selected), nil
}

// emptyCluster serves a request that has no Cluster.
type emptyCluster struct{}

func (emptyCluster) Kinds() *kube.Kinds                                    { return kube.BuiltIn() }
func (emptyCluster) Namespace(context.Context, string) (*doc.Value, error) { return nil, nil }
func (emptyCluster) Node(context.Context, string) (*doc.Value, error)      { return nil, nil }
func (emptyCluster) OptedOut(string) bool                                  { return false }
func (emptyCluster) Find(context.Context, Query) ([]*doc.Value, error)     { return nil, nil }

func (e *evaluation) cluster() Cluster {
	if e.req.Cluster == nil {
		return emptyCluster{}
	}
	return e.req.Cluster
}

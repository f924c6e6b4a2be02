package offline

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/store"
)

// Batch admits documents as if their objects were sent to a cluster that held only the given ones.
type Batch struct {
	Rules     *store.Snapshot
	Namespace string // of an object that names none
	Trace     bool

	// Operation, if empty, is UPDATE for an object that is among Stored, and else CREATE.
	Operation v1beta1.Operation
	User      *doc.Value
	// Objects is what lookups may find, and Stored the old objects of updates.
	Objects, Stored []*doc.Value

	stored *Cluster
}

// Verdict is what the rules made of an object.
type Verdict struct {
	Object  *manifest.Object
	Result  *engine.Result
	Patched *doc.Value // Object.Value with Result.Patch applied

	Operation v1beta1.Operation
}

// Visit takes the verdicts on the objects of the document with that index. It is called from
// several goroutines, and in no order.
type Visit func(index int, parsed *manifest.Parsed, verdicts []Verdict) error

// Run visits every document that can be read, and returns all errors, in the order of the documents.
//
// Namespaces, Nodes and CustomResourceDefinitions are admitted first, wherever they stand. The
// other objects then refer to them as patched, because that is how a cluster would store them.
func (b Batch) Run(ctx context.Context, documents []*manifest.Document, visit Visit) error {
	b.stored = NewCluster(b.Stored, b.Namespace)
	early := make([]*manifest.Parsed, len(documents))
	_ = inParallel(ctx, len(documents), func(i int) error { // the second pass meets the same errors
		if mayHoldReference(documents[i].Text) {
			parsed, err := documents[i].Parse()
			if err == nil && slices.ContainsFunc(parsed.Objects, isReference) {
				early[i] = parsed
			}
		}
		return nil
	})
	cluster, settled, err := b.admitReferences(ctx, early)
	if err != nil {
		return err
	}

	return inParallel(ctx, len(documents), func(i int) (err error) {
		parsed := early[i]
		if parsed == nil {
			if parsed, err = documents[i].Parse(); err != nil {
				return err
			}
		}
		verdicts := make([]Verdict, len(parsed.Objects))
		err = inParallel(ctx, len(verdicts), func(j int) (err error) {
			var done bool
			if verdicts[j], done = settled[parsed.Objects[j]]; !done {
				verdicts[j], err = b.admit(ctx, cluster, parsed.Objects[j])
			}
			return err
		})
		if err != nil {
			return err
		}
		return visit(i, parsed, verdicts)
	})
}

func (b Batch) admitReferences(ctx context.Context, documents []*manifest.Parsed) (*Cluster, map[*manifest.Object]Verdict, error) {
	var objects []*manifest.Object
	for _, parsed := range documents {
		if parsed != nil {
			objects = append(objects, parsed.Objects...)
		}
	}
	objects = slices.DeleteFunc(objects, func(o *manifest.Object) bool { return !isReference(o) })

	values := make([]*doc.Value, len(objects))
	for i, object := range objects {
		values[i] = object.Value
	}
	asWritten, settled := NewCluster(slices.Concat(b.Objects, values), b.Namespace), map[*manifest.Object]Verdict{}
	for i, object := range objects {
		verdict, err := b.admit(ctx, asWritten, object)
		if err != nil {
			return nil, nil, err
		}
		settled[object], values[i] = verdict, verdict.Patched
	}
	return NewCluster(slices.Concat(b.Objects, values), b.Namespace), settled, nil
}

func (b Batch) admit(ctx context.Context, cluster *Cluster, object *manifest.Object) (Verdict, error) {
	fail := func(err error) (Verdict, error) {
		return Verdict{}, &manifest.Error{Place: object.Place(""), Err: fmt.Errorf("%s: %w", object, err)}
	}
	given := untracked(object.Value)
	req := engine.Request{
		Operation: cmp.Or(b.Operation, v1beta1.Create), Namespace: b.Namespace, Object: given, UserInfo: b.User, Trace: b.Trace,
	}
	switch old := b.stored.objects[kindOf(object.Value)][b.stored.keyOf(object.Value, b.Namespace)]; {
	case b.Operation == v1beta1.Delete:
		req.Object, req.OldObject = nil, given
	case old != nil:
		req.Operation, req.OldObject = v1beta1.Update, old
	case b.Operation == v1beta1.Update && b.Stored != nil:
		return fail(errors.New("none of the old objects has this kind, namespace and name"))
	}
	result := Admit(ctx, b.Rules, cluster, req)
	patched, err := Patched(given, result)
	if err != nil {
		return fail(err)
	}
	if given != object.Value {
		patched = tracked(object.Value, given, patched)
		result.Patch = doc.Diff(object.Value, patched)
	}
	return Verdict{object, result, patched, req.Operation}, nil
}

func isReference(o *manifest.Object) bool { return slices.Contains(referenceKinds, kindOf(o.Value)) }

// mayHoldReference spares most documents the first pass. A kind that the text does not spell out
// must be written with an escape or a tag.
func mayHoldReference(text []byte) bool {
	return bytes.ContainsAny(text, `\!`) ||
		slices.ContainsFunc(referenceKinds, func(k groupKind) bool { return bytes.Contains(text, []byte(k.kind)) })
}

// inParallel calls work for 0 to n-1 on all processors, and joins the errors in that order.
func inParallel(ctx context.Context, n int, work func(i int) error) error {
	errs := make([]error, n)
	var next atomic.Int64
	worker := func() {
		for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			errs[i] = work(i)
		}
	}
	var others sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		others.Go(worker)
	}
	worker()
	others.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	return errors.Join(errs...)
}

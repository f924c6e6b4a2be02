package offline

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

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
	// ShowSecrets keeps the messages that could quote a Secret.
	ShowSecrets bool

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
	Patched *doc.Value // Object.Value with Result.Patch applied, and the fields that Generate rules set on it

	Operation v1beta1.Operation
	// Namespace is empty for a cluster-scoped object.
	Namespace string

	generated []generated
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
			if err == nil {
				err = b.admitGenerated(ctx, cluster, &verdicts[j])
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
		return Verdict{}, errorOn(object, errors.New("none of the old objects has this kind, namespace and name"))
	}
	result, patched, err := b.evaluate(ctx, cluster, given, req)
	if err == nil && given != object.Value {
		patched = tracked(object.Value, given, patched)
		result.Patch = doc.Diff(object.Value, patched)
	}
	if err == nil {
		patched, err = withGeneratedFields(patched, result)
	}
	if err != nil {
		return Verdict{}, errorOn(object, err)
	}
	return Verdict{Object: object, Result: result, Patched: patched, Operation: req.Operation, Namespace: cluster.NamespaceOf(given, b.Namespace)}, nil
}

func (b Batch) evaluate(ctx context.Context, cluster *Cluster, given *doc.Value, req engine.Request) (*engine.Result, *doc.Value, error) {
	req.Secrets = engine.HideSecrets
	if b.ShowSecrets {
		req.Secrets = engine.ShowSecrets
	}
	result := Admit(ctx, b.Rules, cluster, req)
	patched, err := Patched(given, result)
	return result, patched, err
}

func errorOn(object *manifest.Object, err error) error {
	return &manifest.Error{Place: object.Place(""), Err: fmt.Errorf("%s: %w", object, err)}
}

func isReference(o *manifest.Object) bool { return slices.Contains(referenceKinds, kindOf(o.Value)) }

// mayHoldReference spares most documents the first pass. A kind that the text does not spell out
// must be written with an escape or a tag.
func mayHoldReference(text []byte) bool {
	return bytes.ContainsAny(text, `\!`) ||
		slices.ContainsFunc(referenceKinds, func(k groupKind) bool { return bytes.Contains(text, []byte(k.kind)) })
}

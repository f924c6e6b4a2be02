// Package offline joins files to the core: it loads and lints the rules in them, and sends the manifests in them through
// a simulate.Pipeline. The command line and the HTTP API share it.
package offline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/rule"
	"dragnet/core/simulate"
)

// Batch admits documents as if their objects were sent to a cluster that held only the given ones.
type Batch struct {
	// Pipeline needs no Cluster.
	simulate.Pipeline
	// Operation, if empty, is UPDATE for an object that is among OldObjects, and else CREATE.
	Operation v1beta1.Operation
	User      *doc.Value
	// Objects is what lookups may find.
	Objects, OldObjects []*doc.Value
	// Pods has a Pod of each workload judged too. It needs Trace.
	Pods bool
	// MaxSharedSize, unless 0, bounds the bytes of the patched manifests that Among keeps.
	MaxSharedSize int

	oldObjectOf func(*doc.Value) *doc.Value
}

// Verdict is what the rules made of a manifest.
type Verdict struct {
	*simulate.Verdict
	Manifest *manifest.Object
	// Pod is set for a workload if Batch.Pods is, unless PodErr says why not.
	Pod    *simulate.Verdict
	PodErr error
}

// Visit takes the verdicts on the objects of the document with that index. It is called from
// several goroutines, and in no order.
type Visit func(index int, parsed *manifest.Parsed, verdicts []Verdict) error

// Among returns the batch with the Cluster in which some manifests are judged.
//
// Namespaces, Nodes and CustomResourceDefinitions among them are in the cluster from the start, wherever they stand.
// They are there as patched, because that is how a cluster would store them.
func (b Batch) Among(ctx context.Context, manifests []*doc.Value) (Batch, error) {
	shared := slices.DeleteFunc(slices.Clone(manifests), func(object *doc.Value) bool { return !isShared(object) })
	cluster := simulate.NewCluster(slices.Concat(b.Objects, shared), b.Namespace)
	old := map[engine.Ref]*doc.Value{}
	for _, object := range b.OldObjects {
		old[cluster.RefOf(object, b.Namespace)] = object
	}
	b.Cluster = cluster
	b.oldObjectOf = func(object *doc.Value) *doc.Value { return old[cluster.RefOf(object, b.Namespace)] }
	size := 0
	for i, object := range shared {
		if v, err := b.Judge(ctx, object); err == nil { // the object's own turn meets the same error
			shared[i] = v.Stored
		}
		size += shared[i].Size()
		if b.MaxSharedSize > 0 && size > b.MaxSharedSize {
			return b, fmt.Errorf("the patched Namespaces, Nodes and CRDs are larger than the limit of %d MiB", b.MaxSharedSize>>20)
		}
	}
	if len(shared) > 0 {
		b.Cluster = simulate.NewCluster(slices.Concat(b.Objects, shared), b.Namespace)
	}
	return b, nil
}

// Run visits every document that can be read, and returns all errors, in the order of the documents.
func (b Batch) Run(ctx context.Context, documents []*manifest.Document, visit Visit) error {
	b, err := b.Among(ctx, sharedObjects(ctx, documents))
	if err != nil {
		return err
	}
	return Parallel(ctx, len(documents), func(i int) error {
		parsed, err := documents[i].Parse()
		if err != nil {
			return err
		}
		verdicts := make([]Verdict, len(parsed.Objects))
		err = Parallel(ctx, len(verdicts), func(j int) error {
			v, err := b.Judge(ctx, parsed.Objects[j].Value)
			verdicts[j] = Verdict{Verdict: v, Manifest: parsed.Objects[j]}
			if err == nil && b.Pods {
				pod, podErr := b.AdmitPod(ctx, v)
				verdicts[j].Pod, verdicts[j].PodErr = pod, withHint(podErr)
			}
			return parsed.Objects[j].Error("", withHint(err))
		})
		if err != nil {
			return err
		}
		return visit(i, parsed, verdicts)
	})
}

// Judge admits one manifest. The batch must come from Among.
func (b Batch) Judge(ctx context.Context, object *doc.Value) (*simulate.Verdict, error) {
	old := b.oldObjectOf(object)
	req := simulate.Request{Operation: cmp.Or(b.Operation, v1beta1.Create), Object: object, OldObject: old, User: b.User}
	if old != nil {
		req.Operation = v1beta1.Update
	} else if b.Operation == v1beta1.Update && b.OldObjects != nil {
		return nil, errors.New("none of the old objects has this kind, namespace and name")
	}
	return b.Admit(ctx, req)
}

func withHint(err error) error {
	if _, missing := errors.AsType[*rule.MissingError](err); missing {
		return fmt.Errorf("%w: add it to the manifests or to --objects", err)
	}
	return err
}

// sharedKinds are the kinds of manifest that the verdicts on other manifests depend on.
var sharedKinds = []schema.GroupKind{kube.NamespaceKind, kube.NodeKind, kube.CRDKind}

func isShared(object *doc.Value) bool {
	return slices.Contains(sharedKinds, kube.KindOf(object).GroupKind())
}

// sharedObjects passes over the documents that cannot be read.
func sharedObjects(ctx context.Context, documents []*manifest.Document) []*doc.Value {
	found := make([][]*doc.Value, len(documents))
	_ = Parallel(ctx, len(documents), func(i int) error {
		// Most documents need not be parsed twice.
		if !slices.ContainsFunc(sharedKinds, func(kind schema.GroupKind) bool { return documents[i].MayHold(kind.Kind) }) {
			return nil
		}
		parsed, err := documents[i].Parse()
		if err != nil {
			return err
		}
		for _, object := range parsed.Objects {
			if isShared(object.Value) {
				found[i] = append(found[i], object.Value)
			}
		}
		return nil
	})
	return slices.Concat(found...)
}

// Parallel calls work for 0 to n-1 on all processors, and joins the errors in that order.
func Parallel(ctx context.Context, n int, work func(i int) error) error {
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

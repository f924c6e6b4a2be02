package singleton

import (
	"context"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// Signal tells one other controller that something has changed. Signals that pile up count as one.
type Signal chan event.TypedGenericEvent[struct{}]

// NewSignal returns a Signal that has not been sent.
func NewSignal() Signal { return make(Signal, 1) }

// Send never waits.
func (s Signal) Send() {
	select {
	case s <- event.TypedGenericEvent[struct{}]{}:
	default:
	}
}

// Source reconciles what requests returns, each time the signal is sent.
func (s Signal) Source(requests func(context.Context) []reconcile.Request) source.Source {
	return source.Channel(s, handler.TypedEnqueueRequestsFromMapFunc(
		func(ctx context.Context, _ struct{}) []reconcile.Request { return requests(ctx) }))
}

// KeySignal is a Signal that also says which objects have changed. It is safe for concurrent use.
type KeySignal struct {
	signal Signal
	keys   sync.Map
}

// NewKeySignal returns a KeySignal that has not been sent.
func NewKeySignal() *KeySignal { return &KeySignal{signal: NewSignal()} }

// Send never waits.
func (s *KeySignal) Send(key client.ObjectKey) {
	s.keys.Store(key, nil)
	s.signal.Send()
}

// Forget is for a deleted object. On a replica that does not lead, nothing else takes its key.
func (s *KeySignal) Forget(key client.ObjectKey) { s.keys.Delete(key) }

// Take returns a request for each key that was sent since the last call.
func (s *KeySignal) Take(context.Context) (requests []reconcile.Request) {
	for key := range s.keys.Range {
		s.keys.Delete(key)
		requests = append(requests, reconcile.Request{NamespacedName: key.(client.ObjectKey)})
	}
	return requests
}

// Source reconciles each key that is sent.
func (s *KeySignal) Source() source.Source { return s.signal.Source(s.Take) }

package rules

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/controllers/singleton"
	"dragnet/core/rule"
)

const (
	// exceptionAllowance is Allowance for the ModRuleExceptions of a namespace. It has room for some 500 ordinary ones.
	exceptionAllowance = 25_000
	// exceptionsPoll is how often a replica looks whether their CRD, and the right to watch them, have come.
	exceptionsPoll = 2 * time.Second
)

// exceptionSet is the Loader's record of the ModRuleExceptions. It needs Loader.mu.
type exceptionSet struct {
	entries map[client.ObjectKey]*exceptionEntry
	// byRule holds the valid ones under each name in their spec.rules.
	byRule map[string]sets.Set[*rule.Exception]
	// applied holds rules with their exceptions. Others tell the versions of a rule apart by its address, so that must last.
	applied map[*rule.Rule]*rule.Rule
	// unreported holds those whose status may be out of date. toReport is sent when it grows.
	unreported        sets.Set[client.ObjectKey]
	toReport, changed singleton.Signal
}

// exceptionEntry is what has come of one version of an exception. It is never changed.
type exceptionEntry struct {
	stored *StoredException
	// compiled is nil if there are errors.
	compiled *rule.Exception
	errors   field.ErrorList
}

func newExceptionSet() exceptionSet {
	return exceptionSet{
		entries: map[client.ObjectKey]*exceptionEntry{}, byRule: map[string]sets.Set[*rule.Exception]{},
		applied: map[*rule.Rule]*rule.Rule{}, unreported: sets.New[client.ObjectKey](),
		toReport: singleton.NewSignal(), changed: singleton.NewSignal(),
	}
}

// digest, rules and size take nil for an exception that does not exist.
func (e *exceptionEntry) digest() digest {
	if e == nil {
		return 0
	}
	return digestOf(e.stored.UID, e.stored.Generation)
}

func (e *exceptionEntry) rules() []string {
	if e == nil || e.compiled == nil {
		return nil
	}
	return e.compiled.Rules
}

func (e *exceptionEntry) size() int {
	switch {
	case e == nil:
		return 0
	case e.compiled == nil:
		return textSize(e.stored.Spec)
	}
	return textSize(e.stored.Spec) + e.compiled.Weight
}

// ExceptionsChanged is sent when Compiled may give a system rule with other exceptions than before.
func (l *Loader) ExceptionsChanged() singleton.Signal { return l.exceptions.changed }

// startExceptions returns once the stored exceptions are loaded. If only the image was upgraded, there is neither their
// CRD nor the right to list them. The replica then works without, and loads them when both have come.
func (l *Loader) startExceptions(ctx context.Context) {
	err := l.watchExceptions(ctx)
	for err != nil && ctx.Err() == nil && !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
		l.log.Error(err, "Cannot list ModRuleExceptions")
		sleep(ctx, exceptionsPoll)
		err = l.watchExceptions(ctx)
	}
	if err == nil || ctx.Err() != nil {
		return
	}
	l.log.Info("Going on without ModRuleExceptions until their CRD and role are installed; `dragnet manifests` prints both",
		"cause", err.Error())
	go func() {
		for ctx.Err() == nil && l.watchExceptions(ctx) != nil {
			sleep(ctx, exceptionsPoll)
		}
	}()
}

func (l *Loader) watchExceptions(ctx context.Context) error {
	// An informer that cannot list would keep every controller that starts later from running.
	err := l.reader.List(ctx, &storedExceptionList{}, client.InNamespace(l.store.Snapshot().SystemNamespace()), client.Limit(1))
	if err != nil {
		return err
	}
	informer, err := l.informers.GetInformer(ctx, &StoredException{}, cache.BlockUntilSynced(false))
	if err != nil {
		return err
	}
	events, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(item any) { l.loadException(item.(*StoredException)) },
		UpdateFunc: func(_, item any) { l.loadException(item.(*StoredException)) },
		DeleteFunc: func(item any) {
			if name, err := toolscache.DeletionHandlingObjectToName(item); err == nil {
				l.putException(name.AsNamespacedName(), nil)
			}
		},
	})
	if err != nil {
		return err
	}
	select {
	case <-events.HasSyncedChecker().Done():
	case <-ctx.Done():
	}
	return nil
}

func (l *Loader) loadException(stored *StoredException) {
	key, e := client.ObjectKeyFromObject(stored), &exceptionEntry{stored: stored}
	if before := l.exceptionOf(key); before.digest() == e.digest() {
		e.compiled, e.errors = before.compiled, before.errors
	} else {
		e.compiled, e.errors = stored.Compile(l.store.Snapshot().SystemNamespace())
	}
	l.putException(key, e)
}

func (l *Loader) exceptionOf(key client.ObjectKey) *exceptionEntry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.exceptions.entries[key]
}

// putException takes nil for an exception that has been deleted. All the rules that it concerns change in one step.
func (l *Loader) putException(key client.ObjectKey, e *exceptionEntry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := &l.exceptions
	before := s.entries[key]
	s.entries[key] = e
	s.report(key)
	if e == nil {
		delete(s.entries, key)
		s.unreported.Delete(key)
	}
	if before.digest() == e.digest() {
		return
	}
	for _, name := range before.rules() {
		if s.byRule[name].Delete(before.compiled).Len() == 0 {
			delete(s.byRule, name)
		}
	}
	for _, name := range e.rules() {
		if s.byRule[name] == nil {
			s.byRule[name] = sets.New[*rule.Exception]()
		}
		s.byRule[name].Insert(e.compiled)
	}
	names := sets.New(before.rules()...).Insert(e.rules()...)
	maps.DeleteFunc(s.applied, func(r, _ *rule.Rule) bool { return names.Has(r.Name) })
	var changed []*rule.Rule
	for name := range names {
		r := l.inStore[client.ObjectKey{Namespace: l.store.Snapshot().SystemNamespace(), Name: name}].inEffect()
		if r != nil && l.published {
			changed = append(changed, s.apply(r))
		}
	}
	if changed != nil {
		l.store.Put(changed...)
	}
	l.noteChange(before.digest() ^ e.digest())
	s.changed.Send()
}

// apply returns a rule with the exceptions that name it. r may be nil.
func (s *exceptionSet) apply(r *rule.Rule) *rule.Rule {
	if r == nil || !r.Scope.System || s.byRule[r.Name] == nil {
		return r
	}
	if s.applied[r] == nil {
		s.applied[r] = r.WithExceptions(s.byRule[r.Name].UnsortedList())
	}
	return s.applied[r]
}

// replaceRule is for a system rule that has changed. next is nil if it is no longer in effect.
func (s *exceptionSet) replaceRule(name string, next *rule.Rule) {
	maps.DeleteFunc(s.applied, func(r, _ *rule.Rule) bool { return r.Name == name && r != next })
	for e := range s.byRule[name] {
		s.report(client.ObjectKey{Namespace: e.Namespace, Name: e.Name})
	}
}

func (s *exceptionSet) report(key client.ObjectKey) {
	s.unreported.Insert(key)
	s.toReport.Send()
}

func (l *Loader) takeUnreportedExceptions() []client.ObjectKey {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer clear(l.exceptions.unreported)
	return slices.Collect(maps.Keys(l.exceptions.unreported))
}

// CompileNewException compiles an exception that is being written, unless it would exceed the allowance of its namespace.
func (l *Loader) CompileNewException(stored *StoredException) (*rule.Exception, field.ErrorList) {
	e := &exceptionEntry{stored: stored}
	if errs := l.checkExceptionAllowance(e); errs != nil {
		return nil, errs
	}
	e.compiled, e.errors = stored.Compile(l.store.Snapshot().SystemNamespace())
	if len(e.errors) > 0 {
		return nil, e.errors
	}
	return e.compiled, l.checkExceptionAllowance(e)
}

func (l *Loader) checkExceptionAllowance(e *exceptionEntry) field.ErrorList {
	l.mu.Lock()
	defer l.mu.Unlock()
	key, size := client.ObjectKeyFromObject(e.stored), e.size()
	if key.Namespace == l.store.Snapshot().SystemNamespace() || size <= l.exceptions.entries[key].size() {
		return nil
	}
	for otherKey, other := range l.exceptions.entries {
		if otherKey.Namespace == key.Namespace && otherKey != key {
			size += other.size()
		}
	}
	if size <= exceptionAllowance {
		return nil
	}
	return field.ErrorList{field.Forbidden(field.NewPath("spec"), fmt.Sprintf(
		"the exceptions of a namespace have an allowance of %d elements (words, numbers and brackets), and would have at least %d",
		exceptionAllowance, size))}
}

package rules

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/api/v1beta1"
	"dragnet/controllers/registration"
	"dragnet/controllers/singleton"
	"dragnet/core/rule"
)

// exceptionSet is the Loader's record of the ModRuleExceptions. It needs Loader.mu.
type exceptionSet struct {
	entries map[client.ObjectKey]*exceptionEntry
	// byRule holds those in effect under each name in their spec.rules.
	byRule map[string]sets.Set[*rule.Exception]
	// applied holds rules with their exceptions. Others tell the versions of a rule apart by its address, so that must last.
	applied map[*rule.Rule]*rule.Rule
	// toReport names those whose status may be out of date.
	toReport *singleton.KeySignal
	changed  singleton.Signal
	// unchecked holds those whose author is to be checked at once.
	unchecked sets.Set[client.ObjectKey]
}

// exceptionEntry is what has come of one version of an exception. It is never changed.
type exceptionEntry struct {
	stored *StoredException
	// compiled is nil if there are errors.
	compiled *rule.Exception
	errors   field.ErrorList
	// stopped says that its author lacks a right, or is zero.
	stopped registration.Condition
}

func newExceptionSet() exceptionSet {
	return exceptionSet{
		entries: map[client.ObjectKey]*exceptionEntry{}, byRule: map[string]sets.Set[*rule.Exception]{},
		applied: map[*rule.Rule]*rule.Rule{}, unchecked: sets.New[client.ObjectKey](),
		toReport: singleton.NewKeySignal(), changed: singleton.NewSignal(),
	}
}

// digest, rules and size take nil for an exception that does not exist.
func (e *exceptionEntry) digest() digest {
	if e == nil {
		return 0
	}
	return digestOf(e.stored.UID, e.stored.Generation)
}

// rules returns the names of those on which the exception has an effect.
func (e *exceptionEntry) rules() []string {
	if e == nil || e.compiled == nil || e.stopped.Reason != "" {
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

// loadException is called for one version at a time.
func (l *Loader) loadException(stored *StoredException) {
	key, e := client.ObjectKeyFromObject(stored), &exceptionEntry{stored: stored}
	if before := l.exceptionOf(key); before.digest() == e.digest() {
		e.compiled, e.errors = before.compiled, before.errors
	} else {
		e.compiled, e.errors = stored.Compile(l.store.Snapshot().SystemNamespace())
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.exceptions.entries[key]
	isKnown := before != nil && sameVersion(&before.stored.Stored, &stored.Stored)
	if isKnown {
		e.stopped = before.stopped
	} else if stored.Author() != "" && stored.StopReason() != "" {
		// An exception that was stopped stays so until the API server has answered.
		e.stopped = stoppedForAuthor(v1beta1.ExceptionKind, "The rights of the exception's author have yet to be confirmed.")
	}
	// The status changes when the leader sees the author lose or regain a right.
	if !isKnown || before.stored.StopReason() != stored.StopReason() {
		l.exceptions.unchecked.Insert(key)
		l.toCheck.Send()
	}
	l.putException(key, e)
}

func (l *Loader) forgetException(key client.ObjectKey) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.putException(key, nil)
}

func (l *Loader) exceptionOf(key client.ObjectKey) *exceptionEntry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.exceptions.entries[key]
}

// putException takes nil for an exception that has been deleted. All the rules that it concerns change in one step. It needs l.mu.
func (l *Loader) putException(key client.ObjectKey, e *exceptionEntry) {
	s := &l.exceptions
	before := s.entries[key]
	s.entries[key] = e
	s.toReport.Send(key)
	if e == nil {
		delete(s.entries, key)
		s.toReport.Forget(key)
	}
	if before.digest() == e.digest() && slices.Equal(before.rules(), e.rules()) {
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
		s.toReport.Send(client.ObjectKey{Namespace: e.Namespace, Name: e.Name})
	}
}

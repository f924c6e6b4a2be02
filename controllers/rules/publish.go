package rules

import (
	"cmp"
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/core/rule"
)

// changes holds new entries of one namespace by name, and nil for those to delete.
type changes map[string]*entry

// commit needs l.changing. Whoever is signalled waits for l.mu, and so for the store.
func (l *Loader) commit(namespaceName string, changed changes) {
	l.mu.Lock()
	defer l.mu.Unlock()
	rules := cmp.Or(l.namespaces[namespaceName], &namespace{entries: changes{}})
	l.namespaces[namespaceName] = rules
	for name, e := range changed {
		key := client.ObjectKey{Namespace: namespaceName, Name: name}
		before := rules.replace(name, e)
		if before != nil && e != nil && before.stopped != e.stopped {
			l.toReport.Send(key)
		}
		if e == nil {
			l.toReport.Forget(key)
		} else if e.hasAuthor() && (before == nil || before.compiled != e.compiled) {
			l.checkSoon(key)
		}
		l.putWhenLoaded(key, e)
	}
	if len(rules.entries) == 0 {
		delete(l.namespaces, namespaceName)
	}
}

// putWhenLoaded puts an entry into the store, but not before its caches have loaded: until then the rule could only
// refuse requests. It needs l.mu.
func (l *Loader) putWhenLoaded(key client.ObjectKey, e *entry) {
	r, superseded := e.inEffect(), l.waiting[key].inEffect()
	delete(l.waiting, key)
	defer l.lookups.StopLookups(superseded)
	if r != nil {
		l.lookups.StartLookups(r)
	}
	// A series of edits must not keep an old version in effect, whose author is no longer checked.
	if r == nil || len(r.Lookups) == 0 || !l.published || superseded != nil {
		l.put(key, e)
		return
	}
	l.waiting[key] = e
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), lookupPatience)
		defer cancel()
		l.lookups.WaitForLookups(ctx, r)
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.waiting[key] == e {
			delete(l.waiting, key)
			l.put(key, e)
		}
	}()
}

// put needs l.mu.
func (l *Loader) put(key client.ObjectKey, e *entry) {
	before := l.inStore[key]
	l.inStore[key] = e
	if e == nil {
		delete(l.inStore, key)
	}
	if key.Namespace == l.store.Snapshot().SystemNamespace() {
		l.exceptions.replaceRule(key.Name, e.inEffect())
	}
	if l.published && e.inEffect() != nil {
		l.store.Put(l.exceptions.apply(e.inEffect()))
	} else if l.published {
		l.store.Delete(key.Namespace, key.Name)
	}
	l.lookups.StopLookups(before.inEffect())
	l.noteChange(before.digest() ^ e.digest())
}

// noteChange tells the registration and the other replicas that the store has changed. It needs l.mu.
func (l *Loader) noteChange(difference digest) {
	l.digest ^= difference
	if l.recent != nil {
		l.recent.Insert(l.digest.String())
	}
	l.toRegister.Send()
	l.toNote.Send()
}

// publish ends the initial load.
func (l *Loader) publish() {
	l.mu.Lock()
	defer l.mu.Unlock()
	var rules []*rule.Rule
	for _, e := range l.inStore {
		if r := e.inEffect(); r != nil {
			rules = append(rules, l.exceptions.apply(r))
		}
	}
	l.store.Put(rules...)
	l.log.Info("Loaded the rules", "valid", len(rules), "invalid", len(l.inStore)-len(rules))
	l.published = true
	l.toNote.Send()
	close(l.loaded)
}

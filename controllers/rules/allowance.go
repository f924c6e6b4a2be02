package rules

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"unicode"

	"dragnet/api/v1beta1"
	"dragnet/controllers/registration"
	"dragnet/core/rule"
)

// Every replica holds the compiled rules of every namespace. Their size is counted in elements, which the spec alone
// decides, so that all replicas agree and a rule that is far too large is never compiled.
const (
	// Allowance is how many elements the rules of a namespace may have, other than those of the system namespace.
	// That is some 3,000 ordinary rules, and at worst about 45 MiB.
	Allowance = 250_000
	// ruleElements is what even an empty rule takes.
	ruleElements = 20
	// bytesPerElement covers the few copies that are kept of a long text.
	bytesPerElement = 64
	// watchElements is for each lookup and generated object, which may start a watch, and whose rights are checked again and again.
	watchElements = 200
	// indexElements is for each lookup with where, whose index grows with the objects.
	indexElements = 2000
	// largeRule is the size from which compiling takes megabytes.
	largeRule = 10_000
)

// textSize counts the punctuation marks and runs of spaces of a spec. Whatever the language, each node of a tree needs one to
// open it or to part it from the last, even if it is empty. Double quotes and closing brackets do neither.
func textSize(spec []byte) int {
	size, previous := ruleElements+len(spec)/bytesPerElement, ' '
	for _, c := range string(spec) {
		free := unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune(`"]})`, c) || c == ' ' && previous == ' '
		if !free {
			size++
		}
		previous = c
	}
	return size
}

// fullSize adds what only compiling tells. r is nil for an invalid rule.
func fullSize(spec []byte, r *rule.Rule) int {
	if r == nil {
		return textSize(spec)
	}
	size := textSize(spec) + r.Weight + watchElements*(len(r.Lookups)+len(r.Generate))
	for i := range r.Lookups {
		if r.Lookups[i].Where != nil {
			size += indexElements
		}
	}
	return size
}

// namespace is the rules of one. A nil *namespace is empty.
type namespace struct {
	entries changes
	// size is that of all entries.
	size int
}

func (n *namespace) get(name string) *entry {
	if n == nil {
		return nil
	}
	return n.entries[name]
}

// sizeWith returns the size after some changes.
func (n *namespace) sizeWith(changed changes) (size int) {
	if n != nil {
		size = n.size
	}
	for name, e := range changed {
		size += cmp.Or(e, &entry{}).size - cmp.Or(n.get(name), &entry{}).size
	}
	return size
}

func (n *namespace) replace(name string, e *entry) (before *entry) {
	before, n.size = n.entries[name], n.sizeWith(changes{name: e})
	n.entries[name] = e
	if e == nil {
		delete(n.entries, name)
	}
	return before
}

var overAllowance = registration.Condition{
	Reason: v1beta1.ReasonOverAllowance,
	Message: fmt.Sprintf("The rule has no effect: with it, the rules of the namespace would exceed their allowance of %d elements. "+
		"Older rules come first. Delete or shorten some.", Allowance),
}

// applyAllowance compiles the changed rules as far as the allowance has room, and adds the other rules that this stops or resumes.
// Rules are taken from the oldest on, so the outcome does not depend on the order in which a replica has seen them.
// It needs l.changing.
func (l *Loader) applyAllowance(namespaceName string, changed changes) changes {
	rules := cmp.Or(l.namespaces[namespaceName], &namespace{})
	unlimited := namespaceName == l.store.Snapshot().SystemNamespace()
	// Commonly all rules fit, before and after, and the others need no look.
	allFit, size := rules.size <= Allowance, rules.sizeWith(changed)
	for name, e := range changed {
		if e != nil && (unlimited || allFit && size <= Allowance) {
			changed[name] = l.compile(*e)
			size += changed[name].size - e.size
		}
	}
	if unlimited || allFit && size <= Allowance {
		return changed
	}
	all := changes{}
	maps.Copy(all, rules.entries)
	maps.Copy(all, changed)
	maps.DeleteFunc(all, func(_ string, e *entry) bool { return e == nil })
	left := Allowance
	for _, before := range slices.SortedFunc(maps.Values(all), oldestFirst) {
		e := before
		if e.size <= left && e.compiled == nil && e.errors == nil {
			e = l.compile(*e)
		}
		if e.size <= left {
			left -= e.size
		} else if e.stopped != overAllowance {
			e = &entry{stored: e.stored, size: e.size, stopped: overAllowance}
		}
		if e != before {
			changed[e.stored.Name] = e
		}
	}
	return changed
}

func oldestFirst(a, b *entry) int {
	return cmp.Or(a.stored.CreationTimestamp.Compare(b.stored.CreationTimestamp.Time), cmp.Compare(a.stored.Name, b.stored.Name))
}

// CompileNew compiles a rule that is being written, unless it would exceed the allowance of its namespace.
func (l *Loader) CompileNew(ctx context.Context, stored *Stored) (*rule.Rule, field.ErrorList) {
	size := textSize(stored.Spec)
	if errs := l.checkAllowance(stored, size); errs != nil {
		return nil, errs
	}
	if size >= largeRule {
		if err := l.largeCompiles.Acquire(ctx, 1); err != nil {
			return nil, field.ErrorList{field.InternalError(field.NewPath("spec"), fmt.Errorf("wait for other large rules: %w", err))}
		}
		defer l.largeCompiles.Release(1)
	}
	compiled, errs := stored.Compile(l.store.Snapshot().SystemNamespace())
	if len(errs) == 0 {
		errs = l.checkAllowance(stored, fullSize(stored.Spec, compiled))
	}
	return compiled, errs
}

// checkAllowance lets any rule be changed that does not grow, so that a namespace which is over its allowance can be mended.
func (l *Loader) checkAllowance(stored *Stored, size int) field.ErrorList {
	l.mu.Lock()
	defer l.mu.Unlock()
	rules := l.namespaces[stored.Namespace]
	others, before := rules.sizeWith(changes{stored.Name: nil}), cmp.Or(rules.get(stored.Name), &entry{}).size
	if stored.Namespace == l.store.Snapshot().SystemNamespace() || others+size <= Allowance || size <= min(before, Allowance) {
		return nil
	}
	return field.ErrorList{field.Forbidden(field.NewPath("spec"), fmt.Sprintf(
		"the rules of a namespace have an allowance of %d elements (roughly, words); this rule has at least %d, and the others %d",
		Allowance, size, others))}
}

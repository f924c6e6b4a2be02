package rules

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/core/rule"
)

// exceptionAllowance is Allowance for the ModRuleExceptions of a namespace. It has room for some 500 ordinary ones.
const exceptionAllowance = 25_000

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

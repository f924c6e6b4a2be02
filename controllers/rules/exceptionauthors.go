package rules

import (
	"context"
	"encoding/json"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/api/v1beta1"
	"dragnet/controllers/registration"
	"dragnet/controllers/rights"
	"dragnet/core/rule"
)

// An exception lasts while its recorded author may except its rules. The chart's exception-policy.yaml keeps that record
// true while the webhooks are not registered. It lets only those who may except every rule write an exception without one.

// checkExceptionAuthors stops and resumes all exceptions that have an author, or else those in unchecked.
func (l *Loader) checkExceptionAuthors(ctx context.Context, all bool) {
	ask := func(ctx context.Context, user authenticationv1.UserInfo, entries []*exceptionEntry) []rights.Answer {
		recorded, _ := json.Marshal(user) // it has only strings
		exceptions := make([]*rule.Exception, len(entries))
		for i, e := range entries {
			exceptions[i] = e.compiled
		}
		// The policy reads only the start of the record, so a later key must not override it.
		if string(recorded) != entries[0].stored.Author() {
			user = authenticationv1.UserInfo{Username: "system:anonymous"}
		}
		return l.rights.MissingForExceptions(ctx, user, l.store.Snapshot().SystemNamespace(), exceptions...)
	}
	if err := askAboutAuthors(ctx, l.takeAuthoredExceptions(all), ask, l.setExceptionLost); err != nil {
		l.log.Error(err, "Cannot check the rights of some authors; their exceptions stay as they are")
	}
}

func (l *Loader) takeAuthoredExceptions(all bool) map[string][]*exceptionEntry {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer clear(l.exceptions.unchecked)
	byAuthor := map[string][]*exceptionEntry{}
	for key, e := range l.exceptions.entries {
		if author := e.stored.Author(); author != "" && e.compiled != nil && (all || l.exceptions.unchecked.Has(key)) {
			byAuthor[author] = append(byAuthor[author], e)
		}
	}
	return byAuthor
}

// setExceptionLost stops or resumes an exception, unless it has changed while the API server was asked.
func (l *Loader) setExceptionLost(checked *exceptionEntry, lost field.ErrorList) {
	var stopped registration.Condition
	if len(lost) > 0 {
		stopped = stoppedForAuthor(v1beta1.ExceptionKind, errorLines(lost))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	key := client.ObjectKeyFromObject(checked.stored)
	current := l.exceptions.entries[key]
	if current == nil || !sameVersion(&current.stored.Stored, &checked.stored.Stored) || current.stopped == stopped {
		return
	}
	l.log.Info("The rights of a ModRuleException's author have changed", "exception", key.String(), "stopped", len(lost) > 0)
	next := *current
	next.stopped = stopped
	l.putException(key, &next)
}

package rules

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"errors"

	"dragnet/api/v1beta1"
	"dragnet/controllers/registration"
	"dragnet/controllers/rights"
	"dragnet/core/rule"
)

const (
	// authorInterval is how often the rights of all authors are checked, and the longest that a round may take.
	authorInterval = 20 * time.Second
	// parallelAuthors leaves room for a few whose authorizer is slow.
	parallelAuthors = 8
)

// rightsChecker is rights.Checker.
type rightsChecker interface {
	Lost(context.Context, authenticationv1.UserInfo, []*rule.Rule) []rights.Answer
}

// hasAuthor reports whether the rule depends on the rights of a recorded author.
func (e *entry) hasAuthor() bool {
	return e.compiled != nil && e.stored.Author() != "" && rights.Lasting(e.compiled)
}

func stoppedForAuthor(why string) registration.Condition {
	return registration.Condition{
		Reason: v1beta1.ReasonAuthorForbidden,
		Message: why + "\nThe rule has no effect until the right returns, or until someone who has it changes the spec or takes the rule " +
			"over with: kubectl annotate --overwrite modrule NAME " + v1beta1.AuthorAnnotation + "=me",
	}
}

// checkSoon needs l.mu.
func (l *Loader) checkSoon(key client.ObjectKey) {
	l.unchecked.Insert(key)
	l.toCheck.Send()
}

// followAuthors asks again and again, as no watch tells of every change in rights.
func (l *Loader) followAuthors(ctx context.Context) {
	rounds := time.Tick(authorInterval)
	for {
		select {
		case <-rounds:
			l.checkAuthors(ctx, l.takeAuthored(true))
		case <-l.toCheck:
			l.checkAuthors(ctx, l.takeAuthored(false))
		case <-ctx.Done():
			return
		}
	}
}

// takeAuthored returns all the rules that have an author, or else those in unchecked, by author.
func (l *Loader) takeAuthored(all bool) map[string][]*entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	var entries []*entry
	if all {
		for _, rules := range l.namespaces {
			entries = slices.AppendSeq(entries, maps.Values(rules.entries))
		}
	} else {
		for key := range l.unchecked {
			entries = append(entries, l.namespaces[key.Namespace].get(key.Name))
		}
	}
	clear(l.unchecked)
	byAuthor := map[string][]*entry{}
	for _, e := range entries {
		if e != nil && e.hasAuthor() {
			byAuthor[e.stored.Author()] = append(byAuthor[e.stored.Author()], e)
		}
	}
	return byAuthor
}

// checkAuthors stops and resumes rules. One on which the API server gives no answer stays as it is.
func (l *Loader) checkAuthors(ctx context.Context, byAuthor map[string][]*entry) {
	limited, cancel := context.WithTimeout(ctx, authorInterval)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(parallelAuthors)
	var failure atomic.Pointer[error]
	for author, entries := range byAuthor {
		group.Go(func() error {
			for i, answer := range l.ask(limited, author, entries) {
				if answer.Err == nil {
					l.setLost(entries[i], answer.Lost)
				} else if !errors.Is(answer.Err, rights.ErrNotServed) {
					failure.Store(&answer.Err)
				}
			}
			return nil
		})
	}
	_ = group.Wait()
	if err := failure.Load(); err != nil && ctx.Err() == nil {
		l.log.Error(*err, "Cannot check the rights of some authors; their rules stay as they are")
	}
}

func (l *Loader) ask(ctx context.Context, author string, entries []*entry) []rights.Answer {
	var user authenticationv1.UserInfo
	if json.Unmarshal([]byte(author), &user) != nil || user.Username == "" {
		at := field.NewPath("metadata", "annotations").Key(v1beta1.AuthorAnnotation)
		return slices.Repeat([]rights.Answer{{Lost: field.ErrorList{field.Forbidden(at, "it names no user")}}}, len(entries))
	}
	rules := make([]*rule.Rule, len(entries))
	for i, e := range entries {
		rules[i] = e.compiled
	}
	return l.rights.Lost(ctx, user, rules)
}

// setLost stops or resumes a rule, unless it has changed while the API server was asked.
func (l *Loader) setLost(checked *entry, lost field.ErrorList) {
	next := *checked
	next.stopped = registration.Condition{}
	if len(lost) > 0 {
		next.stopped = stoppedForAuthor(errorLines(lost))
	}
	if next.stopped == checked.stopped {
		return
	}
	l.changing.Lock()
	defer l.changing.Unlock()
	if key := checked.key(); l.namespaces[key.Namespace].get(key.Name) == checked {
		l.log.Info("The rights of a ModRule's author have changed", "rule", key.String(), "stopped", len(lost) > 0)
		l.commit(key.Namespace, changes{key.Name: &next})
	}
}

package rules

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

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
	MissingForExceptions(context.Context, authenticationv1.UserInfo, string, ...*rule.Exception) []rights.Answer
}

// hasAuthor reports whether the rule depends on the rights of a recorded author.
func (e *entry) hasAuthor() bool {
	return e.compiled != nil && e.stored.Author() != "" && rights.DependsOnAuthor(e.compiled)
}

// stoppedForAuthor takes the kind of a rule or of an exception.
func stoppedForAuthor(kind, why string) registration.Condition {
	return registration.Condition{
		Reason: v1beta1.ReasonAuthorForbidden,
		Message: why + "\nThe " + kind + " has no effect until the right returns, or until someone who has it changes the spec or takes it " +
			"over with: kubectl annotate --overwrite " + strings.ToLower(kind) + " NAME " + v1beta1.AuthorAnnotation + "=me",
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
			l.checkExceptionAuthors(ctx, true)
		case <-l.toCheck:
			l.checkAuthors(ctx, l.takeAuthored(false))
			l.checkExceptionAuthors(ctx, false)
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

// checkAuthors stops and resumes rules.
func (l *Loader) checkAuthors(ctx context.Context, byAuthor map[string][]*entry) {
	ask := func(ctx context.Context, user authenticationv1.UserInfo, entries []*entry) []rights.Answer {
		rules := make([]*rule.Rule, len(entries))
		for i, e := range entries {
			rules[i] = e.compiled
		}
		return l.rights.Lost(ctx, user, rules)
	}
	if err := askAboutAuthors(ctx, byAuthor, ask, l.setLost); err != nil {
		l.log.Error(err, "Cannot check the rights of some authors; their rules stay as they are")
	}
}

// askAboutAuthors calls setLost for each rule or exception on which the API server gives an answer.
func askAboutAuthors[T any](
	ctx context.Context, byAuthor map[string][]T,
	ask func(context.Context, authenticationv1.UserInfo, []T) []rights.Answer, setLost func(T, field.ErrorList),
) error {
	limited, cancel := context.WithTimeout(ctx, authorInterval)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(parallelAuthors)
	for author, entries := range byAuthor {
		group.Go(func() (failure error) {
			at := field.NewPath("metadata", "annotations").Key(v1beta1.AuthorAnnotation)
			answers := slices.Repeat([]rights.Answer{{Lost: field.ErrorList{field.Forbidden(at, "it names no user")}}}, len(entries))
			var user authenticationv1.UserInfo
			if json.Unmarshal([]byte(author), &user) == nil && user.Username != "" {
				answers = ask(limited, user, entries)
			}
			for i, answer := range answers {
				if answer.Err == nil {
					setLost(entries[i], answer.Lost)
				} else if !errors.Is(answer.Err, rights.ErrNotServed) && ctx.Err() == nil {
					failure = answer.Err
				}
			}
			return failure
		})
	}
	return group.Wait()
}

// setLost stops or resumes a rule, unless it has changed while the API server was asked.
func (l *Loader) setLost(checked *entry, lost field.ErrorList) {
	next := *checked
	next.stopped = registration.Condition{}
	if len(lost) > 0 {
		next.stopped = stoppedForAuthor(v1beta1.Kind, errorLines(lost))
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

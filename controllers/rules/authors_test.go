package rules

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/controllers/rights"
	"dragnet/core/rule"
	"dragnet/core/store"
)

// authorizer gives one answer for every rule.
type authorizer struct{ rights.Answer }

func (a *authorizer) Lost(_ context.Context, _ authenticationv1.UserInfo, rules []*rule.Rule) []rights.Answer {
	return slices.Repeat([]rights.Answer{a.Answer}, len(rules))
}

func (a *authorizer) MissingForExceptions(
	_ context.Context, user authenticationv1.UserInfo, _ string, of ...*rule.Exception,
) []rights.Answer {
	if user.Username == "system:anonymous" {
		return slices.Repeat([]rights.Answer{revoked}, len(of))
	}
	return slices.Repeat([]rights.Answer{a.Answer}, len(of))
}

var (
	revoked    = rights.Answer{Lost: field.ErrorList{field.Forbidden(field.NewPath("spec"), "may not list secrets")}}
	unanswered = rights.Answer{Err: errors.New("down")}
)

func authored(namespace, name, spec string) *Stored {
	stored := storedRule(namespace, name, "1", spec)
	stored.Annotations = map[string]string{v1beta1.AuthorAnnotation: `{"username": "tenant"}`}
	return stored
}

func names(rules *store.Store) (ids []string) {
	for r := range rules.Snapshot().All() {
		ids = append(ids, r.ID())
	}
	return ids
}

func TestARuleFollowsTheRightsOfItsAuthor(t *testing.T) {
	rules, lookups, api := store.New("system"), &caches{}, &authorizer{}
	peek := authored("a", "peek", lookupSpec)
	l := started(rules, lookups, api, peek,
		authored("a", "plain", rejectSpec), storedRule("a", "old", "2", lookupSpec), authored("system", "admin", lookupSpec))
	answer := func(next rights.Answer) {
		api.Answer = next
		l.checkAuthors(t.Context(), l.takeAuthored(true))
	}
	others := []string{"a/old", "a/plain", "system/admin"}

	answer(unanswered)
	assert.Contains(t, names(rules), "a/peek")

	answer(revoked)
	answer(unanswered)
	assert.Equal(t, others, names(rules))
	assert.Equal(t, len(others), lookups.count())
	e, current := l.entryOf(peek)
	require.True(t, current)
	assert.Nil(t, e.inEffect())
	assert.Contains(t, e.stopped.Message, "may not list secrets")
	assert.Len(t, l.toReport.Take(t.Context()), 1)

	answer(rights.Answer{})
	assert.Eventually(t, func() bool { return slices.Contains(names(rules), "a/peek") }, time.Minute, time.Millisecond)
}

func TestAStoppedRuleDoesNotComeBackWithARestart(t *testing.T) {
	afterStart := func(answer rights.Answer, stored *Stored) []string {
		rules := store.New("system")
		started(rules, &caches{}, &authorizer{answer}, stored)
		return names(rules)
	}
	running, stopped, garbled := authored("a", "r", lookupSpec), authored("a", "r", lookupSpec), authored("a", "r", lookupSpec)
	stopped.Status = []byte(`{"conditions": [{"type": "Ready", "reason": "AuthorForbidden", "observedGeneration": 1}]}`)
	garbled.Annotations[v1beta1.AuthorAnnotation] = "admin"

	assert.Empty(t, afterStart(revoked, running))
	assert.NotEmpty(t, afterStart(unanswered, running))
	assert.Empty(t, afterStart(unanswered, stopped))
	assert.NotEmpty(t, afterStart(rights.Answer{}, stopped))
	assert.Empty(t, afterStart(rights.Answer{}, garbled))
}

func TestAnExceptionFollowsTheRightsOfItsAuthor(t *testing.T) {
	rules, api := store.New("system"), &authorizer{}
	l := started(rules, &caches{}, api, storedRule("system", "r", "1", rejectSpec))
	inEffectAfter := func(next rights.Answer) bool {
		api.Answer = next
		l.checkExceptionAuthors(t.Context(), true)
		return len(slices.Collect(rules.Snapshot().Get("system", "r").ExceptionsIn("a"))) > 0
	}
	load := func(author string) {
		stored := storedRule("a", "x", "2", `{"rules": ["r"], "reason": "old"}`)
		stored.Annotations = map[string]string{v1beta1.AuthorAnnotation: author}
		l.loadException(&StoredException{*stored})
	}
	load(`{"username":"tenant"}`)
	assert.True(t, inEffectAfter(unanswered))
	assert.False(t, inEffectAfter(revoked))
	load(`{"username":"tenant"}`)
	assert.False(t, inEffectAfter(unanswered))
	assert.True(t, inEffectAfter(rights.Answer{}))

	load(`{"username":"tenant","username":"admin"}`)
	assert.False(t, inEffectAfter(rights.Answer{}))
}

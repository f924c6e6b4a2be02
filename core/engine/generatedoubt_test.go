package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"dragnet/core/engine"
)

func TestAValueThatAGenerateRuleCannotReadIsNotTheEndOfAMatch(t *testing.T) {
	const (
		source = `{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: team},
			data: {until: 2029-1-1x, size: 10GB, count: ten}, dates: [soon, "2020-01-01"]}`
		object  = `object: {apiVersion: v1, kind: Secret, metadata: {name: s}}`
		kind    = `{select: $.kind, matchValue: ConfigMap}`
		badDate = `date($.data.until) > date("2027-01-01")`
	)
	criteria := func(list string) string {
		return `match: [` + kind + `, ` + list + `], generate: [{` + object + `}]`
	}
	selecting := func(text string) string { return criteria(`{select: '` + text + `'}`) }
	excepting := func(list string) string {
		return selecting("$.data") + `, exceptions: [{reason: r, match: [` + list + `]}]`
	}
	const noMatch = engine.Status("")
	for spec, want := range map[string]engine.Status{
		selecting(badDate):                                                                          engine.Failed,
		selecting(`quantity($.data.size) > 5`):                                                      engine.Failed,
		selecting(`$.data.count > 5`):                                                               engine.Failed,
		selecting(`$.data.count * 2 > 5`):                                                           engine.Failed,
		selecting(`$.dates[? date(@) > date("2027-01-01")]`):                                        engine.Failed,
		selecting(`$.kind == "Pod" || ` + badDate):                                                  engine.Failed,
		selecting(`date($.data.none) > date("2027-01-01") || ` + badDate):                           engine.Failed,
		criteria(`{select: 'date($.data.until)', matchRegex: '^202'}`):                              engine.Failed,
		criteria(`{select: '` + badDate + `', negate: true}`):                                       engine.Failed,
		criteria(`{cel: 'int(object.data.count) > 5'}`):                                             engine.Failed,
		excepting(`{select: '` + badDate + `'}`):                                                    engine.Failed,
		excepting(`{select: '$.data.count > 5', negate: true}`):                                     engine.Failed,
		`match: [` + kind + `], generate: [{match: [{select: '` + badDate + `'}], ` + object + `}]`: engine.Failed,

		// Something else decides.
		criteria(`{select: '` + badDate + `'}, {select: 'length($.data) > 9'}`): noMatch,
		selecting(`$.data.count * 2 > 5 && length($.data) > 9`):                 noMatch,
		selecting(badDate + ` || length($.data) > 1`):                           engine.Generated,
		selecting(`$.dates[? date(@) < date("2027-01-01")]`):                    engine.Generated,
		excepting(`{select: '` + badDate + `'}, {select: $.none}`):              engine.Generated,

		// A field that is not there is an answer.
		selecting(`date($.data.none) > date("2027-01-01")`): noMatch,
		selecting(`quantity($.data.none) > 5`):              noMatch,
		selecting(`$.data.none * 2 > 5`):                    noMatch,
	} {
		req := create(t, source)
		req.Generate = true
		// With two rules alike, the store's index is at work.
		result, _ := admit(t, rulesOf(t, `{type: Generate, `+spec+`}`, `{type: Generate, `+spec+`}`), req)
		got := noMatch
		if len(result.Outcomes) > 0 {
			got = result.Outcomes[0].Status
		}
		assert.Equal(t, want, got, spec)
	}
}

func TestTheReasonNamesTheCriterionThatCannotBeJudged(t *testing.T) {
	const criterion, entry = `[{select: $.kind}, {select: 'date($.metadata.name) > date("2027-01-01")'}]`, "object: " + aService
	for fields, place := range map[string]string{
		`generate: [{` + entry + `, match: ` + criterion + `}]`:                            "spec.generate[0]",
		`generate: [{` + entry + `}], exceptions: [{reason: r, match: ` + criterion + `}]`: "spec.exceptions[0]",
	} {
		assert.Equal(t, place+".match[1] cannot be judged: date takes a time such as 2025-01-31 or 2025-01-31T10:00:00Z",
			generated(t, aService, fields).Outcomes[0].Reason)
	}
}

package library_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/lang/eval"
	"dragnet/test/library"
)

// forEachCase runs check on each test of each rule, with a function that admits an object as that test does.
func forEachCase(t *testing.T, check func(t *testing.T, e library.Entry, test *doc.Value, judge judgeFunc)) {
	for _, e := range read(t) {
		for _, m := range e.Tests.Get("tests").Members() {
			test, set := m.Value, e
			if params := test.Get("params"); params != nil {
				set.Rule = e.Rule.WithPath([]string{"spec", "params"}, params)
			}
			rules := compile(t, []library.Entry{set}, "")
			var others []*doc.Value
			for _, other := range slices.Concat(e.Tests.Get("objects").Members(), test.Get("objects").Members()) {
				others = append(others, other.Value)
			}
			t.Run(e.Name+"/"+test.Get("name").Text(), func(t *testing.T) {
				check(t, e, test, func(object, stored *doc.Value) []string {
					return admit(t, rules, object, stored, others...).Rejections
				})
			})
		}
	}
}

type judgeFunc func(object, stored *doc.Value) (rejections []string)

// required holds the fields without which the API server refuses an object before a rule's verdict matters.
var required = strings.Fields("apiVersion kind metadata spec template jobTemplate containers name key operator values reference tcpSocket")

// withEachField returns copies of v, in each of which one optional field at any depth is replaced by value.
func withEachField(v, value *doc.Value) (copies []*doc.Value) {
	for i, m := range v.Members() {
		if v.Kind() == doc.Object && !slices.Contains(required, m.Key) {
			copies = append(copies, v.WithPath([]string{m.Key}, value))
		}
		if m.Key == "matchLabels" || m.Key == "requests" {
			continue // the API server reads a null label as an empty one, and a null request as 0
		}
		for _, changed := range withEachField(m.Value, value) {
			if v.Kind() == doc.Object {
				copies = append(copies, v.With(m.Key, changed))
				continue
			}
			items := slices.Clone(v.Members())
			items[i].Value = changed
			copies = append(copies, doc.ListOf(items))
		}
	}
	return copies
}

// Charts leave many fields null, and the API server drops those. A rule that says Fail would refuse what it fails on.
func TestNoRuleFailsOnAMissingOrNullField(t *testing.T) {
	null, err := doc.Parse([]byte("null"))
	require.NoError(t, err)
	forEachCase(t, func(t *testing.T, _ library.Entry, test *doc.Value, judge judgeFunc) {
		object, stored := test.Get("object"), test.Get("oldObject")
		nulls := withEachField(object, null)
		for i, missing := range withEachField(object, nil) {
			want := judge(missing, stored)
			assert.NotContains(t, strings.Join(want, "\n"), "could not be evaluated", "%s", missing.JSON())
			got := judge(nulls[i], stored)
			assert.Equal(t, want, got, "%s", nulls[i].JSON())
		}
	})
}

// asKind returns the pod template of object in a workload of another kind.
func asKind(t *testing.T, object *doc.Value, apiVersion, kind string) *doc.Value {
	if object == nil {
		return nil
	}
	from, _ := eval.TemplatePath(object)
	to, _ := eval.TemplateOf(apiVersion, kind)
	workload, err := doc.Parse(fmt.Appendf(nil, `{"apiVersion":%q,"kind":%q,"metadata":{"name":"web"}}`, apiVersion, kind))
	require.NoError(t, err)
	for _, key := range []string{"metadata", "spec"} {
		if part := object.Get(from...).Get(key); part != nil {
			workload = workload.WithPath(append(to, key), part)
		}
	}
	return workload
}

func TestEachKindOfWorkloadGetsTheSameVerdict(t *testing.T) {
	kinds := map[string]string{
		"Pod": "v1", "ReplicationController": "v1", "Job": "batch/v1", "CronJob": "batch/v1",
		"Deployment": "apps/v1", "ReplicaSet": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1",
	}
	compared := 0
	forEachCase(t, func(t *testing.T, e library.Entry, test *doc.Value, judge judgeFunc) {
		object, stored := test.Get("object"), test.Get("oldObject")
		_, isWorkload := eval.TemplatePath(object)
		if !isWorkload || e.Rule.Get("spec", "type").Text() != string(v1beta1.TypeReject) {
			return
		}
		want := judge(object, stored)
		for kind, apiVersion := range kinds {
			got := judge(asKind(t, object, apiVersion, kind), asKind(t, stored, apiVersion, kind))
			assert.Equal(t, want, got, kind)
		}
		compared++
	})
	assert.Greater(t, compared, 100)
}

func TestRulesThatHardenFailClosed(t *testing.T) {
	var names []string
	for _, e := range read(t) {
		if e.Rule.Get("spec", "failurePolicy").Text() == string(v1beta1.Fail) {
			names = append(names, e.Name)
		}
	}
	assert.Equal(t, []string{"default-resources", "default-security-context", "no-token-automount", "pull-policy", "registry-mirror"}, names)
}

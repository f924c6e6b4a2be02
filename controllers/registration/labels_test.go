package registration

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
	"dragnet/core/store"
)

func selectorOf(t require.TestingT, text string) *metav1.LabelSelector {
	s, err := metav1.ParseToLabelSelector(text)
	require.NoError(t, err)
	return s
}

// selected plans n rules on Secrets, with selectors made of the format and their number.
func selected(t *testing.T, n int, format string) []entry {
	rules := store.New("system")
	for i := range n {
		rules.Put(compile(t, "system", fmt.Sprint(i), "Secret", func(spec *v1beta1.ModRuleSpec) {
			spec.NamespaceSelector = selectorOf(t, fmt.Sprintf(format, i))
		}))
	}
	entries := func() []entry {
		return (&planner{settings: settings}).plan(rules.Snapshot(), kube.NewKinds([]kube.API{api("", "v1", "Secret", true)}),
			nil).entries[validating]
	}
	require.Equal(t, entries(), entries(), "the same rules give the same entries")
	return entries()
}

func TestARuleForEachTenantIsOneEntry(t *testing.T) {
	entries := selected(t, 1000, "stage=prod,tenant=t%d,zone")
	assert.Len(t, entries, 1)
	assert.Len(t, calls(t, entries, "secrets", "CREATE", "a", labels.Set{"stage": "prod", "tenant": "t7", "zone": "z"}), 1)
	assert.Empty(t, calls(t, entries, "secrets", "CREATE", "a", labels.Set{"stage": "prod", "tenant": "other", "zone": "z"}))
}

func TestTooManySelectorsLoseNoRequest(t *testing.T) {
	entries := selected(t, 30, "k%[1]d-a,k%[1]d-b")
	assert.LessOrEqual(t, len(entries), maxSplits+1)
	for i := range 30 {
		has := labels.Set{fmt.Sprintf("k%d-a", i): "", fmt.Sprintf("k%d-b", i): ""}
		assert.Equal(t, []admissionv1.FailurePolicyType{admissionv1.Fail}, calls(t, entries, "secrets", "CREATE", "a", has)["*"])
	}
}

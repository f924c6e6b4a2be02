package library_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
)

func ingress(t *testing.T, namespace string, first, count int) *doc.Value {
	rules := make([]string, count)
	for i := range rules {
		rules[i] = fmt.Sprintf(`{"host":"service-%06d.apps.example.com"}`, first+i)
	}
	v, err := doc.Parse(fmt.Appendf(nil,
		`{"apiVersion":"networking.k8s.io/v1","kind":"Ingress","metadata":{"name":"web-%d","namespace":%q},"spec":{"rules":[%s]}}`,
		first, namespace, strings.Join(rules, ",")))
	require.NoError(t, err)
	return v
}

// The figures are those in the rule's comment.
func TestUniqueHostsAreWithinTheBudgetOfALargeCluster(t *testing.T) {
	const ingresses, hosts = 40_000, 100
	others := make([]*doc.Value, ingresses)
	for i := range others {
		others[i] = ingress(t, fmt.Sprint("team-", i%1000), i, 1)
	}
	result := admit(t, compile(t, read(t), "ingress-unique-host"), ingress(t, "shop", ingresses-1, hosts), nil, others...)
	assert.Equal(t, []string{`kubemod-system/ingress-unique-host: "another Ingress has the host service-039999.apps.example.com"`},
		result.Rejections)
}

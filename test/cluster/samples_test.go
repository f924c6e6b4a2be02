package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSamples(t *testing.T) {
	t.Parallel()
	kubectl(t, "apply -f ../../samples/modrules")
	kubectl(t, "wait --for condition=Ready -f ../../samples/modrules")

	// Each way of applying runs twice, and must find the objects as the first left them.
	for _, apply := range []string{"apply", "apply", "apply --server-side", "apply --server-side"} {
		kubectl(t, apply+" --warnings-as-errors -f ../../samples/stack")
		assert.Equal(t, "shop", get(t, "namespace team-shop", "{.metadata.labels.team}"))
		assert.Equal(t, "true", get(t, "clusterrole team-shop-reader", `{.metadata.labels.example\.com/secrets-access}`))
		assert.Equal(t,
			"retail mirror.example.com/library/nginx:1.27 registry.example.com/log-shipper:1.4 --source=team-shop/web",
			get(t, "deployment web -n team-shop",
				"{.metadata.labels.cost-center} {.spec.template.spec.containers[*].image} "+
					"{.spec.template.spec.containers[1].args[*]}"), apply)
	}

	_, err := try("", "delete configmap settings -n team-shop")
	require.ErrorContains(t, err, `kubemod-system/protect-from-deletion: "settings is protected`)
	kubectl(t, "label -n team-shop configmap settings example.com/protected-")
	kubectl(t, "delete configmap settings -n team-shop")
}

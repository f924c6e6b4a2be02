package frozen

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"dragnet/core/doc"
	"dragnet/core/kube/guard"
)

// testNodeRestriction sends what a kubelet sends, with each change that a rule could make to it.
func testNodeRestriction(t *testing.T, config rest.Config, samples []sample) {
	administrator := newClient(&config)
	// system:masters takes the place of the Node authorizer, and does not get past admission.
	config.Impersonate = rest.ImpersonationConfig{UserName: "system:node:worker", Groups: []string{"system:nodes", "system:masters"}}
	kubelet := newClient(&config)
	user := doc.NewObject().With("username", doc.NewString(config.Impersonate.UserName)).With("groups", doc.Strings("system:nodes"))
	for _, s := range samples {
		for _, request := range kubeletRequests[s.name] {
			send := func(c client, object *doc.Value) (err error) {
				switch request {
				case create:
					err = c.dryRunCreate(s.collection, object)
				case update:
					_, err = c.dryRun(http.MethodPut, s.path, object)
				case status:
					_, err = c.dryRun(http.MethodPut, s.path+"/status", object)
				}
				return err
			}
			require.NoError(t, send(kubelet, s.stored), "%s: %s", s.name, request)
			tryEach(s.changes(s.stored), func(c change) {
				if guard.RestrictedChange(s.stored, c.object, request != create, user) != nil {
					return
				}
				err := send(kubelet, c.object)
				if apierrors.IsForbidden(err) && !apierrors.IsForbidden(send(administrator, c.object)) {
					t.Errorf("%s: %s: a rule may %s, which NodeRestriction refuses: %.200s", s.name, request, c, err)
				}
			})
		}
	}
	node := find(samples, "Node/worker")
	_, err := kubelet.dryRun(http.MethodPut, node.path, node.stored.Without("spec"))
	assert.ErrorContains(t, err, "is not allowed to modify taints", "the plugin is on")
}

const create, update, status = "create", "update", "status"

// kubeletRequests lists what a kubelet does with a sample.
var kubeletRequests = map[string][]string{
	"Node/worker":                         {create, update, status},
	"Pod/mirror":                          {create, status},
	"PersistentVolumeClaim/bound":         {status},
	"Lease.coordination.k8s.io/worker":    {create, update},
	"CSINode.storage.k8s.io/worker":       {create, update},
	"ResourceSlice.resource.k8s.io/plain": {create, update},
}

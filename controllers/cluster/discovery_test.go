package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
)

func TestWhatIsOnlyOutOfSightStays(t *testing.T) {
	serving := func(version string, names ...string) Discovery {
		list := &metav1.APIResourceList{}
		for _, name := range names {
			list.APIResources = append(list.APIResources, metav1.APIResource{Name: name})
		}
		return Discovery{Lists: map[schema.GroupVersion]*metav1.APIResourceList{{Group: "x.io", Version: version}: list}}
	}
	earlier := serving("v1", "widgets").APIs()
	for name, c := range map[string]struct {
		now     Discovery
		present string
		stays   bool
	}{
		"its aggregated API is down":      {serving("v2"), "v1.x.io", true},
		"its aggregated API is removed":   {serving("v2"), "", false},
		"its aggregated API dropped it":   {serving("v1", "others"), "v1.x.io", false},
		"its CRD is not served yet":       {serving("v1", "others"), "widgets.x.io", true},
		"its CRD has only a new version":  {serving("v2", "widgets"), "widgets.x.io", false},
		"its CRD is deleted, of a family": {serving("v1", "others"), "others.x.io", false},
	} {
		exists := sets.New(c.present).Has
		assert.Equal(t, c.stays, len(c.now.unavailable(earlier, exists, exists)) == 1, name)
	}
}

package catalog

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
)

func TestWhatIsOnlyOutOfSightStays(t *testing.T) {
	serving := func(version string, names ...string) *listing {
		list := &metav1.APIResourceList{}
		for _, name := range names {
			list.APIResources = append(list.APIResources, metav1.APIResource{Name: name})
		}
		return newListing(map[schema.GroupVersion]*metav1.APIResourceList{{Group: "x.io", Version: version}: list})
	}
	earlier := serving("v1", "widgets").apis
	for name, c := range map[string]struct {
		now     *listing
		present string
		stays   bool
	}{
		"its aggregated kube.API is down":    {serving("v2"), "v1.x.io", true},
		"its aggregated kube.API is removed": {serving("v2"), "", false},
		"its aggregated kube.API dropped it": {serving("v1", "others"), "v1.x.io", false},
		"its CRD is not served yet":          {serving("v1", "others"), "widgets.x.io", true},
		"its CRD has only a new version":     {serving("v2", "widgets"), "widgets.x.io", false},
		"its CRD is deleted, of a family":    {serving("v1", "others"), "others.x.io", false},
	} {
		exists := sets.New(c.present).Has
		assert.Equal(t, c.stays, sets.New(c.now.with(earlier, exists, exists)...).Has(earlier[0]), name)
	}
}

package generate

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"dragnet/controllers/rules"
	"dragnet/controllers/watch"
	"dragnet/core/engine"
)

func TestARuleThatOnlyCountsForgetsWhatIsGone(t *testing.T) {
	var g Generator
	r := newRun(&rules.Stored{}, &g.queues)
	pod, key := engine.Ref{Kind: "Pod", Name: "a"}, itemKey{Kind: "ConfigMap", Name: "a"}
	r.caches = map[slot]*watch.Cache{{kind: key.GroupKind()}: {}}
	itemsAfter := func(verdict *subject) int {
		r.commit(map[engine.Ref]*subject{pod: verdict}, nil, idle)
		g.take(job{r, key})
		return len(r.items)
	}
	assert.Equal(t, 1, itemsAfter(&subject{wants: map[itemKey]*want{key: {}}}))
	assert.Zero(t, itemsAfter(nil))
}

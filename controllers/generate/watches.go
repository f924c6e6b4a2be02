package generate

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/api/v1beta1"
	"dragnet/controllers/registration"
	"dragnet/controllers/watch"
	"dragnet/core/kube"
)

// slot is a kind in one of its two parts: as the objects that a rule matches, or as those that rules made.
type slot struct {
	kind    schema.GroupKind
	matched bool
}

// origins returns what a rule must watch: what it matches, and wherever it may have written.
func origins(k *kinds, inventory []v1beta1.GeneratedKind, namespace string) map[slot]watch.Origin {
	wanted := map[slot]watch.Origin{}
	add := func(api kube.API, matched bool) {
		from := watch.Origin{Resource: api.GroupVersionResource(), Namespace: namespace}
		if !matched {
			from.Selector = madeLabel
		}
		if api.Namespaced || namespace == "" {
			wanted[slot{api.Kind.GroupKind(), matched}] = from
		}
	}
	for _, written := range inventory {
		if api, served := k.served(kindOf(written)); served {
			add(api, false)
			add(api, written.Matched)
		}
	}
	for _, api := range k.matched {
		add(api, true)
	}
	return wanted
}

// watches shares caches between rules, and runs each for as long as one needs it.
type watches struct {
	client *watch.Client

	mu      sync.Mutex
	running map[watch.Origin]*shared
}

type shared struct {
	cache *watch.Cache
	users sets.Set[*run]
}

// swap gives r the wanted caches in place of those that it has.
func (w *watches) swap(r *run, has map[slot]*watch.Cache, wanted map[slot]watch.Origin) map[slot]*watch.Cache {
	w.mu.Lock()
	defer w.mu.Unlock()
	caches := make(map[slot]*watch.Cache, len(wanted))
	for s, from := range wanted {
		if w.running[from] == nil {
			w.running[from] = &shared{watch.Start(w.client, from, func(o *watch.Object) { w.notify(from, o) }), sets.New[*run]()}
		}
		w.running[from].users.Insert(r)
		caches[s] = w.running[from].cache
	}
	for s, c := range has {
		if caches[s] != c && w.running[c.Origin].users.Delete(r).Len() == 0 {
			c.Stop()
			delete(w.running, c.Origin)
		}
	}
	return caches
}

func (w *watches) notify(from watch.Origin, object *watch.Object) {
	var users []*run
	w.mu.Lock()
	if s := w.running[from]; s != nil {
		users = s.users.UnsortedList()
	}
	w.mu.Unlock()
	for _, r := range users {
		switch {
		case object == nil:
			r.wake(0)
		case from.Selector == "":
			r.noticeMatched(object)
		default:
			r.noticeMade(object)
		}
	}
}

// obstacleIn returns why some cache cannot be read. If that is only because it has just started, the verdict is zero.
func obstacleIn(caches map[slot]*watch.Cache) (v registration.Verdict, found bool) {
	for _, s := range slices.SortedFunc(maps.Keys(caches), slot.compare) {
		c := caches[s]
		err := c.Obstacle()
		switch found = found || err != nil; {
		case c.Forbidden() && err != nil:
			grant := watch.Grant("read", c.Resource.GroupResource(), "list", "watch")
			if caches[slot{s.kind, false}] != nil {
				grant = watch.Grant("generate", c.Resource.GroupResource(), "get", "list", "watch", "create", "patch", "delete")
			}
			return registration.Verdict{Reason: v1beta1.ReasonGenerateForbidden, Message: "The rule cannot run: " + err.Error() + ". " + grant}, true
		case err != nil && !c.Loading():
			v = registration.Verdict{Reason: v1beta1.ReasonProgressing, Message: "The rule cannot run: " + err.Error() + "."}
		}
	}
	return v, found
}

func (s slot) compare(other slot) int { return strings.Compare(s.kind.String(), other.kind.String()) }

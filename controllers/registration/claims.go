package registration

import (
	"maps"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
)

// phase says which handler a request is for.
type phase int

const (
	mutating phase = iota
	validating
	binding
)

// strictness is what a rule wants while Dragnet is unreachable.
type strictness int

const (
	failOpen strictness = iota
	// defaultFail gives way for what a node needs.
	defaultFail
	statedFail
)

var (
	pods             = kube.Resource{Name: "pods"}
	bindingResources = []kube.Resource{{Name: "bindings"}, {Name: "pods", Subresource: "binding"}}
)

// traffic is the requests for one resource and operation, in one phase.
type traffic struct {
	phase     phase
	resource  kube.Resource
	operation v1beta1.Operation
}

// claim is who wants some traffic.
type claim struct {
	nodeNeeds  bool
	byVersions byVersions
	// selective holds the wants that depend on a namespace's labels, and byVersions the others.
	selective []want
}

// byVersions is keyed like target.versions, and then by strictness.
type byVersions map[string][statedFail + 1][]cover

func (b byVersions) add(w want) {
	covers := b[w.versions]
	covers[w.strictness] = append(covers[w.strictness], w.namespaces)
	b[w.versions] = covers
}

// with returns a copy that also has the wants, whatever labels they ask for.
func (b byVersions) with(wants []want) byVersions {
	more := byVersions{}
	for versions, covers := range b {
		for i := range covers {
			covers[i] = slices.Clip(covers[i])
		}
		more[versions] = covers
	}
	for _, w := range wants {
		more.add(w)
	}
	return more
}

type claims map[traffic]*claim

func (c claims) add(d *demand) {
	for _, t := range d.targets {
		namespaces := d.namespaces
		if !t.Namespaced {
			namespaces = cover{all: true, system: true}
		}
		for _, operation := range d.operations {
			if operation == v1beta1.Create && t.AddsToPod() {
				operation = v1beta1.Update
			}
			c.put(traffic{d.phase, t.Resource, operation}, t, d.strictness, namespaces)
			if d.readsNode && t.Resource == pods && operation == v1beta1.Update {
				for _, resource := range bindingResources {
					c.put(traffic{binding, resource, v1beta1.Create}, target{}, failOpen, namespaces)
				}
			}
		}
	}
}

func (c claims) put(key traffic, t target, s strictness, namespaces cover) {
	if c[key] == nil {
		c[key] = &claim{nodeNeeds: guard.NodeNeeds(t.Kind.Group, t.Kind.Kind), byVersions: byVersions{}}
	}
	if w := (want{t.versions, s, namespaces}); len(namespaces.labels) > 0 {
		c[key].selective = append(c[key].selective, w)
	} else {
		c[key].byVersions.add(w)
	}
}

func (c claims) resources() sets.Set[kube.Resource] {
	resources := sets.New[kube.Resource]()
	for key := range c {
		resources.Insert(key.resource)
	}
	return resources
}

// share is the part of some traffic that is sent in one version, with one failure policy.
type share struct {
	versions   string
	onFailure  admissionv1.FailurePolicyType
	namespaces region
	// labels narrows the namespaces.
	labels requirements
}

// grant is a share in its lane.
type grant struct {
	traffic
	share
	lane lane
}

// settle turns the claims into grants.
func (c claims) settle() (grants []grant) {
	for key, claim := range c {
		give := func(shares []share, in func(share) lane) {
			for _, s := range shares {
				grants = append(grants, grant{key, s, in(s)})
			}
		}
		failFrom := defaultFail
		if claim.nodeNeeds {
			failFrom = statedFail
		}
		shares := claim.divide(failFrom)
		if key.resource == pods && key.operation == v1beta1.Create {
			if lenient := claim.divide(statedFail); !slices.EqualFunc(shares, lenient, sameShare) {
				give(shares, func(share) lane { return lane{pods: ordinaryPods} })
				give(shares, func(share) lane { return lane{pods: revisionPods} })
				give(lenient, func(share) lane { return lane{pods: nodeCriticalPods} })
				continue
			}
		}
		if key == (traffic{mutating, kube.Resource{Name: "namespaces"}, v1beta1.Create}) {
			give(shares, func(share) lane { return lane{unnamed: true} })
		}
		give(shares, func(s share) lane { return laneOf(key.resource, s.namespaces) })
	}
	return grants
}

func sameShare(a, b share) bool {
	return a.versions == b.versions && a.onFailure == b.onFailure && a.namespaces.equal(b.namespaces) && a.labels.String() == b.labels.String()
}

// divide lets Fail win wherever claims overlap. Where a rule is pinned to a version, requests are sent
// in that one, for the other rules too. Shares overlap where rules are pinned to different versions,
// and where a tenant's pin meets a system rule: one call cannot show both versions, and without the
// second one of the rules could be avoided.
func (b byVersions) divide(failFrom strictness) (shares []share) {
	regions := func(versions string) (closed, all region) {
		covers := b[versions]
		return union(slices.Concat(covers[failFrom:]...)), union(slices.Concat(covers[:]...))
	}
	give := func(versions string, closed, all region) {
		for _, s := range []share{{versions, admissionv1.Fail, closed, nil}, {versions, admissionv1.Ignore, all.minus(closed), nil}} {
			if !s.namespaces.empty() {
				shares = append(shares, s)
			}
		}
	}
	unpinnedClosed, unpinned := regions("")
	ofSystem := func(versions string) region {
		covers := b[versions]
		return union(slices.DeleteFunc(slices.Concat(covers[:]...), func(c cover) bool { return !c.system }))
	}
	pinned := constant(false)
	for _, versions := range slices.Sorted(maps.Keys(b)) {
		if versions != "" {
			closed, all := regions(versions)
			give(versions, closed.or(all.and(unpinnedClosed)), all)
			pinned = pinned.or(all.minus(ofSystem(""))).or(ofSystem(versions))
		}
	}
	give("", unpinnedClosed.minus(pinned), unpinned.minus(pinned))
	return shares
}

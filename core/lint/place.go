package lint

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/core/kube/schema"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
)

const (
	// anyKey is the key of a list's items, and of members that a path does not name.
	anyKey = "*"
	// anywhere is the key of a descent. It ends what is known of a path.
	anywhere = "**"

	// maxPlaces and maxDepth bound the work on one path. Unions multiply the places.
	maxPlaces, maxDepth = 256, 32
)

// place is somewhere that a path may lead, in one kind. The views are followed to their real place.
type place struct {
	kind *kind
	// ref names the synthetic reference that it is in, or is empty for the object.
	ref  string
	keys *keys
	typ  *schema.Type
	// list says that it is a list of typ, though no field: the containers, or the result of a lookup.
	list bool
}

// keys is the way to a place, from its end. The nil *keys is the top.
type keys struct {
	parent *keys
	key    string
	// in is the type of the parent.
	in    *schema.Type
	depth int
}

func (k *keys) len() int {
	if k == nil {
		return 0
	}
	return k.depth
}

func (k *keys) slice() []string {
	all := make([]string, k.len())
	for ; k != nil; k = k.parent {
		all[k.depth-1] = k.key
	}
	return all
}

// String returns a form such as spec.containers[*].image.
func (p place) String() string {
	var text strings.Builder
	text.WriteString(p.ref)
	for _, key := range p.keys.slice() {
		switch {
		case key == anyKey:
			text.WriteString("[*]")
		case strings.ContainsAny(key, "./-"):
			text.WriteString("[" + strconv.Quote(key) + "]")
		default:
			text.WriteString("." + key)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

func (p place) form() schema.Form {
	if p.list {
		return schema.List
	}
	return p.typ.Form()
}

func (p place) lost() bool { return p.keys != nil && p.keys.key == anywhere }

func (p place) down(key string, typ *schema.Type) place {
	if p.lost() {
		return p
	} else if p.keys.len() >= maxDepth {
		key, typ = anywhere, nil
	}
	return place{kind: p.kind, ref: p.ref, keys: &keys{p.keys, key, p.typ, p.keys.len() + 1}, typ: typ}
}

// each returns the place of any member.
func (p place) each() place {
	switch form := p.form(); {
	case p.list:
		return p.down(anyKey, p.typ)
	case form == schema.List, form == schema.Map:
		return p.down(anyKey, p.typ.Child(""))
	}
	return p.down(anyKey, nil)
}

func isIndex(key string) bool {
	digits := strings.TrimPrefix(key, "-")
	return key != "" && strings.Trim(digits, "0123456789") == ""
}

// child returns the place of a member, and whether the schema has it.
func (p place) child(key string) (place, bool) {
	switch form := p.form(); {
	case form == schema.List, form == schema.Unknown && isIndex(key):
		return p.each(), isIndex(key)
	case form == schema.Struct && p.typ.Child(key) == nil:
		return p, false
	case form == schema.Struct, form == schema.Map, form == schema.Unknown:
		return p.down(key, p.typ.Child(key)), true
	}
	return p, false
}

// lastNamed returns the last key on the way to a place that is no wildcard, or "".
func lastNamed(at place) string {
	for k := at.keys; k != nil; k = k.parent {
		if k.key != anyKey {
			return k.key
		}
	}
	return ""
}

// related reports whether one of two places may be, or lie below, the other.
func related(a, b place) bool {
	if a.kind != b.kind || a.ref != b.ref {
		return false
	}
	x, y := a.keys, b.keys
	for x != nil && y != nil {
		switch {
		case x.depth > y.depth:
			x = x.parent
		case y.depth > x.depth:
			y = y.parent
		case x.key != y.key && !strings.HasPrefix(x.key, anyKey) && !strings.HasPrefix(y.key, anyKey):
			return false
		default:
			x, y = x.parent, y.parent
		}
	}
	return true
}

// miss is a key that none of the places before it has.
type miss struct {
	name selector.Name
	in   []place
	// param, if set, is the key of spec.params that was meant.
	param string
}

// follow returns where steps lead, and the keys that lead nowhere from the step own on.
func (s *subject) follow(places []place, steps []selector.Step, own int) (_ []place, misses []miss) {
	for i, step := range steps {
		var next []place
		for _, p := range places {
			if step.Kind == selector.Anywhere {
				next = append(next, p.down(anywhere, nil))
			} else if step.Kind != selector.Named {
				next = append(next, p.each())
			}
		}
		for _, name := range step.Keys {
			before := len(next)
			for _, p := range places {
				if child, ok := p.child(name.Text); ok {
					next = append(next, child)
				}
			}
			if len(next) == before && len(places) > 0 && i >= own {
				misses = append(misses, miss{name: name, in: places})
			} else if len(next) > maxPlaces {
				return nil, misses
			}
		}
		places = next
		if !s.affords(len(next)) {
			return nil, misses
		}
	}
	return places, misses
}

// RequestType is what rules see of an AdmissionRequest.
var RequestType = sync.OnceValue(func() *schema.Type {
	return schema.For(reflect.TypeFor[struct {
		Operation   string                      `json:"operation"`
		UserInfo    authenticationv1.UserInfo   `json:"userInfo"`
		DryRun      bool                        `json:"dryRun"`
		SubResource string                      `json:"subResource"`
		Name        string                      `json:"name"`
		Namespace   string                      `json:"namespace"`
		Kind        metav1.GroupVersionKind     `json:"kind"`
		Resource    metav1.GroupVersionResource `json:"resource"`
	}]())
})

// top returns the object, or a reference that is another version of it, in each kind of the rule.
func (s *subject) top(ref string) []place {
	places := make([]place, len(s.kinds))
	for i, k := range s.kinds {
		places[i] = place{kind: k, ref: ref, typ: k.schema()}
	}
	return places
}

// ref returns the places of a synthetic reference. A view has none if no kind has a pod template.
func (s *subject) ref(name string) []place {
	of := func(k *kind, list bool) []place { return []place{{kind: k, ref: name, typ: k.schema(), list: list}} }
	switch {
	case eval.IsView(name):
		return s.view(name)
	case name == eval.OldObject, name == eval.Authored:
		return s.top(name)
	case name == eval.Namespace:
		return of(builtInNamed("Namespace"), false)
	case name == eval.Node:
		return of(builtInNamed("Node"), false)
	case name == eval.Request:
		return []place{{kind: &kind{name: "the request"}, ref: name, typ: RequestType()}}
	}
	for _, l := range s.Lookups {
		if l.As == name {
			return of(s.kindOf(l.Kind), l.Name == nil)
		}
	}
	return []place{{kind: custom, ref: name}}
}

func (s *subject) view(name string) (places []place) {
	for _, p := range s.top("") {
		template, has := eval.TemplateOf(p.kind.apiVersion, p.kind.name)
		if !has {
			continue
		}
		for _, key := range template {
			p, _ = p.child(key)
		}
		switch spec, _ := p.child("spec"); name {
		case eval.PodMetadata:
			metadata, _ := p.child("metadata")
			places = append(places, metadata)
		case eval.PodSpec:
			places = append(places, spec)
		default:
			// The regular containers come first, as messages name the first place.
			for _, list := range slices.Concat(eval.ContainerLists[1:], eval.ContainerLists[:1]) {
				containers, _ := spec.child(list)
				places = append(places, containers)
			}
		}
	}
	return places
}

// resolve is follow from the top of the object, where the synthetic references are too.
func (s *subject) resolve(steps []selector.Step, own int) ([]place, []miss) {
	if len(steps) == 0 || len(steps[0].Keys) == 0 || steps[0].Keys[0].Text != eval.RefsKey {
		return s.follow(s.top(""), steps, own)
	}
	if len(steps) == 1 || len(steps[1].Keys) != 1 {
		return nil, nil
	}
	if steps[1].Keys[0].Text == eval.Params && len(steps) > 2 && len(steps[2].Keys) == 1 && own <= 2 {
		if name := steps[2].Keys[0]; s.meantParam(name.Text) != "" {
			return nil, []miss{{name: name, param: s.meantParam(name.Text)}}
		}
	}
	places := s.ref(steps[1].Keys[0].Text)
	if places == nil && own < 2 {
		return nil, []miss{{name: steps[1].Keys[0]}}
	}
	return s.follow(places, steps[2:], own-2)
}

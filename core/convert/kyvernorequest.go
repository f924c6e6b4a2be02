package convert

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/eval"
)

// This file has what the variables of a Kyverno rule can read besides its context: the request and the images.

// virtualMap returns a map that has only these members.
func virtualMap(members map[string]func() value) value {
	return value{virtual: true, member: func(key value) (value, bool) {
		get := members[key.constant.Text()]
		if get == nil {
			return value{}, false
		}
		return get(), true
	}}
}

func always(v value) func() value { return func() value { return v } }

func plainText(get cel.Expr) value { return value{get: get, kind: doc.String, plain: true} }

func (t translator) contextMember(key value) (value, bool) {
	if get := t.names[key.constant.Text()]; get != nil {
		return get(), true
	}
	return virtualMap(map[string]func() value{
		"request": t.request, "images": t.images, "serviceAccountName": always(plainText(serviceAccountPart(username, "Name"))),
		"serviceAccountNamespace": always(plainText(serviceAccountPart(username, "Namespace"))),
	}).member(key)
}

// serviceAccountPart returns the Namespace or the Name in the name of a user, or "" if that is no service account.
func serviceAccountPart(user cel.Expr, part string) cel.Expr {
	const pattern = `^system:serviceaccount:(?P<Namespace>[^:]*):(?P<Name>[^:]*).*|^.*`
	return cel.Call("regexReplace", user, cel.Text(pattern), cel.Text("$"+part))
}

func (t translator) request() value {
	part := func(name string, fields ...string) func() value {
		members := map[string]func() value{}
		for _, field := range fields {
			members[field] = always(plainText(cel.Name("request." + name + "." + field)))
		}
		return always(virtualMap(members))
	}
	operation, namespace := plainText(requestOperation), plainText(t.d.targets.namespaceName())
	operation.nonEmpty, namespace.template = true, "{{ .Namespace }}"
	if !namespace.get.Is(requestNamespace) {
		namespace.template = ""
	}
	name := plainText(requestName)
	name.pipeline = ".Target.syntheticRefs.request.name"
	user := value{get: cel.Name("request.userInfo"), key: "userInfo", mustExist: true}
	user.member = virtualMap(map[string]func() value{
		"username": always(plainText(user.get.Field("username"))),
		"groups": always(value{
			get: groups, guard: cel.Compare(groups, "!=", cel.List()), orEmpty: groups, kind: doc.List, plain: true, key: "groups", item: plainText,
		}),
	}).member
	return virtualMap(map[string]func() value{
		"object": t.admitted, "oldObject": t.oldObject, "object" + ofPod: t.pod, "oldObject" + ofPod: t.oldPod,
		"operation": always(operation), "namespace": always(namespace), "userInfo": always(user),
		"name": always(name), "subResource": always(plainText(cel.Name("request.subResource"))),
		"dryRun": always(typed(cel.Name("request.dryRun"), doc.Bool)),
		"kind":   part("kind", "group", "version", "kind"), "resource": part("resource", "group", "version", "resource"),
	})
}

func typeOf(api kube.API) *schema.Type { return schema.Of(api.Kind.ToAPIVersionAndKind()) }

var podType = sync.OnceValue(func() *schema.Type { return schema.Of("v1", "Pod") })

func (t translator) objectTypes() []*schema.Type {
	types := mapped(t.d.targets.apis, typeOf)
	if t.d.targets.others {
		types = append(types, schema.Of("", ""))
	}
	return types
}

// podSpecSelect returns the select that object gives the pod spec, or "" if the rule's kinds do not have it in one place.
func (t translator) podSpecSelect() string {
	if t.d.derived {
		return "$.syntheticRefs.podSpec"
	}
	var paths []string
	for _, api := range t.d.targets.apis {
		keys, hasTemplate := eval.TemplateOf(api.Kind.ToAPIVersionAndKind())
		if !hasTemplate {
			return ""
		}
		paths = append(paths, strings.Join(slices.Concat([]string{"$"}, keys, []string{"spec"}), "."))
	}
	if t.d.targets.others || len(distinct(paths)) != 1 {
		return ""
	}
	return paths[0]
}

// podView returns the spec or the metadata of the pod template.
func podView(key string) value {
	view := map[string]string{"spec": eval.PodSpec, "metadata": eval.PodMetadata}[key]
	v := value{get: cel.Name("refs." + view), key: key, mustExist: true}
	v.selects, v.pipeline = "$.syntheticRefs."+view, ".Target.syntheticRefs."+view
	return v.withTypes([]*schema.Type{podType().Child(key)})
}

// asPod makes the spec and the metadata of a workload those of its template. Only the namespace stays its own.
func (t translator) asPod(object value, template func(key string) value) value {
	workload := object
	object.member = virtualMap(map[string]func() value{
		"spec": func() value { return template("spec") },
		"metadata": func() value {
			metadata := template("metadata")
			own := map[string]func() value{"namespace": always(workload.field("metadata").field("namespace"))}
			if t.inMessage {
				own["name"] = always(workload.field("metadata").field("name"))
			}
			metadata.member = virtualMap(own).member
			return metadata
		},
	}).member
	return object
}

// admitted is the object of the request, as it is.
func (t translator) admitted() value {
	v := value{get: t.d.object(), selects: "$", pipeline: ".Target", mustExist: true}
	if t.nullOnDelete && t.d.runsOn(v1beta1.Delete) {
		v = value{get: cel.Name("object"), nullable: true, mustExist: true}
	}
	return v.withTypes(t.objectTypes())
}

// ofPod marks the paths that Kyverno points at the pod template in its rules for workloads. It goes by their text, so authors
// write request."object" to keep one as it is.
const ofPod = "OfPod"

var podPath = regexp.MustCompile(`\brequest\.(object|oldObject)\.(spec|metadata)\b`)

func (t translator) pod() value {
	v := t.admitted()
	return t.asPod(v, func(key string) value {
		view := podView(key)
		if v.nullable {
			view.guard, view.selects = v.present(), ""
		}
		return view
	})
}

func (t translator) oldObject() value {
	return value{get: cel.Name("oldObject"), nullable: t.d.runsOn(v1beta1.Create), mustExist: true}.withTypes(t.objectTypes())
}

func (t translator) oldPod() value {
	pod := value{get: cel.Name("variables." + t.d.oldPodTemplate()), nullable: true, mustExist: true}
	return t.asPod(t.oldObject(), pod.withTypes([]*schema.Type{podType()}).field)
}

// images has, for each list of containers, a map from their names to the parts of their images.
func (t translator) images() value {
	if !t.d.targets.every(hasPodTemplate) {
		t.at.refuse("images is converted only for Pods and the built-in workloads")
	}
	members := map[string]func() value{}
	for _, key := range eval.ContainerLists {
		containers := podView("spec").field(key)
		list := value{get: containers.get, guard: containers.present(), orEmpty: containers.list(), kind: doc.List, key: key, virtual: true}
		list.item = imageParts
		members[key] = always(value{virtual: true, values: always(list), member: func(name value) (value, bool) {
			if name.get.Is(cel.Name("item.name")) && name.selects == containers.eachItem()+".name" {
				return imageParts(cel.Name("item")), true
			}
			_, c := t.bind(list)
			named := containers.list().Macro("filter", c, cel.Compare(cel.Name(c).Field("name"), "==", name.asText()))
			return imageParts(named.Index(cel.Name("0"))), true
		}})
	}
	return virtualMap(members)
}

func imageParts(container cel.Expr) value {
	part := func(function string) cel.Expr { return cel.Call(function, container.Field("image")) }
	return virtualMap(map[string]func() value{
		"registry": always(plainText(part("imageRegistry"))), "tag": always(plainText(part("imageTag"))),
		// Kyverno adds no library/ to an image on Docker Hub.
		"path": always(plainText(cel.If(container.Field("image").Method("contains", cel.Text("library/")), part("imageRepository"),
			cel.Call("regexReplace", part("imageRepository"), cel.Text("^library/"), cel.Text(""))))),
		"digest": always(plainText(part("imageDigest"))),
		"name":   always(plainText(cel.Call("regexReplace", part("imageRepository"), cel.Text("^.*/"), cel.Text("")))),
	})
}

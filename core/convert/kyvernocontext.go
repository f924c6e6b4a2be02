package convert

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/schema"
)

// This file has the context of a Kyverno rule: its variables and lookups.

// withContext adds the entries of a context.
func (t translator) withContext(context node) translator {
	for _, entry := range context.items() {
		entry.only("name variable configMap apiCall imageRegistry globalReference")
		name, before := entry.get("name").required().text(), t.in(entry)
		source := entry.oneOf("variable", "configMap", "apiCall", "imageRegistry", "globalReference")
		if !cel.IsField(name) {
			entry.get("name").refuse("the name is converted only if it is letters, digits and _")
		}
		var v value
		switch at := entry.get(source); source {
		case "variable":
			v = before.contextVariable(name, at.only("value jmesPath default"))
		case "configMap":
			v = before.configMap(name, at.only("name namespace"))
		case "apiCall":
			v = before.apiCall(name, at.only("urlPath method jmesPath default service data"))
		default:
			at.refuse("a ModRule cannot read this source")
		}
		t = t.withName(name, always(v))
	}
	return t
}

// expression translates a field that is JMESPath without braces, in which there may be {{ }}.
func (t translator) expression(n node, current *value) value {
	t.at, t.inner = n, nil
	var text strings.Builder
	parts := t.parts(n.required().text())
	for _, part := range parts {
		if part.constant.Kind() == doc.String {
			text.WriteString(part.constant.Text())
			continue
		}
		t.inner = append(t.inner, part)
		text.WriteString(markOf(len(t.inner) - 1))
	}
	t.nullOnDelete = true
	return t.query(text.String(), current)
}

func (t translator) contextVariable(name string, spec node) value {
	var v value
	switch written := spec.get("value"); {
	case spec.get("jmesPath").isEmpty():
		v = t.substitute(written)
	case written.isSet():
		v = t.expression(spec.get("jmesPath"), new(t.substitute(written)))
	default:
		v = t.expression(spec.get("jmesPath"), nil)
	}
	return t.named(name, v, spec.get("default"))
}

// named makes a variable of the rule. Without a default, it is an error for it to be null.
func (t translator) named(name string, v value, otherwise node) value {
	if otherwise.isSet() && !v.present().Is(cel.True) {
		fallback, code := t.substitute(otherwise), v.or(t.substitute(otherwise).orNull())
		if fallback.kind == v.kind {
			v = v.at(code)
			v.plain = v.plain && fallback.plain
		} else {
			v = value{get: cel.If(v.present(), cel.Call("dyn", v.get), fallback.orNull()), fromLookup: v.fromLookup}
		}
	}
	v = v.assumed()
	v.mustExist = true
	isPath := !strings.ContainsAny(v.get.String(), "(? ")
	if v.constant != nil || t.bound != nil || isPath {
		return v
	}
	variable := v.at(cel.Name("variables." + t.d.addVariable(name, v.get.Lines(celWidth))))
	variable.mustExist, variable.template, variable.nonEmpty = true, v.asTemplate(), v.nonEmpty
	variable.each, variable.indexed = v.each, v.indexed
	return variable
}

// lookupPart returns a template for a part of a lookup.
func (t translator) lookupPart(n node) string {
	t.at = n
	v := joinedText(t.parts(n.text()))
	template := v.asTemplate()
	if template == "" && v.constant == nil || strings.Contains(template, ".SelectedItem") || strings.Contains(template, "#") {
		t.at.refuse("a lookup is converted only if its name and namespace are constants or plain fields of the object")
	}
	if template == "{{ .Target.metadata.namespace }}" {
		return "{{ .Namespace }}"
	}
	return template
}

func (t translator) lookup(api kube.API, ref v1beta1.Ref) value {
	as := t.d.addRef(ref)
	found := value{get: cel.Name("refs." + as), mustExist: true, fromLookup: true, pipeline: ".Target.syntheticRefs." + as}
	if ref.Name != "" {
		found.optional, found.has = cel.Name("refs").OptionalField(as), cel.Call("has", found.get)
		return found.withTypes([]*schema.Type{typeOf(api)})
	}
	found.kind, found.key, found.selects, found.pipeline = doc.List, api.Name, "$.syntheticRefs."+as, ""
	found.item = func(get cel.Expr) value { return value{get: get}.withTypes([]*schema.Type{typeOf(api)}) }
	return virtualMap(map[string]func() value{"items": always(found)})
}

func (t translator) configMap(name string, spec node) value {
	api := t.lookupKind(spec, "v1", "configmaps")
	namespace := cmp.Or(t.lookupPart(spec.get("namespace")), "default")
	// A ConfigMap that is missing is an error, whatever default follows.
	return t.lookup(api, lookupOf(api, name, namespace, t.lookupPart(spec.get("name").required()))).assumed()
}

var apiPath = regexp.MustCompile(`^/(?:api/(v1)|apis/([-.\w]+/\w+))(?:/namespaces/([^/?]+))?` +
	`/(\w+)(?:/([^/?]+))?/?(?:\?labelSelector=([^&]*))?$`)

func (t translator) apiCall(name string, spec node) value {
	spec.without("service", "a ModRule cannot call a service")
	spec.without("data", "a ModRule can only read objects")
	spec.get("method").choice("GET")
	at := spec.get("urlPath").required()
	found := apiPath.FindStringSubmatch(t.lookupPart(at))
	if found == nil {
		at.refuse("only the path of an object or a list is converted, with at most a labelSelector")
	}
	api := t.lookupKind(at, found[1]+found[2], found[4])
	ref := lookupOf(api, name, strings.Replace(found[3], ".Target.metadata.namespace", ".Namespace", 1), found[5])
	if selector, err := url.QueryUnescape(found[6]); err != nil {
		at.refuse("%v", err)
	} else if selector != "" {
		ref.Selector = rawJSON(doc.NewString(selector))
	}
	if ref.Name == "" {
		ref.As = api.Name
	}
	v := t.lookup(api, ref)
	if !spec.get("default").isSet() {
		v = v.assumed()
	} else if ref.Name != "" && !spec.get("jmesPath").isEmpty() {
		spec.get("default").refuse("a default is converted only without jmesPath")
	}
	if spec.get("jmesPath").isEmpty() && v.virtual {
		return v
	}
	if !spec.get("jmesPath").isEmpty() {
		v = t.expression(spec.get("jmesPath"), &v)
		if !v.present().Is(cel.True) { // unlike a variable, this may be null
			v.mustExist = false
			return v
		}
	}
	return t.named(name, v, spec.get("default"))
}

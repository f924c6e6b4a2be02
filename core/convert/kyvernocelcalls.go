package convert

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/kube"
)

// This file has the functions that Kyverno adds to CEL.

var (
	quotedText  = regexp.MustCompile(`^(?:"([^"\\]*)"|'([^'\\]*)')$`)
	objectPath  = regexp.MustCompile(`^object((?:\.\w+)+)$`)
	accountPart = regexp.MustCompile(`\bparseServiceAccount\(([\w.]+)\)\.(Namespace|Name)\b`)
	// imagePart finds the calls of Kyverno's image library that a function of ours can stand for.
	imagePart = regexp.MustCompile(`\bimage\(([\w.]+)\)\.(registry|repository|containsDigest)\(\)`)
)

// withoutKyvernoCalls replaces resource.Get and resource.List by lookups, and image by Dragnet's functions.
func (p *celPolicy) withoutKyvernoCalls(d *draft, at node, source string) string {
	for _, function := range []string{"resource.Get", "resource.List", "resource.get", "resource.list"} {
		source = cel.ReplaceCalls(source, function, func(args []string) string {
			return p.lookup(d, at, args, strings.EqualFold(function, "resource.List"))
		})
	}
	source = accountPart.ReplaceAllStringFunc(source, func(found string) string {
		groups := accountPart.FindStringSubmatch(found)
		return serviceAccountPart(cel.Name(groups[1]), groups[2]).String()
	})
	return imagePart.ReplaceAllStringFunc(source, func(found string) string {
		groups := imagePart.FindStringSubmatch(found)
		switch image := groups[1]; groups[2] {
		case "repository":
			return "imageRepository(" + image + ")"
		case "containsDigest":
			return `(imageDigest(` + image + `) != "")`
		default: // Kyverno gives Docker Hub its longer name here
			return `regexReplace(imageRegistry(` + image + `), r"^docker\.io$", "index.docker.io")`
		}
	})
}

func (p *celPolicy) lookup(d *draft, at node, args []string, isList bool) string {
	if isList && len(args) != 3 || !isList && len(args) != 4 {
		at.refuse("this form of resource.Get or resource.List is not converted")
	}
	for i, arg := range args {
		args[i] = p.argumentTemplate(d, at, strings.TrimSpace(arg))
	}
	api := p.lookupKind(at, args[0], args[1])
	if isList {
		return `{"items": refs.` + d.addRef(lookupOf(api, api.Name, args[2], "")) + "}"
	}
	return "refs." + d.addRef(lookupOf(api, strings.ToLower(api.Kind.Kind), args[2], args[3]))
}

// lookupOf takes an empty namespace for all.
func lookupOf(api kube.API, as, namespace, name string) v1beta1.Ref {
	ref := v1beta1.Ref{As: as, APIVersion: api.Kind.GroupVersion().String(), Kind: api.Kind.Kind, Name: name}
	if api.Namespaced && namespace != "{{ .Namespace }}" {
		ref.Namespace = cmp.Or(namespace, v1beta1.AllNamespaces)
	}
	return ref
}

// argumentTemplate returns a template for a constant, a field of the object, or a variable that is one of those.
func (p *celPolicy) argumentTemplate(d *draft, at node, arg string) string {
	for _, v := range slices.Backward(d.Variables) {
		if arg == "variables."+v.Name {
			arg = v.CEL
		}
	}
	switch text, path := quotedText.FindStringSubmatch(arg), objectPath.FindStringSubmatch(arg); {
	case text != nil:
		return escapeTemplate(text[1] + text[2])
	case arg == "request.namespace" || arg == "object.metadata.namespace":
		return "{{ .Namespace }}"
	case path != nil && !d.derived:
		return "{{ .Target" + path[1] + " }}"
	}
	at.refuse("a lookup is converted only if each argument is a constant or a field of the object, not %s", arg)
	return ""
}

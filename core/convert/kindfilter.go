package convert

import (
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/kube"
)

// kindFilter names kinds as Kyverno and Gatekeeper do. Each part is a glob.
type kindFilter struct{ group, version, kind, subresource string }

// apiVersions returns globs. That for any version of the core group is v1, as it has no other.
func (f kindFilter) apiVersions() []string {
	switch {
	case f.group == "":
		return []string{strings.Replace(f.version, "*", "v1", 1)}
	case f.group == "*" && f.version == "*":
		return []string{"*"}
	case f.group == "*":
		return []string{f.version, "*/" + f.version}
	}
	return []string{f.group + "/" + f.version}
}

func (f kindFilter) covers(other kindFilter) bool {
	return globMatches(f.group, other.group) && globMatches(f.version, other.version) && globMatches(f.kind, other.kind) &&
		f.subresource == other.subresource
}

// known returns the APIs that the filter names, if they are known.
func (f kindFilter) known(kinds *kube.Kinds) (apis []kube.API) {
	for _, api := range kinds.All() {
		if api.Kind.Kind == f.kind && globMatches(f.group, api.Kind.Group) && globMatches(f.version, api.Version) {
			apis = append(apis, api)
		}
	}
	return apis
}

// coverKinds makes the rule cover what any of the filters names.
func (c *conversion) coverKinds(d *draft, filters []kindFilter) {
	var kinds, apiVersions []string
	for _, f := range filters {
		known := f.known(c.Kinds)
		d.targets.apis = append(d.targets.apis, known...)
		d.targets.others = d.targets.others || known == nil
		d.targets.all = d.targets.all || hasWildcard(f.kind) && (f.group == "" || hasWildcard(f.group))
		kinds, apiVersions = append(kinds, f.kind), append(apiVersions, f.apiVersions()...)
	}
	if slices.ContainsFunc(filters, func(f kindFilter) bool { return f.subresource != "" }) {
		c.coverSubresources(d, filters)
		return
	}
	if slices.Contains(kinds, "*") {
		d.Resources = []string{v1beta1.AllResources}
	} else {
		d.Match = append(d.Match, criterionOn("$.kind", distinct(kinds)...))
	}
	if !slices.Contains(apiVersions, "*") {
		d.Match = append(d.Match, criterionOn("$.apiVersion", distinct(apiVersions)...))
	}
	// The two criteria allow each kind in each version, which may be too much.
	for _, a := range filters {
		for _, b := range filters {
			mixed := kindFilter{group: b.group, version: b.version, kind: a.kind}
			named := slices.ContainsFunc(filters, func(f kindFilter) bool { return f.covers(mixed) })
			exists := a.known(c.Kinds) == nil || b.known(c.Kinds) == nil || mixed.known(c.Kinds) != nil
			if !named && exists {
				d.require(c.kindTest(filters))
				return
			}
		}
	}
}

func (c *conversion) coverSubresources(d *draft, filters []kindFilter) {
	d.targets = targets{}
	for _, f := range filters {
		known := f.known(c.Kinds)
		if known == nil || hasWildcard(f.subresource) {
			d.at.refuse("a rule on a subresource is converted only if it spells out built-in kinds and their subresources")
		}
		api := known[0]
		api.Subresource = f.subresource
		if f.subresource != "" && !slices.Contains([]string{"status", "ephemeralcontainers", "resize"}, f.subresource) {
			api.Kind.Kind = "" // its requests carry another kind
		}
		d.targets.apis, d.Resources = append(d.targets.apis, api), append(d.Resources, api.String())
	}
	d.Resources = distinct(d.Resources)
}

// kindTest tests whether a request is for what any of the filters names.
func (c *conversion) kindTest(filters []kindFilter) cel.Expr {
	var tests []cel.Expr
	var anyVersion []string
	is := func(field, glob string) cel.Expr { return matchesGlobs(cel.Name("request."+field), glob) }
	for _, f := range filters {
		switch known := f.known(c.Kinds); {
		case f.subresource != "" && known != nil:
			tests = append(tests, cel.And(is("resource.resource", known[0].Name), is("subResource", f.subresource)))
		case f.subresource != "":
			tests = append(tests, is("subResource", f.subresource))
		case f.group == "*" && f.version == "*":
			anyVersion = append(anyVersion, f.kind)
		default:
			tests = append(tests, cel.And(is("kind.group", f.group), is("kind.version", f.version), is("kind.kind", f.kind)))
		}
	}
	return cel.Or(append(tests, matchesGlobs(cel.Name("request.kind.kind"), anyVersion...))...)
}

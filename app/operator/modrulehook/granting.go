package modrulehook

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"dragnet/core/kube"
	"dragnet/core/lang/patch"
	"dragnet/core/lang/selector"
)

// grantingRights stands in for the API server's check against escalation, which sees whoever sends the request and
// not the rule's author. roleKind and roleName are what a binding refers to, where that is known.
func grantingRights(api kube.API, namespace, roleKind, roleName string) (rights []right) {
	kinds := []string{"ClusterRole", "Role"}
	switch {
	case api.Group != rbacv1.GroupName:
		return nil
	case slices.Contains(kinds, api.Kind.Kind):
		return []right{{verb: "escalate", resource: api.Resource, namespace: namespace}}
	case slices.Contains(kinds, roleKind):
		kinds = []string{roleKind}
	}
	for _, kind := range kinds {
		rights = append(rights, right{verb: "bind", resource: kube.Resource{Group: rbacv1.GroupName, Name: kube.Plural(kind)}, namespace: namespace, name: roleName})
	}
	return rights
}

// mayGrant reports whether a patch could change what a role allows, or whom a binding gives which role.
func mayGrant(p patch.Patch) bool {
	return slices.ContainsFunc(p.Outline(), func(o patch.Outline) bool {
		return o.Relative || len(o.Steps) == 0 || o.Steps[0].Kind == selector.Computed ||
			slices.Contains([]string{"rules", "aggregationRule", "subjects", "roleRef"}, o.Steps[0].Keys[0].Text)
	})
}

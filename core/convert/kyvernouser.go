package convert

import (
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
)

// This file has the subjects and roles of a match or an exclude.

var (
	username = cel.Name("request.userInfo.username")
	groups   = cel.Name("request.userInfo.groups")
)

func (m matcher) userTest(block node) cel.Expr {
	set := slices.DeleteFunc([]string{"subjects", "roles", "clusterRoles"}, func(key string) bool { return block.get(key).isEmpty() })
	switch {
	case len(set) == 0:
		return cel.True
	case len(set) > 1:
		block.refuse("%s in one block are not converted, as Kyverno's releases differ on whether all must hold", strings.Join(set, " and "))
	case set[0] != "subjects":
		return m.roleTest(block.get(set[0]), set[0] == "clusterRoles")
	}
	var users, groupGlobs []string
	for _, subject := range block.get("subjects").items() {
		name := subject.only("kind name namespace apiGroup").get("name").required().text()
		switch subject.get("kind").required().choice("User", "Group", "ServiceAccount") {
		case "Group":
			groupGlobs = append(groupGlobs, name)
		case "User":
			users = append(users, name)
		default:
			users = append(users, "system:serviceaccount:"+subject.get("namespace").required().text()+":"+name)
		}
	}
	return cel.Or(matchesGlobs(username, users...), groups.Exists("group", matchesGlobs(cel.Name("group"), groupGlobs...)))
}

// roleTest looks up the bindings, as Kyverno does. A RoleBinding in any namespace counts.
func (m matcher) roleTest(names node, isClusterRole bool) cel.Expr {
	if m.d.namespace != "" || m.d.isException {
		names.refuse("roles are converted only in the rules of a ClusterPolicy")
	}
	lookup := func(as, kind, namespace string) cel.Expr {
		return cel.Name("refs." + m.d.addRef(v1beta1.Ref{As: as, APIVersion: "rbac.authorization.k8s.io/v1", Kind: kind, Namespace: namespace}))
	}
	bindings, kind := lookup("roleBindings", "RoleBinding", v1beta1.AllNamespaces), "Role"
	role := cel.Name(`(b.metadata.namespace + ":" + b.roleRef.name)`)
	if isClusterRole {
		bindings = cel.Sum(lookup("clusterRoleBindings", "ClusterRoleBinding", ""), bindings)
		kind, role = "ClusterRole", cel.Name("b.roleRef.name")
	}
	is := func(kind string) cel.Expr { return cel.Compare(cel.Name("s.kind"), "==", cel.Text(kind)) }
	name := cel.Name("s.name")
	account := cel.Sum(cel.Text("system:serviceaccount:"), cel.Name(`s.?namespace.or(b.metadata.?namespace).orValue("")`), cel.Text(":"), name)
	isUser := cel.Or(cel.And(is("User"), cel.Compare(name, "==", username)), cel.And(is("Group"), cel.Compare(name, "in", groups)),
		cel.And(is("ServiceAccount"), cel.Compare(username, "==", account)))
	bound := cel.And(matchesGlobs(role, names.texts()...), cel.Compare(cel.Name("b.roleRef.kind"), "==", cel.Text(kind)),
		cel.Name("b.?subjects.orValue([])").Exists("s", isUser))
	return cel.Name("variables." + m.d.addVariable("hasRole", bindings.Exists("b", bound).Lines(celWidth)))
}

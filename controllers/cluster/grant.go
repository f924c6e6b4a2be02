package cluster

import (
	"fmt"
	"hash/crc32"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/api/v1beta1"
)

// Grant tells an administrator how to give Dragnet rights on a resource. purpose goes into the role's name.
func Grant(purpose string, resource schema.GroupResource, verbs ...string) string {
	return GrantAll(purpose, []schema.GroupResource{resource}, verbs...)
}

// GrantAll is Grant for several resources. Roles for different ones have different names, so that none replaces another.
func GrantAll(purpose string, resources []schema.GroupResource, verbs ...string) string {
	var rules strings.Builder
	for _, r := range resources {
		fmt.Fprintf(&rules, "  - {apiGroups: [%q], resources: [%q], verbs: [%s]}\n", r.Group, r.Resource, strings.Join(verbs, ", "))
	}
	name := "dragnet-" + purpose + "-" + resources[0].String()
	if len(resources) > 1 {
		name += fmt.Sprintf("-%08x", crc32.ChecksumIEEE([]byte(rules.String())))
	}
	return fmt.Sprintf(`An administrator can allow it with:
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: %q
  labels: {%s: "true"}
rules:
%s`, name, v1beta1.AggregateLabel, rules.String())
}

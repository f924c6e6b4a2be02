package registration

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/api/v1beta1"
)

// entry says which requests one webhook hears, and what becomes of them when Dragnet is unreachable.
type entry struct {
	name       string // users see it in denials
	rules      []admissionv1.RuleWithOperations
	namespaces metav1.LabelSelector
	conditions []admissionv1.MatchCondition
	onFailure  admissionv1.FailurePolicyType
}

// objectEntries covers KubeMod's list of resources. No request matches two entries.
func objectEntries() []entry {
	const rbac = "rbac.authorization.k8s.io"
	writes := []admissionv1.OperationType{admissionv1.Create, admissionv1.Update, admissionv1.Delete}
	return []entry{{
		name: "dragnet.kubemod.io",
		rules: []admissionv1.RuleWithOperations{
			resources(writes, "", "configmaps", "namespaces", "persistentvolumeclaims", "persistentvolumes",
				"pods", "secrets", "serviceaccounts", "services"),
			resources(writes, "apps", "daemonsets", "deployments", "replicasets", "statefulsets"),
			resources(writes, "autoscaling", "horizontalpodautoscalers"),
			resources(writes, "batch", "cronjobs", "jobs"),
			resources(writes, "networking.k8s.io", "ingresses"),
			resources(writes, rbac, "rolebindings", "roles"),
		},
		onFailure: admissionv1.Fail,
	}, {
		// No namespace selector covers these. While Dragnet is down, its own must stay open to repair and
		// removal, and an API server must be able to write the built-in ones, or it does not start.
		name:  "cluster-rbac.dragnet.kubemod.io",
		rules: []admissionv1.RuleWithOperations{resources(writes, rbac, "clusterrolebindings", "clusterroles")},
		conditions: []admissionv1.MatchCondition{
			{Name: "not-dragnet", Expression: `!has(request.name) || request.name != "` + Name + `"`},
			{Name: "not-the-api-server", Expression: `request.userInfo.username != "system:apiserver"`},
		},
		onFailure: admissionv1.Fail,
	}, {
		// Dragnet may need the new node to run on.
		name:      "nodes.dragnet.kubemod.io",
		rules:     []admissionv1.RuleWithOperations{resources(writes, "", "nodes")},
		onFailure: admissionv1.Ignore,
	}}
}

// modRuleEntry covers every namespace. It hears only of new specs, so that a rule that is already
// stored can be labelled, finalized and deleted, even if it is invalid or Dragnet is down.
func modRuleEntry() entry {
	writes := []admissionv1.OperationType{admissionv1.Create, admissionv1.Update}
	return entry{
		name:  "modrules.dragnet.kubemod.io",
		rules: []admissionv1.RuleWithOperations{resources(writes, v1beta1.GroupVersion.Group, "modrules")},
		conditions: []admissionv1.MatchCondition{
			{Name: "new-spec", Expression: `request.operation == "CREATE" || object.?spec != oldObject.?spec`},
		},
		onFailure: admissionv1.Fail,
	}
}

// bindingEntry fails open, or no Pod could be scheduled while Dragnet is down.
func bindingEntry() entry {
	create := []admissionv1.OperationType{admissionv1.Create}
	return entry{
		name:      "bindings.dragnet.kubemod.io",
		rules:     []admissionv1.RuleWithOperations{resources(create, "", "bindings", "pods/binding")},
		onFailure: admissionv1.Ignore,
	}
}

func resources(operations []admissionv1.OperationType, group string, names ...string) admissionv1.RuleWithOperations {
	return admissionv1.RuleWithOperations{
		Operations: operations,
		Rule: admissionv1.Rule{
			APIGroups: []string{group}, APIVersions: []string{"*"}, Resources: names, Scope: new(admissionv1.AllScopes),
		},
	}
}

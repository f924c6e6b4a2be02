package explain

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/api/v1beta1"
	"dragnet/core/rule"
)

// whyInScope is for a rule that the engine found to reach an object in namespace.
func whyInScope(r *rule.Rule, systemNamespace, namespace string, operation v1beta1.Operation) string {
	var reasons []string
	switch {
	case r.Namespace == systemNamespace && r.TargetNamespaces != nil:
		reasons = append(reasons, fmt.Sprintf("targetNamespaceRegex /%s/ matches %q", r.TargetNamespaces, namespace))
	case namespace == "":
		reasons = append(reasons, "a rule in the system namespace covers cluster-scoped objects")
	case r.Namespace == namespace:
		reasons = append(reasons, "same namespace")
	}
	if r.NamespaceSelector != nil {
		reasons = append(reasons, fmt.Sprintf("the namespace meets %q", metav1.FormatLabelSelector(r.NamespaceSelector)))
	}
	if r.Type != v1beta1.TypeGenerate {
		reasons = append(reasons, "runs on "+string(operation))
	}
	return strings.Join(reasons, "; ")
}

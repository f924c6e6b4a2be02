package rule

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
)

// Labels presents the labels of an object to a label selector.
type Labels struct{ Object *doc.Value }

// Lookup implements labels.Labels.
func (l Labels) Lookup(key string) (string, bool) {
	value := l.Object.Get("metadata", "labels", key)
	return value.Text(), value != nil
}

// Has implements labels.Labels.
func (l Labels) Has(key string) bool { return l.Object.Get("metadata", "labels", key) != nil }

// Get implements labels.Labels.
func (l Labels) Get(key string) string { return l.Object.Get("metadata", "labels", key).Text() }

func (c *compiler) compileNamespaceSelector() {
	if c.spec.NamespaceSelector == nil {
		return
	}
	c.NamespaceSelector = c.spec.NamespaceSelector.DeepCopy()
	c.Report(validation.ValidateLabelSelector(c.NamespaceSelector, validation.LabelSelectorValidationOptions{}, c.at.Child("namespaceSelector"))...)
	c.own.namespaces, _ = metav1.LabelSelectorAsSelector(c.NamespaceSelector)
}

// namespaceNeeds lets the store index the rule by the labels that its selector asks for.
func (c *compiler) namespaceNeeds() (needs []Need) {
	if c.own.namespaces == nil {
		return nil
	}
	requirements, _ := c.own.namespaces.Requirements()
	for _, r := range requirements {
		if (r.Operator() == selection.Equals || r.Operator() == selection.In) && r.Key() != corev1.LabelMetadataName {
			if s, err := selector.Compile(fmt.Sprintf("$.%s.%s.metadata.labels[%q]", eval.RefsKey, eval.Namespace, r.Key())); err == nil {
				needs = append(needs, Need{Select: s, Values: r.ValuesUnsorted()})
			}
		}
	}
	return needs
}

// SelectsNamespace reports whether the object's namespace meets the rule's namespaceSelector, if it has one.
func (r *Rule) SelectsNamespace(s *eval.Context) bool {
	if r.own.namespaces == nil {
		return true
	}
	if namespace := s.Ref(eval.Namespace); namespace != nil {
		return r.own.namespaces.Matches(Labels{namespace})
	}
	// Offline a namespace need not be given, but it has this label for certain.
	return r.own.namespaces.Matches(labels.Set{corev1.LabelMetadataName: s.Namespace})
}

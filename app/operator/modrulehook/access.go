package modrulehook

import (
	"context"
	"strings"

	"dragnet/core/kube"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
)

// right is a verb on a resource in a namespace, or without one in the whole cluster.
type right struct {
	verb      string
	resource  kube.Resource
	namespace string
	// name is empty for all objects.
	name string
}

func (r right) String() string {
	what := strings.TrimSpace(r.verb + " " + r.resource.String() + " " + r.name)
	if r.namespace == "" {
		return what + " in the whole cluster"
	}
	return what + " in the namespace " + r.namespace
}

// heldBy asks the API server.
func (r right) heldBy(ctx context.Context, reviews authorization.SubjectAccessReviewInterface, user authenticationv1.UserInfo) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: r.verb, Group: r.resource.Group, Resource: r.resource.Name, Subresource: r.resource.Subresource, Namespace: r.namespace, Name: r.name,
		},
	}}
	for key, values := range user.Extra {
		review.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	review, err := reviews.Create(ctx, review, metav1.CreateOptions{})
	return err == nil && review.Status.Allowed, err
}

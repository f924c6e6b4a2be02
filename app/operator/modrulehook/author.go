package modrulehook

import (
	"context"
	"encoding/json"

	authenticationv1 "k8s.io/api/authentication/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"dragnet/api/v1beta1"
	"dragnet/controllers/rights"
	"dragnet/controllers/rules"
	"dragnet/core/doc"
	"dragnet/core/kube"
)

// author returns whom to record: the user who writes the rule. The exception is a restore from a backup, which must not
// give its own rights to every rule. So a user who may impersonate anyone can bring an author along.
func (v Validator) author(ctx context.Context, user authenticationv1.UserInfo, given, before string) (string, error) {
	own, err := json.Marshal(user)
	var other authenticationv1.UserInfo
	if err != nil || given == before || given == string(own) || json.Unmarshal([]byte(given), &other) != nil || other.Username == "" {
		return string(own), err
	}
	for _, resource := range []string{"users", "groups"} {
		held, err := v.Rights.Holds(ctx, user, rights.Right{Verb: "impersonate", Resource: kube.Resource{Name: resource}})
		if !held {
			return string(own), err
		}
	}
	return given, nil
}

// withAuthor admits a rule with that text in the annotation. If it is empty, the rule has none.
func (v Validator) withAuthor(stored *rules.Stored, author string) admission.Response {
	path := doc.Pointer{"metadata", "annotations", v1beta1.AuthorAnnotation}
	switch {
	case stored.Author() == author:
		return admission.Allowed("")
	case !v.RecordAuthor:
		return admission.Denied("only Dragnet sets " + v1beta1.AuthorAnnotation + ", and another webhook has changed the rule since")
	}
	edit := webhook.JSONPatchOp{Operation: "add", Path: path.String(), Value: author}
	if author == "" {
		edit = webhook.JSONPatchOp{Operation: "remove", Path: path.String()}
	} else if stored.Annotations == nil {
		edit.Path, edit.Value = path[:2].String(), map[string]string{v1beta1.AuthorAnnotation: author}
	}
	return admission.Patched("", edit)
}

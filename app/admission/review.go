package admission

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/go-faster/jx"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/guard"
)

// review is what an AdmissionReview asks.
type review struct {
	apiVersion, uid string
	request         engine.Request
}

// seldomRead names the bulky parts of a review that most requests never look at.
func seldomRead(parent, key string) bool {
	switch parent {
	case "metadata":
		return key == "managedFields"
	case "request":
		return key == "userInfo" || key == "kind" || key == "requestKind" || key == "requestResource" || key == "resource"
	case "oldObject":
		return key != "metadata"
	}
	return false
}

func readReview(v *doc.Value) (review, error) {
	request := v.Get("request")
	r := review{
		apiVersion: v.Get("apiVersion").Text(),
		uid:        request.Get("uid").Text(),
		request: engine.Request{
			Operation:    v1beta1.Operation(request.Get("operation").Text()),
			Namespace:    request.Get("namespace").Text(),
			Object:       request.Get("object"),
			OldObject:    request.Get("oldObject"),
			UserInfo:     request.Get("userInfo"),
			FieldManager: request.Get("options", "fieldManager").Text(),
			SubResource:  request.Get("subResource").Text(),
			DryRun:       request.Get("dryRun").IsTrue(),
		},
	}
	subject := "object"
	switch r.request.Operation {
	case v1beta1.Delete:
		subject, r.request.Object = "oldObject", nil
	case v1beta1.Create, v1beta1.Update, "CONNECT":
	default:
		subject = ""
	}
	switch object := request.Get(subject); {
	case r.apiVersion != "admission.k8s.io/v1" && r.apiVersion != "admission.k8s.io/v1beta1":
		return r, errors.New("apiVersion must be admission.k8s.io/v1 or admission.k8s.io/v1beta1")
	case request.Kind() != doc.Object:
		return r, fmt.Errorf("request must be a map, not %s", request.Kind())
	case r.uid == "":
		return r, errors.New("request.uid is missing")
	case subject == "":
		return r, errors.New("request.operation must be CREATE, UPDATE, DELETE or CONNECT")
	case object.Kind() != doc.Object:
		return r, fmt.Errorf("request.%s must be a map, not %s", subject, object.Kind())
	default:
		// A request about a Namespace carries its name as the namespace.
		if group, kind := guard.GroupKind(object); group == "" && kind == "Namespace" {
			r.request.Namespace = ""
		}
	}
	return r, nil
}

// respond writes the answer to x.answer.
func (x *exchange) respond(result *engine.Result) {
	w := jx.Writer{Buf: x.answer[:0]}
	w.RawStr(`{"apiVersion":`)
	w.Str(x.review.apiVersion)
	w.RawStr(`,"kind":"AdmissionReview","response":{"uid":`)
	w.Str(x.review.uid)
	if denial := result.Denial(); denial != "" {
		w.RawStr(`,"allowed":false,"status":{"status":"Failure","reason":"Forbidden","code":`)
		w.Int(http.StatusForbidden)
		w.RawStr(`,"message":`)
		w.Str(denial)
		w.ObjEnd()
	} else if w.RawStr(`,"allowed":true`); len(result.Patch) > 0 {
		x.patch = result.Patch.AppendJSON(x.patch[:0])
		w.RawStr(`,"patchType":"JSONPatch","patch":`)
		w.Base64(x.patch)
	}
	if len(result.Warnings) > 0 {
		w.RawStr(`,"warnings":[`)
		for i, warning := range result.Warnings {
			if i > 0 {
				w.Comma()
			}
			w.Str(warning)
		}
		w.ArrEnd()
	}
	w.RawStr(`}}`)
	x.answer = w.Buf
}

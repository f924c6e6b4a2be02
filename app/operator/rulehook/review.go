package rulehook

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-faster/jx"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/redact"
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
		return key == "userInfo" || key == "kind" || key == "requestKind" || key == "requestResource"
	case "data", "binaryData", "annotations":
		return true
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
			Name:         request.Get("name").Text(),
			Object:       request.Get("object"),
			OldObject:    request.Get("oldObject"),
			UserInfo:     request.Get("userInfo"),
			FieldManager: request.Get("options", "fieldManager").Text(),
			Resource: kube.Resource{
				Group: request.Get("resource", "group").Text(), Name: request.Get("resource", "resource").Text(),
				Subresource: request.Get("subResource").Text(),
			},
			Version: request.Get("resource", "version").Text(),
			DryRun:  request.Get("dryRun").IsTrue(),
		},
	}
	subject := "object"
	switch r.request.Operation {
	case v1beta1.Delete:
		subject, r.request.Object = "oldObject", nil
	case v1beta1.Create, v1beta1.Update, v1beta1.Connect:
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
		if kube.KindOf(object).GroupKind() == kube.NamespaceKind {
			r.request.Namespace = ""
		}
	}
	return r, nil
}

// describeObject is for warnings, as kubectl drops one that it has printed before, even for another object. It says the
// same in both phases, although only the second sees a generated name, so that the API server drops that repeat.
func (r *review) describeObject() string {
	const maxLength = 400
	req := &r.request
	object := cmp.Or(req.Object, req.OldObject)
	name := cmp.Or(req.Name, object.Get("metadata", "name").Text())
	if prefix := object.Get("metadata", "generateName").Text(); prefix != "" && req.Name == "" && req.Operation == v1beta1.Create {
		name = prefix + "*"
	}
	if req.Namespace != "" {
		name = req.Namespace + "/" + name
	}
	return redact.Line(object.Get("kind").Text()+" "+name, maxLength)
}

// respond writes the answer to x.answer. code is the status of a denial.
func (x *exchange) respond(result *engine.Result, code int) {
	w := jx.Writer{Buf: x.answer[:0]}
	w.RawStr(`{"apiVersion":`)
	w.Str(x.review.apiVersion)
	w.RawStr(`,"kind":"AdmissionReview","response":{"uid":`)
	w.Str(x.review.uid)
	if denial := result.Denial(); denial != "" {
		w.RawStr(`,"allowed":false,"status":{"status":"Failure","reason":`)
		w.Str(strings.ReplaceAll(http.StatusText(code), " ", ""))
		w.RawStr(`,"code":`)
		w.Int(code)
		w.RawStr(`,"message":`)
		w.Str(denial)
		w.ObjEnd()
	} else if len(result.Patch) == 0 {
		w.RawStr(`,"allowed":true`)
	} else {
		x.scratch = result.Patch.AppendJSON(x.scratch[:0])
		w.RawStr(`,"allowed":true,"patchType":"JSONPatch","patch":`)
		w.Base64(x.scratch)
	}
	if len(result.Warnings) > 0 {
		w.RawStr(`,"warnings":[`)
		object := x.review.describeObject()
		for i, warning := range result.Warnings {
			if i > 0 {
				w.Comma()
			}
			w.Str(warning + " (" + object + ")")
		}
		w.ArrEnd()
	}
	x.writeAudit(&w, result.Outcomes)
	w.RawStr(`}}`)
	x.answer = w.Buf
}

// auditKeys are few and fixed, as a key must be a short name. Their values list rules.
var auditKeys = [...]struct {
	key    string
	status engine.Status
}{
	{"patched", engine.Patched}, {"rejected", engine.Rejected}, {"failed", engine.Failed},
	{"would-patch", engine.WouldPatch}, {"would-reject", engine.WouldReject},
}

// maxAudit keeps an audit event small when hundreds of rules act.
const maxAudit = 2048

func (x *exchange) writeAudit(w *jx.Writer, outcomes []engine.Outcome) {
	opening := `,"auditAnnotations":{`
	for _, audit := range auditKeys {
		x.scratch = x.scratch[:0]
		for i := range outcomes {
			if outcomes[i].Status != audit.status {
				continue
			}
			if len(x.scratch) > maxAudit {
				x.scratch = append(x.scratch, ",..."...)
				break
			}
			x.scratch = append(append(x.scratch, ','), outcomes[i].ID...)
			if audit.status == engine.WouldPatch {
				x.scratch = fmt.Appendf(x.scratch, " (%s)", redact.Shorten(outcomes[i].Reason, 500))
			}
		}
		if len(x.scratch) > 0 {
			w.RawStr(opening)
			w.FieldStart(audit.key)
			w.ByteStr(x.scratch[1:])
			opening = ","
		}
	}
	if opening == "," {
		w.ObjEnd()
	}
}

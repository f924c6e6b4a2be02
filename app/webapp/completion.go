package webapp

import (
	"net/http"

	"dragnet/app/manifest"
	"dragnet/app/webapp/complete"
	"dragnet/core/doc"
)

// completePath takes the request of textPath, with modRules cut off at the cursor.
const completePath = "/v1/complete"

func (s *Server) complete(j *job) {
	r := s.beginTexts(j)
	if r == nil {
		return
	}
	if r.problems.errors > 0 { // in the fields of the request
		r.refused()
		return
	}
	var objects []*doc.Value
	r.eachObject("resourceManifest", func(o *manifest.Object) { objects = append(objects, o.Value) })
	if r.refusal != nil {
		r.refused()
		return
	}
	// An object that is half written is no reason to offer no fields or functions.
	object := doc.NewList(objects...).At(max(r.selected(len(objects)), 0))
	j.c.PureJSON(http.StatusOK, complete.At(r.given["modRules"].Text(), object))
}

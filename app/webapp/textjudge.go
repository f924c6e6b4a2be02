package webapp

import (
	"errors"
	"fmt"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/core/doc"
	"dragnet/core/lint"
	"dragnet/core/redact"
	"dragnet/core/rule"
	"dragnet/core/simulate"
)

// maxName is above what an API server takes for a kind, a namespace and a name together.
const maxName = 400

// verdict says in short what became of one object.
type verdict struct {
	Object     string `json:"object"`
	Line       int    `json:"line"`
	Rejections int    `json:"rejections"`
	Changes    int    `json:"changes"`
	Generated  int    `json:"generated"`
	Warnings   int    `json:"warnings"`
}

func verdictOn(o *manifest.Object, v *simulate.Verdict) verdict {
	return verdict{redact.Shorten(o.String(), maxName), o.Place("").Line, len(v.Rejections), len(v.Patch), len(v.Generated), len(v.Warnings)}
}

// judge admits every object as dragnet apply does, and traces one: that which the request selects, or else the first that is
// rejected, or else the first. The results are valid only if it has added no error to the problems.
func (r *textRequest) judge() (verdicts []verdict, selected int, traced *simulate.Verdict) {
	batch, err := r.batch()
	if err != nil {
		r.problem("resourceManifest", "%v", err)
		return nil, 0, nil
	}
	verdicts = make([]verdict, len(r.manifests))
	admit := func(i int) (v *simulate.Verdict) {
		o := r.manifests[i]
		if len(verdicts) == 1 && len(r.old) == 1 { // they belong together, whatever their names
			v, err = batch.Admit(r.job.ctx, r.admission)
		} else {
			v, err = batch.Judge(r.job.ctx, o.Value)
		}
		if _, missing := errors.AsType[*rule.MissingError](err); missing {
			err = fmt.Errorf("%w: add it to the other objects", err)
		}
		if err != nil {
			r.problems.addError("resourceManifest", o.Error("", err))
			return nil
		}
		verdicts[i] = verdictOn(o, v)
		return v
	}
	for i := 0; i < len(verdicts) && len(verdicts) > 1 && r.job.ctx.Err() == nil && !r.problems.full(lint.Error); i++ {
		admit(i)
	}
	if r.problems.errors > 0 {
		return nil, 0, nil
	}
	selected = r.selected(len(verdicts))
	if selected < 0 {
		selected = max(slices.IndexFunc(verdicts, func(v verdict) bool { return v.Rejections > 0 }), 0)
	}
	batch.Trace = true
	return verdicts, selected, admit(selected)
}

func (r *textRequest) batch() (offline.Batch, error) {
	batch := offline.Batch{
		Pipeline: r.pipeline, Operation: r.admission.Operation, User: r.admission.User,
		Objects: append(r.rules.Objects(), r.objects...), MaxSharedSize: maxSharedSize,
	}
	batch.Rules, batch.Trace = r.rules.Snapshot(), false
	if batch.Operation == v1beta1.Update {
		batch.OldObjects = r.old
	}
	values := make([]*doc.Value, len(r.manifests))
	for i, o := range r.manifests {
		values[i] = o.Value
	}
	return batch.Among(r.job.ctx, values)
}

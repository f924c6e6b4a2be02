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

// judge admits every object as dragnet apply does, and traces one: that which the request selects, or else the first that is
// rejected, or else the first. The results are valid only if it has added no error to the problems.
func (r *textRequest) judge() (verdicts []verdict, selected int, traced *simulate.Verdict) {
	batch, err := r.batch()
	if err != nil {
		r.problem("resourceManifest", "%v", err)
		return nil, 0, nil
	}
	verdicts = make([]verdict, len(r.manifests))
	if len(verdicts) > 1 {
		r.judgeAll(batch, verdicts)
	}
	if r.problems.errors > 0 {
		return nil, 0, nil
	}
	selected = r.selected(len(verdicts))
	if selected < 0 {
		selected = max(slices.IndexFunc(verdicts, func(v verdict) bool { return v.Rejections > 0 }), 0)
	}
	batch.Trace = true
	traced, verdicts[selected] = r.admit(batch, r.manifests[selected])
	return verdicts, selected, traced
}

// judgeAll fills in verdicts, and warns of generated objects that collide.
func (r *textRequest) judgeAll(batch offline.Batch, verdicts []verdict) {
	var generated []simulate.Generated
	size := 0
	for i := 0; i < len(verdicts) && r.job.ctx.Err() == nil && !r.problems.full(lint.Error); i++ {
		var v *simulate.Verdict
		v, verdicts[i] = r.admit(batch, r.manifests[i])
		if v == nil {
			continue
		}
		generated = append(generated, v.Others)
		size += doc.NewList(v.Generated...).Size()
		if size > maxKeptSize {
			r.problem("resourceManifest", "the generated objects are larger than the limit of %d MiB", maxKeptSize>>20)
			return
		}
	}
	_, warnings := simulate.CollectGenerated(generated)
	for _, warning := range warnings {
		r.problems.add(lint.Warning, manifest.Place{File: "resourceManifest"}, warning)
	}
}

// admit returns nil if it has added an error to the problems.
func (r *textRequest) admit(batch offline.Batch, o *manifest.Object) (v *simulate.Verdict, summary verdict) {
	var err error
	if len(r.manifests) == 1 && len(r.old) == 1 { // they belong together, whatever their names
		v, err = batch.Admit(r.job.ctx, r.admission)
	} else {
		v, err = batch.Judge(r.job.ctx, o.Value)
	}
	if _, missing := errors.AsType[*rule.MissingError](err); missing {
		err = fmt.Errorf("%w: add it to the other objects", err)
	}
	if err != nil {
		r.problems.addError("resourceManifest", o.Error("", err))
		return nil, verdict{}
	}
	return v, verdict{
		Object: redact.Shorten(o.String(), maxName), Line: o.Place("").Line,
		Rejections: len(v.Rejections), Changes: len(v.Patch), Generated: len(v.Generated), Warnings: len(v.Warnings),
	}
}

func (r *textRequest) batch() (offline.Batch, error) {
	batch := offline.Batch{
		Pipeline: r.pipeline, Operation: r.admission.Operation, User: r.admission.User,
		Objects: append(r.rules.Objects(), r.objects...), MaxSharedSize: maxKeptSize,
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

// Package stable keeps the random and clock values of a manifest once they have been written, while all else in it
// follows the rule.
//
// No value is stored anywhere but in its own field, as it may be a password. The manifest is rendered with several
// fixed placeholders for the clock and the random functions. The fields that differ are its variable ones (field.go),
// and what they hold then is a fingerprint of their template and its other inputs. A mark on the object (mark.go)
// lists them. A field whose fingerprint is as listed keeps its value. Any other is rendered again, at the time when it
// first was, and with the results of random functions that can be read back out of the object (draws.go).
package stable

import (
	"fmt"
	"time"

	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lang/render"
)

// Render renders one manifest at a time, with draw in place of the random functions.
type Render func(now time.Time, draw render.Draw) (*doc.Value, error)

// Written finds what a rule has written, or is about to. The most trusted object comes first.
type Written interface {
	// Named returns the versions of the object that a manifest names.
	Named(manifest *doc.Value) []*doc.Value
	// OfKind returns the objects of a manifest's kind that are there for the same target.
	OfKind(manifest *doc.Value) []*doc.Value
}

// Keeper works on the manifests of one rule for one target.
type Keeper struct {
	// Annotation is the key of the rule's mark.
	Annotation string
	Written    Written
	Now        time.Time

	// variableNames counts the manifests so far by the fingerprint of their name.
	variableNames map[string]int
}

// placeholderTimes differ in every part. As with render.Call.Placeholder, they must not change.
var placeholderTimes = [render.Placeholders]time.Time{
	time.Date(2001, 2, 3, 4, 5, 6, 111111111, time.UTC),
	time.Date(2098, 11, 24, 21, 48, 57, 888888888, time.UTC),
	time.Date(2050, 6, 15, 12, 31, 20, 555555555, time.UTC),
}

// manifest is the work on one.
type manifest struct {
	render Render
	// samples holds it with each of the placeholders, and calls the calls of random functions in each.
	samples []*doc.Value
	calls   [render.Placeholders][]render.Call
	fields  []*field
}

// Keep returns fresh, which came from renderAgain, with the values that were written before, and with the mark.
func (k *Keeper) Keep(fresh *doc.Value, renderAgain Render) (*doc.Value, error) {
	m := &manifest{render: func(now time.Time, draw render.Draw) (*doc.Value, error) {
		object, err := renderAgain(now, draw)
		return kube.WithoutStringData(object), err
	}}
	if err := m.findFields(); err != nil || len(m.fields) == 0 {
		return fresh, err
	}
	fresh = kube.WithoutStringData(fresh)
	next := mark{Name: k.variableName(m.samples)}
	earlier := k.earlierVersions(fresh, next.Name)
	for _, f := range m.fields {
		f.recall(earlier, k.Now)
		if len(earlier) == 1 && earlier[0].mark.Fields == nil {
			f.keepIfAlike(earlier[0].object, fresh, m.samples)
		}
	}
	if err := m.renderChangedFields(); err != nil {
		return nil, err
	}
	for _, f := range m.fields {
		fresh = f.setIn(fresh)
		next.Fields = append(next.Fields, f.record)
	}
	return next.on(fresh, k.Annotation), nil
}

func (m *manifest) findFields() error {
	for i, now := range placeholderTimes {
		sample, err := m.render(now, func(call render.Call, _ func() any) any {
			m.calls[i] = append(m.calls[i], call)
			return call.Placeholder(i)
		})
		if err != nil {
			return fmt.Errorf("the template fails for some random values or times: %w", err)
		}
		m.samples = append(m.samples, sample)
	}
	m.fields = variableFields(nil, m.samples)
	return nil
}

// variableName returns what stands for the name of a manifest if that is random or has the time in it, or else "".
func (k *Keeper) variableName(samples []*doc.Value) string {
	names := make([]*doc.Value, len(samples))
	for i, sample := range samples {
		names[i] = doc.NewList(sample.Get("kind"), sample.Get("metadata", "name"), sample.Get("metadata", "namespace"))
	}
	if allEqual(names) {
		return ""
	}
	if k.variableNames == nil {
		k.variableNames = map[string]int{}
	}
	name := fingerprint(names)
	k.variableNames[name]++
	return fmt.Sprint(name, "-", k.variableNames[name])
}

func (k *Keeper) earlierVersions(fresh *doc.Value, variableName string) (versions []version) {
	var objects []*doc.Value
	if variableName == "" {
		objects = k.Written.Named(fresh)
	} else {
		for _, object := range k.Written.OfKind(fresh) {
			if versionOf(object, k.Annotation).mark.Name == variableName {
				objects = k.Written.Named(object)
				break
			}
		}
	}
	for _, object := range objects {
		versions = append(versions, versionOf(object, k.Annotation))
	}
	return versions
}

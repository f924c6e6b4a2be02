// Package importer reads and writes the files of `dragnet import`.
package importer

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
	"dragnet/core/convert"
	"dragnet/core/doc"
)

// Sources is the objects to convert, and where each is from.
type Sources struct {
	Objects []*doc.Value
	// inFiles is empty for a cluster.
	inFiles map[*doc.Value]*manifest.Object
}

// FromFiles parses files. It passes over the documents that are no Kubernetes objects, such as the values of a test.
func FromFiles(files []*manifest.File) (*Sources, error) {
	s := &Sources{inFiles: map[*doc.Value]*manifest.Object{}}
	var errs []error
	for _, document := range manifest.Documents(files) {
		parsed, err := document.Parse()
		if err != nil {
			// A document with a spec is a policy that lacks its kind, or may hold one.
			data, dataErr := document.ParseData()
			if dataErr != nil || data.Value.Kind() != doc.Object || data.Value.Get("spec") != nil || data.Value.Get("items") != nil {
				errs = append(errs, err)
			}
			continue
		}
		for _, object := range parsed.Objects {
			// The folders of a test suite often hold copies of the policy.
			if !slices.ContainsFunc(s.Objects, func(other *doc.Value) bool { return isCopy(other, object.Value) }) {
				s.Objects, s.inFiles[object.Value] = append(s.Objects, object.Value), object
			}
		}
	}
	return s, errors.Join(errs...)
}

func isCopy(a, b *doc.Value) bool {
	return doc.Equal(a.Get("metadata", "name"), b.Get("metadata", "name")) && doc.Equal(a, b)
}

// FromCluster leaves out Dragnet's own admission policies. So it does those that Kyverno and Gatekeeper generate from theirs,
// which are converted instead.
func FromCluster(objects []*doc.Value) *Sources {
	return &Sources{Objects: slices.DeleteFunc(objects, func(object *doc.Value) bool {
		if object.Get("metadata", "labels", "app.kubernetes.io/name").Text() == v1beta1.InstallationName {
			return true
		}
		return slices.ContainsFunc(object.Get("metadata", "ownerReferences").Members(), func(owner doc.Member) bool {
			group, _, _ := strings.Cut(owner.Value.Get("apiVersion").Text(), "/")
			return strings.HasPrefix(object.Get("apiVersion").Text(), "admissionregistration.k8s.io/") &&
				convert.IsSource(group, owner.Value.Get("kind").Text())
		})
	})}
}

func nameOf(object *doc.Value) string {
	metadata := object.Get("metadata")
	return object.Get("kind").Text() + " " + strings.TrimPrefix(metadata.Get("namespace").Text()+"/"+metadata.Get("name").Text(), "/")
}

// Describe says in one line where and why a policy was refused.
func (s *Sources) Describe(p *convert.Policy) string {
	r := p.Refusal
	text := nameOf(p.Source) + " is left out: "
	if r.Object != p.Source {
		text += "in " + nameOf(r.Object) + ", "
	}
	if object := s.inFiles[r.Object]; object != nil {
		return fmt.Sprintf("%s: %s%v", object.Place(r.Field), text, r)
	}
	return text + r.Error()
}

// folderOf returns that of the file which holds an object, or "".
func (s *Sources) folderOf(object *doc.Value) string {
	if s.inFiles[object] == nil {
		return ""
	}
	return filepath.Dir(s.inFiles[object].Place("").File)
}

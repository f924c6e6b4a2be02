package simulate

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/image"
	"dragnet/core/kube"
	"dragnet/core/kube/schema"
	"dragnet/core/rule"
)

// imageAnswerKind is that of the given objects which stand in for registries. No cluster serves it.
var imageAnswerKind = v1beta1.GroupVersion.WithKind("ImageAnswer").GroupKind()

// imageAnswerFormat names the fields of an ImageAnswer and their types. Its metadata.name is the image.
type imageAnswerFormat struct {
	APIVersion  string     `json:"apiVersion"`
	Kind        string     `json:"kind"`
	Metadata    *doc.Value `json:"metadata"`
	Digest      string     `json:"digest"`
	Missing     bool       `json:"missing"`
	Unreachable bool       `json:"unreachable"`
	Signatures  []struct {
		PublicKey string `json:"publicKey"`
		Issuer    string `json:"issuer"`
		Subject   string `json:"subject"`
	} `json:"signatures"`
	Attestations []struct {
		PublicKey     string     `json:"publicKey"`
		Issuer        string     `json:"issuer"`
		Subject       string     `json:"subject"`
		PredicateType string     `json:"predicateType"`
		Predicate     *doc.Value `json:"predicate"`
	} `json:"attestations"`
}

var imageAnswerType = sync.OnceValue(func() *schema.Type { return schema.For(reflect.TypeFor[imageAnswerFormat]()) })

// CheckImageAnswer returns what is wrong with a given object, if that is an ImageAnswer.
func CheckImageAnswer(object *doc.Value) field.ErrorList {
	if kube.KindOf(object).GroupKind() != imageAnswerKind {
		return nil
	}
	if errs := rule.CheckFields(object, imageAnswerType()); errs != nil {
		return errs
	}
	_, _, errs := readImageAnswer(object)
	return errs
}

func readImageAnswer(object *doc.Value) (ref image.Ref, answer *image.Answer, errs field.ErrorList) {
	name := object.Get("metadata", "name").Text()
	ref, valid := image.Parse(name)
	answer = &image.Answer{Digest: cmp.Or(ref.Digest, object.Get("digest").Text())}
	_, hasDigest := image.Parse(ref.Name() + "@" + answer.Digest)
	switch {
	case !valid:
		errs = append(errs, field.Invalid(field.NewPath("metadata", "name"), name, "must be an image, such as registry.example.com/web:1"))
	case object.Get("unreachable").IsTrue():
		answer.Err = errors.New("the registry cannot be reached")
	case object.Get("missing").IsTrue():
		answer.Refusal = image.NotFound
	case !hasDigest:
		errs = append(errs, field.Invalid(field.NewPath("digest"), answer.Digest,
			"must be sha256: and 64 hexadecimal digits, unless missing or unreachable is set"))
	}
	for _, list := range []string{"signatures", "attestations"} {
		for i, m := range object.Get(list).Members() {
			signed, err := readSigned(m.Value, ref.Name(), answer.Digest)
			if err == nil && list == "attestations" && signed.PredicateType == "" {
				err = errors.New("an attestation needs a predicateType")
			}
			if err != nil {
				errs = append(errs, field.Invalid(field.NewPath(list).Index(i), field.OmitValueType{}, err.Error()))
			}
			answer.Signed = append(answer.Signed, signed)
		}
	}
	return ref, answer, errs
}

func readSigned(v *doc.Value, name, digest string) (s image.Signed, err error) {
	s.By = image.Identity{Issuer: v.Get("issuer").Text(), Subject: v.Get("subject").Text()}
	s.PredicateType = v.Get("predicateType").Text()
	algorithm, hash := image.SplitDigest(digest)
	subject := doc.NewObject().With("name", doc.NewString(name)).With("digest", doc.NewObject().With(algorithm, doc.NewString(hash)))
	s.Statement = doc.NewObject().With("_type", doc.NewString("https://in-toto.io/Statement/v1")).With("subject", doc.NewList(subject)).
		With("predicateType", doc.NewString(s.PredicateType)).With("predicate", cmp.Or(v.Get("predicate"), doc.NewObject()))
	switch key := v.Get("publicKey").Text(); {
	case key != "" && s.By == image.Identity{}:
		s.By.Key, err = image.ParseKey(key)
	case key != "" || s.By.Issuer == "" || s.By.Subject == "":
		err = errors.New("needs either publicKey, or issuer and subject")
	}
	return s, err
}

// givenImages holds the answers of ImageAnswers, each under its tag and under its digest.
type givenImages map[image.Ref]*image.Answer

// add keeps the later of two answers for one image.
func (g givenImages) add(object *doc.Value) {
	ref, answer, errs := readImageAnswer(object)
	if errs != nil {
		return // whoever read the object has reported them
	}
	if ref.Tag != "" {
		g[image.Ref{Registry: ref.Registry, Repository: ref.Repository, Tag: ref.Tag}] = answer
	}
	g[image.Ref{Registry: ref.Registry, Repository: ref.Repository, Digest: answer.Digest}] = answer
}

func (g givenImages) get(ref image.Ref) *image.Answer {
	if ref.Digest != "" {
		ref.Tag = ""
	}
	return g[ref]
}

// images is an engine.Images that asks the registries only for what was not given.
type images struct {
	given givenImages
	// registries may be nil.
	registries engine.Images
}

func (i images) Cached(q image.Query) *image.Answer {
	if i.registries == nil || i.given.get(q.Ref) != nil {
		return nil
	}
	return i.registries.Cached(q)
}

func (i images) Fetch(ctx context.Context, queries []image.Query) []*image.Answer {
	answers := make([]*image.Answer, len(queries))
	var others []image.Query
	var places []int
	for at, q := range queries {
		answers[at] = i.given.get(q.Ref)
		if answers[at] == nil {
			answers[at] = engine.MissingImage(q.Ref)
			others, places = append(others, q), append(places, at)
		}
	}
	if i.registries != nil {
		for j, answer := range i.registries.Fetch(ctx, others) {
			answers[places[j]] = answer
		}
	}
	return answers
}

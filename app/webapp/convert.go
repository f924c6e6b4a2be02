package webapp

import (
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"dragnet/app/manifest"
	"dragnet/core/convert"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lint"
	"dragnet/core/redact"
	"dragnet/samples"
)

// convertPath takes the request of textPath, and turns the policies of other engines in modRules into ModRules.
const convertPath = "/v1/convert"

// maxPolicies bounds the compiled rules of a conversion. dragnet import has no limit.
const maxPolicies = 200

type conversion struct {
	Rules    string   `json:"modRules"`
	Policies int      `json:"policies"`
	LeftOut  []string `json:"leftOut"`
}

func isPolicy(o *manifest.Object) bool {
	kind := kube.KindOf(o.Value)
	return convert.IsSource(kind.Group, kind.Kind)
}

func (s *Server) convert(j *job) {
	r := s.beginTexts(j)
	if r == nil {
		return
	}
	var values []*doc.Value
	var documents []string // of the answer
	sources := map[*doc.Value]*manifest.Object{}
	r.eachDocument("modRules", func(document *manifest.Document, objects []*manifest.Object) {
		for _, o := range objects {
			values = append(values, o.Value)
			if isPolicy(o) {
				sources[o.Value] = o
			}
		}
		documents = append(documents, withoutPolicies(document, objects)...)
	})
	if len(sources) > maxPolicies {
		r.problem("modRules", "there are more than %d policies: use dragnet import", maxPolicies)
	}
	if r.refused() {
		return
	}
	j.takeTurn(s.answering)
	if j.timedOut() {
		return
	}
	library, _ := fs.Sub(samples.Library, "library") // the name is valid
	policies := convert.Convert(values, convert.Options{
		SystemNamespace: s.settings.SystemNamespace, Namespace: r.pipeline.Namespace, Library: library,
	})
	r.answerConversion(policies, sources, documents)
}

// withoutPolicies returns the document as it was written or, if it has a policy, its other objects.
func withoutPolicies(document *manifest.Document, objects []*manifest.Object) (texts []string) {
	if len(objects) > 0 && !slices.ContainsFunc(objects, isPolicy) {
		return []string{strings.TrimRight(string(document.Text), "\n") + "\n"}
	}
	for _, o := range objects {
		if !isPolicy(o) {
			texts = append(texts, string(o.Value.JSON())+"\n")
		}
	}
	return texts
}

// answerConversion begins the text with a comment for each policy that is left out. If all are, that is an error.
func (r *textRequest) answerConversion(policies []*convert.Policy, sources map[*doc.Value]*manifest.Object, documents []string) {
	answer := conversion{Policies: len(policies), LeftOut: []string{}}
	var converted []*convert.Policy
	var comments string
	for _, p := range policies {
		if p.Refusal == nil {
			converted, documents = append(converted, p), append(documents, string(p.YAML()))
			continue
		}
		reason := redact.Line(fmt.Sprintf("%s is left out: %v", sources[p.Source], p.Refusal), maxMessage)
		reason = strings.Join(strings.Fields(reason), " ") // YAML has more line breaks than \n
		answer.LeftOut, comments = append(answer.LeftOut, reason), comments+"# "+reason+"\n"
		place := sources[p.Source].Place("")
		if culprit := sources[p.Refusal.Object]; culprit != nil {
			place = culprit.Place(p.Refusal.Field)
		}
		r.problems.add(lint.Error, place, reason)
	}
	if len(policies) == 0 {
		r.problem("modRules", "no policy found")
	}
	if len(converted) == 0 {
		r.refused()
		return
	}
	if len(convert.Roles(converted)) > 0 {
		comments += "# In a cluster these rules also need ClusterRoles, which dragnet import prints.\n"
	}
	answer.Rules = comments + strings.Join(documents, "---\n")
	r.job.c.PureJSON(http.StatusOK, answer)
}

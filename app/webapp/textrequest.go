package webapp

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"strconv"

	"github.com/gin-gonic/gin"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/api/v1beta1"
	"dragnet/app/bodylimit"
	"dragnet/app/manifest"
	"dragnet/core/doc"
	"dragnet/core/lint"
	"dragnet/core/rule"
)

// textFields are those of a dry run, with a text in place of each object or list of objects.
var textFields = func() map[string]doc.Kind {
	types := maps.Clone(fields)
	for _, name := range []string{"resourceManifest", "oldResourceManifest", "modRules", "objects"} {
		types[name] = doc.String
	}
	types["selected"] = doc.Number
	return types
}()

// textRequest is a request whose texts are read as the command line reads files.
type textRequest struct {
	*request
	server    *Server
	job       *job
	given     map[string]*doc.Value
	manifests []*manifest.Object
	old       []*doc.Value
	ruleLines map[string]int     // by rule ID
	refusal   *bodylimit.Refusal // set if the texts are beyond the limits
}

// beginTexts refuses the job and returns nil if the body has wrong fields, or is beyond the limits.
func (s *Server) beginTexts(j *job) *textRequest {
	begun, given, err := beginRequest(j.body, textFields, s.settings)
	if err != nil {
		refuse(j.c, http.StatusBadRequest, err.Error())
		return nil
	}
	r := &textRequest{request: begun, server: s, job: j, given: given, ruleLines: map[string]int{}}
	// The limiter saw each text as one value. The room for all is taken at once, because a request that
	// asks for more waits behind newcomers.
	cost := 0
	for _, value := range given {
		cost += textCost(value.Text())
	}
	if !r.reserve(cost) {
		r.refused()
		return nil
	}
	if r.pipeline.KubeModScope {
		r.readNamespace(metav1.NamespaceDefault)
	}
	return r
}

// refused answers the job if it is beyond the limits or has an error.
func (r *textRequest) refused() bool {
	switch {
	case r.refusal != nil:
		refuse(r.job.c, r.refusal.Status, r.refusal.Message)
	case r.job.timedOut():
	case r.problems.errors > 0:
		r.job.c.PureJSON(http.StatusBadRequest, gin.H{"error": r.problems.err().Error(), "problems": r.problems.list})
	default:
		return false
	}
	return true
}

// selected returns the index that the request names, or -1 if that is not one of so many objects.
func (r *textRequest) selected(objects int) int {
	index, err := strconv.Atoi(r.given["selected"].Text())
	if err != nil || index < 0 || index >= objects {
		return -1
	}
	return index
}

func (r *textRequest) readDryRun() {
	r.require("modRules", "no ModRule found", r.readRuleTexts)
	var first *doc.Value
	r.require("resourceManifest", "no object found", func() bool {
		r.eachObject("resourceManifest", func(o *manifest.Object) { r.manifests, first = append(r.manifests, o), cmp.Or(first, o.Value) })
		return first != nil
	})
	before := r.problems.errors
	r.eachObject("oldResourceManifest", func(o *manifest.Object) { r.old = append(r.old, o.Value) })
	if r.given["operation"].Text() == string(v1beta1.Update) && r.old == nil && r.problems.errors == before {
		r.problems.offer(copyObject, manifest.Place{File: "oldResourceManifest"}, "an UPDATE needs the stored object that it replaces")
	}
	r.readOperation(r.given["operation"].Text(), first, doc.NewList(r.old...).At(0))
	r.eachObject("objects", func(o *manifest.Object) {
		stored, err := manifest.Stored([]*manifest.Object{o})
		r.objects = append(r.objects, stored...)
		if err != nil {
			r.problems.addError("objects", err)
		}
	})
}

// require reports a text in which read finds nothing, unless another error says why.
func (r *textRequest) require(field, message string, read func() (found bool)) {
	if before := r.problems.errors; !read() && r.problems.errors == before && r.given[field] != nil {
		r.problem(field, "%s", message)
	}
}

// eachObject visits the objects in the text of a field.
func (r *textRequest) eachObject(field string, visit func(*manifest.Object)) {
	r.eachDocument(field, func(_ *manifest.Document, objects []*manifest.Object) {
		for _, object := range objects {
			visit(object)
		}
	})
}

func (r *textRequest) eachDocument(field string, visit func(*manifest.Document, []*manifest.Object)) {
	file, err := manifest.Split(field, []byte(r.given[field].Text()))
	if err != nil {
		r.problems.addError(field, err)
		return
	}
	for _, document := range file.Documents {
		if r.refusal != nil || r.job.ctx.Err() != nil || r.problems.full(lint.Error) {
			return
		}
		visit(document, r.parse(document))
	}
}

func (r *textRequest) parse(document *manifest.Document) []*manifest.Object {
	mayAlias := bytes.ContainsRune(document.Text, '&') && bytes.ContainsRune(document.Text, '*')
	if mayAlias {
		r.server.expanding.Lock()
		defer r.server.expanding.Unlock()
	}
	parsed, err := document.Parse()
	if err != nil {
		r.problems.addError(document.File.Name, err)
		return nil
	}
	if mayAlias && !r.reserve(valueCost(parsed.Value)-textCost(string(document.Text))) {
		return nil
	}
	return parsed.Objects
}

func (r *textRequest) reserve(values int) bool {
	if values > 0 {
		r.refusal = r.job.reservation.AddValues(r.job.c.Writer, r.job.c.Request, int64(values))
	}
	return r.refusal == nil
}

// readRuleTexts compiles and lints the rules, and reports whether any compiles.
func (r *textRequest) readRuleTexts() bool {
	var rules []*rule.Rule
	var exceptions []*rule.Exception
	var sources, exceptionSources []*manifest.Object
	r.eachObject("modRules", func(o *manifest.Object) {
		if !r.takesRules(r.job.ctx) {
			return
		}
		place := o.Place("")
		if manifest.IsException(o.Value) {
			compiled, faults := r.addException(o.Value, place, "modRules")
			r.report(o, lint.Errors(faults, o.Value))
			if compiled != nil {
				exceptions, exceptionSources = append(exceptions, compiled), append(exceptionSources, o)
			}
			return
		}
		if isPolicy(o) {
			r.problems.offer(convertPolicies, place, fmt.Sprintf("%s runs only once it is converted to ModRules", o))
			return
		}
		if !manifest.IsModRule(o.Value) {
			r.problems.add(lint.Warning, place, fmt.Sprintf("%s: skipped, because it is not a ModRule", o))
			return
		}
		compiled, faults := r.addRule(o.Value, place, "modRules")
		r.report(o, lint.Errors(faults, o.Value))
		if compiled != nil {
			rules, sources, r.ruleLines[compiled.ID()] = append(rules, compiled), append(sources, o), place.Line
		}
	})
	if r.refusal == nil && r.takesRules(r.job.ctx) {
		for i, findings := range lint.Rules(rules, r.rules.SystemNamespace, r.pipeline.Now) {
			r.report(sources[i], findings)
		}
	}
	for i := 0; i < len(exceptions) && r.takesRules(r.job.ctx); i++ {
		r.report(exceptionSources[i], r.rules.LintException(exceptions[i], r.pipeline.Now))
	}
	return len(rules) > 0
}

func (r *textRequest) report(o *manifest.Object, findings []lint.Finding) {
	for _, f := range lint.Without(findings, o.Value.Get("metadata", "annotations", lint.IgnoreAnnotation).Text()) {
		if r.problems.full(f.Severity) {
			return
		}
		message := f.String()
		if f.Check == lint.Invalid {
			message = f.Field + ": " + f.Message
		}
		r.problems.add(f.Severity, o.Point(f.Field, f.Mark.Offset, f.Mark.Text, f.Mark.OnKey).Place, message)
	}
}

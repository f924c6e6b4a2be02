package webapp

import (
	"fmt"
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/app/intake"
	"dragnet/app/manifest"
	"dragnet/core/doc"
	"dragnet/core/lint"
)

// textFields are those of a dry run, with a text in place of each object or list of objects.
var textFields = func() map[string]doc.Kind {
	types := maps.Clone(fields)
	for _, name := range []string{"resourceManifest", "oldResourceManifest", "modRules", "objects"} {
		types[name] = doc.String
	}
	return types
}()

// textRequest is a request whose texts are read as the command line reads files.
type textRequest struct {
	*request
	job       *job
	given     map[string]*doc.Value
	ruleLines map[string]int  // by rule ID
	refusal   *intake.Refusal // set if the texts are beyond the limits
}

// readTexts returns an error only for a body that is no request at all.
func readTexts(j *job, systemNamespace string) (*textRequest, error) {
	begun, given, err := beginRequest(j.body, textFields, systemNamespace)
	if err != nil {
		return nil, err
	}
	r := &textRequest{request: begun, job: j, given: given, ruleLines: map[string]int{}}
	if !r.realScope {
		r.readNamespace(metav1.NamespaceDefault)
	}
	r.require("modRules", "no ModRule found", r.readRuleTexts)
	var object *doc.Value
	r.require("resourceManifest", "no object found", func() bool {
		object = r.onlyObject("resourceManifest")
		return object != nil
	})
	r.readOperation(given["operation"].Text(), object, r.onlyObject("oldResourceManifest"))
	r.eachObject("objects", func(o *manifest.Object) {
		stored, err := manifest.Stored([]*manifest.Object{o})
		if r.objects = append(r.objects, stored...); err != nil {
			r.problems.addError("objects", err)
		}
	})
	return r, nil
}

// require reports a text in which read finds nothing, unless another error says why.
func (r *textRequest) require(field, message string, read func() (found bool)) {
	if before := r.problems.errors; !read() && r.problems.errors == before && r.given[field] != nil {
		r.problem(field, "%s", message)
	}
}

func (r *textRequest) onlyObject(field string) (object *doc.Value) {
	r.eachObject(field, func(o *manifest.Object) {
		if object == nil {
			object = o.Value
			return
		}
		r.problems.add(lint.Error, o.Place(""), fmt.Sprintf("%s: a request is about one object; put the rest among the other objects", o))
	})
	return object
}

// eachObject visits the objects in the text of a field. The gate saw that text as one string, so what
// parsing takes is counted here: before it by the punctuation, and after it for what aliases add.
func (r *textRequest) eachObject(field string, visit func(*manifest.Object)) {
	text := r.given[field].Text()
	if !r.takeRoom(nodesIn(text)) {
		return
	}
	file, err := manifest.Split(field, []byte(text))
	if err != nil {
		r.problems.addError(field, err)
		return
	}
	for _, document := range file.Documents {
		if r.job.ctx.Err() != nil || r.problems.full(lint.Error) {
			return
		}
		parsed, err := document.Parse()
		if err != nil {
			r.problems.addError(field, err)
			continue
		}
		if !r.takeRoom(valuesIn(parsed.Value) + parsed.Value.Size()/bytesPerValue) {
			return
		}
		for _, object := range parsed.Objects {
			visit(object)
		}
	}
}

func (r *textRequest) takeRoom(values int) bool {
	if r.refusal == nil {
		r.refusal = r.job.share.AddValues(r.job.c.Writer, r.job.c.Request, int64(values))
	}
	return r.refusal == nil
}

// bytesPerValue is the memory that the gate's limit on values reckons with.
const bytesPerValue = 100

// nodesIn bounds, in values, the memory of a text's YAML nodes. Each mark of punctuation begins at
// most a key and its value, which take as much as four JSON values.
func nodesIn(text string) (values int) {
	for _, mark := range []string{":", "-", ",", "[", "{", "?"} {
		values += 4 * strings.Count(text, mark)
	}
	return values
}

func valuesIn(v *doc.Value) int {
	count := 1
	for _, member := range v.Members() {
		count += valuesIn(member.Value)
	}
	return count
}

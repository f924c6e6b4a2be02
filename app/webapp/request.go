package webapp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/lint"
	"dragnet/core/rule"
	"dragnet/core/simulate"
)

// dryRunNamespace holds the object and all rules of a request that gives no namespace, as in KubeMod.
const dryRunNamespace = "dryrun-namespace"

// fields are those of a request, with their types. Null stands for a field left out.
var fields = map[string]doc.Kind{
	"resourceManifest":    doc.Object,
	"modRules":            doc.List,
	"operation":           doc.String,
	"oldResourceManifest": doc.Object,
	"userInfo":            doc.Object,
	"objects":             doc.List,
	"namespace":           doc.String,
}

// request is a dry run that is ready to be evaluated.
type request struct {
	admission simulate.Request
	pipeline  simulate.Pipeline
	rules     offline.RuleSet
	objects   []*doc.Value

	weight   int // of the rules so far
	problems problems
}

// readRequest returns an error that lists every problem with its place.
func readRequest(ctx context.Context, data []byte, settings engine.Settings) (*request, error) {
	r, given, err := beginRequest(data, fields, settings)
	if err != nil {
		return nil, err
	}
	r.readOperation(given["operation"].Text(), given["resourceManifest"], given["oldResourceManifest"])
	r.readObjects(given["objects"])
	r.readRules(ctx, given["modRules"])
	return r, r.problems.err()
}

// beginRequest reads the namespace and the user. It returns the fields that are set and have the right type.
func beginRequest(data []byte, types map[string]doc.Kind, settings engine.Settings) (*request, map[string]*doc.Value, error) {
	text, err := manifest.UTF8(data)
	if err != nil {
		return nil, nil, fmt.Errorf("the request is not text: %w", err)
	}
	body, err := doc.Parse(text)
	if err != nil {
		return nil, nil, fmt.Errorf("the request is not valid JSON: %w", err)
	}
	if body.Kind() != doc.Object {
		return nil, nil, errors.New("the request must be a JSON object with resourceManifest and modRules")
	}

	r := &request{rules: offline.RuleSet{SystemNamespace: settings.SystemNamespace}}
	given := r.readFields(body, types)
	r.admission.User = given["userInfo"]
	r.pipeline = simulate.Pipeline{
		Settings: settings, Namespace: dryRunNamespace, KubeModScope: true, Now: time.Now(), Secrets: engine.ShowSecrets, Trace: true,
	}
	r.readNamespace(given["namespace"].Text())
	r.checkUser()
	return r, given, nil
}

func (r *request) problem(place, format string, args ...any) {
	r.problems.add(lint.Error, manifest.Place{File: place}, fmt.Sprintf(format, args...))
}

func (r *request) readFields(body *doc.Value, types map[string]doc.Kind) map[string]*doc.Value {
	given := map[string]*doc.Value{}
	for _, member := range body.Members() {
		switch want, known := types[member.Key]; {
		case !known:
			r.problem(member.Key, "unknown field, expected one of %s", strings.Join(slices.Sorted(maps.Keys(types)), ", "))
		case member.Value.IsSet() && r.expect(member.Key, member.Value, want):
			given[member.Key] = member.Value
		}
	}
	for _, name := range []string{"resourceManifest", "modRules"} {
		if !body.Get(name).IsSet() {
			r.problem(name, "required")
		}
	}
	return given
}

func (r *request) expect(place string, value *doc.Value, kind doc.Kind) bool {
	if value.Kind() != kind {
		r.problem(place, "expected %s, found %s", kind, value.Kind())
	}
	return value.Kind() == kind
}

func (r *request) readNamespace(name string) {
	if name == "" {
		return
	}
	if len(validation.IsDNS1123Label(name)) > 0 {
		r.problem("namespace", "%q is not a valid name for a namespace", name)
		return
	}
	r.pipeline.Namespace, r.pipeline.KubeModScope = name, false
}

func (r *request) readOperation(name string, object, old *doc.Value) {
	operation := cmp.Or(v1beta1.Operation(name), v1beta1.Create)
	r.admission.Operation, r.admission.Object, r.admission.OldObject = operation, object, old
	switch {
	case operation == v1beta1.Create && old != nil:
		r.problem("oldResourceManifest", "a CREATE has no old object: set operation to UPDATE")
	case operation == v1beta1.Delete && old != nil && !doc.Equal(old, object):
		r.problem("oldResourceManifest", "on DELETE the stored object is resourceManifest")
	case operation != v1beta1.Create && operation != v1beta1.Update && operation != v1beta1.Delete:
		r.problem("operation", "%q is not one of CREATE, UPDATE, DELETE", name)
	}
}

func (r *request) checkUser() {
	if r.admission.User == nil {
		return
	}
	decoder := json.NewDecoder(bytes.NewReader(r.admission.User.JSON()))
	decoder.DisallowUnknownFields()
	var mismatch *json.UnmarshalTypeError
	if err := decoder.Decode(new(authenticationv1.UserInfo)); errors.As(err, &mismatch) {
		r.problem("userInfo."+mismatch.Field, "cannot be a JSON %s", mismatch.Value)
	} else if err != nil {
		r.problem("userInfo", "%s", strings.TrimPrefix(err.Error(), "json: "))
	}
}

func (r *request) readObjects(objects *doc.Value) {
	for i := range objects.Len() {
		place, object := fmt.Sprintf("objects[%d]", i), objects.At(i)
		if r.expect(place, object, doc.Object) {
			r.expect(place+".apiVersion", object.Get("apiVersion"), doc.String)
			r.expect(place+".kind", object.Get("kind"), doc.String)
			r.expect(place+".metadata.name", object.Get("metadata", "name"), doc.String)
			for _, fault := range simulate.CheckImageAnswer(object) {
				r.problem(place, "%v", fault)
			}
			r.objects = append(r.objects, object)
		}
	}
}

// ruleIndex is the place of a rule in a request.
type ruleIndex int

func (i ruleIndex) String() string { return fmt.Sprintf("modRules[%d]", int(i)) }

func (r *request) readRules(ctx context.Context, modRules *doc.Value) {
	for i := 0; i < modRules.Len() && r.takesRules(ctx); i++ {
		place, modRule := ruleIndex(i).String(), modRules.At(i)
		if !r.expect(place, modRule, doc.Object) {
			continue
		}
		if name := modRule.Get("metadata", "name").Text(); name != "" {
			place += " (" + name + ")"
		} else { // a rule that is only being tried needs no name
			modRule = modRule.WithPath([]string{"metadata", "name"}, doc.NewString(fmt.Sprint("rule-", i)))
		}
		var faults field.ErrorList
		if manifest.IsException(modRule) {
			_, faults = r.addException(modRule, ruleIndex(i), place)
		} else {
			_, faults = r.addRule(modRule, ruleIndex(i), place)
		}
		for _, fault := range faults {
			r.problem(place, "%v", fault)
		}
	}
}

// takesRules is false once it is no use going on. A rule that fails has taken its time too.
func (r *request) takesRules(ctx context.Context) bool {
	return ctx.Err() == nil && !r.problems.full(lint.Error) && r.weight <= maxWeight
}

// addRule returns the compiled rule, or else its faults. If the rules have become too large, it reports
// that at place and returns neither.
func (r *request) addRule(modRule *doc.Value, origin fmt.Stringer, place string) (*rule.Rule, field.ErrorList) {
	compiled, faults := r.rules.Compile(modRule, r.pipeline.Namespace, r.pipeline.KubeModScope)
	if len(faults) > 0 {
		return nil, faults
	}
	if !r.takesWeight(compiled.Weight, place) {
		return nil, nil
	}
	if faults := r.rules.Add(compiled, origin); len(faults) > 0 {
		return nil, faults
	}
	return compiled, nil
}

// addException is addRule for a ModRuleException.
func (r *request) addException(object *doc.Value, origin fmt.Stringer, place string) (*rule.Exception, field.ErrorList) {
	r.rules.AllAreSystem = r.pipeline.KubeModScope
	compiled, faults := r.rules.CompileException(object, r.pipeline.Namespace, r.pipeline.KubeModScope)
	if len(faults) > 0 || !r.takesWeight(compiled.Weight+len(compiled.Rules), place) {
		return nil, faults
	}
	if faults := r.rules.AddException(compiled, origin); len(faults) > 0 {
		return nil, faults
	}
	return compiled, nil
}

func (r *request) takesWeight(weight int, place string) bool {
	r.weight += weight
	if r.weight > maxWeight {
		r.problem(place, "the rules are too large together: more than %d elements of selects and patterns", maxWeight)
	}
	return r.weight <= maxWeight
}

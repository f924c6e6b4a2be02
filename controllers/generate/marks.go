package generate

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/controllers/generate/fieldset"
	"dragnet/controllers/watch"
	"dragnet/core/doc"
	"dragnet/core/engine"
)

// What a rule has written is recorded on the objects themselves, so that nothing else grows with the cluster.
const (
	// madeLabel is on each generated object, and is what the watches select by.
	madeLabel = "admission.kubemod.io/generated-by"
	// madeAnnotation holds a birth.
	madeAnnotation = "admission.kubemod.io/generated"
	// loanPrefix and the rule's label name the annotation that holds its loan.
	loanPrefix = "admission.kubemod.io/fields-"

	// restoredManager holds the fields that rules have given back.
	restoredManager = watch.OwnManagers + "-restored"
)

// owner is the names under which a rule writes. They follow its namespace and name and not its UID, so that a
// rule that is restored from a backup finds its objects.
type owner struct {
	id, label string
	// maker is the field manager of generated objects, and borrower that of fields on matched ones.
	maker, borrower string
}

func ownerOf(key client.ObjectKey) owner {
	o := owner{id: key.String(), label: digest([]byte(key.String()))}
	// A manager's name has at most 128 bytes.
	name := o.id
	if len(name) > 100 {
		name = o.label
	}
	o.maker, o.borrower = watch.OwnManagers+"/"+name, watch.OwnManagers+"-fields/"+name
	return o
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}

func digestOf(v *doc.Value) string { return digest(v.AppendSortedJSON(nil)) }

// birth says which rule made an object, and for which.
type birth struct {
	Rule string     `json:"rule"`
	For  engine.Ref `json:"for"`
	// As tells the object from a copy of it, which has the same annotation.
	As string `json:"as"`
	// Depth counts the rules in a chain in which each matched what the one before made.
	Depth int `json:"depth"`
	// Digest is that of the manifest.
	Digest string `json:"digest"`
}

func annotation(object *doc.Value, key string) string {
	return object.Get("metadata", "annotations", key).Text()
}

func annotated(object *doc.Value, key string, record any) *doc.Value {
	text, _ := json.Marshal(record) // births and loans hold nothing that could fail
	return object.WithPath([]string{"metadata", "annotations", key}, doc.NewString(string(text)))
}

// birthOf returns a zero birth for an object that no rule made.
func birthOf(object *doc.Value) (b birth) {
	if json.Unmarshal([]byte(annotation(object, madeAnnotation)), &b) != nil || b.As != engine.RefOf(object).String() {
		return birth{}
	}
	return b
}

func (o owner) labels(object *doc.Value) bool {
	return object.Get("metadata", "labels", madeLabel).Text() == o.label
}

// made reports whether the rule made an object, even if someone has since edited the annotation away.
func (o owner) made(object *watch.Object) bool {
	if annotation(object.Value, madeAnnotation) == "" {
		return object.Applied[o.maker] != nil
	}
	return birthOf(object.Value).Rule == o.id
}

// loan lists the fields that a rule has set on an object that it matches.
type loan struct {
	Rule string `json:"rule"`
	// Digest is that of the manifest.
	Digest string     `json:"digest"`
	Fields []borrowed `json:"fields"`
}

type borrowed struct {
	Path fieldset.Path `json:"path"`
	// Earlier is nil if the field did not exist.
	Earlier *doc.Value `json:"earlier,omitempty"`
	// Found is how many steps of the path existed.
	Found int `json:"found"`
}

func (o owner) loanKey() string { return loanPrefix + o.label }

// loanIn returns a zero loan if there is none.
func loanIn(object *doc.Value, key string) (l loan) {
	if json.Unmarshal([]byte(annotation(object, key)), &l) != nil {
		return loan{}
	}
	l.Fields = slices.DeleteFunc(l.Fields, func(f borrowed) bool { return !settable(f.Path) })
	return l
}

// settable reports whether an update can set the field. Whoever may update an object can write its loans too, and
// must not make it pass for another object that way.
func settable(path fieldset.Path) bool {
	if len(path) > 1 && path[0] == "f:metadata" {
		return slices.Contains([]string{"f:labels", "f:annotations", "f:finalizers", "f:ownerReferences"}, path[1])
	}
	return len(path) > 0 && strings.HasPrefix(path[0], "f:") && !slices.Contains([]string{"f:apiVersion", "f:kind", "f:metadata", "f:status"}, path[0])
}

func (l loan) find(path fieldset.Path) int {
	return slices.IndexFunc(l.Fields, func(f borrowed) bool { return slices.Equal(f.Path, path) })
}

// found reports whether the map or list item at path was there before the rule.
func (l loan) found(path fieldset.Path) bool {
	return slices.ContainsFunc(l.Fields, func(f borrowed) bool {
		return f.Found >= len(path) && len(f.Path) >= len(path) && slices.Equal(f.Path[:len(path)], path)
	})
}

// borrows goes by the field set, as a copy of the object has the annotation too.
func (o owner) borrows(object *watch.Object) bool { return object.Applied[o.borrower] != nil }

// asFound returns a matched object without what the rule has done to it, and without the bookkeeping of any
// rule. A rule that saw its own fields could end its own match, and then begin it again.
func (o owner) asFound(object *watch.Object) *doc.Value {
	v := object.Value
	for _, f := range loanIn(v, o.loanKey()).Fields {
		if f.Path.In(object.Applied[o.borrower]) {
			v = f.Path.With(v, f.Earlier)
		}
	}
	for _, m := range v.Get("metadata", "annotations").Members() {
		if m.Key == madeAnnotation || strings.HasPrefix(m.Key, loanPrefix) {
			v = fieldset.Path{"f:metadata", "f:annotations", "f:" + m.Key}.With(v, nil)
		}
	}
	return fieldset.Path{"f:metadata", "f:labels", "f:" + madeLabel}.With(v, nil)
}

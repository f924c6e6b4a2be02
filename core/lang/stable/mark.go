package stable

import (
	"encoding/json"
	"time"

	"dragnet/core/doc"
)

// mark lists the variable fields of an object. Its JSON is stored in clusters, and must stay readable.
type mark struct {
	// Name is set if the object's name is variable; see Keeper.variableName.
	Name   string   `json:"name,omitempty"`
	Fields []record `json:"fields"`
}

// record describes a variable field, and holds nothing of its value.
type record struct {
	Path path `json:"path"`
	// VariableKeys says that the field is those members of the map at Path whose keys vary. Keys lists them.
	VariableKeys bool     `json:"variableKeys,omitempty"`
	Keys         []string `json:"keys,omitempty"`
	Fingerprint  string   `json:"from"`
	// Time is what the clock showed when the field was first rendered.
	Time time.Time `json:"time"`
	// Length is that of the field's text. If that has been edited, Parts may no longer fit.
	Length int    `json:"length"`
	Parts  []part `json:"parts,omitempty"`
}

// part says where in the text of a field the result of a random function stands.
type part struct {
	// Call is a digest of the call, and Line one of what precedes the result on its line.
	Call string `json:"call"`
	Line string `json:"line"`
	// Start and End are zero if the field holds only something that was made of the result.
	Start int `json:"start,omitempty"`
	End   int `json:"end,omitempty"`
}

// version is an object as it was written.
type version struct {
	object *doc.Value
	// mark is zero for an object that has lost it, or is from a release that wrote none.
	mark    mark
	records map[string]record
}

func versionOf(object *doc.Value, annotation string) version {
	v := version{object: object, records: map[string]record{}}
	if json.Unmarshal([]byte(object.Get("metadata", "annotations", annotation).Text()), &v.mark) != nil {
		v.mark = mark{}
	}
	for _, r := range v.mark.Fields {
		v.records[r.id()] = r
	}
	return v
}

func (r record) id() string {
	return doc.NewList(doc.Strings(r.Path...), doc.NewBool(r.VariableKeys)).String()
}

func (m mark) on(object *doc.Value, annotation string) *doc.Value {
	text, _ := json.Marshal(m) // it holds nothing that could fail
	return object.WithPath([]string{"metadata", "annotations", annotation}, doc.NewString(string(text)))
}

package selector

import (
	"strings"

	"dragnet/core/doc"
	"dragnet/core/lang/funcs"
)

// Types is the set of types that a value may have.
type Types uint8

// The types. Undefined stands for null too. NumericText is a string that holds a number or a quantity, and OtherText any other.
const (
	Undefined Types = 1 << iota
	False
	True
	Number
	NumericText
	OtherText
	List
	Map

	Bool    = False | True
	String  = NumericText | OtherText
	Numeric = Number | NumericText
	Scalar  = Bool | Number | String
	AnyType = Undefined | Scalar | List | Map
)

// Shape is what is known of a value without an object: its types and, if it is a list, those of its items.
type Shape struct{ Types, Items Types }

// AnyShape is the shape of a value of which nothing is known.
var AnyShape = Shape{AnyType, AnyType}

// Has reports whether t and other share a type.
func (t Types) Has(other Types) bool { return t&other != 0 }

// String names the types for a message. It mentions Undefined only if that is all.
func (t Types) String() string {
	var names []string
	for _, each := range []struct {
		types Types
		name  string
	}{{Bool, "a boolean"}, {Number, "a number"}, {String, "a string"}, {List, "a list"}, {Map, "a map"}} {
		if t.Has(each.types) {
			names = append(names, each.name)
		}
	}
	switch t &^ Undefined {
	case 0:
		return "undefined"
	case Numeric:
		return "a quantity"
	case Scalar, Scalar | List | Map:
		return "a single value"
	}
	return strings.Join(names, " or ")
}

func (s Shape) or(other Shape) Shape { return Shape{s.Types | other.Types, s.Items | other.Items} }

func shapeOf(v *doc.Value) Shape {
	shape := Shape{Types: TypeOf(v)}
	for _, m := range v.Members() {
		shape.Items |= TypeOf(m.Value)
	}
	if v.Len() == 0 && v.Kind() == doc.List {
		shape.Items = AnyType // an empty list of names is one that has yet to be filled in
	}
	return shape
}

// TypeOf returns the type of a value.
func TypeOf(v *doc.Value) Types {
	switch kind := v.Kind(); {
	case v.IsTrue():
		return True
	case kind == doc.String && funcs.Number(v) != nil:
		return NumericText
	default:
		return [...]Types{
			doc.Absent: Undefined, doc.Null: Undefined, doc.Bool: False, doc.Number: Number, doc.String: OtherText, doc.List: List, doc.Object: Map,
		}[kind]
	}
}

// answers returns the booleans that are possible.
func answers(yes, no bool) (t Types) {
	if yes {
		t |= True
	}
	if no {
		t |= False
	}
	return t
}

// mayHold is the function holds on types.
func (t Types) mayHold() bool { return t.Has(^(Undefined | False)) }

// truth is the function truth on types.
func (t Types) truth() Types { return answers(t.mayHold(), t.Has(^(True | List | Map))) }

func (t Types) negated() Types { return answers(t.Has(False), t.Has(True)) }

package doc

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// NewInt returns an integer.
func NewInt(n int64) *Value { return &Value{kind: Number, text: strconv.FormatInt(n, 10)} }

// NewFloat returns a number, or nil for infinity and NaN, which JSON cannot hold.
func NewFloat(f float64) *Value {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return nil
	}
	// encoding/json switches to an exponent at the same sizes.
	format := byte('f')
	if abs := math.Abs(f); abs >= 1e21 || abs != 0 && abs < 1e-6 {
		format = 'e'
	}
	return &Value{kind: Number, text: strconv.FormatFloat(f, format, -1, 64)}
}

// maxNumberLength bounds the text that is tried as a number, so that comparing with a long string is cheap.
const maxNumberLength = 400

func (v *Value) mayBeNumber() bool {
	kind := v.Kind()
	return (kind == Number || kind == String) && v.text != "" && len(v.text) <= maxNumberLength &&
		strings.IndexByte("+-.0123456789", v.text[0]) >= 0
}

// Int returns the value of an integer, or of a string that holds one.
func (v *Value) Int() (int64, bool) {
	if !v.mayBeNumber() || strings.ContainsAny(v.text, ".eE") {
		return 0, false
	}
	n, err := strconv.ParseInt(v.text, 10, 64)
	return n, err == nil
}

// Float returns the value of a number, or of a string that holds a finite one.
func (v *Value) Float() (float64, bool) {
	if !v.mayBeNumber() {
		return 0, false
	}
	f, err := strconv.ParseFloat(v.text, 64)
	return f, err == nil && !math.IsInf(f, 0)
}

// CompareNumbers orders two numbers or numeric strings. Integers are compared exactly.
func CompareNumbers(a, b *Value) (order int, ok bool) {
	if x, ok := a.Int(); ok {
		if y, ok := b.Int(); ok {
			return cmp.Compare(x, y), true
		}
	}
	x, okX := a.Float()
	y, okY := b.Float()
	return cmp.Compare(x, y), okX && okY
}

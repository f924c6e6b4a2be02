package funcs

import (
	"strings"

	"dragnet/core/doc"
)

// QuantitySteps is what it costs to read a quantity.
const QuantitySteps = 30

// MayBeQuantity is a quick test. Every quantity passes it, and little other text.
func MayBeQuantity(text string) bool {
	// Kubernetes reads a unit alone, such as "m" or "G", as zero. Here that is a word.
	text = strings.TrimLeft(strings.TrimSpace(text), "+-.")
	return text != "" && isDigits(text[:1]) && strings.TrimLeft(text, "+-.0123456789eEinumkKMGTP") == ""
}

// Number returns the number that v is, or that it spells as a decimal or a quantity. It is nil for anything else.
func Number(v *doc.Value) *doc.Value {
	if _, ok := v.Float(); ok {
		return v
	}
	if MayBeQuantity(v.Text()) {
		return quantity([]*doc.Value{v})
	}
	return nil
}

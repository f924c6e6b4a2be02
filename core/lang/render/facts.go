package render

import (
	"slices"
	"strings"
)

var randomFunctions = strings.Fields(`randAlpha randAlphaNum randAscii randBytes randInt randNumeric shuffle uuidv4 bcrypt htpasswd
	encryptAES genPrivateKey genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey`)

// IsClockFunction reports whether a function reads the clock.
func IsClockFunction(name string) bool { return name == "now" || name == "ago" }

// IsRandomFunction reports whether a function draws random numbers, be it for a salt.
func IsRandomFunction(name string) bool { return slices.Contains(randomFunctions, name) }

// UsesClock reports whether the template reads the clock.
func (t *Text) UsesClock() bool { return slices.ContainsFunc(OutlineOf(t).Functions, IsClockFunction) }

// UsesRandom reports whether the template draws random numbers.
func (t *Text) UsesRandom() bool {
	return slices.ContainsFunc(OutlineOf(t).Functions, IsRandomFunction)
}

// ReadsItem reports whether the template reads the selected item.
func (t *Text) ReadsItem() bool { return OutlineOf(t).Item != nil || t.keys > 0 }

// UsesClock reports whether a template in the value reads the clock.
func (v *Value) UsesClock() bool { return slices.ContainsFunc(v.Outline().Functions, IsClockFunction) }

// UsesRandom reports whether a template in the value draws random numbers.
func (v *Value) UsesRandom() bool {
	return slices.ContainsFunc(v.Outline().Functions, IsRandomFunction)
}

package yamldoc

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"dragnet/core/doc"
)

var decimal = regexp.MustCompile(`^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$`)

// Plain returns what kubectl makes of an unquoted scalar, which follows YAML 1.1: yes is a boolean,
// 0644 is octal, and a date stays text. The result remembers its spelling.
func Plain(text string) *doc.Value {
	if v := nonString(text); v != nil {
		return v.Spelled(text)
	}
	return doc.NewString(text)
}

// nonString returns nil for text that stays a string.
func nonString(text string) *doc.Value {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return doc.NewNull()
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return doc.NewBool(true)
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return doc.NewBool(false)
	}
	if strings.IndexByte("+-.0123456789", text[0]) < 0 || strings.Trim(text, "+-._0123456789abcdefABCDEFxXoO") != "" {
		return nil
	}
	digits := strings.ReplaceAll(text, "_", "")
	if n, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return doc.NewInt(n)
	}
	if !decimal.MatchString(digits) {
		return nil
	}
	if !strings.ContainsAny(digits, ".eE") {
		// An integer beyond 64 bits stays exact.
		if v, err := doc.Parse([]byte(digits)); err == nil {
			return v
		}
	}
	f, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return nil
	}
	return doc.NewFloat(f)
}

// Scalar returns s on one line for a block of YAML, quoted if kubectl would otherwise read something else.
func Scalar(s string) string { return Style{}.scalar(s, false) }

func (s Style) scalar(text string, inFlow bool) string {
	if s.Strings&yaml.DoubleQuotedStyle != 0 || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text) // YAML has all of Go's escapes
	}
	single := s.Strings&yaml.SingleQuotedStyle != 0
	switch {
	case !single && canBePlain(text) && (!inFlow || !strings.ContainsAny(text, `":,?[]{}`)):
		return text
	case single || s.SingleQuotes && strings.Contains(text, `"`):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return strconv.Quote(text)
}

// otherTypes matches what other readers of YAML 1.1 take for a date, or a number in base 60 such as 80:80.
var otherTypes = regexp.MustCompile(`^[0-9]{4}-[0-9]{1,2}-[0-9]|^[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?$|^[-+]?\.(?i:inf|nan)$`)

// canBePlain reports whether printable text reads as the same string without quotes.
func canBePlain(s string) bool {
	if nonString(s) != nil || s == "<<" || s == "-" || s == "=" || s[0] <= '9' && otherTypes.MatchString(s) {
		return false
	}
	badStart := strings.IndexByte(" ?:,[]{}#&*!|>'\"%@`", s[0]) >= 0 ||
		strings.HasPrefix(s, "- ") || strings.HasPrefix(s, "---") || strings.HasPrefix(s, "...")
	badEnd := strings.IndexByte(" :", s[len(s)-1]) >= 0
	return !badStart && !badEnd && !strings.Contains(s, ": ") && !strings.Contains(s, " #")
}

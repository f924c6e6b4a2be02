package yamldoc

import (
	"regexp"
	"strconv"
	"strings"

	"dragnet/core/doc"
)

var decimal = regexp.MustCompile(`^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$`)

// Plain returns what kubectl makes of an unquoted scalar, which follows YAML 1.1: yes is a boolean,
// 0644 is octal, and a date stays text. The result remembers its spelling.
func Plain(text string) *doc.Value {
	if v := typed(text); v != nil {
		return v.Spelled(text)
	}
	return doc.NewString(text)
}

// typed returns nil for text that stays a string.
func typed(text string) *doc.Value {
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

package config

import _ "embed"

// The JSON Schemas for editors.
var (
	//go:embed schema/modrule.json
	ModRuleSchema []byte
	//go:embed schema/modruleexception.json
	ExceptionSchema []byte
)

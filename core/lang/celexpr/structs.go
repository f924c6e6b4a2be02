package celexpr

import (
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// structs lets an expression write Object{...}, Object.spec{...} and JSONPatch{...}, as in a MutatingAdmissionPolicy.
// Each gives a map.
type structs struct{ types.Provider }

const jsonPatchType = "JSONPatch"

func withStructs(env *cel.Env) (*cel.Env, error) {
	return cel.CustomTypeProvider(structs{env.CELTypeProvider()})(env)
}

func isStruct(name string) bool {
	return name == jsonPatchType || name == "Object" || strings.HasPrefix(name, "Object.")
}

func (s structs) FindStructType(name string) (*types.Type, bool) {
	if !isStruct(name) {
		return s.Provider.FindStructType(name)
	}
	return types.NewTypeTypeWithParam(types.NewObjectType(name)), true
}

func (s structs) FindStructFieldType(name, field string) (*types.FieldType, bool) {
	switch {
	case !isStruct(name):
		return s.Provider.FindStructFieldType(name, field)
	case name != jsonPatchType || field == "value":
		return &types.FieldType{Type: types.DynType}, true
	}
	return &types.FieldType{Type: types.StringType}, field == "op" || field == "path" || field == "from"
}

func (s structs) NewValue(name string, fields map[string]ref.Val) ref.Val {
	if !isStruct(name) {
		return s.Provider.NewValue(name, fields)
	}
	entries := make(map[ref.Val]ref.Val, len(fields))
	for key, value := range fields {
		entries[types.String(key)] = value
	}
	return types.NewRefValMap(types.DefaultTypeAdapter, entries)
}

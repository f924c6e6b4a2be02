package celexpr

import (
	"fmt"
	"math"
	"slices"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"dragnet/core/doc"
)

// documentOf returns v as JSON, with the keys of a new map in order. The caller pays for a walk over v first.
func documentOf(v ref.Val) (*doc.Value, error) {
	switch v := v.(type) {
	case mapValue:
		return v.v, nil
	case types.Null:
		return doc.NewNull(), nil
	case types.Bool:
		return doc.NewBool(bool(v)), nil
	case types.String:
		return doc.NewString(string(v)), nil
	case types.Int:
		return doc.NewInt(int64(v)), nil
	case types.Uint:
		return numberOf(float64(v))
	case types.Double:
		return numberOf(float64(v))
	case types.Timestamp, types.Duration:
		return documentOf(v.ConvertToType(types.StringType))
	case *types.Optional:
		if !v.HasValue() {
			return doc.NewNull(), nil
		}
		return documentOf(v.GetValue())
	case traits.Iterable:
		return containerOf(v)
	}
	return nil, fmt.Errorf("a %s is no JSON value", v.Type().TypeName())
}

func numberOf(f float64) (*doc.Value, error) {
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return nil, fmt.Errorf("%v is no JSON value", f)
	case f == math.Trunc(f) && math.Abs(f) < 1<<53:
		return doc.NewInt(int64(f)), nil
	}
	return doc.NewFloat(f), nil
}

func containerOf(v traits.Iterable) (*doc.Value, error) {
	entries, isMap := v.(traits.Mapper)
	var members []doc.Member
	for each := v.Iterator(); each.HasNext() == types.True; {
		next := each.Next()
		var member doc.Member
		if isMap {
			key, isText := next.(types.String)
			if !isText {
				return nil, fmt.Errorf("a key must be a string, not %s", next.Type().TypeName())
			}
			member.Key, next = string(key), entries.Get(key)
		}
		var err error
		member.Value, err = documentOf(next)
		if err != nil {
			return nil, err
		}
		members = append(members, member)
	}
	if !isMap {
		return doc.ListOf(members), nil
	}
	slices.SortFunc(members, doc.ByKey)
	return doc.NewObject(members...), nil
}

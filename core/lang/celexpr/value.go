package celexpr

import (
	"reflect"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"dragnet/core/doc"
)

// valueOf presents v to CEL without copying it.
func valueOf(v *doc.Value) ref.Val {
	switch v.Kind() {
	case doc.Bool:
		return types.Bool(v.IsTrue())
	case doc.String:
		return types.String(v.Text())
	case doc.Number:
		if n, ok := v.Int(); ok {
			return types.Int(n)
		}
		f, _ := v.Float()
		return types.Double(f)
	case doc.List:
		return types.NewDynamicList(adapter{}, v.Members())
	case doc.Object:
		return mapValue{v}
	}
	return types.NullValue
}

// adapter gives the values of members, or their keys.
type adapter struct{ keys bool }

func (a adapter) NativeToValue(v any) ref.Val {
	switch m, isMember := v.(doc.Member); {
	case !isMember:
		return types.DefaultTypeAdapter.NativeToValue(v)
	case a.keys:
		return types.String(m.Key)
	default:
		return valueOf(m.Value)
	}
}

// mapValue implements traits.Mapper.
type mapValue struct{ v *doc.Value }

func (m mapValue) Find(key ref.Val) (ref.Val, bool) {
	if name, ok := key.(types.String); ok {
		if member := m.v.Get(string(name)); member != nil {
			return valueOf(member), true
		}
	}
	return nil, false
}

func (m mapValue) Get(key ref.Val) ref.Val {
	if member, found := m.Find(key); found {
		return member
	}
	return types.NewErr("no such key: %v", key)
}

func (m mapValue) Contains(key ref.Val) ref.Val {
	_, found := m.Find(key)
	return types.Bool(found)
}

func (m mapValue) Iterator() traits.Iterator {
	return types.NewDynamicList(adapter{keys: true}, m.v.Members()).Iterator()
}

func (m mapValue) Size() ref.Val     { return types.Int(m.v.Len()) }
func (m mapValue) IsZeroValue() bool { return m.v.Len() == 0 }
func (mapValue) Type() ref.Type      { return types.MapType }
func (m mapValue) Value() any        { return m.v.Go() }

func (m mapValue) copied() ref.Val { return types.DefaultTypeAdapter.NativeToValue(m.Value()) }

func (m mapValue) Equal(other ref.Val) ref.Val {
	switch o := other.(type) {
	case mapValue:
		return types.Bool(doc.Equal(m.v, o.v))
	case traits.Mapper:
		return o.Equal(m)
	}
	return types.False
}

func (m mapValue) ConvertToType(t ref.Type) ref.Val            { return m.copied().ConvertToType(t) }
func (m mapValue) ConvertToNative(t reflect.Type) (any, error) { return m.copied().ConvertToNative(t) }

package doc

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/go-faster/jx"
)

// MaxDepth bounds nesting, and with it every recursion over a document. The deepest objects in
// real use, the schemas of large CRDs, stay below 100.
const MaxDepth = 1000

// ErrTooDeep refuses a document that is nested deeper than MaxDepth.
var ErrTooDeep = fmt.Errorf("nested deeper than %d levels", MaxDepth)

// Parse reads one JSON value. The result refers to data, which must not change afterwards.
func Parse(data []byte) (*Value, error) {
	if !utf8.Valid(data) {
		return nil, errors.New("not valid UTF-8")
	}
	return (&Parser{strict: true}).Parse(data)
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(data []byte) error {
	parsed, err := Parse(bytes.Clone(data))
	if err == nil {
		*v = *parsed
	}
	return err
}

// Parser reads documents into memory that it reuses, so a result is valid until the next Parse.
// It trusts keys to be unique, as they are in what the API server sends. It is built on jx because
// jsontext takes a fifth more instructions for a review.
type Parser struct {
	// Defer selects members, by their key and their parent's, that are checked now but only parsed if
	// someone reads them. A result with such members must not be shared between goroutines.
	Defer func(parent, key string) bool

	strict  bool
	decoder jx.Decoder
	values  arena[Value]
	members arena[Member]
	stack   []Member
}

// Parse reads one JSON value. The result refers to data, which must not change afterwards.
func (p *Parser) Parse(data []byte) (*Value, error) {
	p.values.reset(len(data))
	p.members.reset(len(data))
	p.stack = p.stack[:0]
	p.decoder.ResetBytes(data)
	v, err := p.value("", MaxDepth)
	if err == nil && !errors.Is(p.decoder.Skip(), io.EOF) {
		err = errors.New("unexpected text after the value")
	}
	if err != nil {
		return nil, syntaxError(data, err)
	}
	return v, nil
}

// syntaxError words a syntax error as encoding/json does, with its line.
func syntaxError(data []byte, err error) error {
	if errors.Is(err, ErrTooDeep) {
		return ErrTooDeep
	}
	onLine := func(offset int64, err error) error {
		return fmt.Errorf("line %d: %w", 1+bytes.Count(data[:offset], []byte("\n")), err)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &struct{}{})); ok {
		return onLine(syntax.Offset, syntax)
	}
	_, strictErr := jsontext.NewDecoder(bytes.NewBuffer(data)).ReadValue()
	if repeated, ok := errors.AsType[*jsontext.SyntacticError](strictErr); ok && errors.Is(repeated, jsontext.ErrDuplicateName) {
		return onLine(repeated.ByteOffset, fmt.Errorf("the key %q appears twice in one map", repeated.JSONPointer.LastToken()))
	}
	return err
}

func (p *Parser) value(key string, levels int) (*Value, error) {
	d := &p.decoder
	switch next := d.Next(); next {
	case jx.String:
		text, err := d.StrBytes()
		return p.leaf(String, text), err
	case jx.Number:
		text, err := d.Raw()
		return p.leaf(Number, text), err
	case jx.Bool:
		b, err := d.Bool()
		return NewBool(b), err
	case jx.Object, jx.Array:
		if levels == 0 {
			return nil, ErrTooDeep
		}
		if next == jx.Array {
			return p.list(levels - 1)
		}
		return p.object(key, levels-1)
	default:
		return null, d.Null()
	}
}

func (p *Parser) list(levels int) (*Value, error) {
	start := len(p.stack)
	err := p.decoder.Arr(func(*jx.Decoder) error {
		item, err := p.value("", levels)
		p.stack = append(p.stack, Member{Value: item})
		return err
	})
	return p.container(List, start), err
}

func (p *Parser) object(parent string, levels int) (*Value, error) {
	start := len(p.stack)
	err := p.decoder.ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
		m := Member{Key: unsafeString(key)}
		if p.Defer != nil && p.Defer(parent, m.Key) {
			var raw []byte
			raw, err = d.Raw()
			m.Value = p.leaf(deferred, raw)
		} else {
			m.Value, err = p.value(m.Key, levels)
		}
		p.stack = append(p.stack, m)
		return err
	})
	v := p.container(Object, start)
	v.reindex()
	if p.strict && err == nil {
		for i, m := range v.members {
			if v.Find(m.Key) != i {
				return nil, fmt.Errorf("the key %q appears twice in one map", m.Key)
			}
		}
	}
	return v, err
}

func (p *Parser) leaf(kind Kind, text []byte) *Value {
	v := &p.values.take(1)[0]
	*v = Value{kind: kind, text: unsafeString(text)}
	return v
}

func (p *Parser) container(kind Kind, start int) *Value {
	v := &p.values.take(1)[0]
	*v = Value{kind: kind, members: p.members.take(len(p.stack) - start)}
	copy(v.members, p.stack[start:])
	p.stack = p.stack[:start]
	return v
}

// expand parses a deferred value in place. The text was checked, and its depth bounded, by jx.
func (v *Value) expand() {
	if v.text[0] == '"' && !strings.Contains(v.text, `\`) {
		*v = Value{kind: String, text: v.text[1 : len(v.text)-1]}
		return
	}
	var p Parser
	p.decoder.ResetBytes(unsafe.Slice(unsafe.StringData(v.text), len(v.text)))
	if v.text[0] == '"' {
		// With room for all of it, a long string is copied only once.
		text, _ := p.decoder.StrAppend(make([]byte, 0, len(v.text)))
		*v = Value{kind: String, text: unsafeString(text)}
		return
	}
	p.values.reset(len(v.text))
	p.members.reset(len(v.text))
	parsed, err := p.value("", -1)
	if err != nil {
		panic(fmt.Errorf("checked JSON does not parse: %w", err))
	}
	*v = *parsed
}

// unsafeString returns b as a string without copying it; b must never change.
func unsafeString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// maxBlock stops the doubling, which would otherwise waste as much memory as it uses.
const maxBlock = 32 << 10

// arena hands out slices of large blocks, and reuses the last block after a reset.
type arena[T Value | Member] struct {
	block []T
	first int
}

// reset prepares for a document of the given size in bytes.
func (a *arena[T]) reset(size int) {
	a.block = a.block[:0]
	// Manifests have a value for every 20 bytes or so; large documents are mostly long strings.
	a.first = min(size/20+1, 256)
}

func (a *arena[T]) take(n int) []T {
	if cap(a.block)-len(a.block) < n {
		a.block = make([]T, 0, max(n, a.first, min(2*cap(a.block), maxBlock)))
	}
	start := len(a.block)
	a.block = a.block[:start+n]
	return a.block[start : start+n : start+n]
}

package render

import (
	"bytes"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Draw answers the calls of random functions. random gives what the function itself would.
type Draw func(call Call, random func() any) any

// Call is one call of a random function.
type Call struct {
	function string
	args     []any
	result   reflect.Type
}

// Placeholders is how many results Call.Placeholder has for each call.
const Placeholders = 3

// hashIterations makes the placeholder of a password's hash about as slow to guess from as the hash.
const hashIterations = 200_000

// drawable returns a random function that asks the Draw of its input, if there is one.
func drawable(name string, f function) function {
	target := reflect.ValueOf(f.plain)
	return function{bound: func(x *executor) any {
		return reflect.MakeFunc(target.Type(), func(in []reflect.Value) []reflect.Value {
			if x.draw == nil {
				return target.Call(in)
			}
			call := Call{function: name, result: target.Type().Out(0)}
			for _, arg := range in {
				call.args = append(call.args, arg.Interface())
			}
			result := x.draw(call, func() any {
				out := target.Call(in)
				if len(out) > 1 && !out[1].IsNil() {
					x.fail(fmt.Errorf("%s: %w", name, out[1].Interface().(error)))
				}
				return out[0].Interface()
			})
			return []reflect.Value{reflect.ValueOf(result), reflect.Zero(reflect.TypeFor[error]())}[:target.Type().NumOut()]
		}).Interface()
	}}
}

// Same reports whether two calls have the same function and arguments.
func (c Call) Same(other Call) bool {
	return c.function == other.function && reflect.DeepEqual(c.args, other.args)
}

// Parse returns the result that prints as text.
func (c Call) Parse(text string) (result any, ok bool) {
	if c.result.Kind() == reflect.Int {
		n, err := strconv.Atoi(text)
		return n, err == nil
	}
	return text, c.result.Kind() == reflect.String
}

// Placeholder returns a result of the right form that follows from the call alone. Those for i from 0 to Placeholders-1
// differ in every character where they can. Digests of them are stored in clusters, so they must not change.
func (c Call) Placeholder(i int) any {
	repeated := func(patterns ...string) string {
		length := max(c.args[0].(int), 0)
		return strings.Repeat(patterns[i], length)[:length]
	}
	switch c.function {
	case "randAlpha":
		return repeated("aB", "cD", "Ef")
	case "randAlphaNum":
		return repeated("aB1", "cD2", "7Ef")
	case "randAscii":
		return repeated("aB1-", "cD2_", "+7Ef")
	case "randNumeric":
		return repeated("1", "82", "7")
	case "randBytes":
		return base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{"\x11\xee\x67"[i]}, max(c.args[0].(int), 0)))
	case "randInt":
		low, high := c.args[0].(int), c.args[1].(int)-1
		return []int{low, high, min(low+1, high)}[i]
	case "uuidv4":
		return strings.ReplaceAll("xxxxxxxx-xxxx-4xxx-xxxx-xxxxxxxxxxxx", "x", "8ab"[i:i+1])
	case "shuffle":
		letters := slices.Sorted(slices.Values([]rune(c.args[0].(string))))
		first := []int{0, max(len(letters)-1, 0), len(letters) / 2}[i]
		return string(letters[first:]) + string(letters[:first])
	case "bcrypt":
		return c.digest(i, hashIterations)
	case "htpasswd":
		return c.args[0].(string) + ":" + c.digest(i, hashIterations)
	}
	if c.result.Kind() == reflect.String {
		return c.digest(i, 1)
	}
	certificate := reflect.New(c.result).Elem()
	for field, value := range certificate.Fields() {
		value.SetString(field.Name + c.digest(i, 1))
	}
	return certificate.Interface()
}

func (c Call) digest(i, iterations int) string {
	salt := fmt.Appendf(nil, "dragnet placeholder %d %s", i, c.function)
	key, _ := pbkdf2.Key(sha256.New, fmt.Sprintf("%q", c.args), salt, iterations, sha256.Size) // the lengths are valid
	return hex.EncodeToString(key)
}

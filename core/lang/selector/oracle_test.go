package selector_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/PaesslerAG/gval"
	"github.com/PaesslerAG/jsonpath"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/lang/selector"
)

// generator writes objects and selects that keep to what the libraries read as this package does:
// no key is missing, operands have the types that their operators take, and numbers stay small.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// object has a number n, a string s, a boolean b, and a list l of such objects.
func (g generator) object(depth int) string {
	items := make([]string, min(depth, 1)*g.IntN(5))
	for i := range items {
		items[i] = g.object(depth - 1)
	}
	return fmt.Sprintf(`{"n":%d,"s":%q,"b":%t,"l":[%s]}`, g.IntN(5), g.pick("a", "b", "ab"), g.IntN(2) == 0, strings.Join(items, ","))
}

func (g generator) number(root string) string {
	operand := func() string {
		return g.pick("1", "2", "3", root+".n", "-"+root+".n", "(2 - $.n)", "~$.n", "$.n ** 2", "7 % 4")
	}
	// A shift is by a constant, and is followed only by what binds more loosely.
	text := operand()
	for range g.IntN(4) {
		text += g.pick(" + ", " - ", " * ", " & ", " | ", " ^ ", " << 1 | ") + operand()
	}
	return text
}

func (g generator) test(root string, depth int) string {
	switch kind := g.IntN(4 + 3*min(depth, 1)); kind {
	case 0:
		return g.number(root) + g.pick(" == ", " != ", " < ", " <= ", " > ", " >= ") + g.number(root)
	case 1:
		return root + ".s" + g.pick("", ` + "b"`) + g.pick(" == ", " != ", " < ", " =~ ", " !~ ") + g.pick(`"a"`, `"ab"`, `"^b"`, "$.s")
	case 2:
		return root + g.pick(`.s in ["a", "c"]`, ".n in [1, 2]", ".s in $.l[*].s")
	case 3:
		return g.pick("", "!") + root + ".b"
	case 4:
		return g.pick("", "!") + "(" + g.test(root, depth-1) + " ? " + g.test(root, depth-1) + " : " + g.test(root, depth-1) + ")"
	}
	return g.test(root, depth-1) + g.pick(" && ", " || ", " ?? ") + g.test(root, depth-1)
}

func (g generator) path() string {
	text := "$"
	for range 1 + g.IntN(2) {
		text += g.pick(".l", `["l"]`, "..l")
		text += g.pick("[*]", ".*", "[1:]", "[:-1]", "[::2]", "[::-1]", "[-3:2]", "[? "+g.test("@", 2)+"]", "[? "+g.test("@", 1)+"]")
	}
	return text + g.pick("", ".n", `["s", "b"]`, "..n")
}

func TestSelectsAgreeWithGvalAndJSONPath(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	oracle := gval.Full(jsonpath.Language())
	for range 3000 {
		object := g.object(3)
		source := g.pick(g.number("$"), g.test("$", 3), g.path(), g.path())

		var plain any
		require.NoError(t, json.Unmarshal([]byte(object), &plain))
		want, err := oracle.Evaluate(source, plain)
		require.NoError(t, err, source)

		var got any
		require.NoError(t, json.Unmarshal(valueOn(t, compile(t, source), object).JSON(), &got))
		if strings.Contains(source, "..") {
			// jsonpath descends into the members of a map in any order.
			require.ElementsMatch(t, want, got, "%s on %s", source, object)
		} else {
			require.Equal(t, want, got, "%s on %s", source, object)
		}
	}
}

func TestConditionsHoldWheneverTheSelectDoes(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(3, 4))}
	checked := 0
	for range 5000 {
		object := g.object(3)
		s := compile(t, g.pick(g.test("$", 2), g.path()))
		if v := valueOn(t, s, object); !v.IsTrue() && v.Len() == 0 {
			continue
		}
		for _, c := range s.Conditions() {
			results := valueOn(t, c.Path, object)
			require.Equal(t, results.JSON(), valueOn(t, compile(t, c.Path.String()), object).JSON(), "%s means what it spells", c.Path)
			if c.Whole {
				results = doc.NewList(results)
			}
			meets := func(m doc.Member) bool {
				text := m.Value.Text()
				return slices.Contains(c.Values, text) || c.Values == nil && regexp.MustCompile(c.Pattern).MatchString(text)
			}
			require.True(t, slices.ContainsFunc(results.Members(), meets), "%s of %s on %s", c.Path, s, object)
			checked++
		}
	}
	assert.Greater(t, checked, 100)
}

// A select is refused by its shape, so that must never leave out a value that the select can yield.
func TestTheShapeHoldsEveryValue(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(5, 6))}
	var anyExpression func(root string, depth int) string
	anyExpression = func(root string, depth int) string {
		if depth == 0 {
			return root + g.pick(".n", ".n", ".s", ".b", ".l", ".nope", ".l[*].b", ".l[*].s", "")
		}
		operand := func() string { return "(" + anyExpression(root, g.IntN(depth)) + ")" }
		constant := g.pick("0", "2", `"2"`, `"a"`, `"500m"`, `"false"`, "true", "[]", `["a"]`, "[1]")
		switch g.IntN(5) {
		case 0:
			return g.pick("!", "-", "length", "isDefined", "isUndefined", "isEmpty", "quantity") + operand()
		case 1:
			return root + ".l[? " + anyExpression("@", depth-1) + "]"
		case 2:
			return operand() + g.pick(` =~ "^a"`, ` !~ "b$"`, ` =~ "a"`, ` =~ "^$"`, " ? "+operand()+" : "+constant)
		}
		return operand() + g.pick(" == ", " != ", " < ", " >= ", " in ", " && ", " && ", " || ", " ?? ", " + ", " * ") +
			g.pick(operand(), constant)
	}
	narrow := 0
	for range 20_000 {
		s, object := compile(t, anyExpression("$", 3)), g.object(2)
		shape, _ := s.Check(func(int) selector.Shape { return selector.AnyShape })
		env := &selector.Env{}
		env.Context.Object, _ = doc.Parse([]byte(object))
		v, err := s.Value(env)
		if err != nil {
			continue
		}
		require.True(t, shape.Types.Has(selector.TypeOf(v)), "%s on %s", s, object)
		if v.Kind() == doc.List && v.Len() > 0 {
			require.True(t, shape.Items.Has(selector.TypeOf(v.At(0))), "%s on %s", s, object)
		}
		if shape.Types == selector.False {
			narrow++
		}
	}
	assert.Greater(t, narrow, 100)
}

func valueOn(t *testing.T, s *selector.Select, object string) *doc.Value {
	parsed, err := doc.Parse([]byte(object))
	require.NoError(t, err)
	env := &selector.Env{}
	env.Context.Object = parsed
	v, err := s.Value(env)
	require.NoError(t, err, s)
	return v
}

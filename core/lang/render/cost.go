package render

import (
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
)

// cost bounds the steps of a call, for its time and its memory, from its arguments.
type cost func(args []any) int

// rate is the steps for 8 bytes of text.
type rate int

const (
	noText   rate = 0
	fastText rate = 1 // copied, searched or hashed
	slowText rate = 8 // looked at letter by letter

	// memberSteps is what it costs to copy, compare or print a member of a container.
	memberSteps = 8
	tooMuch     = budget.Steps + 1
)

// walkCost gives the cost of a walk over all of v. It gives up at tooMuch, since lists that share their members
// can stand for more than fits in memory.
func walkCost(v any, r rate) int { return walkCostFrom(v, r, 0, 0) }

func walkCostFrom(v any, r rate, depth, steps int) int {
	steps += depth / 4
	if steps >= tooMuch || depth > doc.MaxDepth {
		return tooMuch
	}
	switch v := v.(type) {
	case nil, bool, int, int64, float64:
	case string:
		steps += len(v) / budget.BytesPerStep * int(r)
	case map[string]any:
		for key, member := range v {
			steps = walkCostFrom(member, r, depth+1, steps+3*memberSteps+len(key)/budget.BytesPerStep*int(r))
		}
	default:
		switch c := reflect.ValueOf(v); c.Kind() {
		case reflect.Slice:
			for i := 0; i < c.Len() && steps < tooMuch; i++ {
				steps = walkCostFrom(c.Index(i).Interface(), r, depth+1, steps+memberSteps)
			}
		case reflect.Map:
			for entries := c.MapRange(); entries.Next(); {
				steps = walkCostFrom(entries.Value().Interface(), r, depth+1, steps+3*memberSteps)
			}
		default:
			steps += 200
		}
	}
	return min(steps, tooMuch)
}

func deepCost(r rate, times int) cost {
	return func(args []any) int {
		steps := 0
		for _, arg := range args {
			steps = walkCostFrom(arg, r, 0, steps)
		}
		return budget.Product(steps, times)
	}
}

// shallowCost gives the cost of functions that copy a container without looking into its members.
func shallowCost(args []any) int {
	steps := 0
	for _, arg := range args {
		switch c := reflect.ValueOf(arg); c.Kind() {
		case reflect.Slice:
			steps += 2 * c.Len()
		case reflect.Map:
			steps += 2 * memberSteps * c.Len()
		case reflect.String:
			steps += c.Len() / budget.BytesPerStep
		}
	}
	return steps
}

// keyCost gives the cost of functions that only hash their text arguments.
func keyCost(args []any) int {
	steps := 0
	for _, arg := range args {
		steps += size(arg) / 64
	}
	return steps
}

func size(arg any) int {
	text, _ := arg.(string)
	return len(text)
}

func count(arg any) int {
	if c := reflect.ValueOf(arg); c.Kind() == reflect.Slice {
		return c.Len()
	}
	return 1
}

func sumOf(a, b cost) cost     { return func(args []any) int { return a(args) + b(args) } }
func fixedCost(steps int) cost { return func([]any) int { return steps } }

// outputCost adds the cost of writing so many bytes to that of reading the arguments.
func outputCost(bytes func(args []any) int) cost {
	return sumOf(deepCost(fastText, 2), func(args []any) int { return bytes(args) / budget.BytesPerStep })
}

func costOf(name string) cost {
	if rest, ok := strings.CutPrefix(name, "must"); ok {
		name = strings.ToLower(rest[:1]) + rest[1:]
	}
	switch name {
	case "default", "empty", "coalesce", "all", "any", "ternary", "list", "tuple", "first", "last",
		"kindIs", "kindOf", "typeIs", "typeIsLike", "typeOf":
		return fixedCost(0)
	case "index", "get", "hasKey", "dig", "unset", "pluck", "slice":
		return keyCost
	case "append", "push", "prepend", "concat", "rest", "initial", "reverse", "compact", "pick", "omit", "keys", "values":
		return shallowCost
	case "chunk":
		return func(args []any) int { return memberSteps * shallowCost(args) }
	case "set":
		return func(args []any) int { return deepCost(noText, 2)(args[1:]) + keyCost(args) }
	case "dict":
		return costOfKeys
	case "eq", "ne", "lt", "le", "gt", "ge", "has", "deepEqual", "contains", "hasPrefix", "hasSuffix", "trim", "trimPrefix",
		"trimSuffix", "trunc", "substr", "sha1sum", "sha256sum", "sha512sum", "adler32sum", "b64enc", "b64dec", "toString",
		"print", "println", "cat", "toJson", "toRawJson", "fromYaml":
		return deepCost(fastText, 2)
	case "deepCopy", "merge", "mergeOverwrite", "toYaml", "toPrettyJson", "sortAlpha":
		return deepCost(fastText, 12)
	case "split", "splitn", "shuffle", "semver", "semverCompare":
		return sumOf(fixedCost(500), deepCost(slowText, 40))
	case "fromJson", "splitList", "js", "html", "urlquery", "urlParse", "urlJoin", "snakecase", "camelcase", "kebabcase":
		return deepCost(slowText, 3)
	case "addf", "add1f", "subf", "mulf", "divf":
		return func(args []any) int { return budget.Product(len(args), len(args), 100) + deepCost(slowText, 1)(args) }
	case "dateInZone", "date_in_zone", "htmlDateInZone", "uuidv4":
		return sumOf(fixedCost(3000), deepCost(slowText, 1))
	}
	if p := costOfGrowth(name); p != nil {
		return p
	}
	if p := costOfCrypto(name); p != nil {
		return p
	}
	if strings.HasPrefix(name, "regex") {
		return deepCost(fastText, 1)
	}
	return deepCost(slowText, 1)
}

func costOfKeys(args []any) int {
	steps := 0
	for i := 0; i < len(args); i += 2 {
		steps += walkCost(args[i], fastText)
	}
	return steps
}

// costOfGrowth gives the cost of the functions whose work is the product of their arguments.
func costOfGrowth(name string) cost {
	switch name {
	case "repeat":
		return outputCost(func(a []any) int { return budget.Product(a[0].(int), size(a[1])) })
	case "indent", "nindent":
		return outputCost(func(a []any) int { return budget.Product(a[0].(int), 2+strings.Count(a[1].(string), "\n")) })
	case "replace":
		return outputCost(func(a []any) int {
			return budget.Product(strings.Count(a[2].(string), a[0].(string)), budget.BytesPerStep+size(a[1]))
		})
	case "join":
		return outputCost(func(a []any) int { return budget.Product(size(a[0]), count(a[1])) })
	case "wrapWith":
		return outputCost(func(a []any) int { return budget.Product(budget.BytesPerStep+size(a[1]), size(a[2])) })
	case "trimAll", "trimall":
		return outputCost(func(a []any) int { return budget.Product(size(a[0]), size(a[1])) / 4 })
	case "printf":
		return costOfFormat
	case "uniq":
		return func(a []any) int { return budget.Product(count(a[0]), walkCost(a[0], fastText)) / 2 }
	case "without":
		return func(a []any) int { return budget.Product(len(a), walkCost(a[0], fastText)) }
	case "until", "untilStep", "seq":
		return costOfSequence
	case "randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes":
		return func(a []any) int { return budget.Product(a[0].(int), 60) }
	}
	return nil
}

var width = regexp.MustCompile(`%[-+# .\[\]0-9*]+`)

func costOfFormat(args []any) int {
	format, uses, padding := args[0].(string), 1, 0
	for _, flags := range width.FindAllString(format, -1) {
		if strings.Contains(flags, "[") {
			uses++
		}
		// fmt pads to a million at most.
		padding += 1e6 * strings.Count(flags, "*")
		for digits := range strings.FieldsFuncSeq(flags, func(r rune) bool { return r < '0' || r > '9' }) {
			n, _ := strconv.Atoi(digits)
			padding += min(n, 1e7)
		}
	}
	// The width applies to each member of a container.
	members := 1 + deepCost(noText, 1)(args)/memberSteps
	return len(format) + deepCost(fastText, 2*uses)(args) + budget.Product(padding, members)/budget.BytesPerStep
}

// costOfSequence takes the span of the bounds, and refuses those near overflow, where Sprig loops for ever.
func costOfSequence(args []any) int {
	low, high := 0.0, 0.0
	for _, arg := range args {
		low, high = min(low, float64(arg.(int))), max(high, float64(arg.(int)))
	}
	return int(math.Min(4*(high-low), tooMuch))
}

// costOfCrypto puts whatever generates an RSA or DSA key, or runs scrypt, beyond any budget: one
// such call can take seconds and cannot be interrupted.
func costOfCrypto(name string) cost {
	switch name {
	case "genCA", "genSelfSignedCert", "genSignedCert", "derivePassword":
		return fixedCost(tooMuch)
	case "genPrivateKey":
		return func(a []any) int {
			if a[0] == "ecdsa" || a[0] == "ed25519" {
				return 10_000
			}
			return tooMuch
		}
	case "bcrypt", "htpasswd":
		return fixedCost(budget.Steps * 9 / 10)
	case "genCAWithKey", "genSelfSignedCertWithKey", "genSignedCertWithKey", "buildCustomCert":
		return func(a []any) int {
			keySize := size(a[len(a)-1])
			return budget.Steps/3 + budget.Product(keySize, keySize)/10 + deepCost(slowText, 1)(a)
		}
	}
	return nil
}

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

// price bounds the steps of a call, for its time and its memory, from its arguments.
type price func(args []any) int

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

// weigh prices a walk over all of v. It gives up at tooMuch, since lists that share their members
// can stand for more than fits in memory.
func weigh(v any, r rate) int { return weighBelow(v, r, 0, 0) }

func weighBelow(v any, r rate, depth, steps int) int {
	if steps += depth / 4; steps >= tooMuch || depth > doc.MaxDepth {
		return tooMuch
	}
	switch v := v.(type) {
	case nil, bool, int, int64, float64:
	case string:
		steps += len(v) / budget.BytesPerStep * int(r)
	case map[string]any:
		for key, member := range v {
			steps = weighBelow(member, r, depth+1, steps+3*memberSteps+len(key)/budget.BytesPerStep*int(r))
		}
	default:
		switch c := reflect.ValueOf(v); c.Kind() {
		case reflect.Slice:
			for i := 0; i < c.Len() && steps < tooMuch; i++ {
				steps = weighBelow(c.Index(i).Interface(), r, depth+1, steps+memberSteps)
			}
		case reflect.Map:
			for entries := c.MapRange(); entries.Next(); {
				steps = weighBelow(entries.Value().Interface(), r, depth+1, steps+3*memberSteps)
			}
		default:
			steps += 200
		}
	}
	return min(steps, tooMuch)
}

func deep(r rate, times int) price {
	return func(args []any) int {
		steps := 0
		for _, arg := range args {
			steps = weighBelow(arg, r, 0, steps)
		}
		return budget.Product(steps, times)
	}
}

// shallow prices functions that copy a container without looking into its members.
func shallow(args []any) int {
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

// lookup prices functions that only hash their text arguments.
func lookup(args []any) int {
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

func plus(a, b price) price { return func(args []any) int { return a(args) + b(args) } }
func fixed(steps int) price { return func([]any) int { return steps } }

// grows adds the price of writing so many bytes to that of reading the arguments.
func grows(bytes func(args []any) int) price {
	return plus(deep(fastText, 2), func(args []any) int { return bytes(args) / budget.BytesPerStep })
}

func priceOf(name string) price {
	if rest, ok := strings.CutPrefix(name, "must"); ok {
		name = strings.ToLower(rest[:1]) + rest[1:]
	}
	switch name {
	case "default", "empty", "coalesce", "all", "any", "ternary", "list", "tuple", "first", "last",
		"kindIs", "kindOf", "typeIs", "typeIsLike", "typeOf":
		return fixed(0)
	case "index", "get", "hasKey", "dig", "unset", "pluck", "slice":
		return lookup
	case "append", "push", "prepend", "concat", "rest", "initial", "reverse", "compact", "pick", "omit", "keys", "values":
		return shallow
	case "chunk":
		return func(args []any) int { return memberSteps * shallow(args) }
	case "set":
		return func(args []any) int { return deep(noText, 2)(args[1:]) + lookup(args) }
	case "dict":
		return priceOfKeys
	case "eq", "ne", "lt", "le", "gt", "ge", "has", "deepEqual", "contains", "hasPrefix", "hasSuffix", "trim", "trimPrefix",
		"trimSuffix", "trunc", "substr", "sha1sum", "sha256sum", "sha512sum", "adler32sum", "b64enc", "b64dec", "toString",
		"print", "println", "cat", "toJson", "toRawJson", "fromYaml":
		return deep(fastText, 2)
	case "deepCopy", "merge", "mergeOverwrite", "toYaml", "toPrettyJson", "sortAlpha":
		return deep(fastText, 12)
	case "split", "splitn", "shuffle", "semver", "semverCompare":
		return plus(fixed(500), deep(slowText, 40))
	case "fromJson", "splitList", "js", "html", "urlquery", "urlParse", "urlJoin", "snakecase", "camelcase", "kebabcase":
		return deep(slowText, 3)
	case "addf", "add1f", "subf", "mulf", "divf":
		return func(args []any) int { return budget.Product(len(args), len(args), 100) + deep(slowText, 1)(args) }
	case "dateInZone", "date_in_zone", "htmlDateInZone", "uuidv4":
		return plus(fixed(3000), deep(slowText, 1))
	}
	if p := priceOfGrowth(name); p != nil {
		return p
	}
	if p := priceOfCrypto(name); p != nil {
		return p
	}
	if strings.HasPrefix(name, "regex") {
		return deep(fastText, 1)
	}
	return deep(slowText, 1)
}

func priceOfKeys(args []any) int {
	steps := 0
	for i := 0; i < len(args); i += 2 {
		steps += weigh(args[i], fastText)
	}
	return steps
}

// priceOfGrowth prices the functions whose work is the product of their arguments.
func priceOfGrowth(name string) price {
	switch name {
	case "repeat":
		return grows(func(a []any) int { return budget.Product(a[0].(int), size(a[1])) })
	case "indent", "nindent":
		return grows(func(a []any) int { return budget.Product(a[0].(int), 2+strings.Count(a[1].(string), "\n")) })
	case "replace":
		return grows(func(a []any) int {
			return budget.Product(strings.Count(a[2].(string), a[0].(string)), budget.BytesPerStep+size(a[1]))
		})
	case "join":
		return grows(func(a []any) int { return budget.Product(size(a[0]), count(a[1])) })
	case "wrapWith":
		return grows(func(a []any) int { return budget.Product(budget.BytesPerStep+size(a[1]), size(a[2])) })
	case "trimAll", "trimall":
		return grows(func(a []any) int { return budget.Product(size(a[0]), size(a[1])) / 4 })
	case "printf":
		return priceOfFormat
	case "uniq":
		return func(a []any) int { return budget.Product(count(a[0]), weigh(a[0], fastText)) / 2 }
	case "without":
		return func(a []any) int { return budget.Product(len(a), weigh(a[0], fastText)) }
	case "until", "untilStep", "seq":
		return priceOfSequence
	case "randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes":
		return func(a []any) int { return budget.Product(a[0].(int), 60) }
	}
	return nil
}

var width = regexp.MustCompile(`%[-+# .\[\]0-9*]+`)

func priceOfFormat(args []any) int {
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
	members := 1 + deep(noText, 1)(args)/memberSteps
	return len(format) + deep(fastText, 2*uses)(args) + budget.Product(padding, members)/budget.BytesPerStep
}

// priceOfSequence takes the span of the bounds, and refuses those near overflow, where Sprig loops for ever.
func priceOfSequence(args []any) int {
	low, high := 0.0, 0.0
	for _, arg := range args {
		low, high = min(low, float64(arg.(int))), max(high, float64(arg.(int)))
	}
	return int(math.Min(4*(high-low), tooMuch))
}

// priceOfCrypto puts whatever generates an RSA or DSA key, or runs scrypt, beyond any budget: one
// such call can take seconds and cannot be interrupted.
func priceOfCrypto(name string) price {
	switch name {
	case "genCA", "genSelfSignedCert", "genSignedCert", "derivePassword":
		return fixed(tooMuch)
	case "genPrivateKey":
		return func(a []any) int {
			if a[0] == "ecdsa" || a[0] == "ed25519" {
				return 10_000
			}
			return tooMuch
		}
	case "bcrypt", "htpasswd":
		return fixed(budget.Steps * 9 / 10)
	case "genCAWithKey", "genSelfSignedCertWithKey", "genSignedCertWithKey", "buildCustomCert":
		return func(a []any) int {
			keySize := size(a[len(a)-1])
			return budget.Steps/3 + budget.Product(keySize, keySize)/10 + deep(slowText, 1)(a)
		}
	}
	return nil
}

// Package funcs holds the functions on Kubernetes values that selects and templates share.
//
// Text that is no image or quantity gives undefined rather than an error. A test such as
// !(imageRegistry(@.image) in allowed) then holds for it, instead of letting it pass.
package funcs

import (
	"math"
	"slices"
	"strconv"
	"strings"

	netutils "k8s.io/utils/net"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
)

// Function takes a fixed number of arguments, which may be absent.
type Function struct {
	Arity int
	// Steps is the cost of a call, besides one step for each byte of its arguments.
	Steps int
	Call  func(args []*doc.Value) *doc.Value
}

// imageSteps covers the regular expression that parses an image.
const imageSteps = 250

// All returns the functions by name.
func All() map[string]Function {
	part := func(of func(image) string) Function {
		return Function{1, imageSteps, func(args []*doc.Value) *doc.Value {
			if i, ok := parseImage(args[0]); ok {
				return doc.NewString(of(i))
			}
			return nil
		}}
	}
	return map[string]Function{
		"imageRegistry":   part(func(i image) string { return i.registry }),
		"imageRepository": part(func(i image) string { return i.repository }),
		"imageTag":        part(image.effectiveTag),
		"imageDigest":     part(func(i image) string { return i.digest }),
		"withRegistry":    {2, imageSteps, withRegistry},
		"quantity":        {1, QuantitySteps, quantity},
		"inCIDR":          {2, 20, inCIDR},
	}
}

// ordinaryQuantity reads a small whole number with a common unit, and gives nil for anything else.
func ordinaryQuantity(text string) *doc.Value {
	digits := strings.TrimRight(text, "mKMGi")
	if len(digits) > 6 || !isDigits(digits) {
		return nil
	}
	n, _ := strconv.ParseInt(digits, 10, 64)
	switch unit := text[len(digits):]; unit {
	case "m":
		return doc.NewFloat(float64(n) / 1000)
	case "", "Ki", "Mi", "Gi":
		return doc.NewInt(n << (10 * slices.Index([]string{"", "Ki", "Mi", "Gi"}, unit)))
	}
	return nil
}

func quantity(args []*doc.Value) *doc.Value {
	if v := ordinaryQuantity(args[0].Text()); v != nil || !args[0].IsSet() {
		return v
	}
	if schema.SlowQuantity(args[0].Text()) {
		// However it is spelt, it must not pass for less than a limit.
		return doc.NewFloat(math.MaxFloat64)
	}
	q, ok := schema.ParseQuantity(args[0].Text())
	if !ok {
		return nil
	}
	if n, exact := q.AsInt64(); exact {
		return doc.NewInt(n)
	}
	// Going through the decimal text gives 100m the same value as 0.1.
	f, _ := strconv.ParseFloat(q.AsDec().String(), 64)
	return doc.NewFloat(max(min(f, math.MaxFloat64), -math.MaxFloat64))
}

// inCIDR takes an address or a range, and a range or a list of them. It reads them as leniently as
// Kubernetes does, so that no spelling of an address gets past a rule.
func inCIDR(args []*doc.Value) *doc.Value {
	address, hostBits := netutils.ParseIPSloppy(args[0].Text()), 0
	if _, inner, err := netutils.ParseCIDRSloppy(args[0].Text()); address == nil && err == nil {
		ones, bits := inner.Mask.Size()
		address, hostBits = inner.IP, bits-ones
	}
	ranges := args[1]
	if ranges.Kind() != doc.List {
		ranges = doc.NewList(ranges)
	}
	return doc.NewBool(address != nil && slices.ContainsFunc(ranges.Members(), func(m doc.Member) bool {
		_, outer, err := netutils.ParseCIDRSloppy(m.Value.Text())
		if err != nil {
			return false
		}
		ones, bits := outer.Mask.Size()
		return outer.Contains(address) && hostBits <= bits-ones
	}))
}

package funcs

import (
	"cmp"
	"time"

	"github.com/Masterminds/semver/v3"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
)

// versionSteps covers the regular expression that parses a version.
const versionSteps = 200

// ordered makes a comparison, which is false for values that have no order.
func ordered(holds func(order int) bool) Metered {
	return Metered{2, doc.Bool, func(args []*doc.Value, b *budget.Budget) *doc.Value {
		b.Spend(2 * QuantitySteps)
		order, ok := compareAmounts(args[0], args[1])
		return doc.NewBool(ok && holds(order))
	}}
}

// compareAmounts orders two numbers or quantities, or else two durations, or else two semantic versions.
func compareAmounts(a, b *doc.Value) (order int, ok bool) {
	if x, y := Number(a), Number(b); x != nil && y != nil {
		return doc.CompareNumbers(x, y)
	}
	x, okX := seconds(a)
	y, okY := seconds(b)
	if okX && okY {
		return cmp.Compare(x, y), true
	}
	return versionOrder(semver.StrictNewVersion, a, b)
}

func seconds(v *doc.Value) (float64, bool) {
	if v.Kind() == doc.Number {
		return v.Float()
	}
	d, err := time.ParseDuration(v.Text())
	return d.Seconds(), err == nil
}

func versionOrder(parse func(string) (*semver.Version, error), a, b *doc.Value) (order int, ok bool) {
	const maxVersion = 256
	if max(len(a.Text()), len(b.Text())) > maxVersion {
		return 0, false
	}
	x, errX := parse(a.Text())
	y, errY := parse(b.Text())
	if errX != nil || errY != nil {
		return 0, false
	}
	return x.Compare(y), true
}

// compareVersions takes versions as people write them, such as v1.2.
func compareVersions(args []*doc.Value, b *budget.Budget) *doc.Value {
	order, ok := versionOrder(semver.NewVersion, args[0], args[1])
	if !b.Spend(versionSteps) || !ok {
		return nil
	}
	return doc.NewInt(int64(order))
}

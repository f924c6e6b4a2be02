package cli

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/app/cli/explain"
	"dragnet/app/offline"
	"dragnet/core/simulate"
	"dragnet/core/store"
)

// report is what there is to say about the objects of one document.
type report struct {
	lines    []string
	rejected int
	// namespaces and generated have an entry for each object.
	namespaces []string
	generated  []simulate.Generated
	leftOut    []leftOut
}

// leftOut is an object that a rule matches, but would not be sent in a cluster.
type leftOut struct{ object, reason string }

func reportOn(verdicts []offline.Verdict) (r report) {

	for _, v := range verdicts {
		r.namespaces, r.generated = append(r.namespaces, v.Namespace), append(r.generated, v.Others)
		for _, reason := range v.LeftOut {
			r.leftOut = append(r.leftOut, leftOut{v.Manifest.String(), reason})
		}
		for _, warning := range v.Warnings {
			r.lines = append(r.lines, fmt.Sprintf("warning: %s: %s: %s", v.Manifest.Place(""), v.Manifest, warning))
		}
		for _, rejection := range slices.Concat(v.Rejections, v.Expired) {
			r.lines = append(r.lines, fmt.Sprintf("rejected: %s: %s: %s", v.Manifest.Place(""), v.Manifest, rejection))
		}
		if len(v.Rejections) > 0 {
			r.rejected++
		}
	}
	return r
}

// printReports ends with warnings that concern no one object. It returns an error if an object was rejected.
func printReports(cmd *cobra.Command, rules *store.Snapshot, warnings []string, reports ...report) error {
	objects, rejected, namespaces, leftOutBy := 0, 0, sets.New[string](), map[string][]string{}
	for _, r := range reports {
		objects, rejected = objects+len(r.namespaces), rejected+r.rejected
		namespaces.Insert(r.namespaces...)
		for _, line := range r.lines {
			printLine(cmd.ErrOrStderr(), line)
		}
		for _, each := range r.leftOut {
			leftOutBy[each.reason] = append(leftOutBy[each.reason], each.object)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(leftOutBy)) {
		warnings = append(warnings, fmt.Sprintf("left out %s: %s", explain.List(leftOutBy[reason], len(leftOutBy[reason])), reason))
	}
	if warning := whyUnreached(rules, sets.List(namespaces)); warning != "" {
		warnings = append(warnings, warning)
	}
	for _, warning := range warnings {
		printLine(cmd.ErrOrStderr(), "warning: "+warning)
	}
	return rejectedOf(rejected, objects)
}

// whyUnreached returns "" unless the objects are all in namespaces that no rule covers. A forgotten -n
// would otherwise look like manifests that pass.
func whyUnreached(rules *store.Snapshot, namespaces []string) string {
	var ids []string
	for r := range rules.All() {
		if len(namespaces) == 0 || slices.ContainsFunc(namespaces, r.Scope.CoversNamespace) {
			return ""
		}
		ids = append(ids, r.ID())
	}
	where := "cluster-scoped objects"
	if last := namespaces[len(namespaces)-1]; last != "" {
		where = "the namespace " + last
	}
	return fmt.Sprintf("no object is in the scope of any rule: %s, for one, does not reach %s", slices.Min(ids), where)
}

func rejectedOf(rejected, objects int) error {
	if rejected == 0 {
		return nil
	}
	return failed(fmt.Errorf("%d of %d objects rejected", rejected, objects))
}

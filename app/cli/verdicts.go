package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/app/offline"
	"dragnet/core/store"
)

// report is what there is to say about the objects of one document.
type report struct {
	lines             []string
	objects, rejected int
	namespaces        []string
}

func reportOn(verdicts []offline.Verdict) report {
	r := report{objects: len(verdicts)}
	for _, v := range verdicts {
		r.namespaces = append(r.namespaces, v.Namespace)
		for _, warning := range v.Result.Warnings {
			r.lines = append(r.lines, fmt.Sprintf("warning: %s: %s: %s", v.Object.Place(""), v.Object, warning))
		}
		for _, rejection := range v.Result.Rejections {
			r.lines = append(r.lines, fmt.Sprintf("rejected: %s: %s: %s", v.Object.Place(""), v.Object, rejection))
		}
		if len(v.Result.Rejections) > 0 {
			r.rejected++
		}
	}
	return r
}

func warningsOf(warnings []string) (r report) {
	for _, warning := range warnings {
		r.lines = append(r.lines, "warning: "+warning)
	}
	return r
}

// printReports returns an error if an object was rejected.
func printReports(cmd *cobra.Command, rules *store.Snapshot, reports ...report) error {
	objects, rejected, namespaces := 0, 0, sets.New[string]()
	for _, r := range reports {
		objects, rejected = objects+r.objects, rejected+r.rejected
		namespaces.Insert(r.namespaces...)
		for _, line := range r.lines {
			printLine(cmd.ErrOrStderr(), line)
		}
	}
	if warning := whyUnreached(rules, sets.List(namespaces)); warning != "" {
		printLine(cmd.ErrOrStderr(), "warning: "+warning)
	}
	return rejectedOf(rejected, objects)
}

// whyUnreached returns "" unless the objects are all in namespaces that no rule covers. A forgotten -n
// would otherwise look like manifests that pass.
func whyUnreached(rules *store.Snapshot, namespaces []string) string {
	var ids []string
	for r := range rules.All() {
		if len(namespaces) == 0 || slices.ContainsFunc(namespaces, func(name string) bool { return r.Scope.CoversNamespace(name) }) {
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

package selector

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/core/doc"
)

// overlappingHosts returns the hosts of the first list that share a name with one of the second. As in an Ingress,
// a wildcard stands for exactly one label. The second list may hold every host of a cluster, and is read once.
func overlappingHosts(args []*doc.Value) (*doc.Value, error) {
	hosts, others := args[0], args[1]
	if hosts.IsSet() && hosts.Kind() != doc.List || others.IsSet() && others.Kind() != doc.List {
		return nil, typeError("overlappingHosts", hosts, others)
	}
	// taken holds, for each domain of hosts, the first labels that others have in it.
	taken := map[string]sets.Set[string]{}
	for _, host := range hosts.Members() {
		_, domain := splitHost(host.Value)
		taken[domain] = sets.New[string]()
	}
	for _, other := range others.Members() {
		label, domain := splitHost(other.Value)
		if taken[domain] != nil && label != "" {
			taken[domain].Insert(label)
		}
	}
	var overlapping []*doc.Value
	for _, host := range hosts.Members() {
		label, domain := splitHost(host.Value)
		labels := taken[domain]
		if label != "" && labels.HasAny(label, "*") || label == "*" && labels.Len() > 0 {
			overlapping = append(overlapping, host.Value)
		}
	}
	return doc.NewList(overlapping...), nil
}

func splitHost(host *doc.Value) (label, domain string) {
	label, domain, _ = strings.Cut(strings.ToLower(host.Text()), ".")
	return label, domain
}

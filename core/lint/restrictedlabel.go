package lint

import "dragnet/core/kube/guard"

var restrictedNodeLabel = Check{
	ID:      "restricted-node-label",
	Summary: "A Patch rule writes a label of Nodes that a kubelet may not set.",
	Hint:    "set it with a Generate rule whose object names the Node; Dragnet then writes it under its own account",
	run: func(p *pass) {
		for _, o := range p.operations {
			if warnOfRestrictedLabel(p, site{field: o.field + ".path"}, o.places) {
				continue
			}
			for _, l := range o.leaves {
				warnOfRestrictedLabel(p, l.site, l.places)
			}
		}
	},
}

// warnOfRestrictedLabel reports whether one of places is such a label.
func warnOfRestrictedLabel(p *pass, at site, places []place) bool {
	for _, written := range places {
		if written.kind.name != "Node" || written.ref != "" || !p.Scope.Reaches(written.kind.api) {
			continue
		}
		keys := written.keys.slice()
		if len(keys) == 3 && keys[0] == "metadata" && keys[1] == "labels" && !guard.KubeletMaySetLabel(keys[2]) {
			p.warn(at, "", "NodeRestriction refuses the label %s from a kubelet, so the rule is held back from a kubelet's requests", keys[2])
			return true
		}
	}
	return false
}

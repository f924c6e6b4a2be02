package guard

// NodeNeeds reports whether a node depends on writes of this kind in order to come up.
func NodeNeeds(group, kind string) bool {
	switch group + "/" + kind {
	case "/Node", "/Event", "/Binding", "events.k8s.io/Event", "coordination.k8s.io/Lease":
		return true
	}
	return false
}

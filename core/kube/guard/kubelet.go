package guard

import (
	"slices"
	"strings"

	"dragnet/core/doc"
)

// isKubelet reports whether a user is a node, whose requests the admission plugin NodeRestriction checks after they are patched.
func isKubelet(user *doc.Value) bool {
	isNodes := func(group doc.Member) bool { return group.Value.Text() == "system:nodes" }
	return strings.HasPrefix(user.Get("username").Text(), "system:node:") && slices.ContainsFunc(user.Get("groups").Members(), isNodes)
}

// kubeletLabels are those that a kubelet sets by itself.
var kubeletLabels = []string{
	"kubernetes.io/hostname", "kubernetes.io/os", "kubernetes.io/arch", "topology.kubernetes.io/zone", "topology.kubernetes.io/region",
	"beta.kubernetes.io/os", "beta.kubernetes.io/arch", "beta.kubernetes.io/instance-type",
	"failure-domain.beta.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/region",
}

// KubeletMaySetLabel reports whether NodeRestriction lets a kubelet set, change or remove a label of its Node.
func KubeletMaySetLabel(key string) bool {
	prefix, _, hasPrefix := strings.Cut(key, "/")
	within := func(domain string) bool { return hasPrefix && strings.HasSuffix("."+prefix, "."+domain) }
	return !within("kubernetes.io") && !within("k8s.io") ||
		within("kubelet.kubernetes.io") || within("node.kubernetes.io") || slices.Contains(kubeletLabels, key)
}

// restricted lists, by kind, the fields that NodeRestriction checks. The spec of a mirror Pod counts whole: it is only a
// copy of a static Pod, which runs whatever the copy says.
var restricted = map[string][]string{
	"Node":                  {"metadata name", "spec configSource"},
	"Pod":                   {"spec", "metadata ownerReferences", "metadata annotations kubernetes.io/config.mirror"},
	"PersistentVolumeClaim": {"metadata", "spec", "status"},
	"Lease":                 {"metadata name"},
	"CSINode":               {"metadata name"},
	"ResourceSlice":         {"spec nodeName"},
	"TokenRequest":          {"spec"},

	"CertificateSigningRequest": {"spec"},
	"PodCertificateRequest":     {"spec"},
}

var restrictedOnUpdate = map[string][]string{
	"Node": {"spec taints", "metadata ownerReferences"},
	"Pod":  {"metadata labels", "status resourceClaimStatuses", "status extendedResourceClaimStatus"},
}

// RestrictedChange returns a field whose change by a rule would have NodeRestriction refuse the request of a kubelet, or nil.
func RestrictedChange(before, after *doc.Value, isUpdate bool, user *doc.Value) doc.Pointer {
	kind := before.Get("kind").Text()
	paths := restricted[kind]
	if paths == nil || !isKubelet(user) {
		return nil
	}
	if isUpdate {
		paths = slices.Concat(paths, restrictedOnUpdate[kind])
	}
	for _, text := range paths {
		if path := strings.Fields(text); !doc.Equal(before.Get(path...), after.Get(path...)) {
			return path
		}
	}
	if kind != "Node" {
		return nil
	}
	for label := range doc.Pairs(before.Get("metadata", "labels"), after.Get("metadata", "labels")) {
		if !doc.Equal(label.Was, label.Now) && !KubeletMaySetLabel(label.Key) {
			return doc.Pointer{"metadata", "labels", label.Key}
		}
	}
	return nil
}

package convert

import (
	"strings"
)

// libraryRules holds, by a part of a template's kind in lower case, the rules of the library that do its job.
var libraryRules = [][2]string{
	{"requiredlabels", "require-labels"}, {"allowedrepos", "allowed-registries"}, {"disallowedtags", "no-latest-tag"},
	{"containerlimits", "require-limits and max-resources"}, {"containerrequests", "require-requests"},
	{"requiredresources", "require-requests and require-limits"}, {"requiredprobes", "require-probes"},
	{"blocknodeport", "no-node-port"}, {"blockloadbalancer", "no-load-balancer"}, {"externalips", "no-external-ips"},
	{"blockwildcardingress", "ingress-no-wildcard-host"}, {"uniqueingresshost", "ingress-unique-host"}, {"httpsonly", "ingress-require-tls"},
	{"poddisruptionbudget", "pdb-allows-eviction and pdb-below-replicas"}, {"automountserviceaccounttoken", "no-token-automount"},
	{"readonlyrootfilesystem", "read-only-root"}, {"privilegeescalation", "pss-restricted-privilege-escalation"},
	{"privileged", "pss-baseline-privileged"}, {"apparmor", "pss-baseline-apparmor"}, {"capabilities", "pss-baseline-capabilities"},
	{"sysctls", "pss-baseline-sysctls"}, {"hostfilesystem", "pss-baseline-host-path"}, {"hostnamespace", "pss-baseline-host-namespaces"},
	{"hostnetworkingports", "pss-baseline-host-ports"}, {"hostprocess", "pss-baseline-host-process"}, {"procmount", "pss-baseline-proc-mount"},
	{"seccomp", "pss-baseline-seccomp"}, {"selinux", "pss-baseline-selinux"}, {"volumetypes", "pss-restricted-volume-types"},
	{"allowedusers", "pss-restricted-run-as-non-root and pss-restricted-run-as-user"},
}

func libraryRulesFor(kind string) string {
	for _, entry := range libraryRules {
		if strings.Contains(strings.ToLower(kind), entry[0]) {
			return entry[1]
		}
	}
	return ""
}

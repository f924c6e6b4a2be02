package convert

import (
	"encoding/json"
	"io/fs"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// controls holds the rules of the library for each control of the Pod Security Standards, without the pss- before their names.
var controls = map[string]string{
	"HostProcess": "baseline-host-process", "Host Namespaces": "baseline-host-namespaces", "Privileged Containers": "baseline-privileged",
	"Capabilities": "baseline-capabilities restricted-capabilities", "HostPath Volumes": "baseline-host-path",
	"Host Ports": "baseline-host-ports", "AppArmor": "baseline-apparmor baseline-apparmor-annotations", "SELinux": "baseline-selinux",
	"/proc Mount Type": "baseline-proc-mount restricted-proc-mount", "Seccomp": "baseline-seccomp restricted-seccomp",
	"Sysctls": "baseline-sysctls", "Volume Types": "restricted-volume-types", "Privilege Escalation": "restricted-privilege-escalation",
	"Running as Non-root": "restricted-run-as-non-root", "Running as Non-root user": "restricted-run-as-user",
}

// The controls that only the fields of a container can break, and those that only the Pod's own can.
var (
	containerControls = []string{"Privileged Containers", "Capabilities", "Host Ports", "/proc Mount Type", "Privilege Escalation"}
	podControls       = []string{"Host Namespaces", "HostPath Volumes", "Sysctls", "Volume Types"}
)

const everyContainer = "$.syntheticRefs.containers[*]"

// podSecurity copies the library's rules for a level, and gives them the scope of the Kyverno rule.
func (r kyvernoRule) podSecurity(spec node) (drafts []*draft) {
	spec.only("level version exclude").get("version").choice("latest")
	if !r.d.targets.every(hasPodTemplate) {
		spec.refuse("it is converted only for Pods and the built-in workloads")
	}
	// exempt holds, by rule, the images that are excluded from it.
	exempt := map[string][]string{}
	for _, exclusion := range spec.get("exclude").items() {
		control := exclusion.only("controlName images").get("controlName")
		images := exclusion.get("images").texts()
		isOfContainers, isOfPod := slices.Contains(containerControls, control.text()), slices.Contains(podControls, control.text())
		switch {
		case controls[control.text()] == "":
			control.refuse("the control %q is not known", control.text())
		case images != nil && !isOfContainers, images == nil && !isOfPod:
			exclusion.refuse("an exclusion is converted only for a control of containers with images, or for one of the Pod without")
		case images == nil:
			images = []string{"*"}
		}
		for name := range strings.FieldsSeq(controls[control.text()]) {
			exempt[name] = append(exempt[name], images...)
		}
	}
	level := spec.get("level").required().choice("baseline", "restricted")
	glob := map[string]string{"baseline": "pss-baseline-*", "restricted": "pss-*"}[level]
	files, _ := fs.Glob(r.Library, glob+".yaml") // the pattern is sound
	for _, file := range files {
		name := strings.TrimSuffix(strings.TrimPrefix(file, "pss-"), ".yaml")
		if !strings.HasSuffix(name, ".test") && !slices.Contains(exempt[name], "*") {
			drafts = append(drafts, r.libraryRule(spec, file, name, exempt[name]))
		}
	}
	r.out.note("these are the library's rules for the Pod Security Standards, with their own messages")
	return drafts
}

func (r kyvernoRule) libraryRule(at node, file, name string, exemptImages []string) *draft {
	text, _ := fs.ReadFile(r.Library, file)
	manifest, _ := yamldoc.Parse(string(text))
	var library v1beta1.ModRuleSpec
	if err := json.Unmarshal(manifest.Get("spec").JSON(), &library); err != nil || library.Type != v1beta1.TypeReject {
		at.refuse("the library's rule %s cannot be read", file)
	}
	d := r.d.clone()
	d.name += "-" + name
	d.Match, d.Exceptions, d.Params = append(d.Match, library.Match...), library.Exceptions, library.Params
	d.ForEach, d.RejectMessage = library.ForEach, library.RejectMessage
	if exemptImages != nil {
		others := "$.syntheticRefs.containers[? !matchesGlob(@.image, " + string(doc.Strings(exemptImages...).JSON()) + ")]"
		d.ForEach = strings.Replace(d.ForEach, everyContainer, others, 1)
	}
	return d
}

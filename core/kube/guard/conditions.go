package guard

import (
	"slices"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
)

// The conditions in this file say when an entry of frozen.go holds.

const storageClassAnnotation = "volume.beta.kubernetes.io/storage-class"

func isTerminating(_, stored *doc.Value) bool { return Terminating(stored) }

func isImmutable(_, stored *doc.Value) bool { return stored.Get("immutable").IsTrue() }

func isGated(_, stored *doc.Value) bool { return stored.Get("spec", "schedulingGates").Len() > 0 }

func addsDebugContainer(pod, stored *doc.Value) bool {
	was, now := stored.Get("spec", "ephemeralContainers"), pod.Get("spec", "ephemeralContainers")
	return now.Len() > was.Len() && startsWith(now, was)
}

func neverStarted(_, stored *doc.Value) bool {
	return stored.Get("spec", "suspend").IsTrue() && !stored.Get("status", "startTime").IsSet()
}

func isElastic(job, _ *doc.Value) bool {
	spec := job.Get("spec")
	return spec.Get("completionMode").Text() == "Indexed" && doc.Equal(spec.Get("completions"), spec.Get("parallelism"))
}

// both holds if the spec passes a test before and after the update.
func both(test func(spec *doc.Value) bool) condition {
	return func(object, stored *doc.Value) bool { return test(object.Get("spec")) && test(stored.Get("spec")) }
}

func hasClusterIP(spec *doc.Value) bool { return spec.Get("type").Text() != "ExternalName" }

func hasAddress(spec *doc.Value) bool {
	return hasClusterIP(spec) && spec.Get("clusterIP").Text() != "None"
}

func isLoadBalancer(spec *doc.Value) bool { return spec.Get("type").Text() == "LoadBalancer" }

func hasHealthCheck(spec *doc.Value) bool {
	return isLoadBalancer(spec) && spec.Get("externalTrafficPolicy").Text() == "Local"
}

// keepsPrimary holds if a Service at most gains or loses its second IP family, which depends on the cluster.
func keepsPrimary(list string) condition {
	return func(service, stored *doc.Value) bool {
		primary := service.Get("spec", list).At(0)
		return both(hasClusterIP)(service, stored) && (primary == nil || doc.Equal(primary, stored.Get("spec", list).At(0)))
	}
}

func isBound(claim *doc.Value) bool { return claim.Get("status", "phase").Text() == "Bound" }

// mayResize holds if a claim grows, or takes back part of a growth that has not happened. Its StorageClass has the last word.
func mayResize(claim, stored *doc.Value) bool {
	size, _ := schema.ParseQuantity(claim.Get("spec", "resources", "requests", "storage").Text())
	exceeds := func(other *doc.Value) bool {
		limit, ok := schema.ParseQuantity(other.Text())
		return ok && size.Cmp(limit) > 0
	}
	return isBound(stored) &&
		(exceeds(stored.Get("spec", "resources", "requests", "storage")) || exceeds(stored.Get("status", "capacity", "storage")))
}

func hasAttributes(object, _ *doc.Value) bool {
	return object.Get("spec", "volumeAttributesClassName").Text() != ""
}

func mayChangeAttributes(claim, stored *doc.Value) bool {
	isApplied := stored.Get("status", "currentVolumeAttributesClassName").IsSet()
	return isBound(stored) && (hasAttributes(claim, stored) || !isApplied)
}

func hasNoVolume(_, stored *doc.Value) bool { return stored.Get("spec", "volumeName").Text() == "" }

func mayGetClass(claim, stored *doc.Value) bool {
	annotation := stored.Get("metadata", "annotations", storageClassAnnotation)
	agrees := annotation == nil || doc.Equal(annotation, claim.Get("spec", "storageClassName"))
	return agrees && !stored.Get("spec", "storageClassName").IsSet()
}

func dropsStoredVersion(crd, stored *doc.Value) bool {
	isNamed := func(name, version *doc.Value) bool { return doc.Equal(name, version.Get("name")) }
	return len(missingItems(stored.Get("status", "storedVersions"), crd.Get("spec", "versions"), isNamed)) > 0
}

func addsCIDR(object, stored *doc.Value) bool {
	return startsWith(object.Get("spec", "cidrs"), stored.Get("spec", "cidrs"))
}

// The rest say which new values a frozen field takes.

func anyChange(_, _ *doc.Value) bool { return true }

func wasMissing(stored, _ *doc.Value) bool { return !stored.IsSet() }

func wasEmpty(stored, _ *doc.Value) bool { return isEmpty(stored) }

func isLeftOut(_, value *doc.Value) bool { return isEmpty(value) }

func setOrRemoved(stored, value *doc.Value) bool { return !stored.IsSet() || !value.IsSet() }

func shrinks(stored, value *doc.Value) bool { return len(missingItems(value, stored, doc.Equal)) == 0 }

func keepsSet(stored, value *doc.Value) bool { return shrinks(stored, value) && shrinks(value, stored) }

func keepsTolerations(stored, value *doc.Value) bool {
	return len(missingItems(stored, value, sameToleration)) == 0
}

// sameToleration ignores the one field of a toleration that may change.
func sameToleration(a, b *doc.Value) bool {
	return doc.Equal(a.Without("tolerationSeconds"), b.Without("tolerationSeconds"))
}

func decreases(stored, value *doc.Value) bool {
	order, ok := doc.CompareNumbers(value, stored)
	return !stored.IsSet() || ok && order <= 0
}

// narrowsNodes accepts a first node selector, and further requirements at the end of the terms that exist.
func narrowsNodes(stored, value *doc.Value) bool {
	extends := func(was, now doc.Member) bool {
		return startsWith(now.Value.Get("matchExpressions"), was.Value.Get("matchExpressions")) &&
			startsWith(now.Value.Get("matchFields"), was.Value.Get("matchFields"))
	}
	terms := stored.Get("nodeSelectorTerms").Members()
	return len(terms) == 0 || slices.EqualFunc(terms, value.Get("nodeSelectorTerms").Members(), extends)
}

// isEmpty recognises what the API server reads as a field that is not set.
func isEmpty(v *doc.Value) bool {
	return !v.IsSet() || v.Len() == 0 && v.Text() == "" || v.Kind() == doc.Number && v.Text() == "0"
}

func startsWith(list, start *doc.Value) bool {
	isSame := func(a, b doc.Member) bool { return doc.Equal(a.Value, b.Value) }
	return list.Len() >= start.Len() && slices.EqualFunc(list.Members()[:start.Len()], start.Members(), isSame)
}

// missingItems returns the items of a list that another lacks.
func missingItems(list, other *doc.Value, same func(a, b *doc.Value) bool) []doc.Member {
	return slices.DeleteFunc(slices.Clone(list.Members()), func(item doc.Member) bool {
		return slices.ContainsFunc(other.Members(), func(m doc.Member) bool { return same(item.Value, m.Value) })
	})
}

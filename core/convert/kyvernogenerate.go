package convert

import (
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
)

func (r kyvernoRule) generate(spec node) []*draft {
	spec.only("apiVersion kind name namespace synchronize generateExisting orphanDownstreamOnPolicyDelete data clone cloneList")
	source := spec.oneOf("data", "clone", "cloneList")
	existing := r.spec.get("generateExisting").flag(false) || r.spec.get("generateExistingOnPolicyUpdate").flag(false)
	// Kyverno never deletes a copy along with its policy.
	keep := spec.get("orphanDownstreamOnPolicyDelete").flag(false) || source != "data"
	synchronize := spec.get("synchronize").flag(false)
	r.d.asGenerateRule(synchronize, spec.get("generateExisting").flag(existing), keep, r.out)
	if !r.spec.get("useServerSideApply").flag(false) && synchronize {
		r.out.note("Dragnet writes as with useServerSideApply, so fields that others add to a generated object can stay")
	}
	if source == "cloneList" {
		return r.cloneList(spec)
	}
	w := &manifestWriter{d: r.d}
	for _, key := range []string{"apiVersion", "kind"} {
		if hasVariable(spec.get(key).required().text()) {
			spec.get(key).refuse("it is converted only if it is written out")
		}
	}
	manifest := newManifest(spec.get("apiVersion").text(), spec.get("kind").text(),
		r.textIn(w, spec.get("name").required()), r.textIn(w, spec.get("namespace")))
	var found []v1beta1.Criterion
	if source == "data" {
		manifest = withData(manifest, r.marked(w, spec.get("data")))
	} else {
		clone := spec.get("clone").only("name namespace")
		as := r.d.addRef(v1beta1.Ref{
			As: "source", APIVersion: spec.get("apiVersion").text(), Kind: spec.get("kind").text(),
			Name: r.lookupPart(clone.get("name").required()), Namespace: r.lookupPart(clone.get("namespace")),
		})
		manifest, found = w.copyOf(clone, manifest, ".Target.syntheticRefs."+as), []v1beta1.Criterion{{Select: "$.syntheticRefs." + as}}
	}
	r.d.Generate = []v1beta1.GenerateEntry{w.entry(manifest)}
	r.d.Generate[0].Match = found
	return []*draft{r.d}
}

func (t translator) textIn(w *manifestWriter, n node) *doc.Value {
	parts := t.in(n).parts(n.text())
	if len(parts) == 1 && parts[0].kind == doc.String {
		return w.mark(parts[0])
	}
	return w.mark(joinedText(parts))
}

// marked returns JSON with a mark for each string or key that has variables.
func (t translator) marked(w *manifestWriter, n node) *doc.Value {
	var members []doc.Member
	switch n.value.Kind() {
	case doc.Object:
		for _, key := range n.keys() {
			members = append(members, doc.Member{Key: t.textIn(w, n.withValue(doc.NewString(key))).Text(), Value: t.marked(w, n.get(key))})
		}
	case doc.List:
		for _, item := range n.items() {
			members = append(members, doc.Member{Value: t.marked(w, item)})
		}
	default:
		return w.mark(t.substitute(n))
	}
	return doc.Container(n.value.Kind(), members)
}

// withData adds the fields of data to a manifest. What that has already stays.
func withData(manifest, data *doc.Value) *doc.Value {
	for _, m := range data.Members() {
		switch own := manifest.Get(m.Key); {
		case own == nil:
			manifest = manifest.With(m.Key, m.Value)
		case own.Kind() == doc.Object:
			manifest = manifest.With(m.Key, withData(own, m.Value))
		}
	}
	return manifest
}

// cloneList makes a rule for each kind, with an entry for each object that it finds.
func (r kyvernoRule) cloneList(spec node) (drafts []*draft) {
	list := spec.get("cloneList").only("namespace kinds selector")
	kinds := list.get("kinds").required().items()
	for i, kind := range kinds {
		at := strings.LastIndex(kind.text(), "/")
		if at < 0 {
			kind.refuse("must be an apiVersion and a kind, as in v1/Secret")
		}
		w := &manifestWriter{d: r.d}
		ref := v1beta1.Ref{As: "sources", APIVersion: kind.text()[:at], Kind: kind.text()[at+1:]}
		ref.Namespace = r.lookupPart(list.get("namespace").required())
		if selector := list.get("selector").labelSelector(); selector != nil {
			ref.Selector = rawJSON(documentOf(selector))
		}
		name := w.mark(value{pipeline: ".SelectedItem.metadata.name"})
		entry := w.entry(w.copyOf(kind, newManifest(ref.APIVersion, ref.Kind, name, r.textIn(w, spec.get("namespace"))), ".SelectedItem"))
		as := r.d.addRef(ref)
		d := r.d.part(i, len(kinds))
		d.ForEach, d.Generate = "$.syntheticRefs."+as+"[*]", []v1beta1.GenerateEntry{entry}
		drafts = append(drafts, d)
	}
	return drafts
}

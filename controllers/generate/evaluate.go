package generate

import (
	"context"
	"encoding/base64"
	"fmt"
	"time"

	"dragnet/api/v1beta1"
	"dragnet/controllers/refs"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
)

// maxDepth ends a chain of rules that match each other's objects, and so would never end.
const maxDepth = 5

// evaluate returns nil if the rule does not match.
func (g *Generator) evaluate(ctx context.Context, r *run, api kube.API, object *doc.Value, born birth) (*subject, []engine.Ref) {
	ref, p := engine.RefOf(object), &r.planner
	seen := &recorder{Cluster: refs.View{Cluster: g.cluster, Lookups: g.lookups}, kinds: r.kinds}
	home := ref.Namespace
	if ref == namespaceRef(ref.Name) {
		home = ref.Name
	}
	namespace := object
	if ref.Namespace != "" {
		namespace, seen.read = g.cluster.KnownNamespace(home), []engine.Ref{namespaceRef(home)}
	}
	switch {
	case born.Rule == r.id:
		return nil, nil
	case guard.Terminating(object) || home != "" && (namespace == nil || guard.Terminating(namespace) || !g.settings.Sends(home) || guard.OptedOut(namespace)):
		return &subject{exempt: true}, seen.read
	}
	result := engine.Evaluate(ctx, p.alone, &engine.Request{
		Operation: v1beta1.Create, Namespace: ref.Namespace, Resource: api.Resource, Object: object, Cluster: seen, Generate: true, Now: time.Now(),
	})
	if len(result.Outcomes) == 0 || result.Outcomes[0].Status == engine.Exempt {
		return nil, seen.read
	}
	outcome := &result.Outcomes[0]
	if outcome.Status == engine.Failed {
		return &subject{failure: outcome.Reason}, seen.read
	}
	s := &subject{wants: make(map[itemKey]*want, len(outcome.Manifests))}
	for _, manifest := range outcome.Manifests {
		key := itemKey{Ref: engine.RefOf(manifest)}
		if key.borrowed = key.Ref == ref; !key.borrowed && born.Depth >= maxDepth {
			return &subject{failure: fmt.Sprintf("the object ends a chain of %d generated objects, which is the limit", maxDepth)}, seen.read
		}
		manifest = asStored(manifest)
		s.wants[key] = &want{manifest, digestOf(manifest), born.Depth + 1}
	}
	return s, seen.read
}

// asStored turns a Secret's stringData into data, as the API server would. Whoever applied stringData does not
// lose it when data is edited, so that would pass unnoticed.
func asStored(manifest *doc.Value) *doc.Value {
	if engine.RefOf(manifest).GroupKind() != secretKind {
		return manifest
	}
	for _, m := range manifest.Get("stringData").Members() {
		manifest = manifest.WithPath([]string{"data", m.Key}, doc.NewString(base64.StdEncoding.EncodeToString([]byte(m.Value.Text()))))
	}
	return manifest.Without("stringData")
}

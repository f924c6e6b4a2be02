package frozen

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/kube/guard"
	"dragnet/core/kube/schema"
	"dragnet/core/yamldoc"
)

// heldBackOnPurpose lists, by kind, the fields that no rule changes although this API server may accept it.
var heldBackOnPurpose = map[string][]string{
	// A new image restarts the container.
	"Pod": {"/spec/containers/0/image", "/spec/initContainers/0/image"},
	// The StorageClass may forbid growth, and Kubernetes' controllers choose the volume and the default class.
	"PersistentVolumeClaim": {
		"/spec/resources/requests/storage", "/spec/volumeAttributesClassName", "/spec/volumeName", "/spec/storageClassName",
	},
	// A second IP family depends on the cluster.
	"Service":     {"/spec/clusterIPs", "/spec/ipFamilies"},
	"ServiceCIDR": {"/spec/cidrs"},
	// It may change only together with the parallelism, and only until the Job ends.
	"Job": {"/spec/completions"},
}

// acceptedElsewhere lists the fields whose change is refused here and may be accepted elsewhere. No rule changes them, and
// no request's change is undone.
var acceptedElsewhere = map[string][]string{
	// These depend on the release.
	"PersistentVolume": {"/spec/volumeAttributesClassName"},
	"StatefulSet":      {"/spec/revisionHistoryLimit"},
	"CSINode":          {"/spec/drivers/0/allocatable"},
	// This takes a subresource.
	"Pod": {"/spec/ephemeralContainers"},
}

func testFrozenFields(t *testing.T, c client, samples []sample) {
	for _, s := range samples {
		tryEach(s.changes(s.stored), func(change change) {
			if problem := compare(c, s, change); problem != "" {
				t.Errorf("%s: %s: %.250s", s.name, change, problem)
			}
		})
	}
}

// compare returns how the guard and the API server disagree about a change, or "".
func compare(c client, s sample, change change) string {
	if change.field[0] == "status" {
		return ""
	}
	heldBack := s.heldBackFor(s.stored, change.object)
	updated, err := c.dryRun(http.MethodPut, s.path, change.object)
	restored := s.restore(change.object)
	switch {
	case err != nil && heldBack == nil:
		if cause := onlyOnUpdate(c, s, change.object); cause != "" {
			return "a rule may do it, and the API server refuses: " + cause
		}
	case err != nil && !doc.Equal(restored, s.stored) && !change.isOfMetadata() && !s.isListed(acceptedElsewhere, heldBack):
		if cause := onlyOnUpdate(c, s, restored); cause != "" {
			return "if a rule did the opposite on CREATE, the manifest does not apply again: " + cause
		}
	case err != nil || isSame(updated, s.stored): // the API server ignores some changes
	case heldBack != nil && !s.isListed(heldBackOnPurpose, heldBack) && !s.isListed(acceptedElsewhere, heldBack):
		return "no rule may do it, and the API server accepts it"
	case !doc.Equal(restored, change.object) && change.field[len(change.field)-1] != "image":
		return "the API server accepts it, and the guard undoes it"
	}
	return ""
}

// testChangingRequests has rules patch requests that themselves change what decides whether a field is frozen.
func testChangingRequests(t *testing.T, c client, samples []sample) {
	for _, request := range []struct{ sample, patch string }{
		{"Service/plain", "{type: NodePort}"},
		{"Service/plain", "{clusterIP: null, clusterIPs: null, ipFamilies: null}"},
		{"Service/plain", "{type: LoadBalancer, externalTrafficPolicy: Local}"},
		{"Service/external", "{type: ClusterIP, externalName: null}"},
		{"Service/balanced", "{healthCheckNodePort: null}"},
		{"Service/balanced", "{externalTrafficPolicy: Cluster, healthCheckNodePort: null}"},
		{"PersistentVolumeClaim/bound", "{resources: {requests: {storage: 5Gi}}}"},
		{"Job.batch/indexed", "{completions: 5, parallelism: 5}"},
		{"Job.batch/suspended", "{suspend: false}"},
		{"Pod/gated", "{schedulingGates: null, nodeSelector: {disk: ssd, zone: a}}"},
	} {
		s := find(samples, request.sample)
		patch, err := yamldoc.Parse(request.patch)
		require.NoError(t, err)
		requested := s.stored
		for _, m := range patch.Members() {
			requested = requested.WithPath([]string{"spec", m.Key}, m.Value)
		}
		_, err = c.dryRun(http.MethodPut, s.path, requested)
		require.NoError(t, err, request)
		assert.Same(t, requested, s.restore(requested), "%v is undone", request)
		tryEach(s.changes(requested), func(change change) {
			if change.field[0] != "spec" || s.heldBackFor(requested, change.object) != nil {
				return
			}
			if cause := onlyOnUpdate(c, s, change.object); cause != "" {
				t.Errorf("%v: a rule may %s, and the API server refuses: %.200s", request, change, cause)
			}
		})
	}
}

func (s sample) newUpdate(requested *doc.Value) *guard.Update {
	return guard.NewUpdate(requested, s.stored, new(schema.DefinitionOf(s.stored.Get("apiVersion").Text(), s.stored.Get("kind").Text())))
}

// heldBackFor returns the field for which a rule is held back, or nil.
func (s sample) heldBackFor(requested, patched *doc.Value) doc.Pointer {
	_, field := s.newUpdate(requested).Check(requested, patched)
	return field
}

// restore returns what becomes of a request under a rule that gave the object its stored values on CREATE.
func (s sample) restore(requested *doc.Value) *doc.Value {
	update := s.newUpdate(requested)
	update.FindOldPatches("helm", func(*doc.Value) *doc.Value { return s.stored })
	return update.Restore(requested)
}

// onlyOnUpdate returns a cause for which the API server refuses an update and not a new object, or "". If both are
// invalid, the wording decides, so that a frozen field also shows with a value that it would never take.
func onlyOnUpdate(c client, s sample, object *doc.Value) string {
	_, err := c.dryRun(http.MethodPut, s.path, object)
	if err == nil {
		return ""
	}
	onCreate := causesOf(c.dryRunCreate(s.collection, withoutTakenPorts(object, s.stored)))
	for _, cause := range causesOf(err) {
		if onCreate == nil || frozenWording.MatchString(cause) && !slices.Contains(onCreate, cause) {
			return cause
		}
	}
	return ""
}

var (
	frozenWording = regexp.MustCompile(`immutable|may not (be )?change|updates|once set`)
	nodePort      = regexp.MustCompile(`odePort":\d+`)
)

// withoutTakenPorts leaves out the node ports that the stored Service holds.
func withoutTakenPorts(service, stored *doc.Value) *doc.Value {
	text := string(service.JSON())
	for _, port := range nodePort.FindAllString(string(stored.JSON()), -1) {
		text = strings.ReplaceAll(text, port, `odePort":0`)
	}
	service, _ = doc.Parse([]byte(text))
	return service
}

func isSame(a, b *doc.Value) bool {
	for _, path := range [][]string{{"metadata", "managedFields"}, {"metadata", "generation"}} {
		a, b = a.WithPath(path, nil), b.WithPath(path, nil)
	}
	return doc.Equal(a, b)
}

func (s sample) isListed(fieldsByKind map[string][]string, field doc.Pointer) bool {
	return slices.ContainsFunc(fieldsByKind[s.stored.Get("kind").Text()], func(listed string) bool {
		return strings.HasPrefix(field.String()+"/", listed+"/")
	})
}

// isOfMetadata recognises the name, the finalizers and the like, which the guard never restores.
func (c change) isOfMetadata() bool {
	return c.field[0] == "metadata" && (len(c.field) == 1 || c.field[1] != "annotations")
}

// Package marks names what Generate rules leave on objects: field managers, a label and annotations.
// The names are stored in clusters, and must not change.
package marks

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/kube/fieldset"
)

const (
	// Label is on each generated object, and holds the Digest of the rule's ID.
	Label = "admission.kubemod.io/generated-by"
	// Provenance names the annotation that says which rule made an object, and for which target.
	Provenance = "admission.kubemod.io/generated"
	// FieldsPrefix and the Digest of a rule's ID name the annotation that lists the fields which it has set on a target.
	FieldsPrefix = "admission.kubemod.io/fields-"
	// ValuesPrefix and the Digest of a rule's ID name the annotation that says where its random and clock values are.
	ValuesPrefix = "admission.kubemod.io/values-"

	objectManager   = "dragnet/"
	fieldsManager   = "dragnet-fields/"
	restoredManager = "dragnet-restored/"
	// maxIDInManager keeps the name of a manager within the API server's 128 bytes.
	maxIDInManager = 100
)

// Digest is short enough for a label.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}

// Managers holds the field managers under which a rule writes.
type Managers struct {
	// Object is for generated objects, Fields for fields on targets, and Restored for the values that it gives back.
	Object, Fields, Restored string
}

// ManagersOf takes the ID of a rule, which is NAMESPACE/NAME.
func ManagersOf(id string) Managers {
	namespace, _, _ := strings.Cut(id, "/")
	if len(id) > maxIDInManager {
		id = Digest([]byte(id))
	}
	return Managers{objectManager + id, fieldsManager + id, restoredManager + namespace}
}

// WrittenFor reports whether an admission request writes for a Generate rule of a namespace, given that it comes
// from Dragnet's own account. object is nil on DELETE, which has no field manager either.
func WrittenFor(namespace, fieldManager string, object, oldObject *doc.Value) bool {
	if !object.IsSet() {
		return generatedBy(namespace, oldObject)
	}
	if fieldManager == restoredManager+namespace {
		return true
	}
	id, found := strings.CutPrefix(fieldManager, objectManager)
	key := Provenance
	if !found {
		id, found = strings.CutPrefix(fieldManager, fieldsManager)
		key = FieldsPrefix + id
	}
	if !found || strings.Contains(id, "/") {
		return found && inNamespace(id, namespace)
	}
	// The manager holds only the digest of a long ID.
	for _, marked := range []*doc.Value{object, oldObject} {
		rule := ruleIn(marked, key)
		if Digest([]byte(rule)) == id {
			return inNamespace(rule, namespace)
		}
	}
	return false
}

func generatedBy(namespace string, object *doc.Value) bool {
	if rule := ruleIn(object, Provenance); rule != "" {
		return inNamespace(rule, namespace)
	}
	for entry := range fieldset.Entries(object) {
		if entry.Applied && strings.HasPrefix(entry.Manager, objectManager+namespace+"/") {
			return true
		}
	}
	return false
}

func inNamespace(id, namespace string) bool { return strings.HasPrefix(id, namespace+"/") }

// ruleIn returns the ID of the rule that an annotation names, or "".
func ruleIn(object *doc.Value, key string) string {
	var mark struct {
		Rule string `json:"rule"`
	}
	if json.Unmarshal([]byte(object.Get("metadata", "annotations", key).Text()), &mark) != nil {
		return ""
	}
	return mark.Rule
}

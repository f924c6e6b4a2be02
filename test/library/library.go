// Package library reads the rules of samples/library for the tests and benchmarks.
package library

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/yamldoc"
	"dragnet/samples"
)

// Entry is one rule of the library.
type Entry struct {
	Name string
	// Rule is the ModRule, and Tests the content of its test file.
	Rule, Tests *doc.Value
}

// Read returns every rule. One without a test file is an error.
func Read() ([]Entry, error) {
	files, err := fs.ReadDir(samples.Library, "library")
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, file := range files {
		e := Entry{Name: strings.TrimSuffix(file.Name(), ".yaml")}
		if strings.HasSuffix(e.Name, ".test") {
			continue
		}
		e.Rule, err = parse(file.Name())
		if err != nil {
			return nil, err
		}
		e.Tests, err = parse(e.Name + ".test.yaml")
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// ReadAdmitting is Read without the Generate rules.
func ReadAdmitting() ([]Entry, error) {
	entries, err := Read()
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.Rule.Get("spec", "type").Text() == string(v1beta1.TypeGenerate) }), err
}

func parse(file string) (*doc.Value, error) {
	text, err := samples.Library.ReadFile("library/" + file)
	if err != nil {
		return nil, err
	}
	v, err := yamldoc.Parse(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return v, nil
}

// In returns the rule, narrowed to the objects of one namespace.
func (e Entry) In(namespace string) *doc.Value {
	return e.Rule.WithPath([]string{"spec", "targetNamespaceRegex"}, doc.NewString("^"+namespace+"$"))
}

// Rights lets Dragnet read what the library looks up. The local control plane has no controller to
// aggregate roles, so it binds one.
const Rights = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: library}
rules:
  - {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: library}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: library}
subjects: [{kind: ServiceAccount, name: dragnet, namespace: kubemod-system}]
`

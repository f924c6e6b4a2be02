// Package config holds the Helm chart, and renders it without Helm.
package config

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"
)

// DefaultImage is the chart's default: a local name that no public registry can answer for.
const DefaultImage = "localhost/dragnet:dev"

//go:embed all:chart
var chart embed.FS

// Values overrides those of the chart. A zero field keeps the default; an empty list is not zero.
type Values struct {
	Image                string   `json:"image,omitzero"`
	ManagedNamespaces    []string `json:"managedNamespaces,omitzero"`
	IgnoredNamespaces    []string `json:"ignoredNamespaces,omitzero"`
	DefaultFailurePolicy string   `json:"defaultFailurePolicy,omitzero"`
	WebhookPort          int      `json:"webhookPort,omitzero"`
	HostNetwork          bool     `json:"hostNetwork,omitzero"`
	// RenderNamespace defaults to true here.
	RenderNamespace *bool `json:"renderNamespace,omitzero"`
}

// badValue is what a template passed to fail.
type badValue string

func (b badValue) Error() string { return string(b) }

// Bundle returns the objects that `helm template --no-hooks` would, and the system Namespace. The chart
// may use Sprig, include, .Values, .Release.Namespace and .Files.Get.
func Bundle(systemNamespace string, overrides Values) (string, error) {
	values, err := overrides.merged()
	if err != nil {
		return "", err
	}
	templates := template.New("chart")
	include := func(name string, data any) (string, error) {
		var out strings.Builder
		err := templates.ExecuteTemplate(&out, name, data)
		return out.String(), err
	}
	templates.Funcs(sprig.HermeticTxtFuncMap()).Funcs(template.FuncMap{
		"include": include,
		"fail":    func(message string) (string, error) { return "", badValue(message) },
		"lookup":  func(...string) map[string]any { return nil }, // as in `helm template`
	})
	if _, err := templates.ParseFS(chart, "chart/templates/*"); err != nil {
		return "", err
	}
	data := map[string]any{"Values": values, "Release": map[string]any{"Namespace": systemNamespace}, "Files": files{}}
	var bundle strings.Builder
	// In this order kubectl finds what each object needs. The other templates are off by default, or hooks.
	names := []string{"namespace", "exception-policy", "crd", "secret-policy", "rbac", "service", "deployment", "disruption-budget"}
	for _, name := range names {
		text, err := include(name+".yaml", data)
		if bad, ok := errors.AsType[badValue](err); ok {
			return "", bad
		}
		if err != nil {
			return "", err
		}
		if text := strings.TrimSpace(text); text != "" {
			bundle.WriteString("---\n" + text + "\n")
		}
	}
	return bundle.String(), nil
}

func (v Values) merged() (map[string]any, error) {
	var values map[string]any
	v.RenderNamespace = cmp.Or(v.RenderNamespace, new(true))
	defaults, readErr := chart.ReadFile("chart/values.yaml")
	overrides, encodeErr := json.Marshal(v)
	if err := errors.Join(readErr, encodeErr, yaml.Unmarshal(defaults, &values), json.Unmarshal(overrides, &values)); err != nil {
		return nil, err
	}
	return values, nil
}

// files is Helm's .Files.
type files struct{}

// Get returns a file of the chart.
func (files) Get(name string) (string, error) {
	data, err := chart.ReadFile("chart/" + name)
	return string(data), err
}

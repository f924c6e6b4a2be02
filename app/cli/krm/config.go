package krm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
)

// configKind is the kind of a functionConfig that names files of rules.
const configKind = "ApplyRules"

// Config is what a functionConfig says. Its fields are flags of dragnet apply.
type Config struct {
	Rules           []string `json:"rules"`
	Objects         []string `json:"objects"`
	Namespace       string   `json:"namespace"`
	SystemNamespace string   `json:"clusterModRulesNamespace"`
	// ModRule is set instead of the others if the functionConfig is itself a rule.
	ModRule *doc.Value `json:"-"`
}

func (l *List) functionConfig() *doc.Value { return l.parsed.Value.Get("functionConfig") }

// HasRules reports whether the functionConfig is one that Config reads.
func (l *List) HasRules() bool {
	kind := l.functionConfig().Get("kind").Text()
	return kind == v1beta1.Kind || kind == configKind
}

// Config reads the functionConfig.
func (l *List) Config() (c Config, err error) {
	given := l.functionConfig()
	if !l.HasRules() {
		return c, fmt.Errorf("functionConfig: the kind must be %s or %s, not %q", v1beta1.Kind, configKind, given.Get("kind").Text())
	}
	if given.Get("kind").Text() == v1beta1.Kind {
		return Config{ModRule: given}, nil
	}
	if spec := given.Get("spec"); spec != nil {
		decoder := json.NewDecoder(bytes.NewReader(spec.JSON()))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&c); err != nil {
			return c, fmt.Errorf("functionConfig: spec takes the lists rules and objects, and the names namespace and clusterModRulesNamespace: %w", err)
		}
	}
	if len(c.Rules) == 0 {
		return c, errors.New("functionConfig: spec.rules must name a file or folder of ModRules")
	}
	return c, nil
}

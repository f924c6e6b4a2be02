package ruletest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/core/doc"
	"dragnet/core/rule"
	"dragnet/core/store"
)

// rulePaths returns the files and folders that the suite names, or else the file of its own name.
func (s *suite) rulePaths() ([]string, error) {
	var paths []string
	for i, m := range s.Value.Get("rules").Members() {
		path := filepath.FromSlash(m.Value.Text())
		if path == "" {
			return nil, s.errorAt(fmt.Sprintf("rules[%d]", i), errors.New("the name is empty"))
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(s.File.Name), path)
		}
		paths = append(paths, path)
	}
	if paths != nil {
		return paths, nil
	}
	extension := filepath.Ext(s.File.Name)
	stem := s.File.Name[:len(s.File.Name)-len(".test"+extension)]
	for _, each := range []string{extension, ".yaml", ".yml", ".json"} {
		if _, err := os.Stat(stem + each); err == nil {
			return []string{stem + each}, nil
		}
	}
	return nil, fmt.Errorf("%s: there is no %s beside it: name the files of its rules in the field rules", s.File.Name,
		filepath.Base(stem+extension))
}

// ruleSource compiles the rules of a suite, once for each value of params.
type ruleSource struct {
	documents                  []*manifest.Document
	namespace, systemNamespace string
	action                     v1beta1.Action
	compiled                   map[string]*store.Snapshot
	// objects is the RuleSet.Objects of the rules as they are written.
	objects []*doc.Value
}

func (s *suite) readRules(ctx context.Context, systemNamespace string) (*ruleSource, error) {
	paths, err := s.rulePaths()
	if err != nil {
		return nil, err
	}
	files, err := manifest.ReadRules(paths, strings.NewReader(""))
	if err != nil {
		return nil, s.errorAt("rules", err)
	}
	source := &ruleSource{manifest.Documents(files), s.namespace, systemNamespace, s.action, map[string]*store.Snapshot{}, nil}
	rules, err := source.with(ctx, nil)
	if err == nil && rules.Len() == 0 {
		err = fmt.Errorf("%s: no ModRule found in %s", s.File.Name, strings.Join(paths, ", "))
	}
	return source, err
}

// with returns the rules with params in place of their own, or for nil as they are written.
func (r *ruleSource) with(ctx context.Context, params *doc.Value) (*store.Snapshot, error) {
	key := string(params.JSON())
	if rules := r.compiled[key]; rules != nil {
		return rules, nil
	}
	set := offline.RuleSet{SystemNamespace: r.systemNamespace, Params: params, Action: r.action}
	// A file of rules may well hold what they need in a cluster, such as a Role, so there is no warning.
	if _, err := set.Load(ctx, r.documents, r.namespace); err != nil {
		return nil, err
	}
	rules := set.Snapshot()
	if params != nil && !slices.ContainsFunc(slices.Collect(rules.All()), func(r *rule.Rule) bool { return r.Params.IsSet() }) {
		return nil, errors.New("none of the rules has spec.params to replace")
	}
	if params == nil {
		r.objects = set.Objects()
	}
	r.compiled[key] = rules
	return rules, nil
}

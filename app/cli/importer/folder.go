package importer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"dragnet/core/convert"
	"dragnet/core/doc"
)

// Folder is the output of --output-dir.
type Folder struct {
	Path, SystemNamespace string
	// Warn is told of each test that is not converted, or that does not pass.
	Warn func(string)
}

const rolesFile = "roles"

// RolesYAML returns the roles as one text.
func RolesYAML(roles []*doc.Value) []byte {
	var texts [][]byte
	for _, role := range roles {
		texts = append(texts, convert.Marshal(role))
	}
	return append([]byte("# What Dragnet must be allowed for the lookups and the Generate rules.\n"), bytes.Join(texts, []byte("---\n"))...)
}

var notInFileName = regexp.MustCompile(`[^a-z0-9]+`)

// Write writes NAME.yaml for each policy and NAME.test.yaml for its tests, and counts the tests. It writes nothing if that would
// replace a file with another text.
func (f Folder) Write(ctx context.Context, sources *Sources, policies []*convert.Policy, roles []*doc.Value) (tests int, err error) {
	files := map[string][]byte{}
	if len(roles) > 0 {
		files[rolesFile+".yaml"] = RolesYAML(roles)
	}
	for _, p := range policies {
		const maxName = 200
		metadata := p.Source.Get("metadata")
		base := notInFileName.ReplaceAllString(strings.ToLower(metadata.Get("namespace").Text()+"-"+metadata.Get("name").Text()), "-")
		base = strings.Trim(base[:min(len(base), maxName)], "-")
		name := base
		for i := 2; files[name+".yaml"] != nil || name == rolesFile || name == "kustomization" || name == ""; i++ {
			name = fmt.Sprintf("%s-%d", base, i)
		}
		files[name+".yaml"] = p.YAML()
		if suite := f.convertTests(ctx, sources.folderOf(p.Source), p); suite != nil {
			files[name+".test.yaml"], tests = convert.Marshal(suite), tests+suite.Get("tests").Len()
		}
	}
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		path := filepath.Join(f.Path, name)
		old, err := os.ReadFile(path)
		if err == nil && !bytes.Equal(old, files[name]) {
			err = fmt.Errorf("%s exists, with another text: remove it, or name another folder", path)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return 0, err
		}
	}
	err = os.MkdirAll(f.Path, 0o777)
	for i := 0; i < len(names) && err == nil; i++ {
		err = os.WriteFile(filepath.Join(f.Path, names[i]), files[names[i]], 0o666)
	}
	return tests, err
}

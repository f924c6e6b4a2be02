package parity

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
)

var (
	yamlBlock      = regexp.MustCompile("(?s)```yaml\n(.*?)```")
	partLabel      = regexp.MustCompile(`(?m)^--- # (.*)$`)
	heading        = regexp.MustCompile(`(?m)^#+ (.*)$`)
	fencedBlock    = regexp.MustCompile("(?s)```.*?```")
	namedFile      = regexp.MustCompile("(?s)```yaml\n# (\\S+\\.yaml)\n(.*?)```")
	explainCommand = regexp.MustCompile(`(?m)^\$ dragnet explain -r (\S+) (\S+)$`)
	dryRunRequest  = regexp.MustCompile(`(?s)curl -s \S+/v1/dryrun -d '(.*?)'\n`)
)

func docsCases(t *testing.T) []testCase {
	pages, err := fs.Glob(module, "docs/*.md")
	require.NoError(t, err)
	var cases []testCase
	for _, page := range append(pages, "README.md") {
		text := read(t, page)
		for _, c := range slices.Concat(blockCases(t, text), guideCases(t, text), curlCases(t, text)) {
			c.file = page
			cases = append(cases, c)
		}
	}

	// The README's rule comes without an object.
	return append(cases, testCase{
		file:      "README.md",
		title:     "the first rule",
		rules:     documents(t, yamlBlock.FindStringSubmatch(read(t, "README.md"))[1]),
		namespace: "shop",
		object:    parse("{apiVersion: v1, kind: Pod, spec: {containers: [{image: 'docker.io/library/nginx:1.27'}]}}"),
		outcome:   patched,
	})
}

// blockCases returns the blocks in which a rule is followed by documents that are labelled in their separator.
// Each is named after its heading.
func blockCases(t *testing.T, page string) []testCase {
	var cases []testCase
	underHeading := map[string]int{}
	for _, at := range yamlBlock.FindAllStringSubmatchIndex(page, -1) {
		block := page[at[2]:at[3]]
		texts := partLabel.Split(block, -1)
		parts := map[string]*doc.Value{}
		for i, label := range partLabel.FindAllStringSubmatch(block, -1) {
			parts[label[1]] = documents(t, texts[i+1])[0]
		}
		if len(parts) == 0 {
			continue
		}
		headings := heading.FindAllStringSubmatch(fencedBlock.ReplaceAllString(page[:at[0]], ""), -1)
		title := headings[len(headings)-1][1]
		underHeading[title]++
		rule := fill(documents(t, texts[0])[0], parse("{apiVersion: %s, kind: %s}", v1beta1.GroupVersion, v1beta1.Kind))
		c := testCase{
			title:     fmt.Sprintf("%s %d", title, underHeading[title]),
			rules:     []*doc.Value{rule},
			objects:   items(parts["objects"]),
			namespace: "shop",
			object:    parts["given"],
			oldObject: parts["stored"],
			outcome:   outcomeOf(parts["rejected"], parts["generated"], parts["warned"], parts["patched"]),
		}
		cases = append(cases, c.madeBy(parts["user"]))
	}
	return cases
}

// guideCases returns the cases of a page whose blocks are files: its test files, and what it has explained.
func guideCases(t *testing.T, page string) []testCase {
	files := map[string]string{}
	for _, file := range namedFile.FindAllStringSubmatch(page, -1) {
		files[file[1]] = file[2]
	}
	names := slices.Sorted(maps.Keys(files))
	var cases []testCase
	for _, name := range names {
		if strings.HasSuffix(name, ".test.yaml") {
			cases = append(cases, suiteCases(t, name, func(name string) string { return files[name] })...)
		}
	}
	for _, command := range explainCommand.FindAllStringSubmatch(page, -1) {
		c := testCase{title: command[2], object: documents(t, files[command[2]])[0], outcome: patched}
		for _, name := range names {
			if path.Dir(name) == command[1] {
				c.rules = append(c.rules, documents(t, files[name])...)
			}
		}
		cases = append(cases, c)
	}
	return cases
}

// curlCases returns the requests to the HTTP API.
func curlCases(t *testing.T, page string) []testCase {
	var cases []testCase
	for i, found := range dryRunRequest.FindAllStringSubmatch(page, -1) {
		request := documents(t, found[1])[0]
		cases = append(cases, testCase{
			title:   fmt.Sprintf("request %d", i+1),
			rules:   items(request.Get("modRules")),
			object:  request.Get("resourceManifest"),
			outcome: patched,
		})
	}
	return cases
}

package parity

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// root is the directory of the module.
const root = "../../"

var (
	module    = os.DirFS(root)
	separator = regexp.MustCompile(`(?m)^---$`)
)

func casesBySource(t *testing.T) map[string][]testCase {
	sources := map[string][]testCase{"samples": sampleCases(t), "docs": docsCases(t)}
	for _, file := range sampleFiles(t) {
		if strings.HasSuffix(file, ".test.yaml") {
			cases := suiteCases(t, file, func(name string) string { return read(t, name) })
			sources[path.Dir(file)] = append(sources[path.Dir(file)], cases...)
		}
	}
	for _, cases := range sources {
		for i, c := range cases {
			cases[i] = c.completed()
		}
	}
	return sources
}

func sampleFiles(t *testing.T) []string {
	var files []string
	require.NoError(t, fs.WalkDir(module, "samples", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".yaml" {
			files = append(files, name)
		}
		return err
	}))
	return files
}

func read(t *testing.T, name string) string {
	text, err := fs.ReadFile(module, name)
	require.NoError(t, err)
	return string(text)
}

func documents(t *testing.T, text string) []*doc.Value {
	var values []*doc.Value
	for _, part := range separator.Split(text, -1) {
		v, err := yamldoc.Parse(part)
		require.NoError(t, err, part)
		values = append(values, v)
	}
	return values
}

// suiteCases returns the tests of a file NAME.test.yaml, whose rules are in NAME.yaml.
func suiteCases(t *testing.T, file string, read func(name string) string) []testCase {
	suite := documents(t, read(file))[0]
	require.Nil(t, suite.Get("rules"), "%s: this test does not read the field rules", file)
	rules := documents(t, read(strings.TrimSuffix(file, ".test.yaml")+".yaml"))
	var cases []testCase
	for _, test := range items(suite.Get("tests")) {
		expect := test.Get("expect")
		c := testCase{
			file:      file,
			title:     test.Get("name").Text(),
			rules:     withParams(rules, test.Get("params")),
			objects:   slices.Concat(items(suite.Get("objects")), items(test.Get("objects"))),
			namespace: suite.Get("namespace").Text(),
			operation: strings.ToUpper(test.Get("operation").Text()),
			object:    test.Get("object"),
			oldObject: test.Get("oldObject"),
			outcome:   outcomeOf(expect.Get("rejections"), expect.Get("generated"), expect.Get("warnings"), expect.Get("object")),
		}
		cases = append(cases, c.madeBy(test.Get("userInfo")))
	}
	return cases
}

func withParams(rules []*doc.Value, params *doc.Value) []*doc.Value {
	rules = slices.Clone(rules)
	for i, rule := range rules {
		if own := rule.Get("spec", "params"); own != nil {
			rules[i] = rule.WithPath([]string{"spec", "params"}, cmp.Or(params, own))
		}
	}
	return rules
}

func (c testCase) madeBy(userInfo *doc.Value) testCase {
	c.user = userInfo.Get("username").Text()
	for _, group := range items(userInfo.Get("groups")) {
		c.groups = append(c.groups, group.Text())
	}
	return c
}

// outcomeOf sums up the expectations that a file states. Those that it leaves out are nil.
func outcomeOf(rejections, generatedObjects, warnings, object *doc.Value) outcome {
	switch {
	case rejections != nil:
		return rejected
	case generatedObjects != nil:
		return generated
	case warnings != nil:
		return warned
	case object != nil:
		return patched
	}
	return allowed
}

// sampleCases pairs the samples that have no test file with their objects. It fails if a file is left over.
func sampleCases(t *testing.T) []testCase {
	files := sampleFiles(t)
	// startServer applies these two.
	used := []string{"samples/namespace-profile/rights/role.yaml", "samples/priority-classes/setup.yaml"}
	load := func(patterns ...string) []*doc.Value {
		var objects []*doc.Value
		for _, pattern := range patterns {
			names, err := fs.Glob(module, "samples/"+pattern)
			require.NoError(t, err)
			for _, name := range names {
				used = append(used, name)
				objects = append(objects, documents(t, read(t, name))...)
			}
		}
		require.NotEmpty(t, objects, patterns)
		return objects
	}
	var cases []testCase
	add := func(c testCase, objects []*doc.Value, outcomes ...outcome) {
		require.Len(t, objects, len(outcomes), c.file)
		for i, object := range objects {
			c.object, c.outcome = object, outcomes[i]
			c.title = strings.TrimSpace(c.operation + " " + identity(object))
			cases = append(cases, c)
		}
	}

	c := testCase{file: "samples/modrules", rules: load("modrules/*.yaml")}
	add(c, load("stack/[12]-*.yaml"), patched, patched)
	c.objects = load("stack/1-*.yaml")
	add(c, load("stack/[3-9]-*.yaml", "rejected/*.yaml"), patched, allowed, allowed, rejected)
	c.operation = deletion
	add(c, load("stack/4-*.yaml"), rejected)

	c = testCase{file: "samples/priority-classes", rules: load("priority-classes/rules.yaml")}
	c.objects = load("priority-classes/objects.yaml")
	add(c, load("priority-classes/allowed.yaml", "priority-classes/rejected.yaml"), patched, rejected)

	c = testCase{file: "samples/required-resources", rules: load("required-resources/rules.yaml")}
	c.objects = load("required-resources/objects.yaml")
	add(c, load("required-resources/allowed.yaml", "required-resources/rejected.yaml"), allowed, rejected)

	// This sample has no objects of its own.
	c = testCase{file: "samples/namespace-profile", rules: load("namespace-profile/profiles.yaml", "namespace-profile/pods.yaml")}
	namespaces := []*doc.Value{profileNamespace("standard"), profileNamespace("batch"), profileNamespace("system")}
	add(c, namespaces, generated, generated, generated)
	c.objects = slices.Concat(namespaces, load("namespace-profile/classes.yaml"))
	add(c, []*doc.Value{
		restrictedPod("standard", "plain", ""),
		restrictedPod("standard", "own-pool", "nodeSelector: {example.com/pool: gpu}"),
		restrictedPod("batch", "plain", ""),
		restrictedPod("batch", "own-pool", "nodeSelector: {example.com/pool: gpu}, priorityClassName: batch-high"),
		restrictedPod("batch", "critical", "priorityClassName: system-cluster-critical"),
		restrictedPod("system", "plain", ""),
	}, patched, allowed, patched, patched, rejected, allowed)

	for _, file := range files {
		tested := strings.HasSuffix(file, ".test.yaml") || slices.Contains(files, strings.TrimSuffix(file, ".yaml")+".test.yaml")
		assert.True(t, tested || slices.Contains(used, file), "%s is in no case", file)
	}
	return cases
}

func profileNamespace(profile string) *doc.Value {
	return parse("{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s, labels: {example.com/profile: %[1]s}}}", profile)
}

// restrictedPod passes every level of Pod Security that a profile may enforce.
func restrictedPod(namespace, name, fields string) *doc.Value {
	return parse(`{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: %s}, spec: {
		securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
		containers: [{
			resources: {requests: {cpu: 100m, memory: 64Mi}},
			securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}],
		%s}}`, namespace, name, fields)
}

package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func BenchmarkExplain(b *testing.B) {
	for _, count := range []int{1, 100, 1000} {
		pods := stream(benchPods(b, count))
		b.Run(fmt.Sprint("library/", count), func(b *testing.B) {
			for b.Loop() {
				require.Equal(b, exitFailed, Run(b.Context(), []string{"explain", "-r", "../../samples/library"},
					bytes.NewReader(pods), io.Discard, io.Discard))
			}
		})
	}
	for _, count := range []int{500, 5000} {
		var rules []byte
		for i := range count {
			rules = fmt.Appendf(rules, "---\n{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {name: r%d}, spec: {type: "+
				"Patch,"+
				" match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/l%[1]d, value: a}]}}\n", i)
		}
		b.Run(fmt.Sprint("patches/", count), func(b *testing.B) {
			for b.Loop() {
				require.Zero(b, Run(b.Context(), []string{"explain", "-r", "-", "testdata/bench/pod.yaml"}, bytes.NewReader(rules),
					io.Discard, io.Discard))
			}
		})
	}
}

func BenchmarkRuleTests(b *testing.B) {
	b.Run("library", func(b *testing.B) {
		for b.Loop() {
			require.Zero(b, Run(b.Context(), []string{"test", "../../samples/library"}, nil, io.Discard, io.Discard))
		}
	})
	rules, err := filepath.Abs("testdata/bench/rules.yaml")
	require.NoError(b, err)
	for _, count := range []int{200, 2000} {
		text := fmt.Appendf(nil, "rules: [%q]\ntests:\n", rules)
		for i, pod := range benchPods(b, count) {
			text = fmt.Appendf(text, "- name: t%d\n  object:\n    %s\n", i, bytes.ReplaceAll(bytes.TrimSpace(pod), []byte("\n"),
				[]byte("\n    ")))
		}
		b.Run(fmt.Sprint("update/", count), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "a.test.yaml")
			for b.Loop() {
				require.NoError(b, os.WriteFile(path, text, 0o644))
				require.Zero(b, Run(b.Context(), []string{"test", "--update", path}, nil, io.Discard, io.Discard))
			}
		})
	}
}

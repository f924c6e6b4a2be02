package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

func benchPods(b *testing.B, count int) [][]byte {
	pod, err := os.ReadFile("testdata/bench/pod.yaml")
	require.NoError(b, err)
	pods := make([][]byte, count)
	for i := range pods {
		pods[i] = bytes.ReplaceAll(pod, []byte("checkout-00000000"), fmt.Append(nil, "checkout-", i))
	}
	return pods
}

func stream(pods [][]byte) []byte { return bytes.Join(pods, []byte("---\n")) }

func benchApply(b *testing.B, stdin []byte, args ...string) {
	args = append([]string{"apply", "-r", "testdata/bench/rules.yaml"}, args...)
	b.ReportAllocs()
	for b.Loop() {
		var stderr bytes.Buffer
		require.Zero(b, Run(b.Context(), args, bytes.NewReader(stdin), io.Discard, &stderr), &stderr)
	}
}

func BenchmarkApply(b *testing.B) {
	for _, count := range []int{1000, 10000} {
		pods := benchPods(b, count)
		b.Run(fmt.Sprint("stream/", count), func(b *testing.B) { benchApply(b, stream(pods)) })
		b.Run(fmt.Sprint("diff/", count), func(b *testing.B) { benchApply(b, stream(pods), "-o", "diff") })
		b.Run(fmt.Sprint("list/", count), func(b *testing.B) {
			list := []byte("apiVersion: v1\nkind: List\nitems:")
			for _, pod := range pods {
				list = fmt.Appendf(list, "\n- %s", bytes.ReplaceAll(bytes.TrimSpace(pod), []byte("\n"), []byte("\n  ")))
			}
			benchApply(b, list)
		})
		b.Run(fmt.Sprint("files/", count), func(b *testing.B) {
			dir := b.TempDir()
			for i, pod := range pods {
				require.NoError(b, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".yaml")), pod, 0o644))
			}
			benchApply(b, nil, dir)
		})
	}
}

// BenchmarkYAMLRoundTrip is the yardstick for BenchmarkApply/stream/1000: it only decodes the same
// YAML and encodes it again.
func BenchmarkYAMLRoundTrip(b *testing.B) {
	input := stream(benchPods(b, 1000))
	b.ReportAllocs()
	for b.Loop() {
		for decoder := yaml.NewDecoder(bytes.NewReader(input)); ; {
			var object any
			err := decoder.Decode(&object)
			if errors.Is(err, io.EOF) {
				break
			}
			require.NoError(b, err)
			_, err = yaml.Marshal(object)
			require.NoError(b, err)
		}
	}
}

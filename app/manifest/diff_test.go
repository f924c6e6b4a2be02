package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDiffHunks(t *testing.T) {
	const middle = "1\n2\n3\n4\n5\n6\n7\n"
	assert.Empty(t, Diff("a", "b", []string{middle}, []string{middle}))
	assert.Equal(t, "--- a\n+++ b\n@@ -1,4 +1,5 @@\n-x\n+y\n+z\n 1\n 2\n 3\n"+
		"@@ -6,4 +7,4 @@\n 5\n 6\n 7\n-end\n\\ No newline at end of file\n+end\n",
		Diff("a", "b", []string{"x\n", middle, "end"}, []string{"y\nz\n", middle, "end\n"}))
	assert.Equal(t, "--- a\n+++ b\n@@ -1,4 +1,4 @@\n-x\n 1\n 2\n 3\n+x\n",
		Diff("a", "b", []string{"x\n1\n", "2\n3\n"}, []string{"1\n", "2\n3\nx\n"}))
}

func TestDiffOfALongListShowsOnlyTheChanges(t *testing.T) {
	var before strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&before, "- name: %d\n  same: 1\n  image: old\n  same: 2\n", i)
	}
	diff := Diff("a", "b", []string{before.String()}, []string{strings.ReplaceAll(before.String(), "old", "new")})
	assert.Equal(t, 2000, strings.Count(diff, "\n-"))
	assert.Equal(t, 2000, strings.Count(diff, "\n+  image: new\n"))
}

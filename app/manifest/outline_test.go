package manifest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/app/manifest"
	"dragnet/core/yamldoc"
)

func TestOutline(t *testing.T) {
	for _, c := range [][3]string{
		{`{a: 1, b: {c: 2}}`, `{b: {c: 2}, a: 1}`, ""},
		{`{a: {b: 1, c: 2}}`, `{a: {c: 2, d: null}}`, "  a:\n-   b: 1\n+   d: null\n"},
		{`{a: {}}`, `{a: []}`, "- a: {}\n+ a: []\n"},
		{`[a, b]`, `[b, a]`, "- - a\n+ - b\n- - b\n+ - a\n"},
		{
			`[{name: a}, {name: b, x: 1}]`, `[{name: c}, {name: a}, {name: b, x: 2}]`,
			"+ - name: c\n  # 1 unchanged\n  - name: b\n-   x: 1\n+   x: 2\n",
		},
		{`[a, b, c]`, `[b, c]`, "- - a\n  # 2 unchanged\n"},
		{`[{k: 1}, {k: 2}]`, `[{k: 1}, {k: 3}]`, "  # 1 unchanged\n  - # item 1\n-   k: 2\n+   k: 3\n"},
		{`{a: "x\nb\n"}`, `{a: "x\nc\n"}`, "  a: |\n    @@ -1,2 +1,2 @@\n    x\n-   b\n+   c\n"},
		{`{a: x}`, `{a: "x\nc\n"}`, "- a: x\n+ a: |\n+   x\n+   c\n"},
	} {
		before, err := yamldoc.Parse(c[0])
		require.NoError(t, err)
		after, err := yamldoc.Parse(c[1])
		require.NoError(t, err)
		assert.Equal(t, c[2], manifest.Outline(before, after), "%s to %s", c[0], c[1])
	}
}

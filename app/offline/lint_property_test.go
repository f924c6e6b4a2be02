package offline

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"dragnet/app/manifest"
)

// Rules are made of pieces that fit badly. Whatever comes of them, each remark must quote its own line.
func TestLintPointsIntoTheText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices string) string {
		all := strings.Split(choices, "|")
		return all[random.IntN(len(all))]
	}
	some := func(choices string) (text string) {
		for range random.IntN(4) {
			text += pick(choices)
		}
		return text
	}
	path := func() string {
		return pick("$|$|$.spec|$.spec.containers|$.metadata.labels|@|$.syntheticRefs|$.syntheticRefs.containers|"+
			"$.syntheticRefs.podSpec|$.syntheticRefs.all|$.syntheticRefs.params") +
			some(`.name|.kind|.imagePullPolicy|.é|[*]|[0]|[1:]|..name|.*|["a", "env"]|[? @.env]|[? !@]|[@.name]|[$.kind]|[""]|["*"]`)
	}
	quote := func(text string) string {
		return fmt.Sprintf(pick("%q|'%s'|>-\n          %s|&a !!str %q"), text)
	}
	checked := map[string]bool{}
	for range 400 {
		var text strings.Builder
		for i := range 3 {
			fmt.Fprintf(&text, "---\napiVersion: api.kubemod.io/v1beta1\nkind: ModRule\nmetadata: {name: r%d, namespace: %s}\nspec:\n "+
				" %s\n  match:\n",
				i, pick("a|system"), pick("targetNamespaceRegex: a|namespaceSelector: {}|resources: [pods/exec, a.b]|params: {}"))
			for range 1 + random.IntN(2) {
				fmt.Fprintf(&text, "    - select: %s\n      %s\n",
					quote(fmt.Sprintf(pick(`%s|%s|!%s|isEmpty(%s)|%s == "a"|%s =~ "a"`), path())),
					pick("negate: true|matchFor: All|matchValue: a|matchRegex: a|negate: false"))
			}
			text.WriteString("  refs: [{as: all, apiVersion: v1, kind: Pod}]\n")
			if random.IntN(3) == 0 {
				fmt.Fprintf(&text, "  type: Reject\n  forEach: %s\n", quote(path()))
				continue
			}
			fmt.Fprintf(&text, "  type: Patch\n  patch:\n    - op: %s\n      select: %s\n      value: %s\n      path: %s",
				pick("add|add|merge|default|remove|replace"), quote(path()),
				pick("a|null|{name: a, é: [b]}|[{name: '{{ now }}'}]|'{{ .SelectedItem.a.b }}'"),
				quote(pick(".|/|/spec|/spec/containers|/metadata/labels|/syntheticRefs/params|/syntheticRefs/containers")+some("/-|/0|"+
					"/name|/env|/|/imagePullPolicy|/{{ .Namespace }}")))
			text.WriteString("\n")
		}
		file, err := manifest.Split("f", []byte(strings.TrimSuffix(text.String(), "\n")))
		require.NoError(t, err)
		remarks, _, err := Lint(t.Context(), file.Documents, "a", "system")
		require.NoError(t, err, text.String())
		lines := strings.Split(text.String(), "\n")
		for _, r := range remarks {
			line := []rune(lines[r.Line-1])
			require.Equal(t, []string{string(line[:r.Column-1]), string(line[r.Column-1:])}, []string{r.Before, r.After}, r.Message)
			checked[r.Check] = true
		}
	}
	require.GreaterOrEqual(t, len(checked), 6, "%v", checked)
}

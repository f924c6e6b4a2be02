package pattern_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/lang/budget"
	"dragnet/core/lang/pattern"
)

func TestRequired(t *testing.T) {
	for source, want := range map[string][][]string{
		`/legacy-7[a-z]*:v[0-9]+$`: {{"/legacy-7"}, {":v"}},
		`^(Quay|gcr)\.io/`:         {{"quay", "gcr"}, {".io/"}},
		`(abc)?d*`:                 nil,
		`abc|.`:                    nil,
	} {
		p, err := pattern.Compile(source)
		require.NoError(t, err)
		assert.Equal(t, want, p.Required(), source)
	}
}

func TestTooLarge(t *testing.T) {
	for _, source := range []string{strings.Repeat(`[a-z]{1000}`, 30), `^\pL{900}$`, strings.Repeat(`\pL`, 1000)} {
		_, err := pattern.Compile(source)
		assert.ErrorContains(t, err, "the pattern is too large")
	}
}

func TestShortcutsAndScreenAgreeWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(most int, parts ...string) (s string) {
		for range random.IntN(most + 1) {
			s += parts[random.IntN(len(parts))]
		}
		return s
	}
	var patterns []*pattern.Pattern
	owners := map[string][]int{}
	for len(patterns) < 300 {
		source := draw(1, "^", "(?i)") + draw(4, "a", "ab", "k", "K", "é", "b+", "(ab|ka)", "(b|)", ".", "a?", "(ak){2}") + draw(1, "$")
		p, err := pattern.Compile(source)
		require.NoError(t, err)
		if groups := p.Required(); len(groups) > 0 {
			for _, literal := range groups[random.IntN(len(groups))] {
				owners[literal] = append(owners[literal], len(patterns))
			}
		}
		patterns = append(patterns, p)
	}
	screen := pattern.NewScreen(owners)
	for range 300 {
		text := draw(8, "a", "b", "A", "k", "K", "\u212A", "É", "é", "\n") + draw(1, strings.Repeat(" ", 300))
		var passed []int
		screen.Scan(text, &budget.Budget{}, func(owners []int) { passed = append(passed, owners...) })
		for i, p := range patterns {
			matches := p.MatchString(text)
			require.Equal(t, matches, p.Matches(text, &budget.Budget{}), "%s on %q", p, text)
			require.True(t, !matches || len(p.Required()) == 0 || slices.Contains(passed, i), "%s on %q was screened out", p, text)
		}
	}
}

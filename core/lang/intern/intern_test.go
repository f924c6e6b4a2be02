package intern

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestSharesAValueUntilNothingUsesIt(t *testing.T) {
	var table Table[string]
	compile := func(source string) (*string, error) { return new(source), nil }
	first, _ := table.Get("a", compile)
	second, _ := table.Get("a", compile)
	require.Same(t, first, second)

	require.Eventually(t, func() bool {
		runtime.GC()
		_, kept := table.entries.Load("a")
		return !kept
	}, time.Minute, time.Millisecond)
}

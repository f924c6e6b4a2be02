package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/spf13/cobra"
)

// gcPercent keeps a replica with 1,000 rules some 4 MiB smaller than Go's 100 would, for a few
// microseconds an admission.
const gcPercent = 75

// tuneMemoryForServer sets up the runtime for a server. $GOGC has the last word.
func tuneMemoryForServer() {
	runtime.MemProfileRate = 0 // nothing serves the profile
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	// The chart sets $GOMEMLIMIT to the container's limit. The collector aims a fifth lower, to leave
	// room for the binary and for a large request that arrives between two collections.
	debug.SetMemoryLimit(debug.SetMemoryLimit(-1) / 5 * 4)
}

// minimumHeap is memory that is never touched, and so never resident. The collector counts it as live, and so does not run
// again and again while the heap of a short command is small. That saves a fifth of the time of apply, lint, test and import.
var minimumHeap = sync.OnceValue(func() []byte { return make([]byte, 24<<20) })

// tuneMemoryForCommand sets up the runtime for any command but serve.
func tuneMemoryForCommand(cmd *cobra.Command, _ []string) {
	if cmd.Name() != "serve" {
		minimumHeap()
	}
}

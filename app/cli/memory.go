package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// gcPercent keeps a replica with 1,000 rules some 4 MiB smaller than Go's 100 would, for a few
// microseconds an admission.
const gcPercent = 75

// paceMemory sets up the runtime for a server. $GOGC has the last word.
func paceMemory() {
	runtime.MemProfileRate = 0 // nothing serves the profile
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	// The chart sets $GOMEMLIMIT to the container's limit. The collector aims a fifth lower, to leave
	// room for the binary and for a large request that arrives between two collections.
	debug.SetMemoryLimit(debug.SetMemoryLimit(-1) / 5 * 4)
}

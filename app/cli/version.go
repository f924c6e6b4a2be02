package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the linker in a release.
var version string

type build struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func thisBuild() build {
	info, _ := debug.ReadBuildInfo() // every build of a module has it
	return build{cmp.Or(version, info.Main.Version), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
}

func (b build) String() string {
	return fmt.Sprintf("dragnet %s (%s, %s)", b.Version, b.Go, b.Platform)
}

// addVersion adds the command and the flag.
func addVersion(root *cobra.Command) {
	root.Version = thisBuild().String()
	root.SetVersionTemplate("{{.Version}}\n")
	output := "text"
	cmd := &cobra.Command{
		Use:               "version",
		Short:             "Print the version",
		Example:           "  dragnet version -o json",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if output == "json" {
				return failed(json.NewEncoder(cmd.OutOrStdout()).Encode(thisBuild()))
			}
			_, err := fmt.Fprintln(cmd.OutOrStdout(), thisBuild())
			return failed(err)
		},
	}
	addOutputFlag(cmd, &output, "text", "json")
	root.AddCommand(cmd)
}

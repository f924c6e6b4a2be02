package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScanReadsEachSpellingOfTheDeploymentsFlags(t *testing.T) {
	for _, args := range []string{"--ignored-namespaces=a,b", "--ignored-namespaces a,b",
		"-ignored-namespaces a --operator --ignored-namespaces=b"} {
		o, cmd := scanOptions{}, &cobra.Command{}
		o.settings.addFlags(cmd)
		require.NoError(t, o.settings.followArgs(cmd, strings.Fields("serve "+args)))
		assert.Equal(t, []string{"a", "b"}, o.settings.IgnoredNamespaces, args)
	}
}

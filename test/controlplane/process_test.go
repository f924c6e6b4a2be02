package controlplane

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The test binary plays a parent and its child, which holds a port for as long as it lives.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "parent" && os.Args[1] != "child" {
		os.Exit(m.Run())
	}
	role, address, logPath := os.Args[1], os.Args[2], os.Args[3]
	var held any
	var err error
	if role == "parent" {
		held, err = StartProcess(logPath, os.Args[0], "child", address, logPath)
	} else {
		held, err = net.Listen("tcp", address)
	}
	time.Sleep(time.Minute)
	fmt.Println(held, err)
}

func TestAChildDoesNotOutliveAKilledParent(t *testing.T) {
	addresses, err := FreeAddresses(1)
	require.NoError(t, err)
	childLives := func() bool {
		conn, err := net.Dial("tcp", addresses[0])
		return err == nil && conn.Close() == nil
	}
	parent := exec.CommandContext(t.Context(), os.Args[0], "parent", addresses[0], filepath.Join(t.TempDir(), "log"))
	require.NoError(t, parent.Start())
	require.Eventually(t, childLives, 30*time.Second, 100*time.Millisecond)

	require.NoError(t, parent.Process.Kill())
	require.Error(t, parent.Wait())
	require.Eventually(t, func() bool { return !childLives() }, 30*time.Second, 10*time.Millisecond)
}

func TestAwaitShowsWhyAProcessEnded(t *testing.T) {
	p, err := StartProcess(filepath.Join(t.TempDir(), "log"), "sh", "-c", "echo no such flag; exit 3")
	require.NoError(t, err)
	err = p.Await(t.Context(), func(context.Context) error { return errors.New("not yet") })
	require.EqualError(t, err, "sh is not ready: it ended with exit status 3\nno such flag\n")
}

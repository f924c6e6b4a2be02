package controlplane

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	// startTimeout is far above the few seconds that a server needs, for the sake of busy CI machines.
	startTimeout = 2 * time.Minute
	// stopTimeout is above the 30 s that Kubernetes gives a Pod to stop.
	stopTimeout = 35 * time.Second
	// logTail is as much of a log as is useful in an error.
	logTail = 4 << 10
)

// watchdog kills the process $1 when its own input closes, which the kernel does however the parent
// ends. Unlike a parent-death signal it works on macOS too.
const watchdog = `trap '' HUP INT QUIT TERM; read -r _; kill -9 "$1"`

// Process is a server that never outlives the program that started it.
type Process struct {
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
	err     error // set before exited is closed
}

// StartProcess runs a program in the background, and appends its output to the file logPath.
func StartProcess(logPath, program string, args ...string) (*Process, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	p := &Process{cmd: exec.Command(program, args...), logPath: logPath, exited: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = log, log
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}

	guard := exec.Command("sh", "-c", watchdog, "watchdog", strconv.Itoa(p.Pid()))
	_, err = guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	go func() {
		defer close(p.exited)
		p.err = p.cmd.Wait()
		if guard.Process != nil {
			_ = guard.Process.Kill()
			_ = guard.Wait()
		}
	}()
	if err != nil {
		p.Kill()
		return nil, fmt.Errorf("start the watchdog of %s: %w", program, err)
	}
	return p, nil
}

// Pid returns the process's id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Log returns all that the process has written so far.
func (p *Process) Log() string {
	data, err := os.ReadFile(p.logPath)
	if err != nil {
		return err.Error()
	}
	return string(data)
}

// LogTail returns the end of the log, for an error message.
func (p *Process) LogTail() string {
	log := p.Log()
	return log[max(0, len(log)-logTail):]
}

// Await polls check until it succeeds. It gives up, with the end of the log, if the process exits.
func (p *Process) Await(ctx context.Context, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-time.After(50 * time.Millisecond):
			continue
		case <-p.exited:
			err = fmt.Errorf("it ended with %s", p.cmd.ProcessState)
		case <-ctx.Done():
		}
		return fmt.Errorf("%s is not ready: %w\n%s", filepath.Base(p.cmd.Path), err, p.LogTail())
	}
}

// Stop sends SIGTERM and then waits.
func (p *Process) Stop() error {
	_ = p.cmd.Process.Signal(syscall.SIGTERM)
	return p.Wait()
}

// Wait returns an error unless the process exits with 0 in good time.
func (p *Process) Wait() error {
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		p.Kill()
	}
	return p.err
}

// Kill ends the process at once. It does nothing to one that has ended, or to nil.
func (p *Process) Kill() {
	if p != nil {
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
}

// Output runs a command to its end and returns its trimmed output. An error includes its stderr.
func Output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", filepath.Base(cmd.Path), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(out)), err
}

// FreeAddresses returns n different loopback addresses that nothing listens on.
func FreeAddresses(n int) ([]string, error) {
	addresses := make([]string, n)
	for i := range addresses {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer func() { _ = listener.Close() }()
		addresses[i] = listener.Addr().String()
	}
	return addresses, nil
}

// Package subprocess runs the programs that an SSH set-up names, so that none outlives its deadline.
package subprocess

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"time"

	"clibridge/internal/text"
)

const (
	outputTimeout  = 20 * time.Second
	maxOutputBytes = 256 << 20
)

// Output returns the output of a program that looks something up. Its standard error goes into the error.
func Output(ctx context.Context, program string, arguments ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, outputTimeout, fmt.Errorf("no answer within %v", outputTimeout))
	defer cancel()
	stdout, stderr := &Tail{Limit: maxOutputBytes}, &Tail{Limit: 4 << 10}
	if err := Run(ctx, stdout, stderr, program, arguments...); err != nil {
		return stdout.String(), errors.New(cmp.Or(text.Excerpt(stderr.String()), cmp.Or(context.Cause(ctx), err).Error()))
	}
	return stdout.String(), nil
}

// Run runs a program away from the terminal. When ctx ends it is killed, with all that it has started.
func Run(ctx context.Context, stdout, stderr io.Writer, program string, arguments ...string) error {
	cmd := exec.CommandContext(ctx, program, arguments...)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	cmd.WaitDelay = time.Second // The program may leave a child behind that holds its output open.
	tree := &Tree{Cmd: cmd}
	cmd.Cancel = tree.Kill
	if err := tree.Start(false); err != nil {
		return err
	}
	defer tree.Release()
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}

// Tail keeps the last Limit bytes written to it. It is safe for concurrent use.
type Tail struct {
	Limit int

	mu   sync.Mutex
	data []byte
}

func (t *Tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data...)
	t.data = t.data[max(0, len(t.data)-t.Limit):]
	return len(data), nil
}

func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.data)
}

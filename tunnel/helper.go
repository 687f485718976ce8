package tunnel

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"
	"sync"
	"time"
)

// helperTimeout bounds a program that only looks something up.
const helperTimeout = 20 * time.Second

// runHelper returns the output of a program that looks something up. Its standard error goes into the error.
func runHelper(ctx context.Context, program string, arguments ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, helperTimeout, timeoutError(helperTimeout))
	defer cancel()
	stdout, stderr := &tailBuffer{limit: maxKnownHostsBytes}, &tailBuffer{limit: 4 << 10}
	if err := runDetached(ctx, stdout, stderr, program, arguments...); err != nil {
		return stdout.String(), errors.New(cmp.Or(excerpt(stderr.String()), cmp.Or(context.Cause(ctx), err).Error()))
	}
	return stdout.String(), nil
}

// runDetached runs a program away from the terminal. When ctx ends it is killed, with all that it has started.
func runDetached(ctx context.Context, stdout, stderr io.Writer, program string, arguments ...string) error {
	cmd := exec.CommandContext(ctx, program, arguments...)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	cmd.WaitDelay = time.Second // for something that it leaves behind with its output open
	detach(cmd)
	cmd.Cancel = func() error { return killChild(cmd) }
	if err := cmd.Run(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}

// tailBuffer keeps the last limit bytes written to it.
type tailBuffer struct {
	limit int
	mu    sync.Mutex
	data  []byte
}

func (b *tailBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.data = append(b.data, data...)
	b.data = b.data[max(0, len(b.data)-b.limit):]
	return len(data), nil
}

func (b *tailBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(b.data)
}

package tunnel

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"clibridge/internal/subprocess"
	"clibridge/internal/text"
)

// childGrace is how long a child gets to leave by itself.
const childGrace = 500 * time.Millisecond

var errProxyEnded = errors.New("ProxyCommand ended")

// proxyProcess is a running ProxyCommand, as a stream of bytes.
type proxyProcess struct {
	tree          subprocess.Tree
	stdin, stdout *os.File
	stderr        subprocess.Tail
	exited        chan struct{}
	closing       sync.Once
}

// startProxy runs line in the shell. A child that shares the terminal can ask for a code, as under ssh.
func startProxy(line string, shareTerminal bool) (*proxyProcess, error) {
	cmd := subprocess.Shell(line)
	p := &proxyProcess{tree: subprocess.Tree{Cmd: cmd}, stderr: subprocess.Tail{Limit: 4 << 10}, exited: make(chan struct{})}
	// Pipes of our own, because Wait would close exec's while the last output is still unread.
	childIn, stdin, inErr := os.Pipe()
	stdout, childOut, outErr := os.Pipe()
	defer childIn.Close()
	defer childOut.Close()
	p.stdin, p.stdout = stdin, stdout
	cmd.Stdin, cmd.Stdout, cmd.Stderr = childIn, childOut, &p.stderr
	cmd.WaitDelay = childGrace / 2
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = p.tree.Start(shareTerminal)
	}
	if err != nil {
		stdin.Close()
		stdout.Close()
		return nil, fmt.Errorf("cannot start ProxyCommand: %w", err)
	}
	go func() {
		_ = cmd.Wait() // The explain method reports the status.
		close(p.exited)
	}()
	return p, nil
}

func (p *proxyProcess) Read(buffer []byte) (int, error) {
	n, err := p.stdout.Read(buffer)
	return n, p.explain(err)
}

func (p *proxyProcess) Write(data []byte) (int, error) {
	n, err := p.stdin.Write(data)
	return n, p.explain(err)
}

func (p *proxyProcess) CloseWrite() error { return p.stdin.Close() }

// explain turns a broken pipe into what the child had to say.
func (p *proxyProcess) explain(err error) error {
	if err == nil || errors.Is(err, os.ErrClosed) {
		return err
	}
	if p.exitsSoon() {
		return fmt.Errorf("%w (%v)%s", errProxyEnded, p.tree.Cmd.ProcessState, p.stderrNote())
	}
	return fmt.Errorf("ProxyCommand closed the connection%s", p.stderrNote())
}

func (p *proxyProcess) stderrNote() string {
	if said := text.Excerpt(p.stderr.String()); said != "" {
		return "; it said: " + said
	}
	return ""
}

func (p *proxyProcess) exitsSoon() bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(childGrace):
		return false
	}
}

// Close returns when the child has been reaped.
func (p *proxyProcess) Close() error {
	p.closing.Do(func() {
		p.stdin.Close()
		_ = p.tree.HangUp()
		p.stdout.Close()
		p.exitsSoon()
		_ = p.tree.Kill() // This also reaches the children that it has left behind.
		<-p.exited
		p.tree.Release()
	})
	return nil
}

package holder

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"clibridge/internal/localfile"
)

const (
	// greeting has to change whenever the messages do in a way that an earlier build would misread.
	greeting = "clibridge holder 2\n"
	// answerTimeout is how long a holder may take over what needs no network.
	answerTimeout = 3 * time.Second
	startTimeout  = 10 * time.Second
	// maxDirBytes leaves room for a name within the 103 bytes that every system allows the path of a socket.
	maxDirBytes = 78
)

// socketDir is the folder of this user's sockets. It depends on the home alone, as MCP clients pass on few other variables.
func socketDir() string {
	home := localfile.Home()
	if dir := filepath.Join(home, ".clibridge", "logins"); len(dir) <= maxDirBytes && filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(shortTempDir(), "clibridge-"+digest(12, localfile.Account().Uid, home))
}

// socketPath gives the path for a holder. Those of one group differ in their variant alone.
func socketPath(group, variant string) string {
	machine, _ := os.Hostname() // A home may be shared between machines.
	return filepath.Join(socketDir(), digest(16, machine, group)+"-"+digest(7, variant))
}

// siblings lists the other sockets in the group of this one.
func siblings(socket string) []string {
	group := socket[:strings.LastIndex(socket, "-")+1]
	return slices.DeleteFunc(allSockets(), func(other string) bool { return other == socket || !strings.HasPrefix(other, group) })
}

// allSockets lists every socket, whether or not its holder still runs.
func allSockets() (paths []string) {
	dir := socketDir()
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.ContainsAny(entry.Name(), "-+") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func digest(length int, parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))[:length]
}

// errAbsent means that nothing listens on a socket, so that a holder may be started there.
var errAbsent = errors.New("no holder runs")

var errSilent = errors.New("the holder does not answer")

// dial connects to a holder of this user. The connection is closed when ctx ends.
func dial(ctx context.Context, socket string) (*Conn, error) {
	if err := checkPrivate(filepath.Dir(socket)); errors.Is(err, fs.ErrNotExist) {
		return nil, errAbsent
	} else if err != nil {
		return nil, err
	}
	file, _ := os.Lstat(socket)
	raw, err := (&net.Dialer{Timeout: answerTimeout}).DialContext(ctx, "unix", socket)
	if err != nil {
		if isSetAside(socket) && errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.Remove(socket)
		}
		return nil, fmt.Errorf("%w: %w", errAbsent, err)
	}
	conn := newConn(ctx, raw)
	conn.socket, conn.file = socket, file
	if err = checkPeer(conn.UnixConn); err == nil {
		err = conn.readGreeting()
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// setAside renames the socket of a holder that does not answer, so that no other command waits for it, and a new holder
// can take its place. `clibridge logout` still finds it, and it ends by itself if it wakes up.
func (c *Conn) setAside() {
	if now, err := os.Lstat(c.socket); err == nil && os.SameFile(c.file, now) {
		_ = os.Rename(c.socket, withSeparator(c.socket, "+"))
	}
}

func isSetAside(socket string) bool { return strings.Contains(filepath.Base(socket), "+") }

// withSeparator spells a socket's name as in use, with "-", or as set aside, with "+". A longer path may not be allowed.
func withSeparator(socket, separator string) string {
	dir, name := filepath.Split(socket)
	return dir + strings.NewReplacer("-", separator, "+", separator).Replace(name)
}

func (c *Conn) readGreeting() error {
	_ = c.SetReadDeadline(time.Now().Add(answerTimeout))
	heard := make([]byte, len(greeting))
	switch _, err := io.ReadFull(c, heard); {
	case errors.Is(err, os.ErrDeadlineExceeded):
		c.setAside()
		return errSilent
	case err != nil:
		return fmt.Errorf("%w: %w", errAbsent, err) // It was just ending.
	case string(heard) != greeting:
		return errors.New("the holder is of another version")
	}
	return c.SetReadDeadline(time.Time{})
}

// start runs command with the socket as its last argument, and connects to it, or to another holder that was quicker.
// A holder that shares the terminal stays in this session until it calls leaveTerminal.
func start(ctx context.Context, command []string, socket string, shareTerminal bool) (*Conn, error) {
	if err := os.MkdirAll(filepath.Dir(socket), 0o700); err != nil {
		return nil, err
	}
	cmd := exec.Command(command[0], append(slices.Clone(command[1:]), socket)...)
	cmd.SysProcAttr = background(shareTerminal)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	var exited atomic.Bool
	go func() {
		_ = cmd.Wait()
		exited.Store(true)
	}()
	for giveUp := time.Now().Add(startTimeout); ; time.Sleep(2 * time.Millisecond) {
		lastTry := exited.Load() || time.Now().After(giveUp) || ctx.Err() != nil
		if conn, err := dial(ctx, socket); lastTry || !errors.Is(err, errAbsent) {
			return conn, err
		}
	}
}

// claim makes this process the holder at a socket, by calling listen while no other holder is doing the same.
func claim(ctx context.Context, socket string, listen func(path string) (net.Listener, error)) (net.Listener, error) {
	leaveStarter()
	if err := checkPrivate(filepath.Dir(socket)); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	lock := flock.New(filepath.Join(filepath.Dir(socket), "lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, err
	}
	defer lock.Close()
	return listen(socket)
}

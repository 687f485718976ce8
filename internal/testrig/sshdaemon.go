package testrig

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// daemon is the listening process of an SSH server.
type daemon struct {
	t                    testing.TB
	dir                  string
	command              func(port string) []string
	readyText, loginText string // what its log says when it listens, and for each login
	port                 int

	mu      sync.Mutex
	process *os.Process
	exited  chan struct{}
}

func (d *daemon) startOnFreePort() {
	d.t.Helper()
	d.t.Cleanup(d.stop)
	var err error
	for range 10 {
		// Below the ephemeral range, so that no outgoing connection takes the port during a restart.
		d.port = 12000 + rand.IntN(20000)
		if err = d.start(); err == nil {
			return
		}
	}
	d.t.Fatal(err)
}

func (d *daemon) start() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	log, err := os.OpenFile(filepath.Join(d.dir, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	earlier := len(d.log())
	arguments := d.command(strconv.Itoa(d.port))
	cmd := exec.Command(arguments[0], arguments[1:]...)
	cmd.Env = []string{"PATH=/usr/bin:/bin",
		"NSS_WRAPPER_PASSWD=" + filepath.Join(d.dir, "passwd"), "NSS_WRAPPER_GROUP=" + filepath.Join(d.dir, "group")}
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	tooLate := time.After(30 * time.Second)
	for !strings.Contains(d.log()[earlier:], d.readyText) {
		select {
		case <-exited:
			return fmt.Errorf("%s did not start: %s", arguments[0], d.log()[earlier:])
		case <-tooLate:
			_ = cmd.Process.Kill()
		case <-time.After(2 * time.Millisecond):
		}
	}
	d.process, d.exited = cmd.Process, exited
	return nil
}

func (d *daemon) stop() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.process == nil {
		return
	}
	// Each session leaves the listener's process group, so they are found by descent.
	sessions := descendants(d.process.Pid)
	_ = d.process.Kill()
	for _, pid := range sessions {
		if session, err := os.FindProcess(pid); err == nil {
			_ = session.Kill()
			_ = session.Release()
		}
	}
	<-d.exited
	d.process = nil
}

func (d *daemon) log() string {
	text, _ := os.ReadFile(filepath.Join(d.dir, "log"))
	return string(text)
}

func descendants(pid int) []int {
	var children []byte
	if runtime.GOOS == "linux" {
		children, _ = os.ReadFile(fmt.Sprintf("/proc/%d/task/%d/children", pid, pid))
	} else {
		children, _ = exec.Command("pgrep", "-P", strconv.Itoa(pid)).Output()
	}
	var all []int
	for field := range strings.FieldsSeq(string(children)) {
		if child, err := strconv.Atoi(field); err == nil {
			all = append(append(all, child), descendants(child)...)
		}
	}
	return all
}

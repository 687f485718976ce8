package testrig

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"
)

// Runtime is a kind of real Smalltalk image.
type Runtime string

// The images that tests run against. SqueakDeployed has no sources file.
const (
	GNU            Runtime = "gnu"
	Squeak         Runtime = "squeak"
	SqueakDeployed Runtime = "squeak-deployed"
	// Rehearsal is a stand-in: GNU Smalltalk with the known habits of VisualWorks. Only tests that name it run on it.
	Rehearsal Runtime = "rehearsal"
)

// Runtimes lists the real ones.
var Runtimes = []Runtime{GNU, Squeak, SqueakDeployed}

// ImageOptions says what an image holds when its bridge starts.
type ImageOptions struct {
	Key, ReadOnlyKey string
	FileIns          []string // chunk-format texts, loaded after the bridge's file-in and before it starts
	SUnit            bool     // the real one on GNU Smalltalk; a small stand-in on Squeak
	Release          Release  // if set, that release's server in place of this checkout's
}

// Image is a running image with a bridge on loopback.
type Image struct {
	Addr string
	Port int
	PID  int

	t       testing.TB
	runtime Runtime
	options ImageOptions
	process *ImageProcess
}

// StartImage starts a fresh image in a home folder of its own. It ends with the test.
func StartImage(t testing.TB, runtime Runtime, options ImageOptions) *Image {
	t.Helper()
	image := &Image{t: t, runtime: runtime, options: options}
	image.start()
	return image
}

// Stop kills the image.
func (i *Image) Stop() { i.process.Stop() }

// Output is what the virtual machine has written so far.
func (i *Image) Output() string { return i.process.Output() }

// Restart replaces the image with a fresh one on the same port.
func (i *Image) Restart() {
	i.t.Helper()
	i.Stop()
	i.start()
}

func (i *Image) start() {
	i.t.Helper()
	home := NewImageHome(i.t, i.runtime)
	i.process = home.Run(home.startScript(i.options, i.Port))
	i.Port, i.PID = i.process.AwaitPort(), i.process.command.Process.Pid
	i.Addr = net.JoinHostPort("127.0.0.1", strconv.Itoa(i.Port))
}

// ImageProcess is a virtual machine that runs in an ImageHome.
type ImageProcess struct {
	home    *ImageHome
	command *exec.Cmd
	output  *imageOutput
	exited  chan struct{}
}

const imageStartTime = 2 * time.Minute

func (h *ImageHome) launch(tool string, arguments ...string) *ImageProcess {
	h.t.Helper()
	_ = os.Remove(filepath.Join(h.Dir, reportFile))
	p := &ImageProcess{home: h, output: &imageOutput{}, exited: make(chan struct{})}
	p.command = exec.Command(Tool(h.t, tool), arguments...)
	p.command.Dir = h.Dir
	p.command.Env = append([]string{"HOME=" + h.Dir, "TMPDIR=" + h.Dir, "PATH=" + os.Getenv("PATH")}, h.Env...)
	p.command.Stdout, p.command.Stderr = p.output, p.output
	p.command.WaitDelay = time.Second
	started := make(chan error)
	go func() {
		defer close(p.exited)
		// The signal of endImageWithTest comes when the thread that started the process ends, so this one is kept.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		endImageWithTest(p.command)
		err := p.command.Start()
		started <- err
		if err == nil {
			_ = p.command.Wait()
		}
	}()
	if err := <-started; err != nil {
		h.t.Fatalf("starting %s: %v", tool, err)
	}
	h.t.Cleanup(func() {
		p.Stop()
		if h.t.Failed() {
			h.t.Logf("output of the %s image (%v):\n%s", h.runtime, p.command.ProcessState, p.Output())
		}
	})
	return p
}

// Stop kills the process and waits for its end.
func (p *ImageProcess) Stop() {
	_ = p.command.Process.Kill()
	<-p.exited
}

// Output is what the process has written so far, with Squeak's log of unhandled errors.
func (p *ImageProcess) Output() string {
	log, _ := os.ReadFile(filepath.Join(p.home.Dir, "SqueakDebug.log"))
	return p.output.String() + string(bytes.ReplaceAll(log, []byte("\r"), []byte("\n")))
}

// AwaitReport waits for the text of the script's [ImageHome.Report] statement.
func (p *ImageProcess) AwaitReport() string {
	p.home.t.Helper()
	deadline := time.After(imageStartTime)
	for ended := false; ; {
		text, _ := os.ReadFile(filepath.Join(p.home.Dir, reportFile))
		if report, complete := bytes.CutSuffix(text, []byte("<end>")); complete {
			return string(report)
		}
		if ended || p.failedToLoad() {
			p.home.t.Fatalf("the %s image did not run its script to the end", p.home.runtime)
		}
		select {
		case <-p.exited:
			ended = true
		case <-deadline:
			ended = true
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// failedToLoad notices the debugger that a headless Squeak would wait in for ever.
func (p *ImageProcess) failedToLoad() bool {
	_, err := os.Stat(filepath.Join(p.home.Dir, "SqueakDebug.log"))
	return err == nil
}

// AwaitPort waits for a report that is a port.
func (p *ImageProcess) AwaitPort() int {
	p.home.t.Helper()
	report := p.AwaitReport()
	port, err := strconv.Atoi(report)
	if err != nil {
		p.home.t.Fatalf("the bridge did not start: %s", report)
	}
	return port
}

// imageOutput keeps the first megabyte of a process's output.
type imageOutput struct {
	mutex sync.Mutex
	text  []byte
	lost  int
}

func (b *imageOutput) Write(p []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	fitting := min(len(p), 1<<20-len(b.text))
	b.text = append(b.text, p[:fitting]...)
	b.lost += len(p) - fitting
	return len(p), nil
}

func (b *imageOutput) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.lost > 0 {
		return fmt.Sprintf("%s\n(%d more bytes)", b.text, b.lost)
	}
	return string(b.text)
}

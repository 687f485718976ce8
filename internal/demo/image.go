package demo

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"clibridge/internal/text"
	"clibridge/smalltalk"
)

const startTime = time.Minute

// startScript ends the image when its input does, so that it cannot outlive the demo.
const startScript = `CliBridge startWithAuthOn: 0.
stdout nl; nextPutAll: 'demo port ', CliBridge default port printString; nl; flush.
[stdin atEnd] whileFalse: [stdin next].
ObjectMemory quit.
`

// image is a running GNU Smalltalk with a bridge that requires the key in keyFile.
type image struct {
	process *exec.Cmd
	port    string
	keyFile string
}

func startImage(ctx context.Context, folder string) (*image, error) {
	gst, err := exec.LookPath("gst")
	if err != nil {
		return nil, text.WithHint(errors.New("the demo needs GNU Smalltalk, and there is no gst on the PATH"),
			"in a clone of the project, `make demo` gets it; on macOS, `brew install gnu-smalltalk`")
	}
	fileIn, err := smalltalk.FileIn(smalltalk.GNU)
	if err != nil {
		return nil, err
	}
	for name, content := range map[string]string{"CliBridge.st": fileIn, "start.st": startScript} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			return nil, err
		}
	}
	process := exec.Command(gst, "CliBridge.st", "start.st")
	process.Dir = folder
	process.Env = append(os.Environ(), "HOME="+folder, "CLIBRIDGE_API_KEY=", "CLIBRIDGE_READ_KEY=")
	if _, err := process.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	process.Stderr = process.Stdout
	if err := process.Start(); err != nil {
		return nil, err
	}
	started := &image{process: process, keyFile: filepath.Join(folder, ".clibridge", "api-key")}
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = process.Process.Kill() })()
	if started.port, err = awaitPort(output); err != nil {
		started.stop()
		return nil, err
	}
	return started, nil
}

func awaitPort(output io.Reader) (string, error) {
	var complaints []string
	for lines := bufio.NewScanner(output); lines.Scan(); {
		port, found := strings.CutPrefix(lines.Text(), "demo port ")
		if found && port != "nil" {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return port, nil
		}
		if found {
			break
		}
		if len(complaints) < 10 && !strings.Contains(lines.Text(), "vw_") {
			complaints = append(complaints, lines.Text())
		}
	}
	return "", fmt.Errorf("GNU Smalltalk did not start the bridge:\n%s", strings.Join(complaints, "\n"))
}

func (i *image) stop() {
	_ = i.process.Process.Kill()
	_ = i.process.Wait()
}

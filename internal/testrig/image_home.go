package testrig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clibridge/smalltalk"
)

const reportFile = "report.txt"

// ImageHome is the home and working folder of an image, for tests of how images load, start and restart.
// Most tests want [StartImage].
type ImageHome struct {
	Dir string
	Env []string // added to the image's environment

	t           testing.TB
	runtime     Runtime
	files       int
	isRehearsal bool
}

// NewImageHome prepares a folder for a fresh image that has no bridge.
func NewImageHome(t testing.TB, runtime Runtime) *ImageHome {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out what needs an image")
	}
	// The name of a test's own folder may hold characters that Squeak takes for parts of a URL.
	dir, err := os.MkdirTemp("", "image") //nolint:usetesting // see above
	mustWork(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	home := &ImageHome{Dir: dir, t: t, runtime: runtime, isRehearsal: runtime == Rehearsal}
	if home.isRehearsal {
		home.runtime = GNU
		return home
	}
	if runtime != GNU {
		home.copyFromEtoys("etoys.image", "etoys.changes")
	}
	if runtime == Squeak {
		home.copyFromEtoys("EtoysV5.stc")
	}
	return home
}

// Dialect is that of the image.
func (h *ImageHome) Dialect() smalltalk.Dialect {
	if h.runtime == GNU {
		return smalltalk.GNU
	}
	return smalltalk.Squeak
}

// Write puts a file into the folder and returns its path.
func (h *ImageHome) Write(name, text string) string {
	h.t.Helper()
	path := filepath.Join(h.Dir, name)
	mustWork(h.t, os.MkdirAll(filepath.Dir(path), 0o700))
	mustWork(h.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Load returns a statement that files in the chunk-format text.
func (h *ImageHome) Load(text string) string {
	h.t.Helper()
	h.files++
	name := fmt.Sprintf("filein%d.st", h.files)
	if h.runtime == GNU {
		return fmt.Sprintf("FileStream fileIn: '%s'", h.Write(name, text))
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r > 127 }) {
		text = "\uFEFF" + text // or Squeak reads Mac Roman
	}
	return fmt.Sprintf("(FileStream readOnlyFileNamed: '%s') fileIn", h.Write(name, strings.ReplaceAll(text, "\n", "\r")))
}

// LoadBridge returns a statement that files in the bridge.
func (h *ImageHome) LoadBridge() string {
	h.t.Helper()
	text, err := smalltalk.FileIn(h.Dialect())
	mustWork(h.t, err)
	return h.Load(text)
}

// LoadSUnit returns a statement that loads SUnit, or on Squeak a stand-in.
func (h *ImageHome) LoadSUnit() string {
	h.t.Helper()
	if h.runtime == GNU {
		return "PackageLoader fileInPackage: 'SUnit'"
	}
	return h.Load(h.read(filepath.Join(Root(), "smalltalk", "testdata", "sunit.st")))
}

// Report returns a statement that hands a string, or the message of an error in making it, to [ImageProcess.AwaitReport].
func (h *ImageHome) Report(expression string) string {
	open := "FileStream open: '%s' mode: FileStream write"
	if h.runtime != GNU {
		open = "FileStream forceNewFileNamed: '%s'"
	}
	return fmt.Sprintf("[:text | ("+open+") nextPutAll: text; nextPutAll: '<end>'; close] "+
		"value: ([%s] on: Error do: [:error | error return: 'error: ', error messageText])", reportFile, expression)
}

// Run starts the image, which evaluates the statements one by one and stays up. The arguments go on its command line.
func (h *ImageHome) Run(statements []string, arguments ...string) *ImageProcess {
	h.t.Helper()
	if h.runtime == GNU {
		return h.launch("gst", append([]string{h.script(statements), "-a"}, arguments...)...)
	}
	return h.launch("squeak", append([]string{"etoys.image", h.script(statements)}, arguments...)...)
}

// Save returns a statement that saves a GNU Smalltalk image for [ImageHome.Resume], and the file that it writes.
// Squeak does not let an image that was started with a script be saved.
func (h *ImageHome) Save() (statement, path string) {
	path = filepath.Join(h.Dir, "saved.im")
	return fmt.Sprintf("ObjectMemory snapshot: '%s'", path), path
}

// Resume is like Run for the saved image.
func (h *ImageHome) Resume(statements []string, arguments ...string) *ImageProcess {
	h.t.Helper()
	_, path := h.Save()
	return h.launch("gst", append([]string{"-I", path, h.script(statements), "-a"}, arguments...)...)
}

func (h *ImageHome) script(statements []string) string {
	var text strings.Builder
	for _, statement := range statements {
		if h.runtime != GNU {
			statement = strings.ReplaceAll(statement, "!", "!!")
		}
		text.WriteString(statement + "!\n")
	}
	if h.runtime == GNU {
		text.WriteString("Processor activeProcess suspend!\n")
	}
	h.files++
	return h.Write(fmt.Sprintf("script%d.st", h.files), text.String())
}

func (h *ImageHome) startScript(options ImageOptions, port int) []string {
	var statements []string
	if options.Release != "" {
		statements = append(statements, h.LoadReleasedBridge(options.Release))
	} else {
		statements = append(statements, h.LoadBridge())
	}
	if options.SUnit {
		statements = append(statements, h.LoadSUnit())
	}
	if h.isRehearsal {
		statements = append(statements, h.loadRehearsal()...)
	}
	for _, text := range options.FileIns {
		statements = append(statements, h.Load(text))
	}
	for setter, key := range map[string]string{"apiKey:": options.Key, "readOnlyKey:": options.ReadOnlyKey} {
		if key != "" {
			statements = append(statements, fmt.Sprintf("CliBridge %s '%s'", setter, strings.ReplaceAll(key, "'", "''")))
		}
	}
	return append(statements, h.Report(fmt.Sprintf("(CliBridge startOn: %d) port printString", port)))
}

// loadRehearsal gives the image the habits of VisualWorks, and the bridge that part of its adapter that can run here.
func (h *ImageHome) loadRehearsal() []string {
	h.t.Helper()
	habits := h.read(filepath.Join(Root(), "smalltalk", "visualworks", "habits.st"))
	return []string{
		h.Load(h.read(filepath.Join(Root(), "smalltalk", "testdata", "rehearsal.st"))),
		h.Load(strings.ReplaceAll(habits, "CliBridgeVisualWorksPlatform", "CliBridgeRehearsalPlatform")),
		"CliBridgePlatform use: CliBridgeRehearsalPlatform. CliBridgePlatform current watchSnapshots",
	}
}

func (h *ImageHome) copyFromEtoys(names ...string) {
	h.t.Helper()
	for _, name := range names {
		h.Write(name, h.read(filepath.Join(Root(), ".tools", "etoys", name)))
	}
}

func (h *ImageHome) read(path string) string {
	h.t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		h.t.Fatalf("%v; run `make tools`", err)
	}
	return string(text)
}

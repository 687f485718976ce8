package testrig

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// ReleasedBinary is the clibridge of the last release, which scripts/tools builds from testdata/released.tar.gz.
func ReleasedBinary(t testing.TB) string {
	t.Helper()
	return Tool(t, "clibridge-released")
}

// ReleasedSource is the folder that holds the module of the last release.
func ReleasedSource() string { return filepath.Join(Root(), ".tools", "released") }

// LoadReleasedBridge returns a statement that files in the bridge of the last release.
func (h *ImageHome) LoadReleasedBridge() string {
	h.t.Helper()
	command := exec.Command(ReleasedBinary(h.t), "smalltalk", "--dialect", string(h.Dialect()))
	command.Env = []string{"HOME=" + h.Dir}
	text, err := command.Output()
	mustWork(h.t, err)
	return h.Load(string(text))
}

// LoadBridge returns a statement that files this checkout's bridge into the running image.
func (i *Image) LoadBridge() string {
	i.t.Helper()
	return i.process.home.LoadBridge()
}

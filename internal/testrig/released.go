package testrig

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Release names a published clibridge by its commit. What it left in users' images and homes is in testdata/releases.
type Release string

// The releases, oldest first.
const (
	FirstRelease Release = "c91fd5d"
	LastRelease  Release = "d349c1f"
)

// Releases lists them all.
var Releases = []Release{FirstRelease, LastRelease}

// File gives the content of one of the release's files.
func (r Release) File(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(Root(), "internal", "testrig", "testdata", "releases", string(r), name))
	mustWork(t, err)
	return string(content)
}

// LoadReleasedBridge returns a statement that files in the server of a release.
func (h *ImageHome) LoadReleasedBridge(release Release) string {
	h.t.Helper()
	packed, err := gzip.NewReader(strings.NewReader(release.File(h.t, "server-"+string(h.Dialect())+".st.gz")))
	mustWork(h.t, err)
	text, err := io.ReadAll(packed)
	mustWork(h.t, err)
	return h.Load(string(text))
}

// LoadBridge returns a statement that files this checkout's bridge into the running image.
func (i *Image) LoadBridge() string {
	i.t.Helper()
	return i.process.home.LoadBridge()
}

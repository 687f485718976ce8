package integration

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

func TestArchivesRunOutsideTheCheckout(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	// Each further system takes most of a minute to compile, so the others are left to `make dist`.
	platforms := []string{runtime.GOOS + "/" + runtime.GOARCH, "windows/arm64"}
	dist := exec.CommandContext(t.Context(), filepath.Join(testrig.Root(), "scripts", "dist"), append([]string{"v0-test", u.path("dist")}, platforms...)...)
	if log, err := dist.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	sums := u.read("dist/SHA256SUMS")
	for _, platform := range platforms {
		name := "clibridge-v0-test-" + strings.ReplaceAll(platform, "/", "-") + ".tar.gz"
		sums.has(fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(u.read("dist/"+name).text)), name))
	}

	u = u.with("PATH=" + filepath.Dir(testrig.Tool(t, "gst")) + ":" + os.Getenv("PATH"))
	tar := u.running(must(exec.LookPath("tar")))
	tar.run("-tzf", "dist/clibridge-v0-test-windows-arm64.tar.gz").has("/clibridge.exe\n", "/smalltalk/CliBridge-visualworks.st\n", "/LICENSE\n")
	own := "clibridge-v0-test-" + runtime.GOOS + "-" + runtime.GOARCH
	tar.run("-xzf", "dist/"+own+".tar.gz")
	wantWorkingLinks(t, u.path(own))
	unpacked := u.running(u.path(own + "/clibridge"))
	unpacked.run("version").has("clibridge v0-test (go")
	unpacked.run("demo").has("Result: 'Goodbye, 3'", "Done.")
	if unpacked.run("smalltalk", "--dialect", "gnu").text != u.read(own+"/smalltalk/CliBridge-gnu.st").text {
		t.Fatal("the archive's file-in is not the binary's")
	}
}

package integration

import (
	"crypto/sha256"
	"encoding/json"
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
	// Each further system takes most of a minute to compile.
	platforms := []string{runtime.GOOS + "/" + runtime.GOARCH}
	if testrig.RunsAll {
		platforms = append(platforms, "windows/arm64")
	}
	dist := exec.CommandContext(t.Context(), filepath.Join(testrig.Root(), "scripts", "dist"), append([]string{"v0-test", u.path("dist")}, platforms...)...)
	if log, err := dist.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	sums := u.read("dist/SHA256SUMS")
	for _, platform := range platforms {
		name := "clibridge-v0-test-" + strings.ReplaceAll(platform, "/", "-")
		for _, file := range []string{name + ".tar.gz", name + ".mcpb"} {
			sums.has(fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(u.read("dist/"+file).text)), file))
		}
		if command := u.unpackBundle(name); platform == platforms[0] {
			u.write(configFile, directProfile("bank", closedPort(t)))
			u.running(command[0]).startServer(command[1:]...).call("list_images", `{}`).has("bank: ")
		}
	}

	u = u.with("PATH=" + filepath.Dir(testrig.Tool(t, "gst")) + ":" + os.Getenv("PATH"))
	tar := u.running(must(exec.LookPath("tar")))
	if testrig.RunsAll {
		tar.run("-tzf", "dist/clibridge-v0-test-windows-arm64.tar.gz").has("/clibridge.exe\n")
	}
	own := "clibridge-v0-test-" + runtime.GOOS + "-" + runtime.GOARCH
	tar.run("-tzf", "dist/"+own+".tar.gz").has("/smalltalk/CliBridge-visualworks.st\n", "/LICENSE\n")
	tar.run("-xzf", "dist/"+own+".tar.gz")
	wantWorkingLinks(t, u.path(own))
	unpacked := u.running(u.path(own + "/clibridge"))
	unpacked.run("version").has("clibridge v0-test (go")
	unpacked.run("demo").has("Result: 'Goodbye, 3'", "Done.")
	if unpacked.run("smalltalk", "--dialect", "gnu").text != u.read(own+"/smalltalk/CliBridge-gnu.st").text {
		t.Fatal("the archive's file-in is not the binary's")
	}
}

// unpackBundle has the official validator check a bundle, and gives the command with which a client would start it.
func (u *user) unpackBundle(name string) []string {
	node, mcpb := u.running(testrig.Tool(u.t, "node")), filepath.Join(testrig.Root(), ".tools", "clients", "node_modules", ".bin", "mcpb")
	folder := u.path("bundles/" + name)
	node.run(mcpb, "unpack", "dist/"+name+".mcpb", folder)
	node.run(mcpb, "validate", folder).has("passes")
	var manifest struct {
		Server struct {
			Config struct {
				Command string
				Args    []string
			} `json:"mcp_config"`
		}
	}
	check(u.t, json.Unmarshal(must(os.ReadFile(folder+"/manifest.json")), &manifest))
	program := strings.Replace(manifest.Server.Config.Command, "${__dirname}", folder, 1)
	must(os.Stat(program))
	return append([]string{program}, manifest.Server.Config.Args...)
}

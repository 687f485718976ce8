package integration

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"clibridge/internal/testrig"
)

func TestDemoStaysUpForClaude(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	_, complaint := u.exits(1, "demo")
	complaint.has("no gst on the PATH")

	check(t, os.Mkdir(u.path("tmp"), 0o700))
	u.install("gst", testrig.Tool(t, "gst"))
	demo := u.with("TMPDIR="+u.path("tmp"), "PATH="+u.path("bin")+":"+os.Getenv("PATH")).start("demo", "--keep")
	words := strings.Fields(demo.await(`claude mcp add clibridge-demo -e (.*)\n`))
	demo.output().has("'Hello, 3'", "'Goodbye, 3'", "Restored ").lacks("vw_")
	u.with(words[0]).running(words[2]).startServer(words[3:]...).eval("Greeter new greet: 'you'").is("'Hello, you' (String)")

	if code := demo.stop(syscall.SIGINT); code != 0 || len(must(os.ReadDir(u.path("tmp")))) > 0 || u.exists(".clibridge") || u.exists(".local") {
		t.Fatalf("exit code %d, or files were left", code)
	}
}

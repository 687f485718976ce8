package integration

import (
	"bytes"
	"os"
	"testing"

	"clibridge/internal/testrig"
)

const reportedPort = "CliBridge default port printString"

// startFromFile saves an image that has run the statements, and starts it again from that file, with a bridge and a key.
func startFromFile(home *testrig.ImageHome, statements ...string) (process *testrig.ImageProcess, path string) {
	home.Write(".clibridge/api-key", imageKey+"\n")
	save, path := home.Save()
	first := home.Run(append(statements, save, home.Report("'saved'")))
	first.AwaitReport()
	first.Stop()
	return home.Resume([]string{home.Report(reportedPort)}, "-clibridge:0"), path
}

func TestSavedChangesSurviveARestart(t *testing.T) {
	t.Parallel()
	home, u := testrig.NewImageHome(t, testrig.GNU), newUser(t)
	process, path := startFromFile(home, home.LoadBridge(), home.Load(bank))
	u.write(configFile, directProfile("bank", process.AwaitPort())+directProfile("reading", process.AwaitPort(), "read_only = true"))
	u.run("-i", "bank", "edit-class", "BankAccount", "--add-variables", "fee")
	u.typing("fee ^fee ifNil: [3]").run("-i", "bank", "edit", "BankAccount", "fee")
	u.fails(1, "-i", "reading", "save-image").has("read-only")

	u.startAgent().call("save_image", `{"image":"bank"}`).has("Saved bank to " + path)
	u.typing("fee ^4").run("-i", "bank", "edit", "BankAccount", "fee")
	if bytes.Contains(must(os.ReadFile(path)), []byte(imageKey)) {
		t.Error("the saved image holds the key")
	}

	process.Stop()
	u.write(configFile, directProfile("bank", home.Resume([]string{home.Report(reportedPort)}).AwaitPort()))
	u.run("eval", "BankAccount new fee").has("Result: 3")
	u.run("revert", "2")
	u.run("save-image").has(path)

	saved := must(os.ReadFile(path))
	check(t, os.Mkdir(path+".new", 0o700))
	u.fails(1, "save-image").has("not saved")
	if !bytes.Equal(saved, must(os.ReadFile(path))) {
		t.Error("a save that failed has changed the file")
	}
	u.run("eval", "3 + 4").has("Result: 7")
}

func TestImageThatCannotBeSavedSaysWhy(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		u, _ := localBank(t, runtime)
		u.fails(1, "save-image").has(map[testrig.Runtime]string{testrig.GNU: "gst -I app.im", testrig.Squeak: "restricted mode"}[runtime])
		u.typing("fee ^4").run("edit", "BankAccount", "fee")
	}, testrig.GNU, testrig.Squeak)
}

package integration

import (
	"fmt"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"clibridge/internal/testrig"
	"clibridge/internal/testrig/original"
)

func TestUpgradeOfTheOriginalOverSSH(t *testing.T) {
	t.Parallel()
	s := newHops(t)
	s.write(configFile, remoteProfile("bank", original.StartInImage(t, imageKey), "confirm = true"))
	a := s.startAgent()
	a.call("list_images", `{"check":true}`).has("the original CLI Bridge server, out of date")
	s.run("doctor").has("out of date", "clibridge upgrade bank")
	s.run("upgrade", "--dry-run").has("listens on loopback only", "nothing was changed")
	s.fails(1, "upgrade").has("no terminal", "--yes")

	stdout, stderr := s.exits(0, "upgrade", "--yes", "--report", "report.txt")
	stdout.has("ok    verify it", " 0 failed", "Upgraded bank: gnu")
	stderr.has("bank: load a trial copy...", "10 checks done", "until the image is saved", "clibridge rotate-key bank")
	s.read("report.txt").has("stop endless recursion")
	s.run("changes", "--all").has("upgrade The image runs the original", "approved by --yes", "(unproven): upgrade (one of its steps)").lacks("unnamed", "#10000000")

	a.call("source", `{"class_name":"Object","selector":"yourself"}`).has("yourself")
	a.call("list_images", `{"check":true}`).lacks("out of date")
	s.run("upgrade").is("bank is up to date.")
	s.run("rotate-key", "--yes")
	a.call("ping", `{}`)
}

func TestUpgradeOfTheFirstReleaseUnderARunningAgent(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		u, _ := releasedBank(t, runtime, testrig.FirstRelease)
		a := u.startAgent()
		const edit = `{"class_name":"BankSavings","selector":"rate","source":"rate ^1"}`
		a.refused("edit_method", edit).has("needs an upgrade", "clibridge upgrade")
		a.refused("packages", `{}`).has("needs an upgrade", "clibridge upgrade")
		u.run("images", "--check").has("out of date")
		classes := a.call("classes", `{"pattern":"Bank"}`).text

		terminal := u.inTerminal("upgrade", "--save=false")
		terminal.answer("Go on?", "yes")
		terminal.ends(0)

		a.call("senders", `{"selector":"balance","package":"Bank"}`)
		a.call("classes", `{"pattern":"Bank"}`).is(classes)
		a.call("classes", `{"pattern":"CliBridgeTrial"}`).has("No classes")
		a.eval("Transcript show: 'heard'; cr. (Undeclared keys select: [:each | 'CliBridge*' match: each]) size").has("0 (SmallInteger)", "heard")
		a.call("edit_method", edit)
		a.call("revert", `{}`)
		u.run("doctor").lacks("out of date")
	}, testrig.GNUFirst(testrig.Squeak)...)
}

func TestUpgradeStopsWhereSSHAllowsOnlyTheOnePort(t *testing.T) {
	t.Parallel()
	port := original.StartInImage(t, imageKey)
	s := newHops(t, fmt.Sprintf("PermitOpen 127.0.0.1:%d", port))
	s.write(configFile, remoteProfile("first", port)+remoteProfile("second", port))
	stdout, stderr := s.exits(1, "upgrade", "--each", "*", "--yes")
	stdout.has("ok    load a trial copy", "== second\nNot run.")
	stderr.has("could not start it on a spare port", "The old server is still serving", "PermitOpen")
	s.run("-i", "first", "eval", "Smalltalk includesKey: #CliBridgeTrialServer").has("false")
}

func TestUpgradeRefusesBeforeItSendsAnything(t *testing.T) {
	t.Parallel()
	u, server := newUser(t), startOriginal(t)
	u.write(configFile, directProfile("near", server.Port)+directProfile("view", server.Port, "read_only = true")+"[images.far]\nhost = 'app.invalid'\n")
	u.fails(1, "upgrade", "far", "--yes").has("would lose its route", "clibridge setup --image far --ssh app.invalid")
	u.fails(1, "upgrade", "--each", "near,far", "--yes").has("far: the profile would lose its route", "nothing was sent to any image")
	u.fails(1, "upgrade", "view", "--yes").has("read-only")
	if requests := server.Requests(""); len(requests) > 0 {
		t.Fatalf("sent %q", requests)
	}
}

func TestUpgradeOffersToSaveTheImage(t *testing.T) {
	t.Parallel()
	home, u := testrig.NewImageHome(t, testrig.GNU), newUser(t)
	process, path := startFromFile(home, home.LoadReleasedBridge(testrig.LastRelease))
	u.write(configFile, directProfile("bank", process.AwaitPort()))
	u.run("upgrade", "--dry-run", "--save").has("saves the image over its own file")

	terminal := u.inTerminal("upgrade")
	terminal.answer("Go on?", "yes")
	terminal.answer("Save it now", "yes")
	terminal.see("Saved it to " + path)
	terminal.ends(0)

	process.Stop()
	u.write(configFile, directProfile("bank", home.Resume([]string{home.Report(reportedPort)}).AwaitPort()))
	u.run("upgrade").is("bank is up to date.")
	u.run("classes", "CliBridgeTrial").lacks("CliBridgeTrial")

	before := must(os.Stat(path)).ModTime()
	u.run("upgrade", "--save", "--yes").has("bank is up to date.", "Saved it to "+path)
	if !must(os.Stat(path)).ModTime().After(before) {
		t.Error("--save did not save a server that is current")
	}
}

// The link to each further image stays cut until both are under way, which they never are one after another.
func TestFleetIsUpgradedSideBySideAfterTheFirst(t *testing.T) {
	t.Parallel()
	u, first := releasedBank(t, testrig.GNU, testrig.LastRelease)
	second := testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{Release: testrig.FirstRelease, Key: imageKey})
	profiles := directProfile("first", first.Port)
	var cuts []*cut
	for _, name := range []string{"second", "third"} {
		next := new(atomic.Pointer[cut])
		cuts = append(cuts, &cut{"includesKey:", false, make(chan struct{}), make(chan struct{})})
		next.Store(cuts[len(cuts)-1])
		profiles += directProfile(name, startCutter(t, second.Port, next))
	}
	u.write(configFile, profiles)
	run := u.start("upgrade", "--each", "*", "--yes")
	for _, each := range cuts {
		select {
		case <-each.reached:
		case <-run.ended:
			t.Fatal("the upgrade has ended early")
		case <-time.After(4 * patience):
			t.Fatal("the images are not upgraded side by side")
		}
	}
	run.output().has("Upgraded first")
	second.Stop()
	for _, each := range cuts {
		close(each.release)
	}
	if run.exitCode() != 1 {
		t.Error("two images have failed, and the run has not")
	}
	run.output().has("1 of 3 images succeeded. Failed: second, third.")
	u.read(".local/state/clibridge/journal-second.jsonl").has(`"unknown"`).lacks(`"failed"`)
}

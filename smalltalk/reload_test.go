package smalltalk_test

import (
	"os"
	"path/filepath"
	"testing"

	"clibridge/internal/testrig"
)

// The request that loads the new file-in runs the released methods before, during and after the load.
func TestReleasedServerLoadsTheNewOneThroughItself(t *testing.T) {
	t.Parallel()
	onEach(t, dialects, func(t *testing.T, runtime testrig.Runtime) {
		home := testrig.NewImageHome(t, runtime)
		port := home.Run([]string{home.LoadReleasedBridge(testrig.FirstRelease), home.Report("(CliBridge startOn: 0) port printString")}).AwaitPort()
		// The new file-in is often saved over the old one, from which GNU Smalltalk would recompile.
		if err := os.Remove(filepath.Join(home.Dir, "filein1.st")); err != nil {
			t.Fatal(err)
		}
		s := serverAt(t, runtime, port, "")
		s.eval("Smalltalk at: #Started put: false; at: #Gate put: Semaphore new")
		s.eval(`CliBridgePlatform current compile: 'pathOf: a in: b ^nil' in: CliBridgePlatform current class protocol: 'old'`)
		waiting, endless := s.dial(), s.dial()
		waiting.send(evalCall("Gate wait. 5", `,"timeoutMs":600000`))
		endless.send(evalCall("Started := true. Semaphore new wait", `,"id":"old","timeoutMs":600000`))
		s.await("Started and: [Gate isEmpty not]")
		s.eval(`Smalltalk at: #Accepted put:
			(CliBridgeRequest for: (CliBridgeRequestLine on: 'EVAL Started := 7' asByteArray) from: nil readOnly: false)`)

		s.ok(evalCall(home.LoadBridge()+". 1", `,"timeoutMs":80000`))
		if s.hello().Build == "" {
			t.Error("the server is still the released one")
		}
		s.evaluatesTo("Gate signal. CliBridgePlatform current pathOf: 'b' in: 'a'", "'a/b'")
		s.expect(waiting.read(), "")
		s.gives(`CALL CANCEL {"id":"old"}`, "true")
		s.expect(endless.read(), "CANCELLED")
		s.fails("EXCEPTION", "EVAL 1/0")
		// This one was accepted before the load, and starts after it.
		s.evaluatesTo(`'*"code":"BUSY"*' match: Accepted answer asByteArray asString`, "true")
		s.evaluatesTo("Started", "true")
	})
}

package smalltalk_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"clibridge/internal/testrig"
)

func TestStateFolder(t *testing.T) {
	t.Parallel()
	onEach(t, dialects, func(t *testing.T, runtime testrig.Runtime) {
		home := testrig.NewImageHome(t, runtime)
		port := home.Run([]string{home.LoadBridge(), home.Report("(CliBridge startOn: 0) port printString")}).AwaitPort()
		s, path := serverAt(t, runtime, port, ""), filepath.Join(home.Dir, ".clibridge", strconv.Itoa(port))
		const folder = "CliBridgeServer current folder "
		s.evaluatesTo(folder+"read: 'f'", "nil")
		s.eval(folder + "append: #(1 2 3) asByteArray to: 'f'; append: #(0 255) asByteArray to: 'f'")
		s.evaluatesTo("("+folder+"read: 'f' from: 2 count: 2) asArray = #(3 0)", "true")
		s.evaluatesTo("("+folder+"read: 'f' from: 3 count: 9) asArray = #(0 255)", "true")
		s.evaluatesTo("("+folder+"read: 'f' from: 9 count: 9) size", "0")
		s.eval(folder + "replace: 'f' with: #(65) asByteArray")

		if err := os.MkdirAll(filepath.Join(path, "f.new", "in the way"), 0o700); err != nil {
			t.Fatal(err)
		}
		s.fails("EXCEPTION", "EVAL "+folder+"replace: 'f' with: #(66) asByteArray")
		if text, _ := os.ReadFile(filepath.Join(path, "f")); string(text) != "A" {
			t.Errorf("after a write that failed, the file holds %q", text)
		}

		for _, each := range []string{home.Dir, filepath.Dir(path), path} {
			_ = os.Chmod(each, 0o755)
		}
		r := s.ask("EVAL " + folder + "append: #(1) asByteArray to: 'g'")
		if info, _ := os.Stat(path); (r.Status == "ok") != (info.Mode().Perm() == 0o700) || (r.Status == "ok") != (runtime == testrig.GNU) {
			t.Errorf("in a folder of mode %v: %s", info.Mode(), r.Line)
		}
	})
}

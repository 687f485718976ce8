package smalltalk_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

// GNU Smalltalk is the one runnable dialect with an environment. The code is the core's.
func TestKeysFromOutsideTheImage(t *testing.T) {
	t.Parallel()
	const made = "made"
	long := strings.Repeat("k", 256)
	for name, each := range map[string]struct{ file, variable, key string }{
		"no file":         {"", "", made},
		"blank file":      {"\ufeff \r\n", "", made},
		"CRLF and BOM":    {"\ufeff  abc \r\n", "", "abc"},
		"long":            {long + "\n", "", long},
		"variable first":  {"abc", " xyz ", "xyz"},
		"too long":        {long + "k", "", ""},
		"two lines":       {"abc\ndef", "", ""},
		"broken variable": {"abc", "x z", ""},
	} {
		t.Run(name, func(t *testing.T) {
			home := testrig.NewImageHome(t, testrig.GNU)
			home.Env = []string{"CLIBRIDGE_API_KEY=" + each.variable, "CLIBRIDGE_READ_KEY=reader"}
			if each.file != "" {
				_ = os.Chmod(home.Write(".clibridge/api-key", each.file), 0o644)
			}
			process := home.Run([]string{home.LoadBridge(), home.Report("(CliBridge startWithAuthOn: 0) port printString")})
			if each.key == "" {
				if report := process.AwaitReport(); !strings.Contains(report, "printable ASCII") || strings.Contains(report, "abc") {
					t.Errorf("got %s", report)
				}
				return
			}
			s := serverAt(t, testrig.GNU, process.AwaitPort(), each.key)
			if each.key == made {
				s.key = readMadeKey(t, filepath.Join(home.Dir, ".clibridge", "api-key"))
			}
			s.evaluatesTo("CliBridge apiKey", "'"+s.key+"'")
			s.withKey("reader").fails("READ_ONLY", "EVAL 1")
			s.withKey(" ").fails("AUTH_FAILED", "PING")
			if strings.Contains(process.Output(), s.key) {
				t.Error("the key is in the output")
			}
		})
	}
}

func readMadeKey(t *testing.T, path string) string {
	t.Helper()
	key, _ := os.ReadFile(path)
	info, err := os.Stat(path)
	if err != nil || info.Mode().Perm() != 0o600 || len(key) != 35 || strings.Trim(string(key), "0123456789abcdef") != "vw_" {
		t.Fatalf("the key file holds %q: %v, %v", key, info, err)
	}
	return string(key)
}

package text

import (
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestShellLineReachesAProgramUnchanged(t *testing.T) {
	words := []string{"plain", "two words", "it's", `$HOME "x" \`, "", "*"}
	printed, err := exec.Command("sh", "-c", ShellLineOn("linux", append([]string{"printf", "%s|"}, words...)...)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(printed) != want {
		t.Errorf("got %q, %v", printed, err)
	}
}

func TestShellLineOnWindows(t *testing.T) {
	for want, words := range map[string][]string{
		`clibridge --config C:\vw\config.toml doctor`:   {"clibridge", "--config", `C:\vw\config.toml`, "doctor"},
		`claude "--" "C:\Pat O'Neil\clibridge.exe" ""`:  {"claude", "--", `C:\Pat O'Neil\clibridge.exe`, ""},
		`& "C:\Program Files\clibridge.exe" mcp`:        {`C:\Program Files\clibridge.exe`, "mcp"},
		`x "a,b" "@a" "[h]:22" 'it''s $5' '%a%' 'a b\'`: {"x", "a,b", "@a", "[h]:22", "it's $5", "%a%", `a b\`},
	} {
		if got := ShellLineOn("windows", words...); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestDurationHasNoZeroParts(t *testing.T) {
	for _, want := range []string{"10m", "1h", "1h30m", "1m30s", "10s", "1h5s", "200ms", "20h10m"} {
		if length, _ := time.ParseDuration(want); Duration(length) != want {
			t.Errorf("%s gave %s", want, Duration(length))
		}
	}
}

package login

import (
	"path/filepath"
	"testing"
)

func TestCommandThatTrustsAKeyOnWindowsIsPowerShell(t *testing.T) {
	want := `this trusts it, in PowerShell: mkdir -Force "` + filepath.FromSlash("C:/Users/Pat O'Neil") + `"; ` +
		`Add-Content -Encoding ascii -LiteralPath "C:/Users/Pat O'Neil/known" -Value '',"[app]:2 ssh-ed25519 AA"`
	if got := trustCommand("windows", "[app]:2 ssh-ed25519 AA", "C:/Users/Pat O'Neil/known"); got != want {
		t.Fatalf("got %s", got)
	}
}

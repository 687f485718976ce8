package setup

import (
	"slices"
	"testing"
)

func TestKeyCommandOnWindowsNeedsNoSh(t *testing.T) {
	for line, want := range map[string][]string{
		` C:\tools\get-key.exe --name vw `:                {`C:\tools\get-key.exe`, "--name", "vw"},
		`"C:\Program Files (x86)\op.exe" read "a b|c" ""`: {`C:\Program Files (x86)\op.exe`, "read", "a b|c", ""},
		`C:\Program Files\Vault 1.2\vault.exe kv get`:     {`C:\Program Files\Vault 1.2\vault.exe`, "kv", "get"},
		`C:\bin\python get.py run.exe`:                    {`C:\bin\python`, "get.py", "run.exe"},
		`powershell -File C:\pat's\key.ps1`:               {"powershell", "-File", `C:\pat's\key.ps1`},
		`type C:\vw\key`:                                  {"cmd", "/d", "/c", "call", "type", `C:\vw\key`},
		`%LOCALAPPDATA%\get.exe | findstr vw_`:            {"cmd", "/d", "/c", "call", `%LOCALAPPDATA%\get.exe`, "|", "findstr", "vw_"},
		``:                                                nil,
	} {
		if got := windowsCommand(line); !slices.Equal(got, want) {
			t.Errorf("%s gave %q", line, got)
		}
	}
}

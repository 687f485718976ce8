package text

import (
	"os/exec"
	"strings"
	"testing"
)

func TestInert(t *testing.T) {
	if got := Inert("a\x1b]0;x\a\r\u009b\u202e\x9b\n\té"); got != `a\u001b]0;x\u0007\u000d\u009b\u202e`+"\ufffd\n\té" {
		t.Fatalf("got %q", got)
	}
}

func TestShellLineSurvivesAShell(t *testing.T) {
	words := []string{"plain", "", "two words", "it's", "$HOME `id`", "~", "a\nb", `\`}
	output, err := exec.Command("sh", "-c", ShellLine(append([]string{"printf", "%s|"}, words...)...)).Output()
	if err != nil || string(output) != strings.Join(words, "|")+"|" {
		t.Fatalf("got %q, %v", output, err)
	}
}

func TestOneLine(t *testing.T) {
	for text, want := range map[string]string{"a \n\tb": "a b", "ééééé": "ééééé", "éééééé": "éééé…"} {
		if got := OneLine(text, 5); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

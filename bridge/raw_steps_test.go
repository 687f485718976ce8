package bridge

import (
	"strings"
	"testing"

	"clibridge/internal/wire"
)

// FuzzRequest holds that what is sent on is one line, and is of the same kind as the line that was judged.
func FuzzRequest(f *testing.F) {
	for _, seed := range []string{
		"PING", "auth:k eval 1", `CALL EDIT {"class":"A"}`, "COMMENT A eA==", "CREATECLASS e30=", "GET / HTTP/1.1", "CALL  CALL x",
		`CALL CHANGESET {"changes":[{"kind":"class","class":"A","after":{"definition":{"name":"A"}}}]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := wire.ParseRequest(text)
		if err != nil {
			return
		}
		_, _ = stepsOf(r, len(text)%2 == 0)
		again, err := wire.ParseRequest(strings.TrimSuffix(r.Line("key"), "\n"))
		if err != nil || again.Name != r.Name || again.Form != r.Form || again.Rest != r.Rest || again.Access() != r.Access() {
			t.Fatalf("%q became %q (%v)", text, r.Line("key"), err)
		}
	})
}

func TestEveryChangeInTheTableCanBeJournalled(t *testing.T) {
	for _, row := range wire.Commands() {
		for form, rest := range map[wire.Form]string{wire.Plain: " A eA==", wire.Named: ` {"changes":[{}]}`} {
			if row.Access != wire.Change || row.Forms&form == 0 {
				continue
			}
			if set, _ := stepsOf(wire.Request{Name: row.Name, Form: form, Rest: rest}, false); len(set.Steps) == 0 {
				t.Errorf("%s changes code, and relayedSteps does not say how", row.Name)
			}
		}
	}
}

func TestRelayedArgumentsAreReadByTheirExactNames(t *testing.T) {
	r := must(wire.ParseRequest(`CALL EDIT {"class":"A","CLASS":"B","source":"one ^1","Source":"two ^2"}`))
	if got := must(stepsOf(r, false)).subject(); got != "A>>one" {
		t.Fatalf("recorded as %s", got)
	}
}

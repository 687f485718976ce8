package wire

import (
	"context"
	"strings"
	"testing"
)

const (
	ownKey   = `it's-a-"long".key-0123456789`
	otherKey = "vw_0123456789abcdef0123456789abcdef"
)

func hidden(t *testing.T, command, line string) string {
	t.Helper()
	key := NewKey(func(context.Context) (string, error) { return ownKey, nil })
	if _, err := key.get(t.Context(), ""); err != nil {
		t.Fatal(err)
	}
	return string(key.HideInReply(Request{Name: command, Form: Named}, []byte(line)))
}

func TestKeysAreHiddenInEveryRefusalAndWhereverObjectsArePrinted(t *testing.T) {
	for _, row := range append(Commands(), Command{Name: "FUTURE", Forms: Named}) {
		for _, head := range []string{`"status":"error","code":"TESTS_FAILED"`, `"status":"ok"`} {
			got := hidden(t, row.Name, `{`+head+`,"value":"`+otherKey+" "+inJSON(ownKey)+`"}`)
			staysAsCode := row.CarriesCode && row.Forms&Named != 0 && !strings.Contains(head, "error")
			if strings.Contains(got, "long") || strings.Contains(got, otherKey) != staysAsCode {
				t.Errorf("%s: %s", row.Name, got)
			}
		}
	}
}

func TestKeyThatIsCutShortIsHidden(t *testing.T) {
	for _, key := range []string{ownKey, strings.ReplaceAll(ownKey, "'", "''"), otherKey} {
		for length := 11; length <= len(key); length++ {
			for end, shortest := range map[string]int{"...": 11, "": 16} {
				if length < shortest {
					continue
				}
				got := hidden(t, "ERRORS", `{"status":"ok","data":`+EncodeJSON("x "+key[:length]+end)+`}`)
				if !strings.HasPrefix(got, `{"status":"ok","data":"x `+HiddenKey) || !strings.HasSuffix(strings.TrimRight(got, `."}`), "]") {
					t.Errorf("%q became %s", key[:length]+end, got)
				}
			}
		}
	}
}

func TestWordsThatBeginLikeAKeyStay(t *testing.T) {
	line := `{"status":"ok","data":["vw_add","vw_face:","it's-a-\"lo and behold"]}`
	if got := hidden(t, "METHODS", line); got != line {
		t.Fatalf("got %s", got)
	}
}

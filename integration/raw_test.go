package integration

import (
	"fmt"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

func TestRawRequestsGetTheServersOwnAnswer(t *testing.T) {
	t.Parallel()
	u, image := localBank(t, testrig.GNU)
	address := u.start("tunnel", "--listen", "0").await(listening)
	for _, line := range []string{
		`CALL INSPECT {"expression":"#(#(5 6))","path":[1]}`, `CALL INSPECT {"expression":"#(5 6)","limit":0}`,
		`CALL INSPECT {"expression":"#(5 6)","limit":"1"}`, `CALL EVAL {"expression":"1","EXPRESSION":"2"}`, `CALL EVAL {"expression":3}`,
		`CALL TESTS {"class":7}`, "EVAL64 ", "CALL FUTURE {}",
	} {
		ask(t, address, line+"\n").is(strings.TrimSpace(ask(t, image.Addr, "AUTH:"+imageKey+" "+line+"\n").text))
	}
}

func TestEmptyLastArgumentClearsACommentThroughTheTunnel(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	address := u.start("tunnel", "--listen", "0").await(listening)
	ask(t, address, "COMMENT BankTeller \n").has(`"updated":true`)
	ask(t, address, "COMMENT BankTeller\n").has(`"comment":""`)
	u.run("revert", "--yes")
	ask(t, address, "COMMENT BankTeller\n").has("Pays out.")
}

// The first release's server cuts a print string wherever the limit falls, so only the connector can hide what is left of a key.
func TestKeysInPrintedObjectsAreHidden(t *testing.T) {
	t.Parallel()
	const other = "vw_0123456789abcdef0123456789abcdef"
	u, _ := releasedBank(t, testrig.GNU, testrig.FirstRelease)
	a := u.startAgent()
	for _, key := range []string{other, imageKey} {
		source := fmt.Sprintf("testEqualShares | key long | key := '%s', '%s'. long := '%s', key. "+
			"[self error: 'no'] on: Error do: [:error | CliBridge record: error. error pass]", key[:5], key[5:], strings.Repeat("x", 199-len(key)+3))
		a.refused("apply_changes", fmt.Sprintf(`{"changes":[{"class_name":"BankAccountTest","source":%q}],"tests":["BankAccountTest"]}`, source)).
			has("[clibridge:hidden-key]").lacks(key[:12])
		a.call("recent_errors", `{}`).has("xx[clibridge:hidden-key]").lacks(key[:12])
	}
}

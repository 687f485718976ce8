package integration

import (
	"encoding/json"
	"fmt"
	"net"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

func TestRawRequestsGetTheServersOwnAnswer(t *testing.T) {
	t.Parallel()
	u, image := localBank(t, testrig.GNU)
	address := u.start("tunnel", "--listen", "0").await(listening)
	members := func(answer output) string {
		var all map[string]json.RawMessage
		check(t, json.Unmarshal([]byte(answer.text), &all))
		delete(all, "entry")
		return string(must(json.Marshal(all)))
	}
	for _, line := range []string{
		`CALL INSPECT {"expression":"#(#(5 6))","path":[1]}`, `CALL INSPECT {"expression":"#(5 6)","limit":0}`,
		`CALL INSPECT {"expression":"#(5 6)","limit":"1"}`,
		`CALL TESTS {"class":"BankAccountTest"}`, `CALL TESTS {"class":"Nobody"}`, `CALL HOLDERS {"class":"Nobody"}`,
		`CALL DEBUG {"action":"resume","process":"9999"}`, `CALL SETACCESS {"action":"add","name":"al","digest":"short"}`, "CALL FUTURE {}",
	} {
		output{t, line, members(ask(t, address, line+"\n"))}.is(members(ask(t, image.Addr, "AUTH:"+imageKey+" "+line+"\n")))
	}
	ask(t, address, `CALL TESTS {"class":7}`+"\n").has(`"code":"BAD_REQUEST"`, "class")
	// Planning finds these before the image can.
	for line, code := range map[string]string{"DELETE Nobody": "NOT_FOUND", `CALL EDIT {"class":"BankTeller","source":"a ^1","expect":"a ^0"}`: "CONFLICT"} {
		reply, _ := u.exits(1, "raw", line)
		reply.has(`{"status":"error","code":"` + code + `"`)
	}
}

func TestConnectorBehindATunnelSharesTheHostsNumbers(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	u.typing("first ^1").run("edit", "BankTeller", "first").has("change #1")
	_, port, _ := net.SplitHostPort(u.start("tunnel", "--listen", "0").await(listening))
	behind := newUser(t)
	behind.write(configFile, "[images.bank]\nport = "+port+"\n")
	id := behind.typing("second ^2").run("edit", "BankTeller", "second").group(`change #(\d+)`)
	behind.run("eval", "6 * 7")
	behind.run("revert", id).has("deleted BankTeller>>second")
	for _, each := range []*user{u, behind} {
		list := each.run("changes", "--all").has("created BankTeller>>first", "revert of #"+id, "[reverted by #")
		if strings.Count(list.text, "created BankTeller>>second") != 1 || strings.Count(list.text, "6 * 7") != 1 {
			t.Errorf("each request should be listed once:\n%s", list.text)
		}
		each.run("changes", id).has("+second ^2")
	}
}

// Two images get the same lines, one of them through the tunnel, which decodes each and renders its reply.
func TestRelayedWritesAnswerAsTheServerDoes(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	direct, address := startBank(t, testrig.GNU), u.start("tunnel", "--listen", "0").await(listening)
	type reply struct {
		Status, Code string
		Current      *string
		Data         map[string]json.RawMessage
	}
	// Members are compared one level down; below that, empty ones may be left out.
	read := func(answer output) string {
		var got reply
		check(t, json.Unmarshal([]byte(answer.text), &got))
		for name, member := range got.Data {
			if member[0] == '{' || member[0] == '[' {
				got.Data[name] = json.RawMessage(`"nested"`)
			} else if string(member) == "null" {
				delete(got.Data, name)
			}
		}
		return string(must(json.Marshal(got)))
	}
	for _, line := range []string{
		"EVAL 3 + 4", "EVAL 1/0", "EVAL64 " + encoded("'é€'"), "EVAL64 ", `CALL EVAL {"expression":"Transcript show: 'x'. 1"}`, `CALL EVAL {"expression":3}`,
		"EDIT BankTeller cent instance " + encoded("cent ^'¢'"), "EDIT BankTeller cent INSTANCE " + encoded("cent ^2"), "UNDO BankTeller cent",
		"UNDO BankTeller cent", "EDIT BankTeller cent instance " + encoded("cent ^("), "EDIT Nobody cent instance " + encoded("cent ^1"),
		`CALL EDIT {"class":"BankTeller","source":"cent ^3","expect":"cent ^0"}`, `CALL EDIT {"class":"BankTeller","source":"cent ^3","expect":null}`,
		`CALL EDIT {"class":"BankTeller","source":"cent ^3","expect":"cent ^'¢'"}`, `CALL UNDO {"class":"BankTeller","selector":"cent","expect":"cent ^3"}`,
		"DELETE BankTeller cent", "DELETE BankTeller cent", "COMMENT BankTeller " + encoded("Counts."), `CALL SETCOMMENT {"class":"BankTeller","comment":"","expect":"Counts."}`,
		"CREATECLASS " + encoded(`{"name":"BankVault","instanceVariables":["gold"]}`), "CREATECLASS " + encoded(`{"name":"BankVault"}`),
		`CALL DELETECLASS {"class":"BankVault","expectHash":"other"}`, "DELETE BankVault", "DELETE BankAccount",
		`CALL CREATECLASS {"name":"BankSafe","methods":[{"selector":"key","source":"key ^Lost"}]}`,
		`CALL APPLY {"changes":[{"class":"BankSafe","source":"one ^1"},{"class":"BankSafe","source":"two ^2"}]}`,
		`CALL APPLY {"changes":[{"class":"BankSafe","source":"one ^0"}],"tests":["BankAccountTest"]}`,
		`CALL CHANGESET {"changes":[{"kind":"method","class":"BankSafe","selector":"one","before":{"unknown":true},"after":{"text":"one ^11"}}]}`,
		`CALL CHANGESET {"changes":[{"kind":"method","class":"BankSafe","selector":"one","before":{"text":"one ^1"},"after":null}]}`,
		"EVAL BankSafe new one",
	} {
		output{t, line, read(ask(t, address, line+"\n"))}.is(read(ask(t, direct.Addr, "AUTH:"+imageKey+" "+line+"\n")))
	}
}

func TestStagedCodeNeverRunsBehindADryRun(t *testing.T) {
	t.Parallel()
	u, image := localBank(t, testrig.GNU)
	const change = `{"kind":"method","class":"BankTeller","selector":"open","before":null,"after":{"text":"open ^1"}}`
	stage := fmt.Sprintf(`CALL STAGE {"id":"s1","index":0,"text":%q}`, `{"changes":[`+change+`]}`)
	run := `CALL CHANGESET {"staged":"s1","dryRun":true,"changes":[` + change + `]}`
	address := u.start("tunnel", "--listen", "0").await(listening)
	// Somebody with the key has staged it too.
	ask(t, image.Addr, "AUTH:"+imageKey+" "+stage+"\n").has(`"ok"`)
	for _, line := range []string{stage, run} {
		u.fails(1, "raw", line).has("not relayed")
		ask(t, address, line+"\n").has(`"code":"REFUSED"`, "not relayed")
	}
	u.run("eval", "BankTeller includesSelector: #open").has("false")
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
		source := fmt.Sprintf("leak [| key long | key := '%s', '%s'. long := '%s', key. "+
			"[self error: 'no'] on: Error do: [:error | CliBridge record: error. error pass]]", key[:5], key[5:], strings.Repeat("x", 199-len(key)+3))
		a.refused("eval_smalltalk", evaluation("BankAccount compile: '"+strings.ReplaceAll(source, "'", "''")+"'. BankAccount new leak")).
			has("[clibridge:hidden-key]").lacks(key[:12])
		a.call("recent_errors", `{}`).has("xx[clibridge:hidden-key]").lacks(key[:12])
	}
}

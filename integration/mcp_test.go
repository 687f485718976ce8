package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"clibridge/internal/testrig"
)

// spin counts for as long as it runs, so that a test can tell whether it still does.
const spin = "[BankCounter := BankCounter + 1. (Delay forMilliseconds: 5) wait] repeat"

func wantCounterAtRest(t *testing.T, u *user) {
	eventually(t, "the evaluation to stop", func() bool {
		return strings.Contains(u.run("eval", "| n | n := BankCounter. (Delay forMilliseconds: 100) wait. n = BankCounter").text, "true")
	})
}

func (a *agent) startSpinning(ctx context.Context, running *sync.WaitGroup) {
	running.Go(func() {
		_, _, _ = a.try(ctx, "eval_smalltalk", `{"timeout_seconds":600,"expression":`+quoted(spin)+`}`)
	})
	eventually(a.t, "the evaluation to start", func() bool { return a.eval("BankCounter > 0").text == "true (True)" })
}

func TestSlowCallsBlockNothingAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	a := u.startAgent()
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	for range 12 {
		a.startSpinning(ctx, &running)
	}
	a.call("source", `{"class_name":"BankTeller","selector":"float"}`).has("^90")
	cancel()
	running.Wait()
	wantCounterAtRest(t, u)
}

func TestEvaluationStopsAtItsTimeout(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	a := u.startAgent()
	a.refused("eval_smalltalk", `{"expression":"[] repeat","timeout_seconds":"0.2"}`).has("Timed out after 200 ms", "1. ", "doIt")
}

func TestServerEndsWithItsClient(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	for _, leave := range []func(*agent){
		func(a *agent) { check(t, a.input.Close()) },
		func(a *agent) { a.stop(syscall.SIGHUP) },
	} {
		a := u.startAgent()
		a.eval("BankCounter := 0")
		var running sync.WaitGroup
		a.startSpinning(t.Context(), &running)
		leave(a)
		if code := a.exitCode(); code != 0 {
			t.Fatalf("exit code %d", code)
		}
		running.Wait()
		wantCounterAtRest(t, u)
	}
}

func TestOnlyTheClientsBrokenPipeEndsTheServer(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(configFile, directProfile("bank", closedPort(t)))
	a := u.startAgent()
	for range 20 {
		check(t, a.command.Process.Signal(syscall.SIGPIPE))
		a.call("list_images", `{}`)
	}

	command := u.command(t.Context(), "mcp")
	requests := must(command.StdinPipe())
	check(t, must(command.StdoutPipe()).Close())
	deserted := launch(t, command, &transcript{})
	must(fmt.Fprintln(requests, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
	if code := deserted.exitCode(); code != 0 {
		t.Fatalf("exit code %d", code)
	}
}

func TestStandardOutputIsOnlyTheProtocol(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	requests := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"pipe","version":"1"}}}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
` + strings.Repeat("x", 17<<20) + `
{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"ping"}}`
	stdout, stderr := u.typing(requests).exits(0, "mcp", "--verbose")
	stdout.has(`"name":"visualworks"`, `"instructions":"These tools`, "Parse error", "Connected to CliBridge")
	stderr.has("PING")
	for line := range strings.Lines(stdout.text) {
		if !json.Valid([]byte(line)) || len(line) >= 29_000 {
			t.Errorf("a line of %d bytes: %.80q", len(line), line)
		}
	}
}

func TestLaterPagesDoNotRunTheCodeAgain(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	a := u.startAgent()
	const long = `"expression":"BankCounter := BankCounter + 1. (String new: 50000 withAll: $x), 'end'"`
	a.call("eval_smalltalk", `{`+long+`}`).has("of 50014. Go on with offset 39000.").lacks("end'")
	a.call("eval_smalltalk", `{`+long+`,"offset":39000}`).is(strings.Repeat("x", 11001) + "end' (String)")
	a.refused("eval_smalltalk", `{"expression":"BankCounter := 9","offset":1}`).has("nothing was evaluated")
	a.eval("BankCounter").is("1 (SmallInteger)")
	a.call("edit_method", `{"class_name":"BankAccountTest","selector":"testCount","source":"testCount BankCounter := BankCounter + 1"}`)
	a.call("run_tests", `{"class_name":"BankAccountTest","selector":"testCount","limit":7}`).has("1 run, \n", "offset 7")
	a.call("run_tests", `{"class_name":"BankAccountTest","selector":"testCount","offset":7}`).is("1 passed, 0 failed, 0 errors")
	a.eval("BankCounter").is("2 (SmallInteger)")
}

func TestLongResultsArePaged(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	a := u.startAgent()
	a.eval("String new: 1100000 withAll: $x").has("only the beginning of the print string, which has 1100002 characters")
	for _, result := range []output{a.eval("String new: 50000 withAll: $x"), a.call("search", `{"pattern":"e"}`).has("Go on with offset "), a.call("fullsource", `{"class_name":"Object"}`)} {
		if len(result.text) > 40_000 {
			t.Errorf("%s has %d characters", result.what, len(result.text))
		}
	}
	a.call("classes", `{"pattern":"Bank","limit":"2","offset":1}`).is("BankAccountTest\nBankSavings\n\nShowing 2-3 of 4. Go on with offset 3.")
}

func TestEditedConfigIsPickedUp(t *testing.T) {
	t.Parallel()
	u, image := localBank(t, testrig.GNU)
	u.write(".clibridge/servers.json", fmt.Sprintf(`{"servers":{"bank":{"host":"127.0.0.1","port":%d,"apiKey":%q}}}`, image.Port, imageKey))
	a := u.startAgent()
	a.eval("1")

	u.write(configFile, directProfile("bank", image.Port, "read_ony = true"))
	a.refused("eval_smalltalk", evaluation("1")).has("config.toml: images.bank.read_ony: unknown key", "did you mean read_only?")

	u.write(configFile, directProfile("bank", image.Port, "read_only = true")+directProfile("open", image.Port))
	a.refused("eval_smalltalk", evaluation("1")).has("several images and no default")
	a.refused("eval_smalltalk", `{"image":"bank","expression":"1"}`).has("read-only")
	a.call("eval_smalltalk", `{"image":"open","expression":"1"}`)

	u.write(configFile, directProfile("bank", image.Port, "read_only = true"))
	if names := a.toolNames(); slices.Contains(names, "eval_smalltalk") || !slices.Contains(names, "source") {
		t.Fatalf("offered %v", names)
	}
}

func TestBrokenConfigAtStartDoesNotEndTheServer(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(configFile, "[images.bank]\nprot = 1")
	a := u.startAgent("-i", "bank")
	a.refused("ping", `{}`).has("did you mean port?")
	a.await("warning: .*prot")
	u.write(configFile, directProfile("bank", closedPort(t)))
	a.call("list_images", `{}`).has("bank: ")
}

func TestReadOnlyServerOffersOnlyReads(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(configFile, directProfile("bank", closedPort(t)))
	want := "changes class_info classes diff_images file_out fullsource globals hierarchy implementors instances list_images messages methods " +
		"namespaces objects packages ping processes profile recent_errors references search senders source transcript"
	output{t, "tools/list", strings.Join(u.startAgent("--read-only").toolNames(), " ")}.is(want)
}

func TestNoLostUpdate(t *testing.T) {
	t.Parallel()
	u, _ := localBank(t, testrig.GNU)
	a := u.startAgent()
	const float = `"class_name":"BankTeller","selector":"float","side":"class"`
	colleague := func(source string) { u.typing(source).run("edit", "BankTeller", "float", "--side", "class") }
	for at, look := range []func(){
		func() { a.call("source", `{"class_name":"BankTeller","selector":"float"}`) },
		func() { a.call("fullsource", `{"class_name":"Smalltalk.BankTeller"}`) },
		func() {}, // The agent has only written it.
	} {
		look()
		theirs := fmt.Sprint("float ^", 100+at)
		colleague(theirs)
		a.refused("edit_method", `{`+float+`,"source":"float ^1"}`).has("has changed since you last saw it", "It now reads:\n"+theirs)
		a.call("edit_method", `{`+float+`,"source":"float ^2"}`)
	}
	colleague("float ^3")
	a.refused("apply_changes", `{"changes":[{"class_name":"BankTeller","side":"class","source":"float ^4"}]}`).has("float ^3")
	u.run("delete", "BankTeller", "float", "--side", "class")
	a.refused("edit_method", `{`+float+`,"source":"float ^5"}`).has("has been deleted")
}

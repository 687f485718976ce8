package integration

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

// releasedBank is a user with an image that runs the server of a release.
func releasedBank(t testing.TB, runtime testrig.Runtime, release testrig.Release) (*user, *testrig.Image) {
	u := newUser(t)
	image := testrig.StartImage(t, runtime, testrig.ImageOptions{Release: release, Key: imageKey, SUnit: true, FileIns: []string{bank, bankTests}})
	u.write(configFile, directProfile("bank", image.Port))
	return u, image
}

func (u *user) wantEditsAndReverts() {
	u.t.Helper()
	u.typing("label ^'new'").run("edit", "BankAccount", "label")
	u.run("delete", "BankTeller")
	u.run("revert")
	u.run("revert")
	u.run("eval", "BankTeller float printString, BankAccount new label").has("'90account'")
}

func TestThisConnectorWorksWithTheReleasedServer(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		u, _ := releasedBank(t, runtime, testrig.LastRelease)
		u.wantEditsAndReverts()
		u.run("test", "BankAccountTest", "testEqualShares").has("1 passed")
		u.run("senders", "setBalance:", "--package", "Bank").has("BankAccount class >> holding:")
		u.run("edit-class", "BankAccount", "--add-variables", "fee")
		if runtime == testrig.GNU {
			u.run("verify").has(" 0 failed", "ok    stop endless recursion", "ok    run tests, and roll back when they fail")
		}
	}, testrig.GNU, testrig.Squeak)
}

// nilVariables names the variables that are nil in the server, in its parts, and on the class side of its classes.
const nilVariables = `| names note server |
	names := Set new. server := CliBridgeServer current.
	note := [:object | object class allInstVarNames doWithIndex: [:name :index |
		(object instVarAt: index) isNil ifTrue: [names add: object class name asString, '.', name]]].
	note value: server.
	1 to: server class instSize do: [:slot |
		('CliBridge*' match: (server instVarAt: slot) class name) ifTrue: [note value: (server instVarAt: slot)]].
	CliBridgeObject withAllSubclasses do: [:class | class class instVarNames do: [:name |
		(class instVarAt: (class class allInstVarNames indexOf: name)) isNil ifTrue: [names add: class name asString, '.', name]]].
	names asSortedCollection inject: '' into: [:text :each | text, ' ', each]`

func TestFileInLoadsOverTheRunningReleasedServer(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		u, image := releasedBank(t, runtime, testrig.LastRelease)
		connected := u.startAgent()
		connected.call("edit_method", `{"class_name":"BankSavings","selector":"rate","source":"rate ^1"}`)
		// The file-in runs in a process of the image's own, as it does from a workspace.
		connected.eval("BankCounter := 0. [(Delay forMilliseconds: 200) wait. " + image.LoadBridge() + ". BankCounter := 1] fork. 0")
		eventually(t, "the file-in", func() bool {
			reply, _ := converse(image.Addr, "AUTH:"+imageKey+" EVAL (Delay forMilliseconds: 500) wait. BankCounter\n")
			return strings.Contains(reply, `"result":"1"`)
		})

		fresh, _ := localBank(t, runtime)
		expected := strings.Fields(strings.ReplaceAll(fresh.run("eval", nilVariables).has("CliBridgeKeys.").text, "'", " "))
		for _, name := range strings.Fields(strings.ReplaceAll(u.run("eval", nilVariables).text, "'", " ")) {
			if !containsAll(expected, []string{name}) {
				t.Errorf("%s is nil after loading over the release, but not in a fresh image", name)
			}
		}
		connected.call("undo_edit", `{"class_name":"BankSavings","selector":"rate"}`)
		u.wantEditsAndReverts()
	}, testrig.GNUFirst(testrig.Squeak)...)
}

func TestReleasedWireCommandsAndEntryPointsAreKept(t *testing.T) {
	t.Parallel()
	old, oldImage := releasedBank(t, testrig.GNU, testrig.LastRelease)
	u, image := localBank(t, testrig.GNU)
	names := func(expression string) []string {
		printed := old.run("eval", "("+expression+") inject: '' into: [:text :each | text, '<', each, '>']").has("><").text
		return strings.Fields(strings.NewReplacer("<", " ", ">", " ").Replace(regexp.MustCompile(`<.*>`).FindString(printed)))
	}
	outcome := func(image *testrig.Image, request string) (reply struct{ Status, Code string }) {
		check(t, json.Unmarshal([]byte(ask(t, image.Addr, "AUTH:"+imageKey+" "+request+"\n").text), &reply))
		return reply
	}
	// With no arguments a command lists something or is a bad request. Either differs from being unknown.
	for table, prefix := range map[string]string{"1": "", "2": "CALL "} {
		for _, name := range names("(CliBridgeServer current commands instVarAt: " + table + ") keys") {
			if before, after := outcome(oldImage, prefix+name), outcome(image, prefix+name); before != after {
				t.Errorf("%s%s gave %v, and now gives %v", prefix, name, before, after)
			}
		}
	}
	for _, selector := range names("CliBridge class selectors reject: [:each | (CliBridge class >> each) methodCategory = 'private']") {
		u.run("eval", "CliBridge respondsTo: #"+selector).has("Result: true")
	}
	u.run("eval", "#(#port #isRunning #stop) allSatisfy: [:each | CliBridge default respondsTo: each]").has("Result: true")
}

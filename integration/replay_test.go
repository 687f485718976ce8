package integration

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

var crashes = flag.Int("history.crashes", 4, "how often TestImageKilledAtRandomPoints kills its image")

func (h *hostedBank) code() (text string) {
	for _, class := range []string{"BankAccount", "BankSavings", "BankTeller", "BankVault", "BankSafe"} {
		text += h.original(`CALL CLASS {"withMethods":true,"class":"` + class + `"}`).text
	}
	return strings.TrimSpace(text)
}

func TestReplayBringsBackEveryKindOfChange(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		h := hostBank(t, runtime)
		ana, ben := h.member("ana"), h.member("ben")
		ana.edit("BankAccount", "label ^'größe'")
		ben.run("create-class", "BankVault", "--instance-variables", "code")
		ben.edit("BankVault", "code ^code")
		ana.run("rename", "variable", "code", "secret", "BankVault")
		ana.run("rename", "class", "BankVault", "BankSafe")
		h.original(plainEdit("BankAccount", "label ^'twice €'")).has(`"ok"`)
		h.original("DELETE BankSavings").has(`"ok"`)
		ben.typing("Counts.").run("comment", "BankTeller", "-")
		ben.edit("BankTeller", "mistake ^1")
		ben.run("revert")
		ana.run("eval", "BankCounter := 7")
		want := h.code()

		h.crash()
		fresh := h.member("cleo")
		fresh.run("replay", "--dry-run").has("Dry run", "+label ^'twice €'").lacks("mistake")
		fresh.run("replay", "--tests", "BankAccountTest>>testEqualShares").has("Replayed #", "1 passed", "were not run again", "eval BankCounter := 7").lacks("mistake")
		output{t, "the code after the replay", h.code()}.is(want)
		fresh.run("eval", "BankCounter").has("Result: 0")
		ana.run("changes").has("replayed by #").lacks("lost")
		fresh.run("replay").has("Nothing to replay")
	}, testrig.GNUFirst(testrig.Squeak)...)
}

func TestAfterARestart(t *testing.T) {
	t.Parallel()
	h := hostBank(t, testrig.GNU)
	ana, ben := h.member("ana"), h.member("ben")
	a := ana.startAgent()
	file := fromSource("Object subclass: Tax [ Rate := 20. Tax class >> rate [ ^Rate ] ]\nBankAccount extend [ label [ ^'filed' ] ]")

	inStep(t, "each server says once what was lost, as doctor and images do", func() {
		ben.edit("BankTeller", "saved ^1")
		h.save()
		a.call("file_in", file)
		h.crash()
		a.refused("source", `{"class_name":"Tax","selector":"rate"}`).has("has restarted, and lost", "`replay`")
		a.call("ping", `{}`).lacks("restarted")
		ben.startAgent().call("ping", `{}`).has("has restarted, and lost")
		ben.run("doctor").has("has restarted, and lost")
		ben.run("images", "--check").has("has restarted, and lost")
		ben.run("changes").has("lost in a restart")
	})
	inStep(t, "the agent's memory of the image is dropped", func() {
		a.call("file_in", file).has("Filed in")
		ben.run("doctor").lacks("restarted")
	})
	inStep(t, "initializers run again, and what was saved is left out", func() {
		h.crash()
		ben.run("replay").has("Tax").lacks("saved")
		ben.run("eval", "Tax rate").has("Result: 20")
		h.save()
	})
	inStep(t, "a later edit is not overwritten, and a revert holds", func() {
		ana.typing(`[{"class_name":"BankTeller","source":"one ^1"},{"class_name":"BankTeller","source":"two ^2"}]`).run("apply")
		ana.edit("BankTeller", "three ^3")
		h.crash()
		ben.edit("BankTeller", "one ^11")
		ana.run("revert").has("Nothing had to be changed")
		ben.run("replay").has("created BankTeller>>two", "BankTeller>>one, which #").lacks("three")
		ben.run("eval", "BankTeller new one").has("Result: 11")
		h.save()
	})
	inStep(t, "a lost revert of a saved change is made again", func() {
		ana.edit("BankTeller", "wrong ^1")
		h.save()
		ana.run("revert")
		h.crash()
		ben.run("replay").has("deleted BankTeller>>wrong")
		h.save()
	})
	inStep(t, "replayed code keeps its author, through two restarts", func() {
		id := changeID(ana.edit("BankTeller", "saved ^2"))
		ana.edit("BankTeller", "also ^1")
		for range 2 {
			h.crash()
			ben.run("replay")
		}
		a.call("source", `{"class_name":"BankTeller","selector":"saved"}`).has("Last changed by ana@", ", replayed by ben@")
		ben.run("source", "BankTeller", "saved", "also").has("saved, last changed by ana@", "also, last changed by ana@")
		ben.fails(1, "undo", "BankTeller", "saved").has("came back with a replay")
		h.crash()
		a.call("source", `{"class_name":"BankTeller","selector":"saved"}`)
		ben.run("replay")
		a.refused("edit_method", `{"class_name":"BankTeller","source":"saved ^3"}`).has("last changed by ana@", "in #"+id+", replayed by #")
		h.save()
	})
	inStep(t, "a reverted edit is left out, though its class got a variable meanwhile", func() {
		id := changeID(ana.edit("BankTeller", "mistake ^1"))
		ben.run("edit-class", "BankTeller", "--add-variables", "desk")
		ben.run("revert", id)
		h.crash()
		ben.run("replay").has("desk").lacks("mistake")
		h.save()
	})
	inStep(t, "an entry with no answer is listed above the earlier ones", func() {
		eve := h.member("eve")
		ana.edit("BankTeller", "earlier ^1")
		apply := eve.command(t.Context(), "apply", "--tests", "BankAccountTest>>testWaits")
		apply.Stdin = strings.NewReader(`[{"class_name":"BankAccountTest","source":"testWaits (Delay forSeconds: 600) wait"}]`)
		check(t, apply.Start())
		eventually(t, "the set to run", func() bool { return strings.Contains(h.original("SOURCE BankAccountTest testWaits").text, `"ok"`) })
		eve.run("changes", "--limit", "1").has("testWaits [running]")
		h.crash()
		_ = apply.Wait()
		eve.run("changes", "--limit", "1").has("testWaits [outcome unknown")
		ben.run("replay").has("earlier").lacks("testWaits")
		h.save()
	})
	const migration = `[{"action":"edit_class","class_name":"Tax","add_variables":["cents"]},
		{"action":"repair","objects":"Array with: (Smalltalk at: #TheTax)","variable":"cents","value":"euros * 100"},
		{"action":"edit_class","class_name":"Tax","remove_variables":["euros"]}]`
	inStep(t, "an entry with a repair waits, whole, for its ID", func() {
		ben.run("edit-class", "Tax", "--add-variables", "euros")
		ben.run("eval", "Smalltalk at: #TheTax put: (Tax new instVarAt: 1 put: 3; yourself)")
		h.save()
		id := changeID(ana.typing(migration).run("apply"))
		ana.edit("BankTeller", "beside ^1")
		h.crash()
		ben.run("replay").has("created BankTeller>>beside", "Left out #"+id+": it has a repair")
		ben.run("objects", "--name", "TheTax").has("euros: 3").lacks("cents")
		ben.run("doctor").has("lost 3 changes that it had (#" + id + ")")
		ben.run("replay", id).has("repaired cents in 1 object")
		ben.run("objects", "--name", "TheTax").has("cents: 300").lacks("euros")
		h.original("HELLO").has(`"lostChanges":false`)
		h.save()
	})
	inStep(t, "a lost revert of a saved migration brings the values back", func() {
		ben.run("revert")
		h.crash()
		ana.run("replay")
		ben.run("objects", "--name", "TheTax").has("euros: 3").lacks("cents")
		h.save()
	})
	inStep(t, "code that was changed in the image is a conflict, and confirm asks", func() {
		ana.edit("BankTeller", "two ^22")
		h.crash()
		h.original("EVAL BankTeller compile: 'two [ ^0 ]'")
		ben.fails(1, "replay").has("nothing was replayed", "BankTeller>>two")
		h.member("cleo", "confirm = true").fails(1, "replay", "--force")
		h.member("dan", "read_only = true").fails(1, "replay").has("read-only")
		ben.run("replay", "--discard").has("Gave up #")
		ben.run("doctor").lacks("restarted")
		h.crash()
		ben.run("replay").has("Nothing was replayed")
		ben.run("changes", "--limit", "1").has("given up by #")
	})
}

// Two connectors and an original client write at once. Each has methods of its own, so that the code of an image that
// never crashed follows from what each was told.
func TestImageKilledAtRandomPoints(t *testing.T) {
	t.Parallel()
	h, random := hostBank(t, testrig.GNU), rand.New(rand.NewPCG(23, 1))
	ana, ben := h.member("ana", `timeout = "1m"`), h.member("ben", `timeout = "1m"`)
	through := func(u *user) func(string) bool {
		return func(source string) bool {
			command := u.command(t.Context(), "edit", "BankTeller", strings.Fields(source)[0])
			command.Stdin = strings.NewReader(source)
			return command.Run() == nil
		}
	}
	writers := []func(source string) bool{through(ana), through(ben), func(source string) bool {
		time.Sleep(10 * time.Millisecond)
		reply, _ := converse(h.address(), "AUTH:"+imageKey+" "+plainEdit("BankTeller", source)+"\n")
		return strings.Contains(reply, `"ok"`)
	}}
	// allowed has, by selector, the last source that was confirmed, and any later one that got no answer.
	allowed, serial := map[string][]string{}, 0
	var mu sync.Mutex
	for round := range *crashes {
		var writing sync.WaitGroup
		confirmed := make([]int, len(writers))
		for at, write := range writers {
			writing.Go(func() {
				for isUp := true; isUp; {
					mu.Lock()
					serial++
					selector := fmt.Sprintf("writer%dmethod%d", at, serial%3)
					source := fmt.Sprint(selector, " ^", serial)
					mu.Unlock()
					isUp = write(source)
					mu.Lock()
					if isUp {
						allowed[selector], confirmed[at] = []string{source}, confirmed[at]+1
					} else {
						allowed[selector] = append(append([]string{}, allowed[selector]...), source)
						if len(allowed[selector]) == 1 {
							allowed[selector] = append(allowed[selector], "")
						}
					}
					mu.Unlock()
				}
			})
		}
		eventually(t, "every writer to be at work", func() bool {
			mu.Lock()
			defer mu.Unlock()
			return !slices.Contains(confirmed, 0)
		})
		if random.IntN(3) == 0 {
			h.save()
		}
		time.Sleep(time.Duration(random.IntN(60_000)) * time.Microsecond)
		h.process.Stop()
		writing.Wait()
		h.crash()

		witness := h.member("cleo")
		[]*user{witness, ana}[round%2].run("replay")
		recorded := map[string]string{}
		for _, item := range slices.Backward(witness.journal()) {
			for _, change := range item.Changes {
				recorded[change.Selector] = change.After.Text
			}
		}
		for selector, sources := range allowed {
			reply := h.original("SOURCE BankTeller " + selector).text
			at := slices.IndexFunc(sources, func(source string) bool {
				return strings.Contains(reply, quoted(source)) || (source == "" && strings.Contains(reply, "NOT_FOUND"))
			})
			if at < 0 || sources[at] != recorded[selector] {
				t.Fatalf("after crash %d, the writer expects one of %q, the history has %q, and the image %s", round+1, sources, recorded[selector], reply)
			}
			allowed[selector] = sources[at : at+1]
		}
	}
}

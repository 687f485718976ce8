package integration

import (
	"regexp"
	"testing"
)

func TestQuestionNamesTheProcessAndItsFrames(t *testing.T) {
	t.Parallel()
	u, _ := confirmingBank(t)
	u.typing("idle Semaphore new wait").run("-i", "open", "edit", "BankTeller", "idle")
	u.run("-i", "open", "eval", "BankCounter := [BankTeller new idle] fork. BankCounter name: 'night shift'. (Delay forMilliseconds: 10) wait")
	number := regexp.MustCompile(`process (\d+) "night shift"`).FindStringSubmatch(u.run("processes").text)[1]

	asking := u.inTerminal("debug", "terminate", number)
	asking.see("terminate process " + number)
	asking.see(`is "night shift" (priority `)
	asking.see(". BankTeller>>idle")
	asking.answer("Send that", "no")
	asking.ends(1)
	u.run("processes").has("night shift")
}

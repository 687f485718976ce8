package integration

import "testing"

func TestPromoteTakesBackAVariableThatWasFilledMeanwhile(t *testing.T) {
	f := newStaged(t)
	f.typing("limit ^limit ifNil: [limit := 5]").run("edit", "BankAccount", "limit")
	for image, verdict := range map[string]string{"eu": "true", "us": "false"} {
		f.run("-i", image, "eval", "Smalltalk at: #Kept put: (BankAccount holding: 1)")
		f.typing("testLocal (Smalltalk at: #Kept) limit. self assert: "+verdict).run("-i", image, "edit", "BankAccountTest", "testLocal")
	}
	f.startAgent().refused("promote", `{"ids":[1,2,3],"to":["eu","us"],"tests":["BankAccountTest"]}`).
		has("failed in us, and no image keeps the changes", "and taken back")
	for _, image := range []string{"eu", "us"} {
		f.run("-i", image, "eval", "Kept class instSize").has("Result: 2\n")
	}
}

func TestUndoOfAPromotionOwnsTheValuesOfItsVariables(t *testing.T) {
	f := newStaged(t)
	f.typing("limit ^limit ifNil: [limit := 5]").run("edit", "BankAccount", "limit")
	f.run("promote", "1", "2", "3", "--to", "eu")
	f.run("-i", "eu", "eval", "(Smalltalk at: #Kept put: (BankAccount holding: 7)) limit")
	f.run("promote", "1", "2", "3", "--undo").has("eu: took back", "limit holds a value in 1 live instance")
	f.run("-i", "eu", "eval", "Array with: Kept class instSize with: (Kept instVarAt: 1)").has("Result: (2 7 )\n")
	f.wantBankCode(f.unfixed, "-i", "eu")
}

func TestTakeBackOfAPromotionSaysWhatStays(t *testing.T) {
	f := newStaged(t)
	f.typing("limiter ^[limit := 5]").run("edit", "BankAccount", "limiter")
	for image, verdict := range map[string]string{"eu": "Smalltalk at: #Kept put: (BankAccount holding: 1) limiter", "us": "self assert: false"} {
		f.run("-i", image, "eval", "CliBridge limit: #liveCodeMilliseconds put: 50")
		f.typing("testLocal "+verdict).run("-i", image, "edit", "BankAccountTest", "testLocal")
	}
	f.fails(1, "promote", "1", "2", "3", "--to", "eu,us", "--tests", "BankAccountTest>>testLocal").
		has("and taken back", "keeps the variable limit", "held by Kept")
}

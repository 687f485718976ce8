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

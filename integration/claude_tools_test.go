package integration

import (
	"slices"
	"strings"
	"testing"
)

// toolCalls has a row for each tool: its arguments, and a part of what the model must receive. They run in this
// order, in the images bank and other. A new tool needs a row here.
var toolCalls = []struct{ tool, arguments, want string }{
	{"list_images", `{}`, "via ssh bastion -> app"},
	{"ping", `{}`, "Connected to CliBridge"},
	{"classes", `{"pattern":"BankSav"}`, "BankSavings"},
	{"packages", `{"pattern":"Bank"}`, "Bank-Tests"},
	{"namespaces", `{}`, "Smalltalk"},
	{"globals", `{"pattern":"BankCounter"}`, "BankCounter (SmallInteger) = 0"},
	{"class_info", `{"class_name":"BankAccount"}`, "balance owner"},
	{"class_comment", `{"class_name":"BankTeller"}`, "Pays out."},
	{"hierarchy", `{"class_name":"BankAccount"}`, "BankSavings"},
	{"methods", `{"class_name":"BankAccount"}`, "shareAmong:"},
	{"source", `{"class_name":"BankAccount","selector":"label"}`, "^'account'"},
	{"fullsource", `{"class_name":"BankTeller"}`, "^90"},
	{"messages", `{"class_name":"BankTeller","selector":"payOutTo:"}`, "#holding:"},
	{"search", `{"pattern":"payout"}`, "payOutTo:"},
	{"senders", `{"selector":"setBalance:"}`, "holding:"},
	{"implementors", `{"selector":"shareAmong:"}`, "BankAccount"},
	{"references", `{"name":"BankAccount"}`, "payOutTo:"},
	{"eval_smalltalk", `{"expression":"Transcript showCr: 'größe €'. BankCounter := BankAccount holding: 7. BankTeller new payOutTo: #()"}`, "#failed"},
	{"transcript", `{}`, "größe €"},
	{"recent_errors", `{}`, "ZeroDivide"},
	{"inspect", `{"expression":"BankAccount holding: 5"}`, "balance: 5"},
	{"instances", `{"class_name":"BankAccount"}`, "BankAccount"},
	{"objects", `{"class_name":"BankAccount","where":{"balance":7}}`, ": {balance: 7"},
	{"processes", `{"all":true}`, "priority"},
	{"profile", `{"expression":"100 factorial"}`, " ms"},
	{"debug", `{"action":"start","expression":"3 + 4"}`, "has finished: 7"},
	{"run_tests", `{"class_name":"BankAccountTest","selector":"testEqualShares"}`, "1 run, 1 passed"},
	{"create_class", `{"name":"BankLoan","superclass":"BankAccount","category":"Bank"}`, "Created class"},
	{"edit_class", `{"class_name":"BankLoan","add_variables":["due"]}`, "BankLoan"},
	{"edit_method", `{"class_name":"BankAccount","selector":"label","source":"label ^'changed'"}`, "Updated"},
	{"undo_edit", `{"class_name":"BankAccount","selector":"label"}`, "Restored"},
	{"apply_changes", `{"changes":[{"class_name":"BankLoan","source":"due ^due"}],"tests":["BankAccountTest>>testEqualShares"]}`, "1 run, 1 passed"},
	{"rename", `{"kind":"variable","class_name":"BankLoan","name":"due","new_name":"owed"}`, "Renamed"},
	{"file_in", `{"source":"!BankLoan methodsFor: 'accessing'!\nrate ^3! !"}`, "rate"},
	{"repair", `{"objects":"Array with: BankCounter","variable":"balance","value":"balance + 1"}`, "Repaired balance in 1 object"},
	{"file_out", `{"class_name":"BankLoan"}`, "^owed"},
	{"delete", `{"class_name":"BankLoan","selector":"rate"}`, "Deleted"},
	{"revert", `{}`, "Reverted"},
	{"replay", `{"ids":[DELETED]}`, "BankLoan>>rate"},
	{"changes", `{}`, "BankLoan"},
	{"diff_images", `{"other":"other","pattern":"Bank*"}`, "only in bank"},
	{"promote", `{"ids":[CREATED],"to":["other"],"tests":["BankAccountTest>>testEqualShares"]}`, "other: applied"},
	{"save_image", `{}`, "Saved"},
}

func callEveryTool(t *testing.T, c *conversation) {
	// The conversation began with a prompt, whose name has the tools' prefix.
	offered := slices.DeleteFunc(c.toolNames(), func(name string) bool { return name == "triage" })
	var created, deleted string
	if len(offered) < 40 {
		t.Fatalf("the model is told only of %v", offered)
	}
	for _, row := range toolCalls {
		offered = slices.DeleteFunc(offered, func(name string) bool { return name == row.tool })
		result := c.call(row.tool, strings.NewReplacer("CREATED", created, "DELETED", deleted).Replace(row.arguments)).has(row.want)
		switch row.tool {
		case "create_class":
			created = result.changeID()
		case "delete":
			deleted = result.changeID()
		}
	}
	if len(offered) > 0 {
		t.Fatalf("toolCalls has no row for %v", offered)
	}
}

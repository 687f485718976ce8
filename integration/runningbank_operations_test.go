package integration

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// bankOperation is something that a careful user may do to the running bank. It may be refused, but whatever part of it
// is carried out leaves the bank correct.
type bankOperation struct {
	name string
	run  func(*runningBank)
}

var bankChanges = []bankOperation{
	{"edit a method", func(b *runningBank) { b.touch() }},
	{"edit and undo", (*runningBank).editAndUndo},
	{"edit several methods", (*runningBank).editSeveral},
	{"add a variable", (*runningBank).addVariable},
	{"add a variable and its writers", (*runningBank).addWrittenVariable},
	{"add a method and its sender", (*runningBank).addSentMethod},
	{"remove a variable", (*runningBank).removeVariable},
	{"remove a variable and its writers", (*runningBank).removeWrittenVariable},
	{"move a variable", (*runningBank).moveVariable},
	{"move a method", (*runningBank).moveMethod},
	{"delete unsent methods", (*runningBank).deleteUnsent},
	{"insert or remove a superclass", (*runningBank).toggleLayer},
	{"rename a selector", (*runningBank).renameSelector},
	{"rename a variable", (*runningBank).renameVariable},
	{"rename a class", (*runningBank).renameClass},
	{"comment and classify", (*runningBank).commentAndClassify},
	{"file out and in", (*runningBank).fileOutAndIn},
	{"revert", func(b *runningBank) { b.revert() }},
	{"change and revert", func(b *runningBank) { b.addWrittenVariable(); b.revert() }},
	{"change, revert and replay", (*runningBank).replay},
	{"promote", func(b *runningBank) { b.promote() }},
	{"promote and undo", (*runningBank).promoteAndUndo},
	{"repair", (*runningBank).repair},
	{"repair and revert", func(b *runningBank) { b.repair(); b.revert() }},
	{"migrate a variable", (*runningBank).migrate},
	{"store blocks", (*runningBank).storeBlocks},
	{"drop blocks", func(b *runningBank) { b.evaluate("RunningBank <locked:> [RunningBank <dropHooks>]") }},
}

func methodEdit(class, source string) bankArguments {
	return bankArguments{"class_name": class, "source": source}
}

func variableEdit(class, kind, action string, names ...string) bankArguments {
	return bankArguments{"action": "edit_class", "class_name": class, "kind": kind, action: names, "force": true}
}

func (b *runningBank) evaluate(expression string) {
	b.ask("eval_smalltalk", bankArguments{"expression": b.spell(expression)})
}

var editMark = regexp.MustCompile(` "edit\d+"|\s*"Last changed[^"]*"`)

// commented gives a random method with another comment.
func (b *runningBank) commented() (edit bankArguments, ok bool) {
	class, selector := b.anyMethod()
	source, ok := b.ask("source", bankArguments{"class_name": class, "selector": selector, "side": "instance"})
	edit = methodEdit(class, editMark.ReplaceAllString(source, "")+` "`+b.fresh("edit")+`"`)
	edit["selector"] = selector
	return edit, ok
}

func (b *runningBank) touch() (edit bankArguments, ok bool) {
	if edit, ok = b.commented(); ok {
		_, ok = b.risk("edit_method", edit)
	}
	return edit, ok
}

func (b *runningBank) editAndUndo() {
	if edit, ok := b.touch(); ok {
		delete(edit, "source")
		b.risk("undo_edit", edit)
	}
}

func (b *runningBank) editSeveral() {
	first, ok := b.commented()
	if second, alsoOK := b.commented(); ok && alsoOK {
		b.apply(first, second)
	}
}

// A spare variable only ever holds nil or 'in STEM'. The written ones are in accounts, and have users.
var (
	spareStems   = map[string][]string{"instance": {"spareA", "spareB", "spareC"}, "class": {"SpareD"}, "class_instance": {"spareE"}}
	writtenStems = []string{"extraA", "extraB", "ExtraC"}
)

func (b *runningBank) addVariable() {
	kind := b.oneOf("instance", "instance", "class", "class_instance")
	stem := pick(b.random, spareStems[kind])
	if _, _, name := b.variable(stem); name == "" {
		b.risk("edit_class", bankArguments{"class_name": b.anyClass().name, "kind": kind, "add_variables": []string{stem}})
	}
}

func (b *runningBank) removeVariable() {
	stem := pick(b.random, spareStems[b.oneOf("instance", "instance", "class", "class_instance")])
	if class, kind, name := b.variable(stem); name != "" {
		b.apply(variableEdit(class.name, kind, "remove_variables", name))
	}
}

func (b *runningBank) addWrittenVariable() { b.apply(b.writtenVariable()...) }

// writtenVariable has a worker wait in a method that then writes the variable, and store a block that does.
func (b *runningBank) writtenVariable() (changes []bankArguments) {
	stem, account := pick(b.random, writtenStems), b.class("RunAccount").name
	_, _, name := b.variable(stem)
	if name == "" {
		kind := "instance"
		if name = stem; name[0] == 'E' {
			kind = "class"
		}
		changes = append(changes, variableEdit(b.class(b.oneOf("RunRecord", "RunAccount")).name, kind, "add_variables", name))
	}
	write := fmt.Sprintf("%s := 'in %s'", name, stem)
	wait := b.oneOf("self <doze>", "(Delay forMilliseconds: 30) wait", "RunningBank <locked:> [RunningBank <store:> self marker]")
	return append(changes, methodEdit(account, b.spell("note "+write+". "+wait+". "+write)), methodEdit(account, "marker ^["+write+"]"))
}

func (b *runningBank) removeWrittenVariable() {
	account := b.class("RunAccount").name
	changes := []bankArguments{methodEdit(account, "note ^self"), methodEdit(account, "marker ^[self]")}
	for _, stem := range writtenStems {
		if class, kind, name := b.variable(stem); name != "" {
			changes = append(changes, variableEdit(class.name, kind, "remove_variables", name))
		}
	}
	b.apply(changes...)
}

func (b *runningBank) addSentMethod() {
	account, helper := b.class("RunAccount").name, b.fresh("helper")
	wait := b.oneOf("self <doze>", "RunningBank <locked:> [RunningBank <store:> self marker]")
	b.apply(methodEdit(account, "marker ^[self "+helper+"]"), methodEdit(account, b.spell("note "+wait+". self "+helper)), methodEdit(account, helper+" ^self"))
}

// deleteUnsent deletes what renames and rollbacks have left for the sake of running code.
func (b *runningBank) deleteUnsent() {
	deleted := 0
	for _, class := range b.classes.all {
		for _, selector := range class.selectors {
			twins := slices.DeleteFunc(slices.Clone(class.selectors), func(other string) bool { return stemOf(other) != stemOf(selector) })
			if deleted == 3 || (len(twins) == 1 && stemOf(selector) != "helper") {
				continue
			}
			if senders, ok := b.ask("senders", bankArguments{"selector": selector}); ok && !strings.Contains(senders, ">>") {
				deleted++
				b.risk("delete", bankArguments{"class_name": class.name, "selector": selector, "side": "instance"})
			}
		}
	}
}

// otherPlace is RunAccount for RunRecord, and the other way round.
func (b *runningBank) otherPlace(class bankClass) string {
	if stemOf(class.name) == "RunRecord" {
		return b.class("RunAccount").name
	}
	return b.class("RunRecord").name
}

func (b *runningBank) moveVariable() {
	class, kind, name := b.variable("ticks")
	changes := []bankArguments{variableEdit(class.name, kind, "remove_variables", name), variableEdit(b.otherPlace(class), kind, "add_variables", name)}
	delete(changes[0], "force")
	b.random.Shuffle(2, func(i, j int) { changes[i], changes[j] = changes[j], changes[i] })
	b.apply(changes...)
}

func (b *runningBank) moveMethod() {
	class, selector := b.method("doze")
	b.apply(bankArguments{"action": "move", "class_name": class.name, "selector": selector, "to": b.otherPlace(class)})
}

func (b *runningBank) toggleLayer() {
	record, layer := b.class("RunRecord").name, b.class("RunLayer").name
	under := func(superclass string) bankArguments {
		return bankArguments{"action": "edit_class", "class_name": b.class("RunAccount").name, "superclass": superclass, "force": true}
	}
	if layer != "" {
		b.apply(under(record), bankArguments{"action": "delete", "class_name": layer})
		return
	}
	b.apply(bankArguments{
		"action": "create_class", "name": "RunLayer", "superclass": record, "category": "Running-Bank",
		"instance_variables": []string{"layered"}[:b.random.IntN(2)],
	}, under("RunLayer"))
}

func (b *runningBank) renameSelector() {
	_, selector := b.method(b.oneOf("doze", "refund", "withdraw:", "deposit:", "counter", "turn:", "transfer", "move:from:to:", "runHooks", "slowly:"))
	b.change("rename", bankArguments{"kind": "selector", "name": selector, "new_name": b.fresh(selector), "package": "Running-Bank"})
}

func (b *runningBank) renameVariable() {
	class, _, name := b.variable(b.oneOf("number", "ticks", "balance", "deposits", "Fees", "Moves", "opened", "hooks", "rounds", "lock"))
	b.change("rename", bankArguments{"kind": "variable", "class_name": class.name, "name": name, "new_name": b.fresh(name)})
}

func (b *runningBank) renameClass() {
	name := b.anyClass().name
	b.change("rename", bankArguments{"kind": "class", "name": name, "new_name": b.fresh(name)})
}

func (b *runningBank) commentAndClassify() {
	class, selector := b.anyMethod()
	b.apply(bankArguments{"action": "comment", "class_name": class, "comment": b.fresh("Comment")},
		bankArguments{"action": "protocol", "class_name": class, "selector": selector, "protocol": b.fresh("protocol")})
}

func (b *runningBank) fileOutAndIn() {
	if source, ok := b.ask("file_out", bankArguments{"package": "Running-Bank"}); ok {
		b.change("file_in", bankArguments{"source": strings.Replace(source, "forMilliseconds: 12)", "forMilliseconds:  12)", 1)})
	}
}

// promote gives an idle image the bank's code, and makes the change there first. It gives that change's ID, or 0.
func (b *runningBank) promote() (id int) {
	source, _ := b.ask("file_out", bankArguments{"package": "Running-Bank"})
	b.user.write("src/bank.st", source)
	if _, ok := b.ask("file_in", bankArguments{"image": "staging", "path": "src", "force": true, "sync": true, "package": "Running-Bank"}); !ok {
		return 0
	}
	text, _ := b.ask("apply_changes", bankArguments{"image": "staging", "changes": b.writtenVariable()})
	if id = idIn(text); id != 0 {
		b.change("promote", bankArguments{"image": "staging", "to": []string{"bank"}, "ids": []int{id}})
	}
	return id
}

func (b *runningBank) promoteAndUndo() {
	if id := b.promote(); id != 0 {
		b.risk("promote", bankArguments{"image": "staging", "ids": []int{id}, "undo": true})
	}
}

func (b *runningBank) replay() {
	if text, ok := b.ask("apply_changes", bankArguments{"changes": b.writtenVariable()}); ok && idIn(text) != 0 {
		b.audit()
		b.revert()
		b.change("replay", bankArguments{"ids": []int{idIn(text)}})
	}
}

func idIn(result string) int {
	if made := changeNumber.FindStringSubmatch(result); made != nil {
		return must(strconv.Atoi(made[1]))
	}
	return 0
}

// revert is forced only to drop the values of a variable that goes.
func (b *runningBank) revert() {
	if text, ok := b.risk("revert", bankArguments{}); !ok && strings.Contains(text, " holds ") {
		b.risk("revert", bankArguments{"force": true})
	}
}

const allAccounts = "RunAudit get: 'accounts' of: RunningBank"

// repair fills a spare variable or, to race with the workers, gives a busy one the value that it has.
func (b *runningBank) repair() {
	class, _, name := b.variable(b.oneOf("spareA", "spareB", "spareC", "extraA", "extraB"))
	objects, value := class.name+" allInstances", "'in "+name+"'"
	if name == "" || b.random.IntN(3) == 0 {
		_, _, name = b.variable(b.oneOf("balance", "ticks"))
		objects, value = allAccounts, name
	}
	b.risk("repair", bankArguments{"objects": objects, "variable": name, "value": value, "dry_run": b.random.IntN(6) == 0})
}

// migrate adds a variable, fills it and removes the old one.
func (b *runningBank) migrate() {
	from, to := "oldHome", "newHome"
	if _, _, name := b.variable(to); name != "" {
		from, to = to, from
	}
	changes := []bankArguments{
		variableEdit(b.class(b.oneOf("RunRecord", "RunAccount")).name, "instance", "add_variables", to),
		{"action": "repair", "objects": allAccounts, "variable": to, "value": "'in " + to + "'"},
	}
	if class, kind, name := b.variable(from); name != "" {
		changes = append(changes, variableEdit(class.name, kind, "remove_variables", name))
	}
	b.apply(changes...)
}

func (b *runningBank) storeBlocks() {
	block := b.oneOf("RunningBank <counting:> account <counter>", "account <collector>", "account marker", "<RunAccount> census")
	b.evaluate("| account | account := RunningBank <accountAt:> 1. RunningBank <locked:> [RunningBank <store:> (" + block + ")]. 0")
}

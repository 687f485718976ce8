package chunks

import (
	"fmt"

	"clibridge/internal/code"
	"clibridge/internal/text"
)

// RepairStatements reads each variable and computes all values before it sets any, and rehashes the sets and
// dictionaries whose keys have got another hash. It takes the ID, the Smalltalk that evaluates "source" with "receiver" as
// self, and the texts of the objects, the variable and the value.
const RepairStatements = `[:selection :variable :value | | evaluate place objects values moved |
	"CliBridge repair %s. Load it only once."
	evaluate := [:source :receiver | %s].
	place := [:one | (one class allInstVarNames collect: [:name | name asString]) indexOf: variable].
	objects := (evaluate value: selection value: nil) asArray.
	values := objects collect: [:each | each instVarAt: (place value: each). evaluate value: value value: each].
	moved := IdentitySet new.
	objects with: values do: [:each :new | | hash |
		hash := [each hash] on: Error do: [:error | error return: nil].
		each instVarAt: (place value: each) put: new.
		each hash = hash ifFalse: [moved add: each]].
	moved isEmpty ifFalse: [
		Set allInstances do: [:set | (set anySatisfy: [:each | moved includes: each]) ifTrue: [set rehash]].
		Dictionary allInstances do: [:table | (table keys anySatisfy: [:each | moved includes: each]) ifTrue: [table rehash]]]]
	value: %s
	value: %s
	value: %s`

func repair(d dialect, change code.Change) string {
	details := change.RepairOf()
	return d.chunk(fmt.Sprintf(RepairStatements, details.ID, d.evaluation(),
		d.text(text.WithLF(details.Objects)), d.text(change.Selector), d.text(text.WithLF(change.After.Text))))
}

// evaluation compiles a method, because evaluate:to: answers nil after an error, and stops reading at an exclamation mark.
func (gnu) evaluation() string {
	return `| method |
		method := receiver class compile: 'cliBridgeRepair [ ^[', source, (String with: Character nl), '] value ]'.
		receiver class removeSelector: #cliBridgeRepair.
		receiver perform: method`
}

func (classic) evaluation() string { return "Compiler evaluate: source for: receiver logged: false" }

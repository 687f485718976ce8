package bridge

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/original"
	"clibridge/internal/wire"
)

// members are the arguments of a relayed request. They are read by their exact names, as the image reads them: a Go
// struct would take a name in any letter case, and the record could then differ from what runs. One of the wrong type
// counts as absent.
type members map[string]json.RawMessage

func membersOf(text string) members { return decoded[members](json.RawMessage(text)) }

func decoded[Value any](text json.RawMessage) Value {
	var value Value
	_ = json.Unmarshal(text, &value)
	return value
}

func (m members) text(name string) string    { return decoded[string](m[name]) }
func (m members) texts(name string) []string { return decoded[[]string](m[name]) }
func (m members) flag(name string) bool      { return decoded[bool](m[name]) }
func (m members) number(name string) int64   { return decoded[int64](m[name]) }
func (m members) list(name string) []members { return decoded[[]members](m[name]) }

func (m members) method() code.MethodRef {
	return code.MethodRef{Class: m.text("class"), Side: code.Side(strings.ToLower(m.text("side"))), Selector: m.text("selector")}
}

func (m members) edit() Step {
	return EditStep(Edit{
		MethodRef: m.method(), Source: m.text("source"), Protocol: m.text("protocol"), Package: m.text("package"),
		AllowUndeclared: m.flag("allowUndeclared"),
	})
}

// class leaves out variables given as one string, which the original server allows; the class is read back later.
func (m members) class() code.Class {
	class := code.Class{
		Name: m.text("name"), FullName: m.text("fullName"), Superclass: m.text("superclass"), Category: m.text("category"),
		InstanceVariables: m.texts("instanceVariables"), ClassVariables: m.texts("classVariables"),
		ClassInstanceVariables: m.texts("classInstanceVariables"), Comment: m.text("comment"), Shape: m.text("shape"), Package: m.text("package"),
	}
	for _, method := range m.list("methods") {
		class.Methods = append(class.Methods, code.Method{MethodRef: method.method(), Source: method.text("source"), Protocol: method.text("protocol")})
	}
	return class
}

func (m members) state(name string) *code.State {
	state := decoded[members](m[name])
	if state == nil {
		return nil
	}
	read := &code.State{Text: state.text("text"), Protocol: state.text("protocol"), Unknown: state.flag("unknown")}
	if definition := decoded[members](state["definition"]); definition != nil {
		read.Class = new(definition.class())
	}
	return read
}

// change reads a change of CHANGESET. The image checks it, and reports it exactly.
func (m members) change() Step {
	ref := m.method()
	change := code.Change{Target: code.Target{Kind: code.Kind(m.text("kind")), Class: ref.Class}, Before: m.state("before"), After: m.state("after")}
	if change.Kind == code.KindMethod {
		change.Target = code.MethodTarget(ref)
	}
	for from, to := range decoded[map[string]string](m["renamed"]) {
		change.Renamed = code.Renaming{From: from, To: to}
	}
	step := ExactStep(change)
	for _, state := range []*code.State{change.Before, change.After} {
		if change.Kind == code.KindClass && state != nil && state.Class == nil {
			step.invalid = badRequest("the states of a class need their definitions, for the journal")
		}
	}
	return step
}

func single(step func(members) Step) func(members) []Step {
	return func(m members) []Step { return []Step{step(m)} }
}

func several(step func(members) Step) func(members) []Step {
	return func(m members) (steps []Step) {
		for _, each := range m.list("changes") {
			steps = append(steps, step(each))
		}
		return steps
	}
}

// relayedSteps says what each CALL that changes code does. A test holds it to the table of wire commands.
var relayedSteps = map[string]func(members) []Step{
	"EDIT":           single(members.edit),
	"UNDO":           single(func(m members) Step { return undoStep(m.method()) }),
	"DELETEMETHOD":   single(func(m members) Step { return DeleteMethodStep(m.method()) }),
	"DELETECLASS":    single(func(m members) Step { return DeleteClassStep(m.text("class")) }),
	"CREATECLASS":    single(func(m members) Step { return CreateClassStep(m.class()) }),
	"SETCOMMENT":     single(func(m members) Step { return CommentStep(m.text("class"), m.text("comment")) }),
	"APPLY":          several(members.edit),
	changeSetCommand: several(members.change),
}

// stepsOf reads a relayed request that changes code. Its Command is set as far as that is known, after an error too.
func stepsOf(r wire.Request, latin1 bool) (ChangeSet, error) {
	command, args, err := r.Name, membersOf(r.Rest), error(nil)
	if r.Form == wire.Plain {
		command, args, err = asCall(r, latin1)
	}
	set := ChangeSet{Command: command, Tests: args.texts("tests"), DryRun: command == changeSetCommand && args.flag("dryRun")}
	if steps, known := relayedSteps[command]; known {
		set.Steps = steps(args)
	}
	switch {
	case err != nil:
		return set, err
	case len(set.Steps) == 0:
		return set, badRequest(fmt.Sprintf("%s was not sent: the journal has to have its changes, and they are not in its arguments", r.Name))
	case strings.Contains(wire.EncodeJSON(args), wire.HiddenKey):
		return set, badRequest("the code has " + wire.HiddenKey + " where the key was; use `clibridge edit`, which puts the key back")
	case r.Form == wire.Named:
		return set, checkText("request", r.Rest)
	}
	return set, nil
}

// asCall gives the CALL that does what a plain command does.
func asCall(r wire.Request, latin1 bool) (command string, args members, err error) {
	words := r.Words()
	count := len(words)
	words = append(words, "", "", "", "")
	named := map[string]string{"class": words[0], "selector": words[1], "side": words[2]}
	switch command = r.Name; {
	case command == "EDIT":
		named["source"], err = decodeWord(words[3], latin1)
		err = cmp.Or(checkSelector(words[1]), err)
	case command == "DELETE" && count == 1:
		command = "DELETECLASS"
	case command == "DELETE":
		command = "DELETEMETHOD"
	case command == "COMMENT":
		command = "SETCOMMENT"
		named["comment"], err = decodeWord(words[1], latin1)
	case command == "CREATECLASS":
		definition, err := decodeWord(words[0], latin1)
		return command, membersOf(definition), err
	}
	return command, membersOf(wire.EncodeJSON(named)), err
}

func decodeWord(word string, latin1 bool) (string, error) {
	text, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(word, "="))
	if err != nil {
		return "", badRequest("an argument that should be base64 is not")
	}
	if latin1 {
		text = original.Text(text)
	}
	return string(text), checkText("text", string(text))
}

package integration

import (
	"regexp"
	"strconv"
)

var bankLooks = []bankOperation{
	{"browse", (*runningBank).browse},
	{"search", (*runningBank).search},
	{"compare images", func(b *runningBank) { b.risk("diff_images", bankArguments{"other": "staging", "pattern": "Run"}) }},
	{"instances", func(b *runningBank) { b.risk("instances", bankArguments{"class_name": b.anyClass().name}) }},
	{"holders", func(b *runningBank) {
		b.risk("instances", bankArguments{"class_name": b.anyClass().name, "holders": true})
	}},
	{"objects of a class", func(b *runningBank) {
		b.risk("objects", bankArguments{"class_name": b.class("RunAccount").name, "where": bankArguments{b.spell("<number>"): 1000003}})
	}},
	{"objects on a path", func(b *runningBank) {
		b.risk("objects", bankArguments{"name": "RunningBank", "path": []string{b.spell(b.oneOf("<accounts>", "<hooks>", "<lock>"))}, "depth": 4})
	}},
	{"objects of a frame", func(b *runningBank) {
		b.risk("objects", bankArguments{"process": b.worker(), "frame": 1 + b.random.IntN(3)})
	}},
	{"inspect", func(b *runningBank) { b.risk("inspect", bankArguments{"expression": "RunningBank"}) }},
	{"profile", func(b *runningBank) { b.risk("profile", bankArguments{"seconds": 0.05}) }},
	{"triage", func(b *runningBank) {
		b.risk(b.oneOf("processes", "recent_errors", "transcript", "changes", "globals"), bankArguments{})
	}},
	{"run tests", func(b *runningBank) {
		test := b.oneOf("testPasses", "testPassesSlowly", "testFailsSlowly", "testHangs", "testHangsInTheLock", "testSpins")
		b.risk("run_tests", bankArguments{"tests": []string{"RunTest>>" + test}, "timeout_seconds": 0.15})
	}},
	{"step a worker", func(b *runningBank) { b.whileHeld(b.step) }},
	{"change while a worker is held", (*runningBank).changeWhileHeld},
	{"restart a worker", (*runningBank).restartWorker},
	{"debug an expression", (*runningBank).debugExpression},
}

func (b *runningBank) browse() {
	b.risk(b.oneOf("fullsource", "class_info", "hierarchy", "methods", "file_out"), bankArguments{"class_name": b.anyClass().name})
}

func (b *runningBank) search() {
	_, selector := b.anyMethod()
	if b.random.IntN(3) == 0 {
		b.risk("references", bankArguments{"name": b.anyClass().name})
	} else {
		b.risk(b.oneOf("senders", "implementors"), bankArguments{"selector": selector})
	}
}

var workerTitle = regexp.MustCompile(`process (\d+) "bank `)

// worker gives the number of one of the bank's processes.
func (b *runningBank) worker() int {
	b.t.Helper()
	list, _, _ := b.try(b.t.Context(), "processes", `{"pattern":"bank "}`)
	workers := workerTitle.FindAllStringSubmatch(list, -1)
	if len(workers) < 5 {
		b.t.Fatalf("the workers are:\n%s", list)
	}
	return must(strconv.Atoi(pick(b.random, workers)[1]))
}

// whileHeld makes no audit meanwhile, since the worker may have the lock.
func (b *runningBank) whileHeld(work func(process int)) {
	process := b.worker()
	if _, ok := b.ask("debug", bankArguments{"action": "suspend", "process": process}); ok {
		work(process)
		b.ask("debug", bankArguments{"action": "resume", "process": process})
	}
}

func (b *runningBank) step(process int) {
	for range 1 + b.random.IntN(8) {
		action := b.oneOf("step_into", "step_into", "step_over", "step_over", "step_out", "frames")
		b.ask("debug", bankArguments{"action": action, "process": process, "timeout_seconds": 0.1})
	}
}

func (b *runningBank) changeWhileHeld() {
	b.whileHeld(func(process int) {
		b.step(process)
		if edit, ok := b.commented(); ok {
			b.ask("edit_method", edit)
		}
		if class, kind, name := b.variable("spareA"); name != "" {
			b.ask("edit_class", bankArguments{"class_name": class.name, "kind": kind, "remove_variables": []string{name}, "force": true})
		} else {
			b.ask("edit_class", bankArguments{"class_name": b.class(b.oneOf("RunRecord", "RunWorker")).name, "add_variables": []string{"spareA"}})
		}
	})
}

func (b *runningBank) restartWorker() {
	b.ask("edit_method", bankArguments{"class_name": b.class("RunWorker").name, "selector": "run:", "old_text": "[true]", "new_text": "[true] "})
	b.ask("debug", bankArguments{"action": "restart", "process": b.worker(), "timeout_seconds": 5})
}

func (b *runningBank) debugExpression() {
	expression := b.spell("| account |\naccount := RunningBank <accountAt:> 3.\nself halt.\nRunningBank <locked:> [account <refund>; <withdraw:> 0].\n3")
	text, _ := b.ask("debug", bankArguments{"action": "start", "expression": expression})
	if held := heldProcess.FindStringSubmatch(text); held != nil {
		process := must(strconv.Atoi(held[1]))
		b.step(process)
		b.ask("debug", bankArguments{"action": "resume", "process": process})
	}
}

var heldProcess = regexp.MustCompile(`^process (\d+) .* is held`)

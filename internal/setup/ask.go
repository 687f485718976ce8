package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Person is whoever answers the questions.
type Person interface {
	// Ask gives the line that was typed. A secret is not echoed.
	Ask(ctx context.Context, question string, secret bool) (string, error)
}

// Choice is the answer to a yes-or-no question, where a flag has given it.
type Choice struct{ Given, Yes bool }

// interview asks what no flag has answered. With nobody to ask, or after an error, it gives the defaults.
type interview struct {
	ctx    context.Context
	person Person
	say    func(string)
	err    error
}

func (i *interview) isInteractive() bool { return i.person != nil && i.err == nil }

func (i *interview) text(question, byDefault string, check func(string) error) string {
	if byDefault != "" {
		question += " [" + byDefault + "]"
	}
	return i.ask(question, byDefault, false, check)
}

func (i *interview) secret(question string, check func(string) error) string {
	return i.ask(question, "", true, check)
}

// ask repeats the question until check accepts the answer.
func (i *interview) ask(question, byDefault string, secret bool, check func(string) error) string {
	for i.isInteractive() {
		var answer string
		if answer, i.err = i.person.Ask(i.ctx, question+": ", secret); i.err != nil {
			break
		}
		answer = cmp.Or(strings.TrimSpace(answer), byDefault)
		problem := check(answer)
		if problem == nil {
			return answer
		}
		i.say("  " + problem.Error())
	}
	return byDefault
}

// oneOf takes a choice by its beginning, in any case.
func (i *interview) oneOf(question, byDefault string, choices ...string) string {
	matches := func(answer string) []string {
		answer, _, _ = strings.Cut(answer, " ")
		return slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return !strings.HasPrefix(choice, strings.ToLower(answer)) })
	}
	return matches(i.text(fmt.Sprintf("%s (%s)", question, strings.Join(choices, "/")), byDefault, func(answer string) error {
		if len(matches(answer)) != 1 {
			return fmt.Errorf("answer with one of: %s", strings.Join(choices, ", "))
		}
		return nil
	}))[0]
}

func (i *interview) confirm(flag Choice, question string, byDefault bool) bool {
	if flag.Given {
		return flag.Yes
	}
	return i.oneOf(question, map[bool]string{true: "yes", false: "no"}[byDefault], "yes", "no") == "yes" && i.err == nil
}

func notEmpty(answer string) error {
	if answer == "" {
		return errors.New("this needs an answer")
	}
	return nil
}

package main

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"clibridge/bridge"
	"clibridge/internal/ops"
)

// commonFlagHelp is for the arguments that have no help of their own, because the list of tools has no room for it.
var commonFlagHelp = map[string]string{
	"limit":      "show at most this many",
	"offset":     "skip this many first",
	"class_name": "the class's name",
	"selector":   "the method's selector",
	"package":    "a package or category",
	"pattern":    "part of the name",
	"dry_run":    "show what would change, and change nothing",
}

// argumentFlag is the flag of a request's argument. It checks its values at once, and keeps them for applyFlags.
type argumentFlag struct {
	operation ops.Operation
	argument  ops.Argument
	values    []string
}

func addArgumentFlag(command *cobra.Command, operation ops.Operation, argument ops.Argument) *argumentFlag {
	value := &argumentFlag{operation: operation, argument: argument}
	name := strings.ReplaceAll(argument.Name, "_", "-")
	var help []string
	if len(argument.Choices) > 0 {
		help = append(help, strings.Join(argument.Choices, " or "))
	}
	if about := cmp.Or(argument.Help, commonFlagHelp[argument.Name]); about != "" {
		if first, _, _ := strings.Cut(about, " "); first[1:] == strings.ToLower(first[1:]) { // Not a name such as SUnit.
			about = strings.ToLower(about[:1]) + about[1:]
		}
		help = append(help, about)
	}
	if argument.List || argument.Type == "object" {
		help = append(help, "repeat the flag for several")
	}
	flag := command.Flags().VarPF(value, name, "", strings.Join(help, "; "))
	if argument.Type == "boolean" {
		flag.NoOptDefVal = "true"
	}
	if len(argument.Choices) > 0 {
		_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(argument.Choices, cobra.ShellCompDirectiveNoFileComp))
	}
	return value
}

func (f *argumentFlag) Type() string {
	switch {
	case f.argument.List:
		return "list"
	case f.argument.Type == "object":
		return "slot=value"
	case f.argument.Type == "boolean":
		return "bool"
	case f.argument.Type == "integer":
		return "count"
	}
	return f.argument.Type
}

func (f *argumentFlag) String() string {
	if len(f.values) == 0 {
		return ""
	}
	return strings.ToLower(strings.TrimSpace(f.values[len(f.values)-1]))
}

func (f *argumentFlag) Set(value string) error {
	// An unset shell variable must not mean the default choice.
	if len(f.argument.Choices) > 0 && strings.TrimSpace(value) == "" {
		return errors.New("give " + strings.Join(f.argument.Choices, " or "))
	}
	if err := f.argument.Set(f.operation.NewRequest(), value); err != nil {
		return err
	}
	f.values = append(f.values, value)
	return nil
}

// applyFlags sets the arguments that were given as flags. The request is a pointer.
func (in invocation) applyFlags(request ops.Request) {
	for _, flag := range in.flags {
		for _, value := range flag.values {
			_ = flag.argument.Set(request, value) // The flag has checked it.
		}
	}
}

// timeoutFlag takes a bare number as seconds.
type timeoutFlag time.Duration

func (t *timeoutFlag) Type() string { return "duration" }

func (t *timeoutFlag) String() string {
	if *t == 0 {
		return "0"
	}
	return time.Duration(*t).String()
}

func (t *timeoutFlag) Set(value string) error {
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		value += "s"
	}
	duration, err := time.ParseDuration(value)
	if err != nil || duration <= 0 || duration > bridge.MaxJobTime {
		return errors.New("give a time above zero and at most 1h, such as 10s or 2m")
	}
	*t = timeoutFlag(duration)
	return nil
}

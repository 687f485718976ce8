package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clibridge/internal/code"
	"clibridge/internal/lazy"
)

// arguments checks the count against a usage line, in which [WORD] is optional and WORD... may repeat.
func arguments(use string) cobra.PositionalArgs {
	names := strings.Fields(use)[1:]
	return func(_ *cobra.Command, args []string) error {
		args, _ = splitMethodName(use, args)
		switch {
		case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
			return fmt.Errorf("%s is missing; usage: %s", strings.TrimSuffix(names[len(args)], "..."), use)
		case len(args) > len(names) && !strings.Contains(use, "..."):
			return fmt.Errorf("too many arguments; usage: %s", use)
		}
		return nil
	}
}

var methodName = lazy.Compile(`^\s*([^\s>]+)(?:\s+(class))?\s*>>\s*(\S+)\s*$`)

// splitMethodName takes CLASS SELECTOR as one argument too, as results spell it: "Date class>>today".
func splitMethodName(use string, args []string) ([]string, code.Side) {
	name := methodName().FindStringSubmatch(optional(args, 0))
	if name == nil || !strings.Contains(use, "CLASS") || !strings.Contains(use, "SELECTOR") {
		return args, ""
	}
	return append([]string{name[1], name[3]}, args[1:]...), cmp.Or(code.Side(name[2]), code.InstanceSide)
}

// setSide gives --side the value that a method's name implies.
func setSide(command *cobra.Command, side code.Side) error {
	flag := command.Flag("side")
	switch {
	case flag == nil && side == code.ClassSide:
		return usageError{error: fmt.Errorf("%s takes a method of the instance side", command.Name())}
	case flag == nil || side == "":
		return nil
	case flag.Changed && flag.Value.String() != string(side):
		return usageError{error: fmt.Errorf("the method's name is on the %s side, but --side says %s", side, flag.Value)}
	}
	return flag.Value.Set(string(side))
}

func optional(args []string, index int) string {
	if index < len(args) {
		return strings.TrimSpace(args[index])
	}
	return ""
}

// dashEscape hides a word's leading dash from the flag parser. No real argument can hold this character.
const dashEscape = "\x00"

var flagForm = lazy.Compile(`^--?[a-zA-Z][\w-]*(=|$)`)

// escapeDashes lets expressions and selectors begin with a dash, as in `eval -3 abs` and `senders ->`.
// A misspelt long flag stays an error, so that `--imag prod` is never evaluated on the default image.
func escapeDashes(root *cobra.Command, args []string) []string {
	command, _, err := root.Find(args)
	if err != nil || command.ValidArgsFunction == nil {
		return args
	}
	args = slices.Clone(args)
	words := 0
	for at := 0; at < len(args) && args[at] != "--"; at++ {
		word := args[at]
		name, _, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
		flag := command.Flag(name)
		if word == "-i" {
			flag = command.Flag("image")
		}
		isLong := strings.HasPrefix(word, "--")
		switch {
		case word == "-" || !strings.HasPrefix(word, "-"):
			words++
		case flag != nil && (isLong || word == "-i"):
			if !hasValue && flag.NoOptDefVal == "" {
				at++
			}
		case flagForm().MatchString(word) && (isLong || words < 2 || word == "-h" || strings.HasPrefix(word, "-i")):
		default:
			args[at] = dashEscape + word
			words++
		}
	}
	return args
}

func unescapeDashes(args []string) []string {
	words := make([]string, len(args))
	for at, word := range args {
		words[at] = strings.TrimPrefix(word, dashEscape)
	}
	return words
}

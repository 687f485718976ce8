package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clibridge/internal/images"
	"clibridge/internal/ops"
)

// operation describes the command of a request type.
//
// A word of the usage line sets the argument of the same name: PATTERN sets pattern, and CLASS sets class_name.
// Every other argument becomes a flag, with - for _.
type operation[R ops.Request] struct {
	group      group
	use, short string
	// long follows short in the help.
	long, example, alias string
	// words names the argument for a word of the usage line that is spelt otherwise; "" leaves the word to prepare.
	words map[string]string
	// prepared are the arguments that prepare sets. They get no flag.
	prepared []string
	// alsoFlags are flags although they are required, or can be given as words too.
	alsoFlags []string
	// each lets a command that writes take --each. One that reads always does.
	each bool
	// configure adds flags that are no arguments of the request.
	configure func(*cobra.Command)
	// prepare completes the request before an image is chosen, for instance from a file.
	prepare func(context.Context, invocation, *R) error
	// ask runs once the image is chosen, and may put a question to the user.
	ask func(context.Context, invocation, ops.Call, *R) error
}

// invocation is one run of a command.
type invocation struct {
	*app
	command *cobra.Command
	args    []string
	flags   []*argumentFlag
}

// isSet reports whether a Boolean flag is on.
func (in invocation) isSet(flag string) bool {
	return in.command.Flag(flag).Value.String() == "true"
}

// operationAnnotation is the key under which a command names its operation.
const operationAnnotation = "operation"

// operationCommand is an [operation] with no type parameter. The compiler copies generic code for each request type,
// which for this code came to 4% of the program.
type operationCommand struct {
	operation[ops.Request]
	// empty is a request with no arguments.
	empty ops.Request
}

func (o operation[R]) register() {
	plain := operation[ops.Request]{
		use: o.use, short: o.short, long: o.long, example: o.example, alias: o.alias,
		words: o.words, prepared: o.prepared, alsoFlags: o.alsoFlags, each: o.each, configure: o.configure,
	}
	if prepare := o.prepare; prepare != nil {
		plain.prepare = func(ctx context.Context, in invocation, request *ops.Request) error {
			return prepare(ctx, in, any(*request).(*R))
		}
	}
	if ask := o.ask; ask != nil {
		plain.ask = func(ctx context.Context, in invocation, call ops.Call, request *ops.Request) error {
			own := *any(*request).(*R) // With --each, every image has a copy.
			*request = any(&own).(ops.Request)
			return ask(ctx, in, call, &own)
		}
	}
	register(o.group, operationCommand{plain, *new(R)}.command)
}

// command panics if the usage line and the request type do not fit, so that the mistake shows at any start.
func (o operationCommand) command(a *app) *cobra.Command {
	definition := ops.OperationOf(o.empty)
	command := &cobra.Command{
		Use: o.use, Short: o.short, Example: o.example, Aliases: strings.Fields(o.alias),
		Args: arguments(o.use), ValidArgsFunction: a.completeArguments,
		Annotations: map[string]string{operationAnnotation: definition.Name},
	}
	if o.long != "" {
		command.Long = o.short + ". " + o.long
	}
	if _, sometimesReads := o.empty.(interface{ OnlyReads() bool }); !definition.NoImage && (o.each || sometimesReads || definition.Effect == ops.Reads) {
		allowEach(command)
	}
	positional := o.positionalArguments(definition)
	var flags []*argumentFlag
	for _, argument := range definition.Arguments {
		isWord := slices.ContainsFunc(positional, func(word ops.Argument) bool { return word.Name == argument.Name })
		switch {
		case slices.Contains(o.alsoFlags, argument.Name):
			flags = append(flags, addArgumentFlag(command, definition, argument))
		// A method's name can imply --side, so that is a flag in any case.
		case slices.Contains(o.prepared, argument.Name), isWord && argument.Name != "side":
		case argument.Required && !isWord:
			panic(fmt.Sprintf("the command %q does not set the required argument %s", o.use, argument.Name))
		case !argument.NoFlag:
			flags = append(flags, addArgumentFlag(command, definition, argument))
		}
	}
	if o.configure != nil {
		o.configure(command)
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		args, side := splitMethodName(o.use, args)
		if err := setSide(command, side); err != nil {
			return err
		}
		in := invocation{app: a, command: command, args: unescapeDashes(args), flags: flags}
		request, err := o.decode(command.Context(), in, positional)
		if err != nil {
			return err
		}
		return o.run(command.Context(), in, request)
	}
	return command
}

// positionalArguments gives the argument for each word of the usage line. One with no name stands for a word left to prepare.
func (o operationCommand) positionalArguments(definition ops.Operation) []ops.Argument {
	var positional []ops.Argument
	for _, word := range strings.Fields(o.use)[1:] {
		word = strings.Trim(word, "[].")
		name, listed := o.words[word]
		if !listed {
			name = cmp.Or(map[string]string{"CLASS": "class_name"}[word], strings.ToLower(word))
		}
		switch at := slices.IndexFunc(definition.Arguments, func(argument ops.Argument) bool { return argument.Name == name }); {
		case at >= 0:
			positional = append(positional, definition.Arguments[at])
		case name == "" && o.prepare != nil:
			positional = append(positional, ops.Argument{})
		default:
			panic(fmt.Sprintf("in the command %q, %s is no argument of %s", o.use, word, definition.Name))
		}
	}
	return positional
}

func (o operationCommand) decode(ctx context.Context, in invocation, positional []ops.Argument) (ops.Request, error) {
	request := ops.OperationOf(o.empty).NewRequest()
	in.applyFlags(request)
	for at, word := range in.args {
		// The last word of the usage line may repeat.
		if argument := positional[min(at, len(positional)-1)]; argument.Name != "" {
			if err := argument.Set(request, word); err != nil {
				return nil, usageError{error: fmt.Errorf("%q: the %s %w", word, argument.Name, err)}
			}
		}
	}
	if err := ops.OperationOf(request).TakeClassSide(request); err != nil {
		return nil, usageError{error: err}
	}
	var err error
	if o.prepare != nil {
		err = o.prepare(ctx, in, &request)
	}
	return request, err
}

func (o operationCommand) run(ctx context.Context, in invocation, request ops.Request) error {
	if ops.OperationOf(request).NoImage {
		done := in.console.waitFor("the images")
		result, err := request.Run(ctx, ops.Call{Session: ops.NewSession(in.open(in.atTerminal()))})
		done()
		if err != nil {
			return err
		}
		return in.show(result)
	}
	task := imageTask{run: func(ctx context.Context, image *images.Image) (ops.Result, error) {
		call, request := ops.NewSession(in.catalog).With(image), request
		call.Progress = in.console.showTests
		if o.ask != nil {
			if err := o.ask(ctx, in, call, &request); err != nil {
				return ops.Result{}, err
			}
		}
		return request.Run(ctx, call)
	}}
	switch {
	case in.each != "" && in.image != "":
		return usageError{error: errors.New("with --each, name only the other image")}
	case in.each != "" && !ops.OnlyReads(request):
		if !o.each {
			return usageError{error: fmt.Errorf("%s takes --each only to read", in.command.Name())}
		}
		task.writes = in.command.Name() + ops.Describe(request)
	}
	return in.runTask(ctx, in.image, task)
}

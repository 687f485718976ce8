package ops

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/rename"
	"clibridge/internal/text"
	"clibridge/smalltalk"
)

func init() {
	define[Rename](Operation{
		Name: "rename", Title: "Rename", Effect: Evaluates,
		Description: "Rename a selector with its implementors and senders, a class with its references, or a variable with its users and values, " +
			"as one change. Lists the places to check by hand, such as symbols.",
	})
}

// Rename renames a selector, a class or a variable wherever code means it.
type Rename struct {
	Kind    string   `arg:"kind,required" choices:"selector,class,variable"`
	Name    string   `arg:"name,required,selector"`
	NewName string   `arg:"new_name,required,selector"`
	Class   string   `arg:"class_name" help:"The variable's class"`
	Package string   `arg:"package" help:"Rename a selector only here"`
	Tests   []string `arg:"tests" help:"Classes, Class>>selector or packages"`
	Force   bool     `arg:"force" help:"Allow a name that is taken, implementors outside package, or the system's own classes"`
	DryRun  bool     `arg:"dry_run" help:"Only check it, and show the diff"`
	// Side is the class side when class_name is spelled so.
	Side code.Side
	Deadline
}

// check refuses an argument that seems to narrow a rename and would not.
func (r Rename) check() error {
	switch {
	case r.Kind == "variable" && r.Class == "":
		return refusal(bridge.CodeBadRequest, "renaming a variable needs its class", "give it as class_name")
	case r.Kind == "selector" && r.Class != "":
		return refusal(bridge.CodeBadRequest, "a selector cannot be renamed for one class, since a sender does not tell its receiver; nothing was changed",
			"leave out the class, and give a package to limit the rename")
	case r.Kind == "class" && r.Class != "" && r.Class != r.Name:
		return refusal(bridge.CodeBadRequest, "the class to rename is given as name; nothing was changed", "leave out class_name")
	case r.Kind != "selector" && r.Package != "":
		return refusal(bridge.CodeBadRequest, fmt.Sprintf("a %s is renamed wherever it is used; nothing was changed", r.Kind), "leave out the package")
	}
	return nil
}

// renamedTests lets a test be named as it is before the rename, since the tests run after it.
func (r Rename) renamedTests() (tests []string) {
	for _, test := range r.Tests {
		class, selector, hasSelector := strings.Cut(test, ">>")
		if r.Kind == "class" && code.ShortName(strings.TrimSpace(class)) == code.ShortName(r.Name) {
			class = strings.TrimSuffix(strings.TrimSpace(class), code.ShortName(r.Name)) + code.ShortName(r.NewName)
		} else if r.Kind == "selector" && strings.Trim(selector, " #") == r.Name {
			selector = r.NewName
		}
		if hasSelector {
			class += ">>" + selector
		}
		tests = append(tests, class)
	}
	return tests
}

// renameReads is a client as a [rename.Image].
type renameReads struct{ *bridge.Client }

func (r renameReads) Implementors(ctx context.Context, selector string) ([]code.Match, error) {
	found, err := r.Client.Find("", bridge.Page{}).Implementors(ctx, selector)
	return found.Items, err
}

func (r renameReads) Senders(ctx context.Context, selector string) ([]code.Match, error) {
	found, err := r.Client.Find("", bridge.Page{Limit: 20}).Senders(ctx, selector, 0)
	return found.Items, err
}

func (r renameReads) References(ctx context.Context, name, class string) ([]code.Match, bool, error) {
	found, err := r.Client.Find("", bridge.Page{}).References(ctx, name, class, code.InstanceSide)
	if bridge.CodeOf(err) == bridge.CodeNotFound {
		return nil, false, nil
	}
	return found.Items, err == nil, err
}

func (r renameReads) Methods(ctx context.Context, methods []code.MethodRef) ([]*code.Method, error) {
	sources, err := r.Sources(ctx, methods, nil)
	return sources.Methods, err
}

func (r Rename) Run(ctx context.Context, c Call) (Result, error) {
	if r.Kind == "class" {
		r.Name, _ = cutClassSide(r.Name)
	}
	if err := r.check(); err != nil {
		return Result{}, err
	}
	query := code.UseQuery{Kind: r.Kind, Name: r.Name, NewName: r.NewName, Class: r.Class, Side: r.Side, Package: r.Package}
	server, err := c.Client.KnownServer(ctx)
	if err != nil {
		return Result{}, err
	}
	plan, err := rename.New(ctx, renameReads{c.Client}, smalltalk.Dialect(server.Dialect), rename.Renaming{UseQuery: query, Force: r.Force})
	if refused, ok := errors.AsType[*rename.Refusal](err); ok {
		codes := map[rename.Reason]bridge.Code{rename.Invalid: bridge.CodeBadRequest, rename.Missing: bridge.CodeNotFound, rename.Unsafe: bridge.CodeRefused}
		err = &bridge.Error{Code: codes[refused.Reason], Message: refused.Message}
	}
	if err != nil {
		return Result{}, c.withPackageSuggestion(ctx, err, r.Package)
	}
	if len(plan.Objections) > 0 && !r.Force {
		return Result{}, needsForce(plan.Objections)
	}
	if len(plan.Changes) == 0 {
		return Result{}, refusal(bridge.CodeRefused, "nothing can be renamed:\n"+strings.Join(firstOf(plan.Doubts, 100), "\n"), "")
	}
	subject := fmt.Sprintf("the %s %s to %s", r.Kind, r.Name, r.NewName)
	set := bridge.ChangeSet{Steps: mapSlice(plan.Changes, bridge.ExactStep), Tests: r.renamedTests(), DryRun: r.DryRun, Image: server.Image, Command: "RENAME", Text: subject}
	data, err := c.applySet(ctx, set, r.Deadline)
	if err != nil {
		return Result{}, err
	}
	summary := data.result("Renamed " + subject).Text
	for _, list := range []struct {
		heading string
		lines   []string
	}{{"Forced", plan.Objections}, {"Check these by hand", plan.Doubts}} {
		if len(list.lines) > 0 {
			summary += "\n" + list.heading + ":\n" + text.Indent(strings.Join(firstOf(list.lines, 100), "\n"), "  ")
		}
	}
	return NewResult(struct {
		changed
		Forced []string `json:"forced,omitempty"`
		Doubts []string `json:"doubts,omitempty"`
	}{data, plan.Objections, plan.Doubts}, summary), nil
}

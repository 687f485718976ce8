package ops

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/code"
)

func init() {
	define[ApplyChanges](Operation{
		Name: "apply_changes", Title: "Apply changes", Effect: Evaluates,
		Description: "Make several changes as one, and run tests; all is rolled back unless they pass. The changes are live meanwhile. " +
			"Each takes the arguments of its action's tool.",
	})
}

// SetItem is one change of a set, as `apply` and `apply_changes` are given it.
type SetItem struct {
	Action                 string    `arg:"action" choices:"edit,delete,protocol,comment,create_class,edit_class" help:"Default: edit"`
	Class                  string    `arg:"class_name"`
	Side                   code.Side `arg:"side"`
	Selector               *string   `arg:"selector,selector"`
	Source                 string    `arg:"source,verbatim"`
	Protocol               string    `arg:"protocol"`
	Package                string    `arg:"package"`
	Comment                *string   `arg:"comment,verbatim"`
	Name                   string    `arg:"name"`
	Superclass             string    `arg:"superclass"`
	Category               string    `arg:"category"`
	InstanceVariables      []string  `arg:"instance_variables"`
	ClassVariables         []string  `arg:"class_variables"`
	ClassInstanceVariables []string  `arg:"class_instance_variables"`
	AddVariables           []string  `arg:"add_variables"`
	RemoveVariables        []string  `arg:"remove_variables"`
	Kind                   string    `arg:"kind" choices:"instance,class,class_instance"`
	Force                  bool      `arg:"force"`
}

// actionArguments has what each action takes, besides action and class_name.
var actionArguments = map[string]string{
	"edit":         "side selector source protocol package",
	"delete":       "side selector",
	"protocol":     "side selector protocol",
	"comment":      "side comment",
	"create_class": "name superclass category package instance_variables class_variables class_instance_variables",
	"edit_class":   "side add_variables remove_variables kind superclass category package force",
}

// strayArgument names an argument that the action would ignore. Empty and default values, which some models fill in, are none.
func (i SetItem) strayArgument(action string) string {
	taken := strings.Fields("action class_name " + actionArguments[action])
	for field, value := range reflect.ValueOf(i).Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("arg"), ",")
		value = reflect.Indirect(value)
		isFiller := !value.IsValid() || value.IsZero() || (len(field.Tag.Get("choices")) > 0 || name == "side") && value.String() == "instance"
		if !isFiller && !slices.Contains(taken, name) {
			return name
		}
	}
	return ""
}

func (i SetItem) step() (bridge.Step, error) {
	action, ref := cmp.Or(i.Action, "edit"), code.MethodRef{Class: i.Class, Side: i.Side, Selector: *cmp.Or(i.Selector, new(""))}
	missing := func(argument string) (bridge.Step, error) {
		return bridge.Step{}, refusal(bridge.CodeBadRequest, fmt.Sprintf("the argument %s is missing, which the action %s needs", argument, action), "")
	}
	switch stray := i.strayArgument(action); {
	case stray != "":
		return bridge.Step{}, refusal(bridge.CodeBadRequest, fmt.Sprintf("the action %s takes no %s", action, stray),
			"it takes class_name, "+strings.ReplaceAll(actionArguments[action], " ", ", "))
	case action == "create_class" && i.Name != "" && i.Class != "" && i.Name != i.Class:
		return bridge.Step{}, refusal(bridge.CodeBadRequest, "name and class_name differ", "a new class's superclass is given as superclass")
	case action == "create_class":
		return CreateClass{
			Name: cmp.Or(i.Name, i.Class), Superclass: i.Superclass, Category: i.Category, Package: i.Package,
			InstanceVariables: i.InstanceVariables, ClassVariables: i.ClassVariables, ClassInstanceVariables: i.ClassInstanceVariables,
		}.step(), nil
	case i.Class == "":
		return missing("class_name")
	case action == "edit_class":
		return EditClass{
			Class: i.Class, Side: i.Side, AddVariables: i.AddVariables, RemoveVariables: i.RemoveVariables, Kind: i.Kind,
			Superclass: i.Superclass, Category: i.Category, Package: i.Package, Force: i.Force,
		}.step()
	case action == "delete":
		return Delete{Class: i.Class, Side: i.Side, Selector: i.Selector}.step()
	case action == "protocol":
		return bridge.ProtocolStep(ref, i.Protocol), nil
	case action == "comment" && i.Comment == nil:
		return missing("comment")
	case action == "comment":
		return bridge.CommentStep(i.Class, *i.Comment), nil
	case i.Source == "":
		return missing("source")
	}
	return bridge.EditStep(bridge.Edit{MethodRef: ref, Source: i.Source, Protocol: i.Protocol, Package: i.Package}), nil
}

// ApplyChanges applies a set of changes, and keeps it only if the tests pass.
type ApplyChanges struct {
	Changes []SetItem `arg:"changes,required"`
	Tests   []string  `arg:"tests" help:"Classes, Class>>selector or packages"`
	DryRun  bool      `arg:"dry_run" help:"Only check it, and show the diff"`
	Deadline
}

func (r ApplyChanges) Run(ctx context.Context, c Call) (Result, error) {
	set := bridge.ChangeSet{Tests: r.Tests, DryRun: r.DryRun}
	for at, item := range r.Changes {
		step, err := item.step()
		if err != nil {
			return Result{}, fmt.Errorf("change %d: %w", at+1, err)
		}
		set.Steps = append(set.Steps, step)
	}
	data, err := c.applySet(ctx, set, r.Deadline)
	if err != nil {
		return Result{}, err
	}
	summary := data.placed("Applied "+countChanges(data.Changes)) + listChanges(data.Changes)
	if len(r.Tests) == 0 {
		summary, data.Tests = summary+"\nNo tests were named.", &bridge.TestResult{}
	}
	return data.report(summary), nil
}

package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/changeset"
	"clibridge/internal/code"
	"clibridge/internal/text"
)

func init() {
	define[CreateClass](Operation{
		Name: "create_class", Title: "Create class", Effect: Adds,
		Description: "Create a class, with no accessors. Fails if it exists.",
	})
	define[EditClass](Operation{
		Name: "edit_class", Title: "Edit class", Effect: Changes,
		Description: "Change a class's variables, superclass, category or package in place. Live instances keep their identity and values.",
	})
}

// CreateClass makes a class.
type CreateClass struct {
	Name                   string   `arg:"name,required"`
	Superclass             string   `arg:"superclass" help:"Default: Object"`
	InstanceVariables      []string `arg:"instance_variables" help:"Names"`
	ClassVariables         []string `arg:"class_variables" help:"Shared with subclasses"`
	ClassInstanceVariables []string `arg:"class_instance_variables" help:"One value for each class"`
	Category               string   `arg:"category" help:"Default: CliBridge-Created"`
	Package                string   `arg:"package" help:"In Store; elsewhere, the category"`
}

func (r CreateClass) step() (bridge.Step, error) {
	return bridge.CreateClassStep(code.Class{
		Name: r.Name, Superclass: r.Superclass, Category: cmp.Or(r.Category, r.Package), Package: r.Package,
		InstanceVariables: r.InstanceVariables, ClassVariables: r.ClassVariables, ClassInstanceVariables: r.ClassInstanceVariables,
	}), nil
}

func (r CreateClass) Run(ctx context.Context, c Call) (Result, error) {
	return c.applyStep(ctx, r, bridge.ChangeSet{Command: "CREATECLASS", AllowPiecemeal: true}, Deadline{})
}

// EditClass changes the definition of a class in place.
type EditClass struct {
	Class           string   `arg:"class_name,required"`
	AddVariables    []string `arg:"add_variables"`
	RemoveVariables []string `arg:"remove_variables"`
	Kind            string   `arg:"kind" choices:"instance,class,class_instance" help:"Of those variables. Default: instance"`
	Superclass      string   `arg:"superclass"`
	Category        string   `arg:"category"`
	Package         string   `arg:"package" help:"In Store; elsewhere, the category"`
	Force           bool     `arg:"force" help:"Remove variables that hold values"`
	DryRun          bool     `arg:"dry_run" help:"Only check it, and show the diff"`
	Deadline
	// Side is set by a name such as "Date class", whose variables are the class-instance ones.
	Side code.Side
}

func (r EditClass) Run(ctx context.Context, c Call) (Result, error) {
	return c.applyStep(ctx, r, bridge.ChangeSet{Command: "EDITCLASS", DryRun: r.DryRun}, r.Deadline)
}

func (r EditClass) step() (bridge.Step, error) {
	if len(r.AddVariables)+len(r.RemoveVariables) == 0 && r.Superclass+r.Category+r.Package == "" {
		return bridge.Step{}, refusal(bridge.CodeBadRequest, "nothing to change was given", "give variables to add or remove, a superclass, a category or a package")
	}
	if at := slices.IndexFunc(r.AddVariables, func(name string) bool { return slices.Contains(r.RemoveVariables, name) }); at >= 0 {
		return bridge.Step{}, refusal(bridge.CodeBadRequest, r.AddVariables[at]+" is both added and removed", "")
	}
	return bridge.RedefineStep(r.Class, r.Force, r.edit), nil
}

func (r EditClass) edit(class *code.Class) error {
	kind := cmp.Or(r.Kind, "instance")
	if kind == "instance" && r.Side == code.ClassSide {
		kind = "class_instance"
	}
	variables := changeset.VariablesOf(class)
	at := slices.IndexFunc(variables, func(each changeset.Variables) bool { return strings.ReplaceAll(each.Kind, "-", "_") == kind })
	own := variables[at]
	for _, name := range r.RemoveVariables {
		if !slices.Contains(*own.Names, name) {
			return refusal(bridge.CodeNotFound, fmt.Sprintf("%s defines no %s variable %s", class.Name, own.Kind, name), hintForVariable(name, own, variables))
		}
	}
	names := slices.DeleteFunc(slices.Clone(*own.Names), func(name string) bool { return slices.Contains(r.RemoveVariables, name) })
	for _, name := range r.AddVariables {
		if slices.Contains(names, name) {
			return refusal(bridge.CodeRefused, fmt.Sprintf("%s has the %s variable %s already", class.Name, own.Kind, name), "")
		}
		names = append(names, name)
	}
	*own.Names = names
	class.Superclass, class.Category, class.Package = cmp.Or(r.Superclass, class.Superclass), cmp.Or(r.Category, class.Category), cmp.Or(r.Package, class.Package)
	return nil
}

func hintForVariable(name string, asked changeset.Variables, all []changeset.Variables) string {
	for _, other := range all {
		if slices.Contains(*other.Names, name) {
			return "it is of the kind " + strings.ReplaceAll(other.Kind, "-", "_")
		}
	}
	return cmp.Or(text.Suggest(name, *asked.Names), "an inherited variable is removed from the class that defines it")
}

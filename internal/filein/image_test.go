package filein

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"clibridge/internal/changeset"
	"clibridge/internal/code"
	"clibridge/smalltalk"
)

// classes answers a plan's reads. What an image makes of a plan is tested in the package integration.
type classes []code.Class

func (all classes) LookUp(_ context.Context, names []string) (found []code.Class, _ error) {
	for _, class := range all {
		if class.Methods = nil; slices.Contains(names, class.Name) {
			found = append(found, class)
		}
	}
	return found, nil
}

func (all classes) States(_ context.Context, queries []code.StateQuery) ([]code.Found, error) {
	found := make([]code.Found, len(queries))
	for at, query := range queries {
		for _, class := range all {
			if class.FullName == query.Class {
				found[at] = code.Found{Class: class.FullName, State: changeset.Parts(class.FullName, &code.State{Class: &class})[query.Target]}
			}
		}
	}
	return found, nil
}

func (all classes) contentsOf(pattern string) (contents code.Contents) {
	for _, class := range all {
		if class.Category != "" && NewPackages(pattern, nil).Has(class.Category) {
			contents.Classes, contents.Packages = append(contents.Classes, class), slices.Compact(append(contents.Packages, class.Category))
		}
	}
	return contents
}

// Bindings has a name space Depot with a variable Size, and the variable Fare of Bus.
func (classes) Bindings(context.Context, []string) ([]code.Binding, error) {
	return []code.Binding{
		{Name: "Depot", IsNameSpace: true, Imports: "private Smalltalk.*", Package: "Fleet"},
		{Owner: "Depot", Name: "Size", Initializer: "3", Package: "Fleet"},
		{Owner: "Bus", Name: "Fare", Private: true, Initializer: "2", Package: "Fleet"},
	}, nil
}

func classOf(name, superclass string, methods ...string) code.Class {
	class := code.Class{Name: code.ShortName(name), FullName: name, Superclass: superclass, Category: "Fleet"}
	for _, source := range methods {
		ref := code.MethodRef{Class: class.Name, Side: code.InstanceSide, Selector: strings.Fields(source)[0]}
		class.Methods = append(class.Methods, code.Method{MethodRef: ref, FullName: name, Source: source, Protocol: "moving"})
	}
	return class
}

func fleet() classes {
	bus := classOf("Smalltalk.Bus", "Object", "seats ^40", "old ^1")
	bus.InstanceVariables, bus.ClassVariables = []string{"driver"}, []string{"Fare"}
	return classes{{Name: "Object", FullName: "Smalltalk.Object", Superclass: "nil"}, bus, classOf("Smalltalk.Tram", "Object")}
}

func planOf(t *testing.T, image classes, dialect smalltalk.Dialect, options Options, files ...string) (*Plan, error) {
	var sources []Source
	for at, content := range files {
		sources = append(sources, Source{Name: fmt.Sprint(at+1, ".st"), Content: []byte(content)})
	}
	if options.Sync != "" {
		options.Present = image.contentsOf(options.Sync)
	}
	return New(t.Context(), image, dialect, &Sources{Files: sources, Folders: []string{"src"}}, options)
}

// outline has a line for each step, expression, skipped initializer and loss, or else the error.
func outline(plan *Plan, err error) string {
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, change := range plan.Changes {
		if lines = append(lines, changeset.Describe(change)); change.After != nil && change.After.Deferred {
			lines[len(lines)-1] += " later"
		}
	}
	for _, expression := range plan.Expressions {
		lines = append(lines, "evaluate "+strings.Join(strings.Fields(expression.Text), " "))
	}
	for _, skipped := range plan.Skipped {
		lines = append(lines, "skip "+skipped)
	}
	return strings.Join(append(lines, plan.Losses...), "\n")
}

type planCase struct {
	name    string
	options Options
	files   []string
	want    string
}

func checkPlans(t *testing.T, dialect smalltalk.Dialect, cases []planCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := outline(planOf(t, fleet(), dialect, c.options, c.files...)); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
		})
	}
}

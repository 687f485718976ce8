package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/text"
)

// withSuggestion adds to "not found" what was probably meant. If looking for that fails, the error goes without.
func (c Call) withSuggestion(ctx context.Context, err error, ref code.MethodRef) error {
	if bridge.CodeOf(err) != bridge.CodeNotFound || text.Hint(err) != "" {
		return err
	}
	if strings.HasPrefix(err.Error(), "Class not found") {
		classes, _ := c.Client.Classes(ctx, "", "", bridge.Page{})
		return suggesting(err, ref.Class, classes.Items)
	}
	tree, _ := c.Client.Hierarchy(ctx, ref.Class)
	implementors, _ := c.Client.Find("", bridge.Page{}).Implementors(ctx, ref.Selector)
	for _, class := range append([]string{tree.Class}, tree.Superclasses...) {
		if at := slices.IndexFunc(implementors.Items, func(match code.Match) bool { return match.Class == class }); at >= 0 {
			found := code.MethodRef{Class: class, Side: implementors.Items[at].Side, Selector: ref.Selector}
			return text.WithHint(err, fmt.Sprintf("there is %v", found))
		}
	}
	methods, _ := c.Client.Methods(ctx, ref.Class, cmp.Or(ref.Side, code.InstanceSide))
	return suggesting(err, ref.Selector, mapSlice(methods, func(method bridge.MethodEntry) string { return method.Selector }))
}

// withPackageSuggestion does the same for a package.
func (c Call) withPackageSuggestion(ctx context.Context, err error, pattern string) error {
	if bridge.CodeOf(err) != bridge.CodeNotFound || !strings.HasPrefix(err.Error(), "Package not found") {
		return err
	}
	packages, _ := c.Client.Packages(ctx, "", bridge.Page{})
	return suggesting(err, pattern, mapSlice(packages.Items, func(each bridge.Package) string { return each.Name }))
}

func suggesting(err error, name string, known []string) error {
	if text.Nearest(name, known) == "" {
		return err
	}
	return text.WithHint(err, text.Suggest(name, known))
}

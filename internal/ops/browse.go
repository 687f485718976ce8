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

func init() {
	define[Classes](Operation{
		Name: "classes", Title: "List classes", Effect: Reads,
		Description: "List class names. There are thousands, so give a pattern or a package.",
	})
	define[ClassInfo](Operation{
		Name: "class_info", Title: "Show class", Effect: Reads,
		Description: "Show a class's superclass, own and inherited variables, category and comment.",
	})
	define[Packages](Operation{
		Name: "packages", Title: "List packages", Effect: Reads,
		Description: "List packages and class categories. Any tool's package is one of these names, the start of several, or a pattern with *.",
	})
	define[FullSource](Operation{
		Name: "fullsource", Title: "Show whole class", Effect: Reads,
		Description: "Show a class's definition and all its methods.",
	})
	define[Hierarchy](Operation{
		Name: "hierarchy", Title: "Show hierarchy", Effect: Reads,
		Description: "Show a class's superclasses, nearest first, and its subclasses.",
	})
	define[Messages](Operation{
		Name: "messages", Title: "Show sends", Effect: Reads,
		Description: "Show the selectors that a method sends, and its literals. Needs no sources.",
	})
	define[Namespaces](Operation{
		Name: "namespaces", Title: "List name spaces", Effect: Reads,
		Description: "List the name spaces, which qualify class names: Bank.Ledger.",
	})
	define[Globals](Operation{
		Name: "globals", Title: "List globals", Effect: Reads,
		Description: "List global variables with their classes and simple values.",
	})
}

// Classes lists class names.
type Classes struct {
	Pattern string `arg:"pattern" help:"Part of the name"`
	Package string `arg:"package"`
	ListPage
}

func (r Classes) Run(ctx context.Context, c Call) (Result, error) {
	names, err := c.Client.Classes(ctx, r.Pattern, r.Package, c.limitPage(r.page()))
	return listResult(c.Session, names, r.page(), listing[string]{empty: "No classes match.", line: itself}), err
}

// Packages lists the packages.
type Packages struct {
	Pattern string `arg:"pattern" help:"Part of the name"`
	ListPage
}

func (r Packages) Run(ctx context.Context, c Call) (Result, error) {
	packages, err := c.Client.Packages(ctx, r.Pattern, c.limitPage(r.page()))
	return listResult(c.Session, packages, r.page(), listing[bridge.Package]{empty: "No packages match.", line: func(each bridge.Package) string {
		if each.Modified {
			return fmt.Sprintf("%s (%s, modified)", each.Name, text.Count(each.Classes, "class"))
		}
		return fmt.Sprintf("%s (%s)", each.Name, text.Count(each.Classes, "class"))
	}}), err
}

// Namespaces lists the name spaces.
type Namespaces struct {
	ListPage
}

func (r Namespaces) Run(ctx context.Context, c Call) (Result, error) {
	names, err := c.Client.Namespaces(ctx)
	return listResult(c.Session, pageOf(names, r.page()), r.page(), listing[string]{empty: "No name spaces.", line: itself}), err
}

func describeClass(class code.Class, superclasses ...code.Class) string {
	lines := []string{
		"Class: " + class.Name,
		"Superclass: " + class.Superclass,
		"Instance Variables: " + strings.Join(class.InstanceVariables, " "),
		"Class Variables: " + strings.Join(class.ClassVariables, " "),
		"Category: " + class.Category,
	}
	for _, optional := range [][2]string{
		{"Class Instance Variables", strings.Join(class.ClassInstanceVariables, " ")},
		{"Inherited Instance Variables", inheritedNames(superclasses, func(c code.Class) []string { return c.InstanceVariables })},
		{"Inherited Class Variables", inheritedNames(superclasses, func(c code.Class) []string { return c.ClassVariables })},
		{"Inherited Class Instance Variables", inheritedNames(superclasses, func(c code.Class) []string { return c.ClassInstanceVariables })},
		{"Shape", class.Shape},
		{"Package", class.Package},
		{"Comment", strings.TrimSpace(class.Comment)},
	} {
		if optional[1] != "" {
			lines = append(lines, optional[0]+": "+optional[1])
		}
	}
	return strings.Join(lines, "\n")
}

// inheritedNames leaves out the root class, whose variables every class has.
func inheritedNames(superclasses []code.Class, namesOf func(code.Class) []string) string {
	var groups []string
	for _, class := range superclasses {
		if names := namesOf(class); len(names) > 0 && code.ShortName(class.Name) != "Object" {
			groups = append(groups, fmt.Sprintf("%s (%s)", strings.Join(names, " "), class.Name))
		}
	}
	return strings.Join(groups, ", ")
}

// ClassInfo shows a class's definition and comment.
type ClassInfo struct {
	Class string `arg:"class_name,required"`
	TextPage
}

func (r ClassInfo) Run(ctx context.Context, c Call) (Result, error) {
	class, err := c.Client.Lineage(ctx, r.Class)
	if err == nil {
		c.seen.rememberClass(c.run(), class.Class)
	}
	return c.cutText(NewResult(class, describeClass(class.Class, class.Inherited...)), r.page()), c.withSuggestion(ctx, err, code.MethodRef{Class: r.Class})
}

// FullSource shows a class with all its methods.
type FullSource struct {
	Class string `arg:"class_name,required"`
	TextPage
}

func (r FullSource) Run(ctx context.Context, c Call) (Result, error) {
	class, err := c.Client.ClassWithMethods(ctx, r.Class)
	if err != nil {
		return Result{}, c.withSuggestion(ctx, err, code.MethodRef{Class: r.Class})
	}
	slices.SortFunc(class.Methods, func(a, b code.Method) int {
		return cmp.Or(cmp.Compare(b.Side, a.Side), cmp.Compare(a.Selector, b.Selector))
	})
	class.Methods = append([]code.Method{}, class.Methods...) // Not nil, which would mean that they were not asked for.
	c.seen.rememberClass(c.run(), class)
	methods := slices.Clone(class.Methods)
	for i := range methods {
		methods[i].Class, methods[i].FullName = class.Name, class.FullName
	}
	return c.showMethods(NewResult(class, describeClass(class)), methods, r.page()), nil
}

// displayName spells a method as "Date class >> today".
func displayName(ref code.MethodRef) string {
	return strings.Replace(ref.String(), ">>", " >> ", 1)
}

func section(title, prefix string, items []string) string {
	if len(items) == 0 {
		return title + ":"
	}
	return title + ":\n" + text.Indent(strings.Join(items, "\n"), prefix)
}

// Hierarchy shows the superclasses and the subclasses of a class.
type Hierarchy struct {
	Class string `arg:"class_name,required"`
	Depth int    `arg:"depth" help:"Levels of subclasses; default 1"`
	TextPage
}

func (r Hierarchy) Run(ctx context.Context, c Call) (Result, error) {
	var tree bridge.Tree
	var err error
	if r.Depth > 1 {
		tree, err = c.Client.Tree(ctx, r.Class, r.Depth)
	} else {
		tree.Hierarchy, err = c.Client.Hierarchy(ctx, r.Class)
	}
	slices.SortFunc(tree.Descendants, func(a, b code.Class) int { return cmp.Compare(a.Name, b.Name) })
	children := map[string][]string{}
	for _, class := range tree.Descendants {
		children[class.Superclass] = append(children[class.Superclass], class.Name)
	}
	outline := "Class: " + tree.Class + "\n" + section("Superclasses", "  ", tree.Superclasses) + "\n" +
		section("Subclasses", "  ", withDescendants(tree.Subclasses, children, ""))
	return c.cutText(NewResult(tree, outline), r.page()), c.withSuggestion(ctx, err, code.MethodRef{Class: r.Class})
}

// withDescendants gives a line for each class, followed by the lines of its subclasses, indented.
func withDescendants(classes []string, children map[string][]string, indent string) []string {
	var lines []string
	for _, class := range classes {
		below := children[class]
		delete(children, class) // A reply with a cycle must not recurse for ever.
		lines = append(append(lines, indent+class), withDescendants(below, children, indent+"  ")...)
	}
	return lines
}

// Messages shows what a method sends, and its literals.
type Messages struct {
	MethodName
	TextPage
}

func (r Messages) Run(ctx context.Context, c Call) (Result, error) {
	method, err := c.Client.Messages(ctx, r.ref())
	outline := "Method: " + displayName(method.MethodRef) + "\n\n" +
		section("Messages sent", "  #", method.Messages) + "\n\n" + section("Literals", "  ", method.Literals)
	return c.cutText(NewResult(method, outline), r.page()), c.withSuggestion(ctx, err, r.ref())
}

// Globals lists global variables.
type Globals struct {
	Pattern string `arg:"pattern"`
	ListPage
}

func (r Globals) Run(ctx context.Context, c Call) (Result, error) {
	globals, err := c.Client.Globals(ctx, r.Pattern, r.page())
	return listResult(c.Session, globals, r.page(), listing[bridge.Global]{empty: "No globals match.", line: func(global bridge.Global) string {
		if len(global.Value) == 0 {
			return fmt.Sprintf("%s (%s)", global.Name, global.Class)
		}
		return fmt.Sprintf("%s (%s) = %s", global.Name, global.Class, global.Value)
	}}), err
}

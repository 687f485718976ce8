package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"clibridge/bridge"
	"clibridge/internal/text"
)

func init() {
	define[Classes](Operation{
		Name: "classes", Title: "List classes", Effect: Reads,
		Description: "List class names. There are thousands, so give a pattern or a package.",
	})
	define[ClassInfo](Operation{
		Name: "class_info", Title: "Show class", Effect: Reads,
		Description: "Show a class's superclass, variables, category and comment.",
	})
	define[Methods](Operation{
		Name: "methods", Title: "List methods", Effect: Reads,
		Description: "List the selectors that one side of a class itself defines, by [protocol].",
	})
	define[Source](Operation{
		Name: "source", Title: "Show method", Effect: Reads,
		Description: "Show a method's source. Name the class that defines it. With no side, both are tried.",
	})
	define[FullSource](Operation{
		Name: "fullsource", Title: "Show whole class", Effect: Reads,
		Description: "Show a class's definition and all its methods.",
	})
	define[Hierarchy](Operation{
		Name: "hierarchy", Title: "Show hierarchy", Effect: Reads,
		Description: "Show a class's superclasses, nearest first, and its direct subclasses.",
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

const noSource = "(source not available)"

// Classes lists class names.
type Classes struct {
	Pattern string `arg:"pattern" help:"Part of the name"`
	Package string `arg:"package" help:"A package or category"`
	ListPage
}

func (r Classes) Run(ctx context.Context, c Call) (Result, error) {
	names, err := c.Client.Classes(ctx, r.Pattern, r.Package, c.limitPage(r.page()))
	return listResult(c.Session, names, r.page(), listing[string]{empty: "No classes match.", line: itself}), err
}

// Namespaces lists the name spaces.
type Namespaces struct {
	ListPage
}

func (r Namespaces) Run(ctx context.Context, c Call) (Result, error) {
	names, err := c.Client.Namespaces(ctx)
	return listResult(c.Session, pageOf(names, r.page()), r.page(), listing[string]{empty: "No name spaces.", line: itself}), err
}

func describeClass(class bridge.Class) string {
	lines := []string{
		"Class: " + class.Name,
		"Superclass: " + class.Superclass,
		"Instance Variables: " + strings.Join(class.InstanceVariables, " "),
		"Class Variables: " + strings.Join(class.ClassVariables, " "),
		"Category: " + class.Category,
	}
	for _, optional := range [][2]string{
		{"Class Instance Variables", strings.Join(class.ClassInstanceVariables, " ")},
		{"Shape", class.Shape},
		{"Comment", strings.TrimSpace(class.Comment)},
	} {
		if optional[1] != "" {
			lines = append(lines, optional[0]+": "+optional[1])
		}
	}
	return strings.Join(lines, "\n")
}

// ClassInfo shows a class's definition and comment.
type ClassInfo struct {
	Class string `arg:"class_name,required"`
	TextPage
}

func (r ClassInfo) Run(ctx context.Context, c Call) (Result, error) {
	class, err := c.Client.Class(ctx, r.Class)
	return c.cutText(newResult(class, describeClass(class)), r.page()), c.withSuggestion(ctx, err, bridge.MethodRef{Class: r.Class})
}

// Methods lists the selectors of one side, sorted or grouped by protocol.
type Methods struct {
	Class string      `arg:"class_name,required"`
	Side  bridge.Side `arg:"side"`
	ListPage
	// Flat leaves out the grouping by protocol.
	Flat bool
}

func (r Methods) Run(ctx context.Context, c Call) (Result, error) {
	methods, err := c.Client.Methods(ctx, r.Class, r.Side)
	format := listing[bridge.MethodEntry]{
		empty: "No methods on this side; inherited ones are not listed.",
		line:  func(method bridge.MethodEntry) string { return method.Selector },
	}
	if !r.Flat && slices.ContainsFunc(methods, func(method bridge.MethodEntry) bool { return method.Protocol != "" }) {
		slices.SortStableFunc(methods, func(a, b bridge.MethodEntry) int { return cmp.Compare(a.Protocol, b.Protocol) })
		var current string
		format.line = func(method bridge.MethodEntry) string {
			if heading := "[" + method.Protocol + "]\n"; heading != current {
				current = heading
				return heading + "  " + method.Selector
			}
			return "  " + method.Selector
		}
	}
	return listResult(c.Session, pageOf(methods, r.page()), r.page(), format), c.withSuggestion(ctx, err, bridge.MethodRef{Class: r.Class})
}

// Source shows a method's source.
type Source struct {
	MethodName
	TextPage
}

func (r Source) Run(ctx context.Context, c Call) (Result, error) {
	method, err := c.Client.Source(ctx, r.ref())
	if err != nil {
		return Result{}, c.withSuggestion(ctx, err, r.ref())
	}
	c.seen.rememberMethod(c.Name, method)
	result := c.cutText(newResult(method, cmp.Or(method.Source, noSource)), r.page())
	if r.Side == "" && method.Side == bridge.ClassSide {
		result.note(fmt.Sprintf("This is %v, on the class side.", method.MethodRef))
	}
	if method.Decompiled {
		result.note("Decompiled: the image has no source for it, so comments and the names of temporaries are lost.")
	}
	return result, nil
}

// FullSource shows a class with all its methods.
type FullSource struct {
	Class string `arg:"class_name,required"`
	TextPage
}

func (r FullSource) Run(ctx context.Context, c Call) (Result, error) {
	class, err := c.Client.ClassWithMethods(ctx, r.Class)
	if err != nil {
		return Result{}, c.withSuggestion(ctx, err, bridge.MethodRef{Class: r.Class})
	}
	slices.SortFunc(class.Methods, func(a, b bridge.Method) int {
		return cmp.Or(cmp.Compare(b.Side, a.Side), cmp.Compare(a.Selector, b.Selector))
	})
	var whole strings.Builder
	whole.WriteString(describeClass(class))
	// starts has the character offset of each method, and then that of the end.
	starts := []int{utf8.RuneCountInString(whole.String())}
	for _, method := range class.Methods {
		method.Class = class.Name
		part := fmt.Sprintf("\n\n--- %s ---\n", displayName(method.MethodRef))
		if method.Decompiled {
			part += "(decompiled)\n"
		}
		part += cmp.Or(method.Source, noSource)
		whole.WriteString(part)
		starts = append(starts, starts[len(starts)-1]+utf8.RuneCountInString(part))
	}
	result := c.cutText(newResult(class, whole.String()), r.page())
	end := r.Offset + utf8.RuneCountInString(result.Text)
	for i, method := range class.Methods {
		if starts[i] < end && starts[i+1] > r.Offset {
			method.FullName = class.FullName
			c.seen.rememberMethod(c.Name, method)
		}
	}
	return result, nil
}

// displayName spells a method as "Date class >> today".
func displayName(ref bridge.MethodRef) string {
	return strings.Replace(ref.String(), ">>", " >> ", 1)
}

func section(title, prefix string, items []string) string {
	if len(items) == 0 {
		return title + ":"
	}
	return title + ":\n" + text.Indent(strings.Join(items, "\n"), prefix)
}

// Hierarchy shows the superclasses and the direct subclasses of a class.
type Hierarchy struct {
	Class string `arg:"class_name,required"`
	TextPage
}

func (r Hierarchy) Run(ctx context.Context, c Call) (Result, error) {
	tree, err := c.Client.Hierarchy(ctx, r.Class)
	outline := "Class: " + tree.Class + "\n" + section("Superclasses", "  ", tree.Superclasses) + "\n" + section("Subclasses", "  ", tree.Subclasses)
	return c.cutText(newResult(tree, outline), r.page()), c.withSuggestion(ctx, err, bridge.MethodRef{Class: r.Class})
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
	return c.cutText(newResult(method, outline), r.page()), c.withSuggestion(ctx, err, r.ref())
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

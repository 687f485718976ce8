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

const noSource = "(source not available)"

// Classes lists class names.
func (c Call) Classes(ctx context.Context, pattern, packageName string, page bridge.Page) (Result, error) {
	names, err := c.Client.Classes(ctx, pattern, packageName, c.bounded(page))
	return listResult(c.Session, names, page, listing[string]{empty: "No classes match.", line: itself}), err
}

// Namespaces lists the name spaces.
func (c Call) Namespaces(ctx context.Context, page bridge.Page) (Result, error) {
	names, err := c.Client.Namespaces(ctx)
	return listResult(c.Session, pageOf(names, page), page, listing[string]{empty: "No name spaces.", line: itself}), err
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

// Class shows a class's definition and comment.
func (c Call) Class(ctx context.Context, name string, page bridge.Page) (Result, error) {
	class, err := c.Client.Class(ctx, name)
	return c.cutText(newResult(class, describeClass(class)), page), c.withAdvice(ctx, err, bridge.MethodRef{Class: name})
}

// Methods lists the selectors of one side, sorted or grouped by protocol.
func (c Call) Methods(ctx context.Context, class string, side bridge.Side, byProtocol bool, page bridge.Page) (Result, error) {
	methods, err := c.Client.Methods(ctx, class, side)
	format := listing[bridge.MethodEntry]{
		empty: "No methods on this side; inherited ones are not listed.",
		line:  func(method bridge.MethodEntry) string { return method.Selector },
	}
	if byProtocol && slices.ContainsFunc(methods, func(method bridge.MethodEntry) bool { return method.Protocol != "" }) {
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
	return listResult(c.Session, pageOf(methods, page), page, format), c.withAdvice(ctx, err, bridge.MethodRef{Class: class})
}

// Source shows a method's source.
func (c Call) Source(ctx context.Context, ref bridge.MethodRef, page bridge.Page) (Result, error) {
	method, err := c.Client.Source(ctx, ref)
	if err != nil {
		return Result{}, c.withAdvice(ctx, err, ref)
	}
	c.shown.sawMethod(c.Name, method)
	result := c.cutText(newResult(method, cmp.Or(method.Source, noSource)), page)
	if ref.Side == "" && method.Side == bridge.ClassSide {
		result.note(fmt.Sprintf("This is %v, on the class side.", method.MethodRef))
	}
	if method.Decompiled {
		result.note("Decompiled: the image has no source for it, so comments and the names of temporaries are lost.")
	}
	return result, nil
}

// FullSource shows a class with all its methods.
func (c Call) FullSource(ctx context.Context, name string, page bridge.Page) (Result, error) {
	class, err := c.Client.ClassWithMethods(ctx, name)
	if err != nil {
		return Result{}, c.withAdvice(ctx, err, bridge.MethodRef{Class: name})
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
		part := fmt.Sprintf("\n\n--- %s ---\n", spaced(method.MethodRef))
		if method.Decompiled {
			part += "(decompiled)\n"
		}
		part += cmp.Or(method.Source, noSource)
		whole.WriteString(part)
		starts = append(starts, starts[len(starts)-1]+utf8.RuneCountInString(part))
	}
	result := c.cutText(newResult(class, whole.String()), page)
	end := page.Offset + utf8.RuneCountInString(result.Text)
	for i, method := range class.Methods {
		if starts[i] < end && starts[i+1] > page.Offset {
			method.FullName = class.FullName
			c.shown.sawMethod(c.Name, method)
		}
	}
	return result, nil
}

// spaced spells a method as the original tool's output does.
func spaced(ref bridge.MethodRef) string {
	return strings.Replace(ref.String(), ">>", " >> ", 1)
}

func section(title, prefix string, items []string) string {
	if len(items) == 0 {
		return title + ":"
	}
	return title + ":\n" + text.Indent(strings.Join(items, "\n"), prefix)
}

// Hierarchy shows the superclasses and the direct subclasses of a class.
func (c Call) Hierarchy(ctx context.Context, class string, page bridge.Page) (Result, error) {
	tree, err := c.Client.Hierarchy(ctx, class)
	shown := "Class: " + tree.Class + "\n" + section("Superclasses", "  ", tree.Superclasses) + "\n" + section("Subclasses", "  ", tree.Subclasses)
	return c.cutText(newResult(tree, shown), page), c.withAdvice(ctx, err, bridge.MethodRef{Class: class})
}

// Messages shows what a method sends, and its literals.
func (c Call) Messages(ctx context.Context, ref bridge.MethodRef, page bridge.Page) (Result, error) {
	method, err := c.Client.Messages(ctx, ref)
	shown := "Method: " + spaced(method.MethodRef) + "\n\n" +
		section("Messages sent", "  #", method.Messages) + "\n\n" + section("Literals", "  ", method.Literals)
	return c.cutText(newResult(method, shown), page), c.withAdvice(ctx, err, ref)
}

// Globals lists global variables.
func (c Call) Globals(ctx context.Context, pattern string, page bridge.Page) (Result, error) {
	globals, err := c.Client.Globals(ctx, pattern, page)
	return listResult(c.Session, globals, page, listing[bridge.Global]{empty: "No globals match.", line: func(global bridge.Global) string {
		if len(global.Value) == 0 {
			return fmt.Sprintf("%s (%s)", global.Name, global.Class)
		}
		return fmt.Sprintf("%s (%s) = %s", global.Name, global.Class, global.Value)
	}}), err
}

// Comment shows a class's comment.
func (c Call) Comment(ctx context.Context, name string, page bridge.Page) (Result, error) {
	class, err := c.Client.Class(ctx, name)
	result := c.cutText(newResult(map[string]string{"class": class.Name, "comment": class.Comment}, class.Comment), page)
	if class.Comment == "" {
		result.note(class.Name + " has no comment.")
	}
	return result, err
}

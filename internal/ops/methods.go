package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/internal/text"
)

func init() {
	define[Methods](Operation{
		Name: "methods", Title: "List methods", Effect: Reads,
		Description: "List the selectors of one side of a class, by [protocol].",
	})
	define[Source](Operation{
		Name: "source", Title: "Show method", Effect: Reads,
		Description: "Show a method's source, or several. Name the class that defines it. With no side, both are tried.",
	})
}

const noSource = "(source not available)"

// Methods lists the selectors of one side, sorted or grouped by protocol.
type Methods struct {
	Class     string    `arg:"class_name,required"`
	Side      code.Side `arg:"side"`
	Inherited bool      `arg:"inherited" help:"Add those of superclasses"`
	Protocol  string    `arg:"protocol" help:"Only protocols that contain this"`
	ListPage
	// Flat leaves out the grouping by protocol.
	Flat bool
}

func (r Methods) Run(ctx context.Context, c Call) (Result, error) {
	list, empty := c.Client.Methods, "No methods on this side; inherited ones are not listed."
	if r.Inherited {
		list = c.Client.AllMethods
	}
	methods, err := list(ctx, r.Class, r.Side)
	hasProtocols := slices.ContainsFunc(methods, func(method bridge.MethodEntry) bool { return method.Protocol != "" })
	if r.Protocol != "" && len(methods) > 0 {
		methods, empty = inProtocol(methods, r.Protocol)
	}
	if !r.Flat {
		sortByProtocol(methods)
	}
	var last bridge.MethodEntry
	isFirst := true
	line := func(method bridge.MethodEntry) (line string) {
		if method.From != last.From {
			line, isFirst = "From "+method.From+":\n", true
		}
		if hasProtocols && !r.Flat && (isFirst || method.Protocol != last.Protocol) {
			line += "[" + method.Protocol + "]\n"
		}
		if last, isFirst = method, false; (hasProtocols && !r.Flat) || method.From != "" {
			line += "  "
		}
		return line + method.Selector
	}
	result := listResult(c.Session, pageOf(methods, r.page()), r.page(), listing[bridge.MethodEntry]{empty: empty, line: line})
	return result, c.withSuggestion(ctx, err, code.MethodRef{Class: r.Class})
}

// inProtocol gives the methods of the protocol with that name or else of those that contain it, and what to say if there are none.
func inProtocol(methods []bridge.MethodEntry, name string) ([]bridge.MethodEntry, string) {
	name = strings.ToLower(strings.Trim(name, "[]"))
	protocols := mapSlice(methods, func(method bridge.MethodEntry) string { return strings.ToLower(method.Protocol) })
	isExact := slices.Contains(protocols, name)
	methods = slices.DeleteFunc(methods, func(method bridge.MethodEntry) bool {
		protocol := strings.ToLower(method.Protocol)
		return !strings.Contains(protocol, name) || (isExact && protocol != name)
	})
	slices.Sort(protocols)
	known := cmp.Or(strings.Join(slices.Compact(protocols), ", "), "none that the server tells")
	return methods, "No methods in that protocol. There are: " + text.OneLine(known, 1000)
}

// sortByProtocol keeps the methods of each class together.
func sortByProtocol(methods []bridge.MethodEntry) {
	first := map[string]int{}
	for at, method := range slices.Backward(methods) {
		first[method.From] = at
	}
	slices.SortStableFunc(methods, func(a, b bridge.MethodEntry) int {
		return cmp.Or(cmp.Compare(first[a.From], first[b.From]), cmp.Compare(a.Protocol, b.Protocol))
	})
}

// Source shows the source of a method, or of several of one class.
type Source struct {
	Class     string    `arg:"class_name,required"`
	Selector  string    `arg:"selector,selector"`
	Selectors []string  `arg:"selectors,verbatim"`
	Side      code.Side `arg:"side"`
	TextPage
}

func (r Source) refs() []code.MethodRef {
	var refs []code.MethodRef
	for word := range strings.FieldsSeq(r.Selector + " " + strings.Join(r.Selectors, " ")) {
		selectors := []string{word}
		if !syntax.IsBinary(parseSelector(word)) { // A comma separates selectors, unless it is one.
			selectors = parseNames(selectors)
		}
		for _, selector := range selectors {
			refs = append(refs, code.MethodRef{Class: r.Class, Side: r.Side, Selector: parseSelector(selector)})
		}
	}
	return refs
}

func (r Source) Run(ctx context.Context, c Call) (Result, error) {
	refs := r.refs()
	switch {
	case len(refs) == 0:
		return Result{}, refusal(bridge.CodeBadRequest, "the argument selector is missing", "give selector, or a list as selectors")
	case len(r.Selectors) == 0:
		return r.showOne(ctx, c, code.MethodRef{Class: r.Class, Side: r.Side, Selector: r.Selector})
	case len(refs) == 1:
		return r.showOne(ctx, c, refs[0])
	}
	found, err := c.Client.WithAuthors().Sources(ctx, refs, nil)
	if err != nil {
		return Result{}, err
	}
	var methods []code.Method
	var missing []string
	for at, method := range found.Methods {
		if method == nil {
			missing = append(missing, refs[at].Selector)
		} else {
			methods = append(methods, *method)
		}
	}
	if len(methods) == 0 {
		return r.showOne(ctx, c, refs[0]) // Its error tells a missing class from a missing method.
	}
	c.findOriginalAuthors(ctx, methods...)
	result := c.showMethods(NewResult(methods, ""), methods, r.page())
	if len(missing) > 0 {
		result.note(fmt.Sprintf("%s does not define: %s", r.Class, strings.Join(missing, " ")))
	}
	return result, nil
}

func (r Source) showOne(ctx context.Context, c Call, ref code.MethodRef) (Result, error) {
	method, err := c.Client.WithAuthors().Source(ctx, ref)
	if err != nil {
		return Result{}, c.withSuggestion(ctx, err, ref)
	}
	c.findOriginalAuthors(ctx, method)
	c.seen.rememberMethod(c.run(), method)
	result := c.cutText(NewResult(method, cmp.Or(method.Source, noSource)), r.page())
	result.IsCode = true
	if r.Side == "" && method.Side == code.ClassSide {
		result.note(fmt.Sprintf("This is %v, on the class side.", method.MethodRef))
	}
	if method.Author != nil {
		result.note(capitalised(describeAuthor(method.Author)) + ".")
	}
	if method.Decompiled && method.Source == "" {
		result.note("There is no source to show: " + cmp.Or(method.Inexact, "the image has none") + ". `messages` shows what the method sends.")
	} else if method.Decompiled {
		result.note("Decompiled: the image has no source for it, so comments and the names of temporaries are lost.")
	}
	return result, nil
}

// showMethods adds methods to a result, each under a heading. Those on the page count as seen.
func (c Call) showMethods(result Result, methods []code.Method, page bridge.Page) Result {
	var whole strings.Builder
	whole.WriteString(result.Text)
	// starts has the character offset of each method, and then that of the end.
	starts := []int{utf8.RuneCountInString(result.Text)}
	for _, method := range methods {
		heading := displayName(method.MethodRef)
		if method.Decompiled {
			heading += " (decompiled)"
		}
		if method.Author != nil {
			heading += ", " + describeAuthor(method.Author)
		}
		part := fmt.Sprintf("--- %s ---\n%s", heading, cmp.Or(method.Source, noSource))
		if whole.Len() > 0 {
			part = "\n\n" + part
		}
		whole.WriteString(part)
		starts = append(starts, starts[len(starts)-1]+utf8.RuneCountInString(part))
	}
	result.Text = whole.String()
	result = c.cutText(result, page)
	end := page.Offset + utf8.RuneCountInString(result.Text)
	for i, method := range methods {
		if starts[i] < end && starts[i+1] > page.Offset {
			c.seen.rememberMethod(c.run(), method)
		}
	}
	return result
}

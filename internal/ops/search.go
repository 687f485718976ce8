package ops

import (
	"context"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/text"
)

func init() {
	define[Search](Operation{
		Name: "search", Title: "Search", Effect: Reads,
		Description: "Find classes and methods by part of their name, in any case.",
	})
	define[Senders](Operation{
		Name: "senders", Title: "Find senders", Effect: Reads,
		Description: "Find the methods that send a selector, with the calling line. Look here before you change or delete one.",
	})
	define[Implementors](Operation{
		Name: "implementors", Title: "Find implementors", Effect: Reads,
		Description: "Find the classes that define a selector.",
	})
	define[References](Operation{
		Name: "references", Title: "Find references", Effect: Reads,
		Description: "Find the methods that use a class, a global, or a variable of class_name.",
	})
}

// callingLines is the number of senders that are shown with their line, for which the image reads their source.
const callingLines = 500

// Scope is embedded in a request that searches the image.
type Scope struct {
	Package string `arg:"package"`
	ListPage
}

func (c Call) find(scope Scope) bridge.Finder {
	return c.Client.Find(scope.Package, c.limitPage(scope.page()))
}

func methodLine(match code.Match) string {
	line := displayName(code.MethodRef{Class: match.Class, Side: match.Side, Selector: match.Selector})
	if match.Access != "" {
		line += " (" + match.Access + ")"
	}
	if match.Line != "" {
		line += "  | " + text.OneLine(match.Line, 160)
	}
	return line
}

func (c Call) methodsResult(heading string, found bridge.List[code.Match], page bridge.Page) Result {
	return listResult(c.Session, found, page, listing[code.Match]{
		heading: heading, empty: "None found.", line: func(match code.Match) string { return "  " + methodLine(match) },
	})
}

// Search finds classes and methods by name, or methods by their source.
type Search struct {
	Pattern  string `arg:"pattern,required"`
	InSource bool   `arg:"in_source" help:"Search method sources; slower"`
	Scope
}

func (r Search) Run(ctx context.Context, c Call) (Result, error) {
	search := c.find(r.Scope).Search
	if r.InSource {
		search = c.find(r.Scope).SearchSource
	}
	found, err := search(ctx, r.Pattern)
	return listResult(c.Session, found, r.page(), listing[code.Match]{empty: "No matches found.", line: func(match code.Match) string {
		if match.Selector == "" {
			return "[class] " + match.Class
		}
		return "[method] " + methodLine(match)
	}}), c.withPackageSuggestion(ctx, err, r.Package)
}

// Senders lists the methods that send a selector.
type Senders struct {
	Selector string `arg:"selector,required,selector"`
	Scope
	// Bare leaves out the calling lines, as scripts that call vwcli expect.
	Bare bool
}

func (r Senders) Run(ctx context.Context, c Call) (Result, error) {
	lines := callingLines
	if r.Bare {
		lines = 0
	}
	found, err := c.find(r.Scope).Senders(ctx, r.Selector, lines)
	return c.methodsResult("Senders of #"+r.Selector+":", found, r.page()), c.withPackageSuggestion(ctx, err, r.Package)
}

// Implementors lists the methods that have a selector.
type Implementors struct {
	Selector string `arg:"selector,required,selector"`
	Scope
}

func (r Implementors) Run(ctx context.Context, c Call) (Result, error) {
	found, err := c.find(r.Scope).Implementors(ctx, r.Selector)
	return c.methodsResult("Implementors of #"+r.Selector+":", found, r.page()), c.withPackageSuggestion(ctx, err, r.Package)
}

// References lists the methods that use a class, a global or a class's variable.
type References struct {
	Name  string `arg:"name,required"`
	Class string `arg:"class_name"`
	// Side is the class side when class_name is spelled so.
	Side code.Side
	Scope
}

func (r References) Run(ctx context.Context, c Call) (Result, error) {
	r.Name, _ = cutClassSide(r.Name)
	found, err := c.find(r.Scope).References(ctx, r.Name, r.Class, r.Side)
	return c.methodsResult("References to "+r.Name+":", found, r.page()), c.withPackageSuggestion(ctx, err, r.Package)
}

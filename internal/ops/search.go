package ops

import (
	"context"

	"clibridge/bridge"
	"clibridge/internal/text"
)

func methodLine(match bridge.Match) string {
	line := spaced(bridge.MethodRef{Class: match.Class, Side: match.Side, Selector: match.Selector})
	if match.Access != "" {
		line += " (" + match.Access + ")"
	}
	if match.Line != "" {
		line += "  | " + text.OneLine(match.Line, 160)
	}
	return line
}

func (c Call) methodsResult(heading string, found bridge.List[bridge.Match], page bridge.Page) Result {
	return listResult(c.Session, found, page, listing[bridge.Match]{
		heading: heading, empty: "None found.", line: func(match bridge.Match) string { return "  " + methodLine(match) },
	})
}

// Search finds classes and methods by name, or methods by their source.
func (c Call) Search(ctx context.Context, pattern string, inSource bool, page bridge.Page) (Result, error) {
	search := c.Client.Search
	if inSource {
		search = c.Client.SearchSource
	}
	found, err := search(ctx, pattern, c.bounded(page))
	return listResult(c.Session, found, page, listing[bridge.Match]{empty: "No matches found.", line: func(match bridge.Match) string {
		if match.Selector == "" {
			return "[class] " + match.Class
		}
		return "[method] " + methodLine(match)
	}}), err
}

// Senders lists the methods that send a selector.
func (c Call) Senders(ctx context.Context, selector string, page bridge.Page) (Result, error) {
	found, err := c.Client.Senders(ctx, selector, c.bounded(page))
	return c.methodsResult("Senders of #"+selector+":", found, page), err
}

// Implementors lists the methods that have a selector.
func (c Call) Implementors(ctx context.Context, selector string, page bridge.Page) (Result, error) {
	found, err := c.Client.Implementors(ctx, selector, c.bounded(page))
	return c.methodsResult("Implementors of #"+selector+":", found, page), err
}

// References lists the methods that use a class, a global or a class's variable.
func (c Call) References(ctx context.Context, name, class string, page bridge.Page) (Result, error) {
	found, err := c.Client.References(ctx, name, class, c.bounded(page))
	return c.methodsResult("References to "+name+":", found, page), err
}

package bridge

import (
	"cmp"
	"context"
	"strings"

	"clibridge/internal/wire"
)

// wireMatch is an item of any of the lists that name classes and methods.
type wireMatch struct {
	Match
	Name string `json:"name"`
}

// matchesOf gives the items one shape: the wire has "Date class" for a class side, and no selector among implementors.
func matchesOf(found List[wireMatch], implemented string) List[Match] {
	matches := List[Match]{Items: make([]Match, len(found.Items)), Total: found.Total, MayBeCut: found.MayBeCut}
	for i, item := range found.Items {
		match := item.Match
		match.Selector = cmp.Or(match.Selector, implemented)
		class, isMeta := strings.CutSuffix(cmp.Or(match.Class, item.Name), " class")
		match.Class = class
		switch {
		case isMeta:
			match.Side = ClassSide
		case match.Selector != "":
			match.Side = cmp.Or(match.Side, InstanceSide)
		}
		matches.Items[i] = match
	}
	return matches
}

// query is the arguments of the commands that find code.
type query struct {
	Pattern  string `json:"pattern,omitempty"`
	InSource bool   `json:"inSource,omitempty"`
	Selector string `json:"selector,omitempty"`
	Name     string `json:"name,omitempty"`
	Class    string `json:"class,omitempty"`
}

func (c *Client) find(ctx context.Context, command string, args query, page Page) (List[Match], error) {
	if err := checkPage(page); err != nil {
		return List[Match]{}, err
	}
	found, err := listOf[wireMatch](c.read(ctx, paged(wire.Call(command, args), page)))
	if command == "IMPLEMENTORS" {
		return matchesOf(found, args.Selector), err
	}
	return matchesOf(found, ""), err
}

// Search finds the classes and methods whose names contain the pattern, in any case.
func (c *Client) Search(ctx context.Context, pattern string, page Page) (List[Match], error) {
	if err := cmp.Or(checkCode("pattern", pattern), checkPattern(pattern)); err != nil {
		return List[Match]{}, err
	}
	return c.find(ctx, "SEARCH", query{Pattern: pattern}, page)
}

// SearchSource finds the methods whose source contains the text, in any case.
func (c *Client) SearchSource(ctx context.Context, text string, page Page) (List[Match], error) {
	if err := cmp.Or(checkCode("pattern", text), checkLabel("pattern", text)); err != nil {
		return List[Match]{}, err
	}
	return c.find(ctx, "SEARCH", query{Pattern: text, InSource: true}, page)
}

// Senders finds the methods that send a selector.
func (c *Client) Senders(ctx context.Context, selector string, page Page) (List[Match], error) {
	if err := checkSelector(selector); err != nil {
		return List[Match]{}, err
	}
	return c.find(ctx, "SENDERS", query{Selector: selector}, page)
}

// Implementors finds the methods that have a selector.
func (c *Client) Implementors(ctx context.Context, selector string, page Page) (List[Match], error) {
	if err := checkSelector(selector); err != nil {
		return List[Match]{}, err
	}
	return c.find(ctx, "IMPLEMENTORS", query{Selector: selector}, page)
}

// References finds the methods that use a class or a global or, if class is given, one of that class's variables.
func (c *Client) References(ctx context.Context, name, class string, page Page) (List[Match], error) {
	err := checkName("class or variable name", isQualifiedName, name, "Ledger or balance")
	if class != "" {
		err = cmp.Or(err, checkClass(class))
	}
	if err != nil {
		return List[Match]{}, err
	}
	return c.find(ctx, "REFERENCES", query{Name: name, Class: class}, page)
}

package bridge

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/internal/text"
	"clibridge/internal/wire"
	"clibridge/smalltalk"
)

// wireMatch is an item of any of the lists that name classes and methods.
type wireMatch struct {
	code.Match
	Name   string `json:"name"`
	Source string `json:"source"`
}

// matchesOf gives the items one shape: the wire has "Date class" for a class side, and no selector among implementors.
func matchesOf(found List[wireMatch], implemented string) List[code.Match] {
	matches := List[code.Match]{Items: make([]code.Match, len(found.Items)), Total: found.Total, MayBeCut: found.MayBeCut}
	for i, item := range found.Items {
		match := item.Match
		match.Selector = cmp.Or(match.Selector, implemented)
		class, isMeta := strings.CutSuffix(cmp.Or(match.Class, item.Name), " class")
		match.Class = class
		switch {
		case isMeta:
			match.Side = code.ClassSide
		case match.Selector != "":
			match.Side = cmp.Or(match.Side, code.InstanceSide)
		}
		matches.Items[i] = match
	}
	return matches
}

// query is the arguments of the commands that find code.
type query struct {
	Pattern  string    `json:"pattern,omitempty"`
	InSource bool      `json:"inSource,omitempty"`
	Selector string    `json:"selector,omitempty"`
	Name     string    `json:"name,omitempty"`
	Class    string    `json:"class,omitempty"`
	Side     code.Side `json:"side,omitempty"`
	Package  string    `json:"package,omitempty"`
	// Sources is the number of senders that come with their source.
	Sources int `json:"sources,omitempty"`
	// A search in source, or a digest, stops after SliceMs, and goes on after the class that it has reached.
	SliceMs int64  `json:"sliceMs,omitempty"`
	After   string `json:"after,omitempty"`
}

func (c *Client) sliceMs() int64 { return max(c.wire.Timeout.Milliseconds()/4, 1) }

// Finder searches a part of the image.
type Finder struct {
	client *Client
	// Package narrows a search to the packages that it stands for; see [Client.Packages].
	Package string
	Page    Page
}

// Find gives a finder for a page of what is in some packages or, if the pattern is empty, in the whole image.
func (c *Client) Find(packagePattern string, page Page) Finder {
	return Finder{client: c, Package: packagePattern, Page: page}
}

func (f Finder) find(ctx context.Context, command string, args query) (List[wireMatch], *wire.Reply, error) {
	if err := cmp.Or(checkPage(f.Page), checkLabel("package", f.Package)); err != nil {
		return List[wireMatch]{}, nil, err
	}
	args.Package = f.Package
	reply, err := f.client.read(ctx, paged(wire.Call(command, args), f.Page))
	if err == nil && f.Package != "" {
		err = needsPackages(reply, "searching in a package")
	}
	found, err := listOf[wireMatch](reply, err)
	return found, reply, err
}

// Search finds the classes and methods whose names contain the pattern, in any case.
func (f Finder) Search(ctx context.Context, pattern string) (List[code.Match], error) {
	if err := cmp.Or(checkCode("pattern", pattern), checkPattern(pattern)); err != nil {
		return List[code.Match]{}, err
	}
	found, _, err := f.find(ctx, "SEARCH", query{Pattern: pattern})
	return matchesOf(found, ""), err
}

// SearchSource finds the methods whose source contains the text, in any case. It takes as many requests as the size
// of the image calls for, each well within the client's time limit.
func (f Finder) SearchSource(ctx context.Context, text string) (List[code.Match], error) {
	if err := cmp.Or(checkCode("pattern", text), checkLabel("pattern", text)); err != nil {
		return List[code.Match]{}, err
	}
	var all List[wireMatch]
	wanted := f.Page
	for args := (query{Pattern: text, InSource: true, SliceMs: f.client.sliceMs()}); ; {
		found, reply, err := f.find(ctx, "SEARCH", args)
		if err != nil {
			return List[code.Match]{}, err
		}
		all.Items, all.Total = append(all.Items, found.Items...), all.Total+found.Total
		reached := extraFields[query](reply).After
		if reached == "" || reached == args.After {
			return matchesOf(all, ""), nil
		}
		args.After, f.Page.Offset = reached, max(wanted.Offset-all.Total, 0)
		if f.Page.Limit = max(wanted.Limit-len(all.Items), 0); wanted.Limit > 0 && f.Page.Limit == 0 {
			f.Page.Offset = math.MaxInt32 // The page is full, and the rest is only counted.
		}
	}
}

// Senders finds the methods that send a selector. So many of the first come with their calling line.
func (f Finder) Senders(ctx context.Context, selector string, lines int) (List[code.Match], error) {
	if err := checkSelector(selector); err != nil {
		return List[code.Match]{}, err
	}
	found, reply, err := f.find(ctx, "SENDERS", query{Selector: selector, Sources: lines})
	for i, sender := range found.Items {
		found.Items[i].Line = callingLine(sender.Source, selector, smalltalk.Dialect(reply.Server.Dialect))
	}
	return matchesOf(found, ""), err
}

// callingLine gives the line of the first send of a selector or, failing that, of the selector as a symbol.
func callingLine(source, selector string, dialect smalltalk.Dialect) string {
	method, err := syntax.ParseMethod(source, dialect)
	if err != nil {
		return ""
	}
	places := method.Symbols(selector)
	if at := slices.IndexFunc(method.Sends, func(send syntax.Message) bool { return send.Selector == selector }); at >= 0 {
		places = method.Sends[at].Parts
	}
	if len(places) == 0 {
		return ""
	}
	_, line := syntax.LineAt(source, places[0].Start)
	return text.Head(strings.TrimSpace(line), 200)
}

// Implementors finds the methods that have a selector.
func (f Finder) Implementors(ctx context.Context, selector string) (List[code.Match], error) {
	if err := checkSelector(selector); err != nil {
		return List[code.Match]{}, err
	}
	found, _, err := f.find(ctx, "IMPLEMENTORS", query{Selector: selector})
	return matchesOf(found, selector), err
}

// References finds the methods that use a class or a global or, if class is given, one of that class's variables.
// The class side leaves out instance variables.
func (f Finder) References(ctx context.Context, name, class string, side code.Side) (List[code.Match], error) {
	err := cmp.Or(checkName("class or variable name", isQualifiedName, name, "Ledger or balance"), checkSide(side))
	if class != "" {
		err = cmp.Or(err, checkClass(class))
	}
	if err != nil {
		return List[code.Match]{}, err
	}
	found, _, err := f.find(ctx, "REFERENCES", query{Name: name, Class: class, Side: side})
	return matchesOf(found, ""), err
}

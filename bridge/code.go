package bridge

import (
	"cmp"
	"context"
	"slices"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

// needsPackages refuses the reply of a server from before PACKAGES, which ignores the arguments that came with it.
func needsPackages(reply *wire.Reply, what string) error {
	if reply == nil || reply.Server.Commands["PACKAGES"] != "" {
		return nil
	}
	return publicError(wire.NeedsUpgrade(what))
}

// Package is a package or a class category.
type Package struct {
	Name    string `json:"name"`
	Classes int    `json:"classes"`
	// Modified is true of a Store package that has changes which are not published.
	Modified bool `json:"modified,omitempty"`
}

// Packages lists the packages whose names contain the pattern, in any case.
//
// Where other methods take a package, it is a name, in any case. If no package has that name, it stands for all
// that begin with it. With stars in it, it stands for all whose whole name fits.
func (c *Client) Packages(ctx context.Context, pattern string, page Page) (List[Package], error) {
	if err := cmp.Or(checkLabel("pattern", pattern), checkPage(page)); err != nil {
		return List[Package]{}, err
	}
	return listOf[Package](c.read(ctx, paged(wire.Call("PACKAGES", patternArguments{Pattern: pattern}), page)))
}

// PackageContents reads the packages that a pattern stands for.
func (c *Client) PackageContents(ctx context.Context, pattern string) (code.Contents, error) {
	if err := cmp.Or(checkCode("package", pattern), checkLabel("package", pattern)); err != nil {
		return code.Contents{}, err
	}
	var classes []code.Class
	for args := (query{Package: pattern}); ; {
		part, err := dataOf[struct {
			code.Contents
			More bool `json:"more"`
		}](c.read(ctx, wire.Call("PACKAGE", args)))
		if classes = append(classes, part.Classes...); err != nil || !part.More || len(part.Classes) == 0 {
			part.Classes = classes
			return part.Contents, err
		}
		args.After = classes[len(classes)-1].FullName
	}
}

// LookUp gives the definition and the comment of every class, in any name space, that has one of some short names.
func (c *Client) LookUp(ctx context.Context, names []string) ([]code.Class, error) {
	var classes []code.Class
	for part := range slices.Chunk(names, 1000) {
		found, err := dataOf[[]code.Class](c.read(ctx, wire.Call("LOOKUP", struct {
			Names []string `json:"names"`
		}{part})))
		if err != nil {
			return nil, err
		}
		classes = append(classes, found...)
	}
	return classes, nil
}

// Uses finds the methods that have, send or hold a selector, or that name a class or a variable.
func (c *Client) Uses(ctx context.Context, query code.UseQuery) (code.Uses, error) {
	if err := cmp.Or(checkLabel("name", query.Name), checkLabel("package", query.Package), checkSide(query.Side)); err != nil {
		return code.Uses{}, err
	}
	return dataOf[code.Uses](c.read(ctx, wire.Call("USES", query)))
}

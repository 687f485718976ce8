package bridge

import (
	"cmp"
	"context"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

type classArguments struct {
	Class         string `json:"class"`
	WithMethods   bool   `json:"withMethods,omitempty"`
	WithInherited bool   `json:"withInherited,omitempty"`
	Depth         int    `json:"depth,omitempty"`
}

type methodArguments struct {
	Class    string    `json:"class"`
	Side     code.Side `json:"side,omitempty"`
	Selector string    `json:"selector,omitempty"`
}

type patternArguments struct {
	Pattern string `json:"pattern,omitempty"`
	Package string `json:"package,omitempty"`
}

// Classes lists the names of the classes that contain the pattern, in any case. A package, if given, narrows
// the list to those that it stands for; see [Client.Packages].
func (c *Client) Classes(ctx context.Context, pattern, packageName string, page Page) (List[string], error) {
	if err := cmp.Or(checkPattern(pattern), checkLabel("package", packageName), checkPage(page)); err != nil {
		return List[string]{}, err
	}
	return listOf[string](c.read(ctx, paged(wire.Call("CLASSES", patternArguments{pattern, packageName}), page)))
}

// Class gives a class's definition and comment.
func (c *Client) Class(ctx context.Context, name string) (code.Class, error) {
	return readClass[code.Class](ctx, c, "CLASS", classArguments{Class: name})
}

// ClassWithMethods gives a class's definition, its comment and the methods of both sides.
func (c *Client) ClassWithMethods(ctx context.Context, name string) (code.Class, error) {
	return readClass[code.Class](ctx, c, "CLASS", classArguments{Class: name, WithMethods: true})
}

// readClass sends a command that asks about one class.
func readClass[Data any](ctx context.Context, c *Client, command string, args classArguments) (none Data, _ error) {
	if err := checkClass(args.Class); err != nil {
		return none, err
	}
	return dataOf[Data](c.read(ctx, wire.Call(command, args)))
}

// Lineage is a class with the variables of its superclasses, nearest first. Older servers do not tell those.
type Lineage struct {
	code.Class
	Inherited []code.Class `json:"inherited,omitempty"`
}

// Lineage gives a class's definition and comment, and the variables that it inherits.
func (c *Client) Lineage(ctx context.Context, name string) (Lineage, error) {
	return readClass[Lineage](ctx, c, "CLASS", classArguments{Class: name, WithInherited: true})
}

// AllMethods is [Client.Methods] followed by the inherited methods that are not overridden, nearest class first.
func (c *Client) AllMethods(ctx context.Context, class string, side code.Side) ([]MethodEntry, error) {
	if err := cmp.Or(checkClass(class), checkSide(side)); err != nil {
		return nil, err
	}
	reply, err := c.read(ctx, wire.Call("METHODS", struct {
		methodArguments
		Inherited bool `json:"inherited"`
	}{methodArguments{Class: class, Side: side}, true}))
	return dataOf[[]MethodEntry](reply, cmp.Or(err, needsPackages(reply, "listing inherited methods")))
}

// Methods lists the methods that a class itself defines on one side; the instance side if that is empty.
func (c *Client) Methods(ctx context.Context, class string, side code.Side) ([]MethodEntry, error) {
	side = cmp.Or(side, code.InstanceSide)
	if err := cmp.Or(checkClass(class), checkSide(side)); err != nil {
		return nil, err
	}
	return dataOf[[]MethodEntry](c.read(ctx, wire.Call("METHODS", methodArguments{Class: class, Side: side})))
}

// Source gives a method. With no side, it looks on the instance side and then on the class side.
func (c *Client) Source(ctx context.Context, ref code.MethodRef) (code.Method, error) {
	if err := checkMethod(ref); err != nil {
		return code.Method{}, err
	}
	return dataOf[code.Method](c.read(ctx, c.askingForAuthors(wire.Call("SOURCE", methodArguments(ref)))))
}

// Messages gives the selectors that a method sends and its literals. The side is as for [Client.Source].
func (c *Client) Messages(ctx context.Context, ref code.MethodRef) (Messages, error) {
	if err := checkMethod(ref); err != nil {
		return Messages{}, err
	}
	return dataOf[Messages](c.read(ctx, wire.Call("MESSAGES", methodArguments(ref))))
}

// Hierarchy gives the superclasses and the direct subclasses of a class.
func (c *Client) Hierarchy(ctx context.Context, class string) (Hierarchy, error) {
	return readClass[Hierarchy](ctx, c, "HIERARCHY", classArguments{Class: class})
}

// Tree is a hierarchy with the subclasses of subclasses.
type Tree struct {
	Hierarchy
	// Descendants have only their names and superclasses.
	Descendants []code.Class `json:"descendants,omitempty"`
}

// Tree gives the superclasses of a class, and so many levels of its subclasses.
func (c *Client) Tree(ctx context.Context, class string, depth int) (Tree, error) {
	if err := checkClass(class); err != nil {
		return Tree{}, err
	}
	reply, err := c.read(ctx, wire.Call("HIERARCHY", classArguments{Class: class, Depth: depth}))
	return dataOf[Tree](reply, cmp.Or(err, needsPackages(reply, "a hierarchy's depth")))
}

// Namespaces lists the image's name spaces.
func (c *Client) Namespaces(ctx context.Context) ([]string, error) {
	return dataOf[[]string](c.read(ctx, wire.Call("NAMESPACES", noArguments{})))
}

// Globals lists the global variables whose names contain the pattern. A zero limit means 50.
func (c *Client) Globals(ctx context.Context, pattern string, page Page) (List[Global], error) {
	if err := cmp.Or(checkPattern(pattern), checkPage(page)); err != nil {
		return List[Global]{}, err
	}
	page.Limit = cmp.Or(page.Limit, 50)
	return dataOf[List[Global]](c.read(ctx, paged(wire.Call("GLOBALS", patternArguments{Pattern: pattern}), page)))
}

package bridge

import (
	"cmp"
	"context"
)

// Classes lists the names of the classes that contain the pattern, in any case. A package name, if given, narrows
// the list to that package or category.
func (c *Client) Classes(ctx context.Context, pattern, packageName string, page Page) (List[string], error) {
	if err := cmp.Or(checkPattern(pattern), checkLabel("package", packageName), checkPage(page)); err != nil {
		return List[string]{}, err
	}
	args := arguments{Pattern: pattern, Package: packageName, Limit: page.Limit, Offset: page.Offset}
	return either(
		func() (List[string], error) { return listOf[string](c.call(ctx, "CLASSES", args)) },
		func() (List[string], error) { return original{c}.classes(ctx, pattern, packageName, page) },
	)
}

// Class gives a class's definition and comment.
func (c *Client) Class(ctx context.Context, name string) (Class, error) {
	class, _, err := c.class(ctx, arguments{Class: name})
	return class, err
}

// ClassWithMethods gives a class's definition, its comment and the methods of both sides.
func (c *Client) ClassWithMethods(ctx context.Context, name string) (Class, error) {
	class, _, err := c.class(ctx, arguments{Class: name, WithMethods: true})
	return class, err
}

// class gives a hash only when it is asked for, and only from our server.
func (c *Client) class(ctx context.Context, args arguments) (class Class, hash string, err error) {
	if err := checkClass(args.Class); err != nil {
		return Class{}, "", err
	}
	class, err = either(
		func() (Class, error) {
			answer, err := c.call(ctx, "CLASS", args)
			if err == nil {
				hash = answer.Hash
			}
			return dataOf[Class](answer, err)
		},
		func() (Class, error) {
			if args.WithMethods {
				return original{c}.classWithMethods(ctx, args.Class)
			}
			return original{c}.class(ctx, args.Class)
		},
	)
	return class, hash, err
}

// Methods lists the methods that a class itself defines on one side; the instance side if that is empty.
func (c *Client) Methods(ctx context.Context, class string, side Side) ([]MethodEntry, error) {
	side = cmp.Or(side, InstanceSide)
	if err := cmp.Or(checkClass(class), checkSide(side)); err != nil {
		return nil, err
	}
	return either(
		func() ([]MethodEntry, error) {
			return dataOf[[]MethodEntry](c.call(ctx, "METHODS", arguments{Class: class, Side: side}))
		},
		func() ([]MethodEntry, error) { return original{c}.methods(ctx, class, side) },
	)
}

func argumentsOf(ref MethodRef) arguments {
	return arguments{Class: ref.Class, Side: ref.Side, Selector: ref.Selector}
}

// Source gives a method. With no side, it looks on the instance side and then on the class side.
func (c *Client) Source(ctx context.Context, ref MethodRef) (Method, error) {
	if err := checkMethod(ref); err != nil {
		return Method{}, err
	}
	return either(
		func() (Method, error) { return dataOf[Method](c.call(ctx, "SOURCE", argumentsOf(ref))) },
		func() (Method, error) { return original{c}.source(ctx, ref) },
	)
}

// Messages gives the selectors that a method sends and its literals. The side is as for [Client.Source].
func (c *Client) Messages(ctx context.Context, ref MethodRef) (Messages, error) {
	if err := checkMethod(ref); err != nil {
		return Messages{}, err
	}
	return either(
		func() (Messages, error) {
			return dataOf[Messages](c.call(ctx, "MESSAGES", argumentsOf(ref)))
		},
		func() (Messages, error) { return original{c}.messages(ctx, ref) },
	)
}

// Hierarchy gives the superclasses and the direct subclasses of a class.
func (c *Client) Hierarchy(ctx context.Context, class string) (Hierarchy, error) {
	if err := checkClass(class); err != nil {
		return Hierarchy{}, err
	}
	return either(
		func() (Hierarchy, error) {
			return dataOf[Hierarchy](c.call(ctx, "HIERARCHY", arguments{Class: class}))
		},
		func() (Hierarchy, error) { return original{c}.hierarchy(ctx, class) },
	)
}

// Namespaces lists the image's name spaces.
func (c *Client) Namespaces(ctx context.Context) ([]string, error) {
	return either(
		func() ([]string, error) { return dataOf[[]string](c.call(ctx, "NAMESPACES", arguments{})) },
		func() ([]string, error) { return dataOf[[]string](original{c}.send(ctx, "NAMESPACES")) },
	)
}

// Globals lists the global variables whose names contain the pattern. A zero limit means 50.
func (c *Client) Globals(ctx context.Context, pattern string, page Page) (List[Global], error) {
	if err := cmp.Or(checkPattern(pattern), checkPage(page)); err != nil {
		return List[Global]{}, err
	}
	page.Limit = cmp.Or(page.Limit, 50)
	args := arguments{Pattern: pattern, Limit: page.Limit, Offset: page.Offset}
	return either(
		func() (List[Global], error) { return dataOf[List[Global]](c.call(ctx, "GLOBALS", args)) },
		func() (List[Global], error) { return original{c}.globals(ctx, pattern, page) },
	)
}

// Processes lists the image's processes with their stacks.
func (c *Client) Processes(ctx context.Context, page Page) (List[Process], error) {
	if err := checkPage(page); err != nil {
		return List[Process]{}, err
	}
	return listOf[Process](c.call(ctx, "PROCESSES", arguments{Limit: page.Limit, Offset: page.Offset}))
}

// RecentErrors lists what the application gave to `CliBridge record:`, newest first.
func (c *Client) RecentErrors(ctx context.Context, page Page) (List[Failure], error) {
	if err := checkPage(page); err != nil {
		return List[Failure]{}, err
	}
	return listOf[Failure](c.call(ctx, "ERRORS", arguments{Limit: page.Limit, Offset: page.Offset}))
}

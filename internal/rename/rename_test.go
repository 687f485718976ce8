package rename

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/smalltalk"
)

// listing is an image that is only a list of methods. Like a real one, it gives users that turn out to be none.
type listing struct {
	classes []code.Class
	methods []code.Method
	proxies []string
}

// shop has methods written as "Class: source". Date is the system's, and Invoice is outside the package.
func shop(t *testing.T, methods ...string) *listing {
	image := &listing{classes: []code.Class{
		{Name: "Item", FullName: "Smalltalk.Item", InstanceVariables: []string{"price"}, ClassVariables: []string{"Tax"}},
		{Name: "Invoice", FullName: "Smalltalk.Invoice"},
	}}
	for _, each := range methods {
		class, source, _ := strings.Cut(each, ": ")
		header, err := syntax.ReadHeader(source)
		if err != nil {
			t.Fatal(err)
		}
		ref := code.MethodRef{Class: class, Side: code.InstanceSide, Selector: header.Selector}
		image.methods = append(image.methods, code.Method{MethodRef: ref, FullName: "Smalltalk." + class, Source: source})
	}
	return image
}

func (l *listing) Uses(_ context.Context, query code.UseQuery) (code.Uses, error) {
	uses := code.Uses{Class: &l.classes[0], Proxies: l.proxies}
	if query.Name == "Date" {
		uses.Class, uses.IsSystemClass = &code.Class{Name: "Date", FullName: "Smalltalk.Date"}, true
	}
	for _, method := range l.methods {
		if method.Class == "Date" {
			uses.System = append(uses.System, method.MethodRef)
		}
		if (query.Package != "" || query.Kind == "variable") && method.Class != "Item" {
			uses.Outside = append(uses.Outside, method)
		} else {
			uses.Inside = append(uses.Inside, method)
		}
	}
	return uses, nil
}

func (l *listing) LookUp(_ context.Context, names []string) ([]code.Class, error) {
	return slices.DeleteFunc(slices.Clone(l.classes), func(class code.Class) bool { return !slices.Contains(names, class.Name) }), nil
}

func (l *listing) matching(matches func(code.Method) bool) (found []code.Match) {
	for _, method := range l.methods {
		if matches(method) {
			found = append(found, code.Match{Class: method.Class, Side: method.Side, Selector: method.Selector})
		}
	}
	return found
}

func (l *listing) Implementors(_ context.Context, selector string) ([]code.Match, error) {
	return l.matching(func(method code.Method) bool { return method.Selector == selector }), nil
}

func (l *listing) Senders(_ context.Context, selector string) ([]code.Match, error) {
	return l.matching(func(method code.Method) bool { return strings.Contains(method.Source, " "+selector) }), nil
}

func (l *listing) References(context.Context, string, string) ([]code.Match, bool, error) {
	return nil, false, nil
}

func (l *listing) Methods(_ context.Context, refs []code.MethodRef) (found []*code.Method, _ error) {
	for _, method := range l.methods {
		if slices.Contains(refs, method.MethodRef) {
			found = append(found, &method)
		}
	}
	return found, nil
}

func selector(name, newName string) code.UseQuery {
	return code.UseQuery{Kind: "selector", Name: name, NewName: newName}
}

func variable(name, newName string) code.UseQuery {
	return code.UseQuery{Kind: "variable", Name: name, NewName: newName, Class: "Item"}
}

func class(name, newName string) code.UseQuery {
	return code.UseQuery{Kind: "class", Name: name, NewName: newName}
}

func inPackage(query code.UseQuery) code.UseQuery {
	query.Package = "Shop"
	return query
}

// outline has a line for each change, objection and doubt.
func outline(plan *Plan) string {
	var lines []string
	for _, change := range plan.Changes {
		switch {
		case change.After == nil:
			lines = append(lines, fmt.Sprint("delete ", change.Target))
		case change.Kind == code.KindClass:
			after := change.After.Class
			lines = append(lines, fmt.Sprint("define ", after.Name, " ", after.InstanceVariables, after.ClassVariables))
		default:
			lines = append(lines, code.Path(change.Class)+": "+change.After.Text)
		}
	}
	for _, objection := range plan.Objections {
		lines = append(lines, "force: "+objection)
	}
	for _, doubt := range plan.Doubts {
		lines = append(lines, "check: "+doubt)
	}
	return strings.Join(lines, "\n")
}

func TestPlans(t *testing.T) {
	for name, each := range map[string]struct {
		methods, proxies []string
		query            code.UseQuery
		want             []string
	}{
		"the new method comes first, and the old one goes last": {
			methods: []string{"Invoice: sum ^item net \"net\" + 'net' size", "Item: net ^price"}, query: selector("net", "cost"),
			want: []string{"Item: cost ^price", "Invoice: sum ^item cost \"net\" + 'net' size", "delete Item>>net"},
		},
		"a longer selector with the same keyword stays": {
			methods: []string{"Item: at: a ^(self at: a) at: 1 put: 2"}, query: selector("at:", "get:"),
			want: []string{"Item: get: a ^(self get: a) at: 1 put: 2", "delete Item>>at:"},
		},
		"an implementor in the system needs force": {
			methods: []string{"Item: year ^1", "Date: year ^2"}, query: selector("year", "age"),
			want: []string{"Item: age ^1", "Date: age ^2", "delete Item>>year", "delete Date>>year",
				"force: it reaches the system's own classes: Date>>year; a package limits it to the application"},
		},
		"a sender in the system needs force": {
			methods: []string{"Item: year ^1", "Date: of: a ^a year"}, query: selector("year", "age"),
			want: []string{"Item: age ^1", "Date: of: a ^a age", "delete Item>>year",
				"force: it reaches the system's own classes: Date>>of:; a package limits it to the application"},
		},
		"a method of the system that stays as it is needs none": {
			methods: []string{"Item: year ^1", "Date: parts ^#(#year)"}, query: selector("year", "age"),
			want: []string{"Item: age ^1", "delete Item>>year", "check: Date>>parts has the symbol #year  | parts ^#(#year)"},
		},
		"a sender outside the package is listed": {
			methods: []string{"Item: net ^1", "Invoice: sum ^item net"}, query: inPackage(selector("net", "cost")),
			want: []string{"Item: cost ^1", "delete Item>>net",
				"check: Invoice>>sum is outside Shop and still sends #net, which nothing implements any more  | sum ^item net"},
		},
		"a new selector that is sent already, and a proxy, are listed": {
			methods: []string{"Item: net ^1", "Invoice: sum ^remote cost"}, proxies: []string{"Remote"}, query: selector("net", "cost"),
			want: []string{"Item: cost ^1", "delete Item>>net", "check: Invoice>>sum already sends #cost, and may now reach a renamed method",
				"check: doesNotUnderstand: in Remote may now get #cost in place of #net"},
		},
		"a method of the new name is replaced only by force": {
			methods: []string{"Item: net ^1", "Item: cost ^2"}, query: selector("net", "cost"),
			want: []string{"Item: cost ^1", "delete Item>>net", "force: #cost is taken: there is Item>>cost", "force: the rename replaces Item>>cost"},
		},
		"a class takes its own methods along": {
			methods: []string{"Item: twin ^Smalltalk.Item new", "Invoice: kind ^#Item"}, query: class("Item", "Ware"),
			want: []string{"define Ware [price] [Tax]", "Ware: twin ^Smalltalk.Ware new", "check: Invoice>>kind has the symbol #Item  | kind ^#Item"},
		},
		"a class that the system names needs force": {
			methods: []string{"Date: asItem ^Item new"}, query: class("Item", "Ware"),
			want: []string{"define Ware [price] [Tax]", "Date: asItem ^Ware new", "force: it reaches the system's own classes: Date>>asItem"},
		},
		"a class of the system needs force, even if no method names it": {
			query: class("Date", "Day"), want: []string{"define Day [] []", "force: it reaches the system's own classes: Date"},
		},
		"a block's argument hides a variable": {
			methods: []string{"Item: net ^[:price | price] value: price"}, query: variable("price", "cost"),
			want: []string{"define Item [cost] [Tax]", "Item: net ^[:price | price] value: cost"},
		},
		"a class variable is renamed where its class qualifies it": {
			methods: []string{"Item: tax ^Tax", "Invoice: tax ^Item.Tax"}, query: variable("Tax", "Duty"),
			want: []string{"define Item [price] [Duty]", "Item: tax ^Duty", "Invoice: tax ^Item.Duty"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			image := shop(t, each.methods...)
			image.proxies = each.proxies
			plan, err := New(t.Context(), image, smalltalk.GNU, Renaming{UseQuery: each.query})
			if err != nil {
				t.Fatal(err)
			}
			if got, want := outline(plan), strings.Join(each.want, "\n"); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	image := shop(t, "Item: net ^price", "Item: add: amount ^price + amount", "Item: fold ^1", "CliBridgeText: join ^self fold")
	for _, each := range []struct {
		query  code.UseQuery
		reason Reason
		says   string
	}{
		{selector("net", "net"), Invalid, "the old one"},
		{selector("net", "net:"), Invalid, "different numbers of arguments"},
		{selector("add:", "+"), Invalid, "binary"},
		{selector("net", "two words"), Invalid, "not a selector"},
		{selector("gross", "cost"), Missing, "nothing in the image implements"},
		{selector("add:", "ifTrue:"), Unsafe, "built into"},
		{selector("fold", "crease"), Unsafe, "the bridge itself sends"},
		{class("Item", "Invoice"), Unsafe, "taken by another class"},
		{variable("price", "self"), Invalid, "cannot be the name"},
		{variable("price", "amount"), Unsafe, "something else in Item>>add:"},
	} {
		_, err := New(t.Context(), image, smalltalk.GNU, Renaming{UseQuery: each.query, Force: true})
		if refusal, ok := errors.AsType[*Refusal](err); !ok || refusal.Reason != each.reason || !strings.Contains(refusal.Message, each.says) {
			t.Errorf("%+v: got %v, want reason %d and %q", each.query, err, each.reason, each.says)
		}
	}
}

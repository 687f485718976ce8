package integration

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"net"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/testrig"
)

//go:embed testdata/shop.st
var shop string

// shopper starts an image with the shop in it. It gives a function for subtests, which share that image.
func shopper(t *testing.T, runtime testrig.Runtime) func(topic string, test func(*user, *agent)) {
	image := testrig.StartImage(t, runtime, testrig.ImageOptions{Key: imageKey, SUnit: true, FileIns: []string{shop}})
	return func(topic string, test func(*user, *agent)) {
		t.Run(topic, func(t *testing.T) {
			u := newUser(t)
			u.write(configFile, directProfile("shop", image.Port))
			test(u, u.startAgent())
		})
	}
}

func TestFindingOnesWay(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		topic := shopper(t, runtime)
		topic("packages are listed", func(u *user, a *agent) {
			a.call("packages", `{"pattern":"SHOP"}`).is("Shop-Core (3 classes)\nShop-Desk (1 class)")
			u.run("packages", "desk").has("Shop-Desk (1 class)")
		})
		topic("a package is a name, a start or a pattern", func(_ *user, a *agent) {
			a.call("classes", `{"package":"shop-desk"}`).is("ShopTill")
			a.call("classes", `{"package":"Shop"}`).is("ShopAtlas\nShopBook\nShopItem\nShopTill")
			a.call("classes", `{"package":"s*p*-desk"}`).is("ShopTill")
			a.call("classes", `{"package":"hop*"}`).is("No classes match.")
			a.refused("senders", `{"selector":"gross","package":"Shop-Croe"}`).has("Package not found", "Shop-Core")
		})
		topic("searches keep to a package and its extensions", func(_ *user, a *agent) {
			a.call("implementors", `{"selector":"gross","package":"Shop"}`).is("Implementors of #gross:\n  ShopBook >> gross\n  ShopItem >> gross")
			a.call("senders", `{"selector":"gross","package":"Accounts"}`).is("Senders of #gross:\n  Invoice >> twice  | ^self gross * 2")
			a.call("references", `{"name":"ShopItem","package":"Shop-Core"}`).is("References to ShopItem:\n  Number >> asShopItem")
			a.call("search", `{"pattern":"shopi","package":"Shop-Core"}`).is("[class] ShopItem\n[method] Number >> asShopItem")
			a.call("search", `{"pattern":"'number'","in_source":true,"package":"Shop"}`).is("[method] Number >> asShopItem  | ^ShopItem priced: self named: 'number'")
		})
		topic("senders show the line of the send", func(_ *user, a *agent) {
			a.call("senders", `{"selector":"gross","package":"Shop"}`).has("ShopItem >> tag  | self gross printString", "ShopBook >> gross  | ^super gross min: price")
		})
		topic("a class shows what it inherits", func(_ *user, a *agent) {
			a.call("class_info", `{"class_name":"ShopAtlas"}`).has("Inherited Instance Variables: pages (ShopBook), price label (ShopItem)\n"+
				"Inherited Class Variables: Tax (ShopItem)\n", "Inherited Class Instance Variables: made (ShopItem)")
			a.call("methods", `{"class_name":"ShopBook","inherited":true,"limit":3}`).
				has("[accessing]\n  gross\nFrom ShopItem:\n[accessing]\n  priced:named:\n[printing]\n  tag\n")
		})
		topic("methods keep to a protocol", func(_ *user, a *agent) {
			a.call("methods", `{"class_name":"ShopItem","protocol":"Print"}`).is("[printing]\n  tag")
			a.call("methods", `{"class_name":"ShopItem","protocol":"sums"}`).has("There are: accessing, printing")
		})
		topic("a hierarchy has a depth", func(_ *user, a *agent) {
			a.call("hierarchy", `{"class_name":"ShopItem"}`).lacks("ShopAtlas")
			a.call("hierarchy", `{"class_name":"ShopItem","depth":9}`).has("Subclasses:\n  ShopBook\n    ShopAtlas")
		})
		topic("source shows several methods", func(u *user, a *agent) {
			const both = "--- Invoice >> twice ---\ntwice\n\t^self gross * 2\n\n--- Invoice >> gross ---\ngross\n\t^7"
			a.call("source", `{"class_name":"Invoice","selectors":["twice",",","#gross"]}`).has(both, "Invoice does not define: ,")
			a.call("source", `{"class_name":"Invoice","selectors":"twice, gross"}`).is(both)
			u.run("source", "Invoice", "twice", "gross").has(both)
			a.refused("source", `{"class_name":"Invoyce","selectors":["a","b"]}`).has("Class not found")
		})
	}, testrig.GNUFirst(testrig.Squeak)...)
}

func TestWhatIsPrintedCanBeSentBack(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		topic := shopper(t, runtime)
		topic("a class side is spelled as in results", func(u *user, a *agent) {
			a.call("source", `{"class_name":"ShopItem class","selector":"priced:named:"}`).has("made := ")
			a.call("methods", `{"class_name":"ShopItem  class"}`).has("tax:")
			a.call("references", `{"name":"made","class_name":"ShopItem class"}`).has("ShopItem class >> made")
			a.call("hierarchy", `{"class_name":"ShopItem class"}`).has("ShopBook")
			a.call("apply_changes", `{"changes":[{"class_name":"Invoice class","source":"unit ^1"}]}`).has("Invoice class>>unit")
			a.call("edit_method", `{"class_name":"Invoice class","selector":"unit","source":"unit ^2"}`).has("Invoice class>>unit")
			u.run("source", "Invoice class", "unit").has("^2")
			a.refused("source", `{"class_name":"Invoice class","selector":"unit","side":"instance"}`).has("is the class side")
			a.refused("delete", `{"class_name":"Invoice class"}`).has("no selector")
		})
		topic("empty values are left out", func(_ *user, a *agent) {
			a.call("classes", `{"pattern":"ShopT","package":"","limit":"","offset":null,"image":""}`).is("ShopTill")
			a.call("source", `{"class_name":"Invoice","selector":"twice","selectors":"","side":""}`).has("gross * 2")
			a.call("source", `{"class_name":"Invoice","selector":"","selectors":["twice"]}`).has("gross * 2")
			a.call("class_comment", `{"class_name":"ShopItem","comment":"","image":"","limit":0,"offset":0}`).is("Something that's for sale.")
		})
		topic("an empty comment alone clears it", func(_ *user, a *agent) {
			a.call("class_comment", `{"class_name":"ShopItem","comment":"","image":"shop"}`)
			a.call("class_comment", `{"class_name":"ShopItem"}`).has("has no comment")
		})
		topic("notes are apart from code", func(_ *user, a *agent) {
			arguments := json.RawMessage(`{"class_name":"ShopItem","selector":"made"}`)
			parts := must(a.client.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "source", Arguments: arguments}})).Content
			if len(parts) != 2 {
				a.t.Fatalf("got %v", parts)
			}
			code, note := parts[0].(mcp.TextContent).Text, parts[1].(mcp.TextContent).Text
			output{a.t, "the code", code}.lacks("class side", "Decompiled")
			for _, source := range []string{code, code + note} {
				a.call("edit_method", `{"class_name":"ShopItem class","selector":"made","source":`+quoted(source)+`}`)
			}
		})
		topic("a CR ends a line", func(u *user, a *agent) {
			const lines = "'a', (String with: Character cr), 'b'"
			a.eval(lines).has("'a\nb'")
			u.run("eval", lines).has("'a\nb'")
			a.refused("eval_smalltalk", evaluation("nil error: "+lines)).has("a\nb")
		})
		if runtime != testrig.GNU {
			topic("a selector may be any sign", func(_ *user, a *agent) {
				a.call("edit_method", `{"class_name":"Invoice","selector":"×","source":"× n ^self gross * n"}`)
				a.call("methods", `{"class_name":"Invoice"}`).has("  ×")
				a.call("source", `{"class_name":"Invoice","selector":"×"}`).has("× ", "self gross * ")
				a.eval("Invoice new × 3").is("21 (SmallInteger)")
			})
		}
	}, testrig.GNU, testrig.SqueakDeployed)
}

// hurriedConn makes the image end each part of a search after a few classes.
type hurriedConn struct {
	net.Conn
	parts *atomic.Int32
}

func (c hurriedConn) Write(request []byte) (int, error) {
	c.parts.Add(1)
	return c.Conn.Write(bytes.Replace(request, []byte(`"sliceMs":7500`), []byte(`"sliceMs":  20`), 1))
}

func TestSearchInSourceGoesOnWhereARequestStopped(t *testing.T) {
	t.Parallel()
	image := testrig.StartImage(t, testrig.GNU, testrig.ImageOptions{})
	var parts atomic.Int32
	search := func(wrap func(net.Conn) net.Conn) bridge.List[code.Match] {
		client := bridge.New(bridge.Config{Dial: func(context.Context) (net.Conn, error) { return wrap(must(net.Dial("tcp", image.Addr))), nil }})
		defer client.Close()
		return must(client.Find("", bridge.Page{Offset: 40, Limit: 30}).SearchSource(t.Context(), "subclassResponsibility"))
	}
	whole := search(func(conn net.Conn) net.Conn { return conn })
	inParts := search(func(conn net.Conn) net.Conn { return hurriedConn{conn, &parts} })
	if len(whole.Items) != 30 || !reflect.DeepEqual(whole, inParts) || parts.Load() < 4 {
		t.Fatalf("%d requests gave %v, and one gave %v", parts.Load(), inParts, whole)
	}
}

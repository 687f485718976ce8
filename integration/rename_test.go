package integration

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/internal/testrig"
)

func renaming(kind, name, newName string, more ...string) string {
	return fmt.Sprintf(`{"kind":%q,"name":%q,"new_name":%q%s}`, kind, name, newName, strings.Join(more, ""))
}

func TestRename(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		shared := shopper(t, runtime)
		// Each topic leaves the shop as it has found it.
		topic := func(name string, test func(*user, *agent)) {
			shared(name, func(u *user, a *agent) {
				first := u.run("file-out", "--package", "Shop").text
				test(u, a)
				u.run("file-out", "--package", "Shop").is(strings.TrimRight(first, "\n"))
			})
		}
		const sell = `{"class_name":"ShopTill","selector":"sell"}`
		topic("a selector follows the syntax", func(_ *user, a *agent) {
			a.call("rename", renaming("selector", "#priced:named:", "costing:called:", `,"dry_run":true`)).has("nothing was changed", "+\t\tcosting: (")
			a.call("rename", renaming("selector", "priced:named:", "costing:called:", `,"class_name":"","package":""`)).
				has("created ShopItem class>>costing:called:", "deleted ShopItem>>priced:named:", "updated Number>>asShopItem")
			a.call("source", sell).has("(ShopItem\n\t\tcosting: (ShopItem costing: 2 \"net\" called: 'pen') gross\n\t\tcalled: 'priced:named:') tag; gross.")
			a.call("methods", `{"class_name":"ShopItem class"}`).has("[making]\n  costing:called:")
			a.eval("ShopTill new sell").has("2 (")
			a.call("revert", `{}`)
		})
		topic("a package limits it, and a namesake outside needs force", func(u *user, a *agent) {
			a.refused("rename", renaming("selector", "gross", "withTax", `,"package":"Shop"`)).has("also implemented outside Shop, by Invoice>>gross", "force")
			u.run("rename", "selector", "gross", "withTax", "--package", "Shop", "--force").
				has("Check these by hand", "ShopTill>>columns has the symbol #gross", "Invoice>>twice is outside Shop and still sends #gross")
			a.call("source", sell).has("| gross |\n\tgross := (", "'pen') withTax\n", "tag; withTax.\n\t^gross")
			a.call("source", `{"class_name":"ShopItem","selector":"withTax"}`).has(`"The gross is`)
			a.call("source", `{"class_name":"Invoice","selector":"twice"}`).has("self gross")
			a.call("revert", `{}`)
		})
		topic("a name that is taken is refused", func(_ *user, a *agent) {
			a.refused("rename", renaming("selector", "columns", "sell", `,"package":"Shop"`)).has("#sell is taken", "replaces ShopTill>>sell")
			a.refused("rename", renaming("class", "ShopBook", "Invoice")).has("taken")
			a.refused("rename", renaming("class", "ShopBook", "Transcript")).has("Transcript")
			a.refused("rename", renaming("variable", "price", "pages", `,"class_name":"ShopItem"`)).has("pages is taken")
			a.refused("rename", renaming("variable", "price", "anAmount", `,"class_name":"ShopItem"`)).has("taken", "ShopItem>>priced:named:")
			a.call("rename", renaming("selector", "columns", "sell", `,"package":"Shop","force":true`))
			a.call("source", sell).has("#tag")
			a.call("revert", `{}`)
		})
		topic("a namesake in the system needs force", func(_ *user, a *agent) {
			edit := a.call("edit_method", `{"class_name":"ShopBook","selector":"isLeapYear","source":"isLeapYear ^false"}`)
			a.refused("rename", renaming("selector", "isLeapYear", "isRare")).has("the system's own classes", ">>isLeapYear", "force")
			a.call("rename", renaming("selector", "asShopItem", "asWare", `,"dry_run":true`))
			a.call("revert", `{"id":`+changeID(edit)+`}`)
		})
		topic("what cannot be meant is refused", func(_ *user, a *agent) {
			for arguments, why := range map[string]string{
				renaming("selector", "tag", "tag:"):                                  "different numbers of arguments",
				renaming("selector", "tag", "two words"):                             "not a selector",
				renaming("selector", "noSuchThing", "other"):                         "nothing in the image implements",
				renaming("selector", "ifTrue:", "when:", `,"force":true`):            "built into",
				renaming("selector", "inject:into:", "fold:with:", `,"force":true`):  "the bridge itself sends",
				renaming("selector", "tag", "sign", `,"class_name":"ShopItem"`):      "give a package",
				renaming("variable", "price", "cost"):                                "needs its class",
				renaming("variable", "cost", "sum", `,"class_name":"ShopItem"`):      "Variable not found",
				renaming("variable", "price", "self", `,"class_name":"ShopItem"`):    "cannot be the name",
				renaming("class", "ShopBook", "Volume", `,"package":"Shop-Desk"`):    "wherever it is used",
				renaming("class", "CliBridgeServer", "OtherServer", `,"force":true`): "part of the bridge",
			} {
				a.refused("rename", arguments).has(why)
			}
		})
		topic("a class keeps its instances", func(_ *user, a *agent) {
			a.eval("Smalltalk at: #ThePen put: (ShopItem priced: 2 named: 'pen')")
			renamed := a.call("rename", renaming("class", "ShopItem", "ShopArticle")).has("ShopTill>>columns has the symbol #ShopItem")
			a.call("source", `{"class_name":"Number","selector":"asShopItem"}`).has("asShopItem\n\t^ShopArticle priced:")
			a.eval("ThePen class == ShopArticle & (ShopBook superclass == ShopArticle) & (3 asShopItem class == ShopArticle) & (ThePen gross = 2)").has("true")
			a.call("revert", `{"id":`+changeID(renamed)+`}`)
			a.eval("ThePen class == ShopItem & (3 asShopItem class == ShopItem)").has("true")
		})
		topic("a variable of each kind keeps its values", func(_ *user, a *agent) {
			a.eval("Smalltalk at: #Atlas put: (ShopAtlas priced: 20 named: 'atlas'). ShopItem tax: 5")
			values := a.eval("Atlas tag, ShopAtlas made printString").has("'atlas gross 201'").text
			for _, each := range [][3]string{{"ShopAtlas", "price", "cost"}, {"ShopItem", "Tax", "Duty"}, {"ShopItem class", "made", "count"}} {
				a.call("rename", renaming("variable", each[1], each[2], `,"class_name":`+quoted(each[0])))
				a.eval("Atlas tag, ShopAtlas made printString").is(values)
			}
			a.eval("(ShopItem priced: 1 named: '') gross").has("6 (")
			a.call("fullsource", `{"class_name":"ShopItem"}`).has("\"The gross is the price with the Tax.\"\n\t^cost + (Duty ifNil: [0])", "made\n\t^count")
			for range 3 {
				a.call("revert", `{}`)
			}
			a.eval("Atlas tag, ShopAtlas made printString").is(values)
		})
		topic("a class variable is not the class of its name", func(_ *user, a *agent) {
			a.call("file_in", fromSource("Object subclass: #Duty instanceVariableNames: '' classVariableNames: 'Toll' poolDictionaries: '' category: 'Tax'!\n"+
				classicClass("Object", "Fee", "")+methodChunk("Duty", "toll ^Toll")+methodChunk("Duty", "fee ^Fee")))
			a.refused("rename", renaming("class", "Fee", "Toll")).has("in Duty>>fee it would mean a variable")
			a.refused("rename", renaming("variable", "Toll", "Array", `,"class_name":"Duty"`)).has("would hide the global")
			a.call("create_class", `{"name":"Toll"}`)
			a.call("references", `{"name":"Toll"}`).lacks("Duty")
			a.call("rename", renaming("class", "Toll", "Levy")).lacks("Duty>>toll")
			a.eval("Duty new toll").has("nil")
		})
		topic("a pool's variable is renamed in its users", func(_ *user, a *agent) { renameInPool(a, runtime) })
		topic("a test is named as it is before the rename", func(_ *user, a *agent) {
			a.call("file_in", fromSource(classicClass("TestCase", "PenTest", "")+methodChunk("PenTest", "testPen self assert: true")))
			a.call("rename", renaming("class", "PenTest", "InkTest", `,"tests":["PenTest>>testPen"]`)).has("1 passed")
			a.call("rename", renaming("selector", "testPen", "testInk", `,"tests":["InkTest>>testPen"]`)).has("1 passed")
		})
		topic("failing tests put everything back", func(_ *user, a *agent) {
			a.call("file_in", fromSource(classicClass("TestCase", "TillTest", "")+methodChunk("TillTest", "testIt ShopTill new perform: #columns")))
			a.refused("rename", renaming("selector", "columns", "shopColumns", `,"package":"Shop","force":true,"tests":["TillTest"]`)).has("TillTest>>testIt")
		})
		if runtime == testrig.GNU {
			topic("a temporary hides a variable", func(_ *user, a *agent) {
				a.call("edit_method", `{"class_name":"ShopBook","selector":"both","source":"both ^pages, ([:pages | pages] value: pages)"}`)
				a.call("rename", renaming("variable", "pages", "leaves", `,"class_name":"ShopBook"`))
				a.call("source", `{"class_name":"ShopBook","selector":"both"}`).has("both ^leaves, ([:pages | pages] value: leaves)\n")
				a.call("revert", `{}`)
				a.call("revert", `{}`)
			})
		}
	}, testrig.GNU, testrig.Squeak)
}

func TestRenameAndItsInverseGiveTheSameText(t *testing.T) {
	eachRuntime(t, func(t *testing.T, runtime testrig.Runtime) {
		options, packageName := testrig.ImageOptions{Key: imageKey}, "DrGeoII-Core-Item"
		if runtime == testrig.GNU {
			options.FileIns, packageName = []string{"PackageLoader fileInPackage: 'XPath'!"}, "XML-*"
		}
		u, image := newUser(t), testrig.StartImage(t, runtime, options)
		u.write(configFile, directProfile("real", image.Port))
		a, client := u.startAgent(), clientOf(t, image.Addr)
		var selectors []string
		for _, class := range must(client.PackageContents(t.Context(), packageName)).Classes {
			for _, method := range class.Methods {
				selectors = append(selectors, method.Selector)
			}
		}
		slices.Sort(selectors)
		selectors = slices.Compact(selectors)
		usesOf := func(selector string) code.Uses {
			return must(client.Uses(t.Context(), code.UseQuery{Kind: "selector", Name: selector}))
		}
		renamed := 0
		for _, at := range rand.New(rand.NewPCG(13, 1)).Perm(len(selectors)) {
			selector := selectors[at]
			uses := usesOf(selector)
			before, force := uses.Inside, fmt.Sprintf(`,"force":%v`, len(uses.System) > 0)
			// The system and the bridge run on the selectors that are used most.
			if syntax.IsBinary(selector) || len(before) > 25 || slices.ContainsFunc(before, func(m code.Method) bool { return strings.HasPrefix(m.Class, "CliBridge") }) {
				continue
			}
			other := "renamed" + strings.ReplaceAll(selector, ":", "Again:")
			if strings.Contains(a.call("rename", renaming("selector", selector, other, force)).text, "a stored block of") {
				// The old method stays for that block, so its name is not free for the way back.
				a.call("revert", `{}`)
				wantSameCode(t, code.Contents{Extensions: usesOf(selector).Inside}, code.Contents{Extensions: before})
				continue
			}
			if left := must(client.Find("", bridge.Page{}).Implementors(t.Context(), selector)); left.Total > 0 {
				t.Fatalf("after its rename, #%s still has %v", selector, left.Items)
			}
			a.call("rename", renaming("selector", other, selector, force))
			wantSameCode(t, code.Contents{Extensions: usesOf(selector).Inside}, code.Contents{Extensions: before})
			if renamed++; renamed == *renames {
				return
			}
		}
		t.Fatalf("only %d selectors could be renamed", renamed)
	}, testrig.GNUFirst(testrig.Squeak)...)
}

var renames = flag.Int("renames", 6, "how many random selectors are renamed and renamed back")

func renameInPool(a *agent, runtime testrig.Runtime) {
	class := func(superclass, name, variables, pools string) string {
		return fmt.Sprintf("%s subclass: #%s instanceVariableNames: '' classVariableNames: '%s' poolDictionaries: '%s' category: 'Rates'!\n",
			superclass, name, variables, pools)
	}
	root := "SharedPool"
	if runtime == testrig.GNU {
		root = "Object"
	}
	a.call("file_in", fromSource(class(root, "Rates", "Rate", "")+class("Object", "Loan", "", "Rates")+class("Loan", "Mortgage", "Term", "")+
		class("Object", "Pulse", "Rate", "")+methodChunk("Loan", "rate ^Rate")+methodChunk("Loan class", "rate: a Rate := a")+
		methodChunk("Mortgage", "twice ^[Rate * 2] value")+methodChunk("Pulse", "rate ^Rate")))
	a.eval("Loan rate: 5")
	sources := map[string]string{"Loan>>rate": "^Interest", "Loan class>>rate:": "Interest := a", "Mortgage>>twice": "[Interest * 2]", "Pulse>>rate": "^Rate"}
	if runtime == testrig.GNU {
		a.eval("(Object subclass: #Lease) addSharedPool: Rates classPool; compile: 'rate [^Rate]'. " +
			"(Object subclass: #Stray) compile: 'both [^{Rate. Rates.Rate}]'")
		a.call("edit_method", `{"class_name":"Pulse","source":"both ^{Rate. Rates.Rate}"}`)
		sources["Lease>>rate"] = "^Interest"
		sources["Stray>>both"], sources["Pulse>>both"] = "{Rate. Rates.Interest}", "{Rate. Rates.Interest}"
	}
	a.refused("rename", renaming("variable", "Rate", "Term", `,"class_name":"Rates"`)).has("Term is taken", "Mortgage>>twice")
	a.call("rename", renaming("variable", "Rate", "Interest", `,"class_name":"Rates"`)).has("Pulse>>rate is in another class").lacks("Loan>>rate is in")
	for method, part := range sources {
		class, selector, _ := strings.Cut(method, ">>")
		a.call("source", fmt.Sprintf(`{"class_name":%q,"selector":%q}`, class, selector)).has(part)
	}
	const values = "Loan rate: Loan new rate + 1. Mortgage new twice printString, Pulse new rate printString"
	a.eval(values).has("'12nil'")
	a.call("revert", `{}`)
	a.call("source", `{"class_name":"Mortgage","selector":"twice"}`).has("[Rate * 2]")
	a.eval(values).has("'14nil'")
}

package filein

import (
	"fmt"
	"strings"
	"testing"

	"clibridge/internal/changeset"
	"clibridge/internal/chunks"
	"clibridge/internal/code"
	"clibridge/smalltalk"
)

func TestAnExportIsReadAsTheChangesThatItHas(t *testing.T) {
	const odd = "say\n\t^'Bang! (Smalltalk at: #Bus) ''é'' \x01\nline'"
	for dialect, ledger := range map[smalltalk.Dialect]code.Class{
		smalltalk.GNU:         {FullName: "Bank.Books.Ledger", Shape: "indexed: pointer; pools: SystemExceptions"},
		smalltalk.Squeak:      {FullName: "Ledger", Shape: "indexed: variable; pools: TextConstants"},
		smalltalk.VisualWorks: {FullName: "Bank.Ledger", Shape: "indexed: objects; private: true; imports: private OS.*", Package: "Bank's core"},
	} {
		t.Run(string(dialect), func(t *testing.T) {
			image := append(fleet(), classOf("Smalltalk.Cart", "Object"))
			ledger.Name, ledger.Superclass, ledger.Category = "Ledger", "Smalltalk.Object", "Bank's books!"
			ledger.InstanceVariables, ledger.ClassVariables, ledger.ClassInstanceVariables = []string{"total"}, []string{"Rate"}, []string{"count"}
			class := func(name string, before, after *code.Class) (change code.Change) {
				if change.Target = (code.Target{Kind: code.KindClass, Class: name}); before != nil {
					change.Before = &code.State{Class: before.Definition()}
				}
				if after != nil {
					change.After = &code.State{Class: after.Definition()}
				}
				return change
			}
			method := func(side code.Side, selector, source, exact string) code.Change {
				target := code.Target{Kind: code.KindMethod, Class: ledger.FullName, Side: side, Selector: selector}
				return code.Change{Target: target, After: &code.State{Text: source, Protocol: "it's odd!", Package: ledger.Package, Exact: exact}}
			}
			wagon, bus := classOf("Smalltalk.Wagon", "Object"), image[1]
			bus.InstanceVariables, bus.Shape = []string{"driver", "line"}, "indexed: "+dialect.Traits().Indexed[0]
			changes := []code.Change{
				class("Smalltalk.Tram", &image[2], nil), class("Smalltalk.Cart", &image[3], &wagon), class(ledger.FullName, nil, &ledger),
				class("Smalltalk.Bus", &image[1], &bus),
				{Target: code.Target{Kind: code.KindComment, Class: ledger.FullName}, Before: &code.State{}, After: &code.State{Text: odd}},
				method(code.InstanceSide, "say", odd, ""), method(code.ClassSide, "say", odd, "crlf=2"), method(code.ClassSide, "+", "\"first\" + other ^1", ""),
				{Target: code.MethodTarget(code.MethodRef{Class: "Smalltalk.Bus", Selector: "old"}), Before: image[1].Methods[1].State()},
				{Target: code.Target{Kind: code.KindInitializer, Class: ledger.FullName}, After: &code.State{Text: "self initialize"}},
			}
			export, _ := chunks.Export(dialect, changes)
			plan, err := planOf(t, image, dialect, Options{}, export)
			if err != nil || len(plan.Expressions) > 0 || len(plan.Changes) != len(changes) {
				t.Fatalf("%s\nfrom\n%s", outline(plan, err), export)
			}
			if indented, err := planOf(t, image, dialect, Options{}, strings.ReplaceAll(export, "\t", "    ")); err != nil || len(indented.Expressions) > 0 {
				t.Errorf("with spaces for tabs: %s", outline(indented, err))
			}
			for at, got := range plan.Changes {
				if want := changes[at]; changeset.Key(got.Target) != changeset.Key(want.Target) || !changeset.Same(got.After, want.After) {
					t.Errorf("got %s\nwant %s", changeset.Diff([]code.Change{got}), changeset.Diff([]code.Change{want}))
				}
			}
		})
	}
}

func TestAnExportSaysWhatItIs(t *testing.T) {
	export, _ := chunks.Export(smalltalk.Squeak, nil)
	checkPlans(t, smalltalk.GNU, []planCase{
		{name: "another dialect", files: []string{export}, want: "1.st:1: this export is for squeak, and the image is gnu; nothing was changed"},
		{
			name: "a later version", files: []string{strings.Replace(export, fmt.Sprint(chunks.ExportVersion), "99", 1)},
			want: "1.st:1: this export is from a newer clibridge; nothing was changed",
		},
		{
			name: "a statement more stays an expression", files: []string{"(Smalltalk hereAt: #Bus ifAbsent: [nil]) comment: 'a'; park!"},
			want: "evaluate (Smalltalk hereAt: #Bus ifAbsent: [nil]) comment: 'a'; park",
		},
	})
}

package syntax

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"clibridge/smalltalk"
)

func TestRenamingSendsFollowsTheSyntax(t *testing.T) {
	for _, c := range [][4]string{
		{"at:put:", "key:value:", "m a at: (b at: 1 put: 2) \"at:put:\"\n\tput: (c at: 'at:put:'); at:3put:#at:put:",
			"m a key: (b key: 1 value: 2) \"at:put:\"\n\tvalue: (c at: 'at:put:'); key:3value:#at:put:"},
		{"size", "count", "m | size | size := a size; size. ^size size", "m | size | size := a count; count. ^size count"},
		{"+", "-", "m ^a+b + -1", "m ^a-b - -1"},
		{"%%", "@-", "m ^a %%3 %%b", "m ^a @- 3 @-b"},
		{"abs", "e", "m ^3abs + 3 abs", "m ^3 e + 3 e"},
	} {
		method := mustParse(t, c[2], smalltalk.GNU)
		if got := method.Apply(method.RenameSends(c[0], c[1])); got != c[3] {
			t.Errorf("got %q, want %q", got, c[3])
		}
	}
}

// renameAndBack renames a selector that is picked at random from each of some real methods, and then renames it back.
func renameAndBack(t *testing.T, methods []imageMethod, dialect smalltalk.Dialect) {
	random := rand.New(rand.NewPCG(13, 1))
	for range 5000 {
		method := mustParse(t, methods[random.IntN(len(methods))].source, dialect)
		if len(method.Sends) == 0 {
			continue
		}
		selector := method.Sends[random.IntN(len(method.Sends))].Selector
		fresh := "zz" + strings.ReplaceAll(selector, ":", "Zz:")
		if IsBinary(selector) {
			fresh = "%?"
		}
		renamed := mustParse(t, method.Apply(method.RenameSends(selector, fresh)), dialect)
		if !slices.EqualFunc(method.Sends, renamed.Sends, func(a, b Message) bool {
			return (a.Selector == selector && b.Selector == fresh) || (a.Selector != selector && a.Selector == b.Selector)
		}) {
			t.Fatalf("with %s renamed, %q sends %s", selector, renamed.Source, sendsOf(renamed))
		}
		if back := renamed.Apply(renamed.RenameSends(fresh, selector)); back != method.Source {
			t.Fatalf("renaming %s and back made %q of %q", selector, back, method.Source)
		}
	}
}

package chunks

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/internal/text"
	"clibridge/smalltalk"
)

// ReadBack gives the change for which a [ChangeSet] wrote an expression, so that an export can be filed in as code.
// It guesses changes from the literals, and takes one only if writing it gives the very same expression. The change is
// nil for an expression that only prepares the image's own loader.
func ReadBack(expression string, d smalltalk.Dialect) (change *code.Change, isExported bool) {
	expression = strings.TrimSpace(expression)
	if expression == setInitials {
		return nil, true
	}
	parsed, err := syntax.ParseExpression(expression, d)
	if err != nil || dialects[d] == nil {
		return nil, false
	}
	guesser := guesser{parsed}
	if slices.ContainsFunc(guesser.classNames(), func(name string) bool { return expression == bracketOldMethods+gnu{}.class(parseName(name)) }) {
		return nil, true
	}
	for _, guess := range append(guesser.definitions(), guesser.otherChanges(d)...) {
		set := ChangeSet{dialect: dialects[d]}
		if set.Add(guess); set.text.String() == set.dialect.chunk(expression) {
			return &guess, true
		}
	}
	return nil, false
}

type guesser struct{ *syntax.Method }

// arguments gives the texts that follow any of the keywords, in the order of the source.
func (g guesser) arguments(keywords ...string) (texts []string) {
	for _, literal := range g.Literals {
		before := strings.TrimRight(g.Source[:literal.Start], " (")
		keyword := before[strings.LastIndexAny(before, " \t\n(")+1:]
		if slices.Contains(keywords, keyword) {
			texts = append(texts, g.textOf(literal))
		}
	}
	return texts
}

func (g guesser) argument(keywords ...string) string {
	return cmp.Or(g.arguments(keywords...)...)
}

// textOf is the inverse of byNumber for an array.
func (g guesser) textOf(literal syntax.Literal) string {
	if literal.Kind != syntax.Array {
		return literal.Value
	}
	var joined strings.Builder
	for _, part := range g.Literals {
		if part.Start > literal.Start && part.End < literal.End {
			if code, err := strconv.ParseInt(g.Source[part.Start:part.End], 10, 32); err == nil {
				joined.WriteRune(rune(code))
			}
			joined.WriteString(part.Value)
		}
	}
	return joined.String()
}

var className = regexp.MustCompile(`^\w+(\.\w+)*$`)

// classNames gives each name that a dialect's class method may have been given.
func (g guesser) classNames() []string {
	names := []string{"Smalltalk." + strings.Join(g.arguments("hereAt:"), "."), "nil"}
	for _, literal := range g.Literals {
		names = append(names, strings.TrimPrefix(strings.TrimPrefix(literal.Value, "Root."), noClass))
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !className.MatchString(name) })
	return names[:min(len(names), 30)]
}

func (g guesser) definitions() (guesses []code.Change) {
	kinds := []string{"subclass:", "defineClass:", "name:"}
	indexed := strings.TrimPrefix(g.argument("variable:", "indexedType:", "type:"), "normal")
	for kind, keyword := range squeakKinds {
		if kinds = append(kinds, keyword); g.argument(keyword) != "" {
			indexed = kind
		}
	}
	name, variables := g.argument(kinds...), append(g.arguments("instanceVariableNames:"), "", "")
	if name == "" {
		return nil
	}
	imports := append([]string{""}, g.arguments("imports:")...) // Those of name spaces come first.
	var shape []string
	for _, part := range [][2]string{{"indexed", indexed}, {"pools", g.argument("poolDictionaries:")}, {"imports", imports[len(imports)-1]}} {
		if part[1] != "" {
			shape = append(shape, part[0]+": "+part[1])
		}
	}
	if strings.Contains(g.Source, "\n\tprivate: true") {
		shape = append(shape, "private: true")
	}
	class := code.Class{
		Name: name, FullName: strings.Join(append(g.arguments("addSubspace:", "includesKey:"), name), "."), Shape: strings.Join(shape, "; "),
		InstanceVariables:      strings.Fields(variables[0]),
		ClassVariables:         strings.Fields(strings.Join(g.arguments("classVariableNames:", "defineSharedVariable:"), " ")),
		ClassInstanceVariables: strings.Fields(cmp.Or(variables[1], g.argument("classInstanceVariableNames:"))),
		Package:                g.argument("packageNamedOrCreate:"), Category: g.argument("category:"),
	}
	for _, class.Superclass = range g.classNames() {
		guess := code.Change{Target: code.Target{Kind: code.KindClass, Class: class.FullName}, After: &code.State{Class: new(class)}}
		if g.argument("type:") != "" { // Squeak's form for a class whose indexing changes.
			guess.Before = &code.State{Class: &code.Class{Name: name, Shape: "indexed: other"}}
		}
		guesses = append(guesses, guess)
	}
	return guesses
}

func (g guesser) otherChanges(d smalltalk.Dialect) (guesses []code.Change) {
	source, newName := text.WithLF(g.argument("compile:")), g.argument("setName:", "renameTo:")
	header, err := syntax.ReadHeader(source)
	if err == nil && d == smalltalk.GNU {
		source = source[:header.End] + strings.TrimSuffix(strings.TrimPrefix(source[header.End:], " ["), "\n]")
	}
	method := &code.State{Text: source, Protocol: g.argument("classified:"), Package: g.argument("packageNamedOrCreate:")}
	for _, name := range g.classNames() {
		class := code.Target{Kind: code.KindClass, Class: name}
		guesses = append(guesses,
			code.Change{Target: class},
			code.Change{Target: code.Target{Kind: code.KindComment, Class: name}, After: &code.State{Text: g.argument("comment:")}})
		if newName != "" {
			before := &code.State{Class: &code.Class{Name: code.ShortName(name)}}
			guesses = append(guesses, code.Change{Target: class, Before: before, After: &code.State{Class: &code.Class{Name: newName}}})
		}
		for _, side := range []code.Side{code.InstanceSide, code.ClassSide} {
			guess := code.Change{Target: code.Target{Kind: code.KindMethod, Class: name, Side: side, Selector: g.argument("removeSelector:")}}
			if err == nil {
				guess.Selector, guess.After = header.Selector, method
			}
			guesses = append(guesses, guess)
		}
	}
	return guesses
}

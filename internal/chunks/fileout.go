package chunks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/smalltalk"
)

// FileOut writes classes in the form that a dialect's own tools write, with nothing in it that depends on the time.
// Unlike a change set, it is meant to be read, compared and kept.
type FileOut struct {
	Dialect smalltalk.Dialect
	// UsesLF ends lines with LF where the dialect has CR, as git needs, but for the line ends inside literals.
	UsesLF bool
}

// Part is a class with its comment and methods, or else only methods that extend a class.
type Part struct {
	code.Class
	IsExtension bool
	// Bindings are the name spaces and the shared variables that are written with the class, outermost first.
	Bindings []code.Binding
}

// Parts gives a part for each class of some packages, and one for each class that they extend.
func Parts(contents code.Contents) []Part {
	var parts []Part
	for _, class := range contents.Classes {
		parts = append(parts, Part{Class: class})
	}
	extended := map[string]int{}
	for _, method := range contents.Extensions {
		if _, isListed := extended[method.FullName]; !isListed {
			extended[method.FullName] = len(parts)
			parts = append(parts, Part{Class: code.Class{Name: method.Class, FullName: method.FullName}, IsExtension: true})
		}
		part := &parts[extended[method.FullName]]
		part.Methods = append(part.Methods, method)
	}
	return parts
}

// layout is the form of a dialect's files. Its texts have LF for line ends, and one of lineEndMarks for any other.
type layout interface {
	part(Part) string
	initialize(Part) string
	file(parts string) string
}

var layouts = map[smalltalk.Format]layout{smalltalk.XML: xmlLayout{}, smalltalk.Brackets: bracketLayout{}, smalltalk.Chunks: chunkLayout{}}

// lineEndMarks are noncharacters, so no source has them. They stand for line ends that must stay as they are.
var lineEndMarks = map[string]string{"": "\n", "cr": "\uFDE0", "lf": "\uFDE1", "crlf": "\uFDE2"}

// Text gives one file. A class's superclass must have its full name.
func (f FileOut) Text(parts []Part) (string, error) {
	traits := f.Dialect.Traits()
	layout := layouts[traits.Format]
	if layout == nil {
		return "", fmt.Errorf("cannot write a file for the dialect %q", f.Dialect)
	}
	var body, variables, last strings.Builder
	for _, part := range InLoadOrder(parts) {
		part.Methods = slices.SortedFunc(slices.Values(part.Methods), func(a, b code.Method) int {
			return cmp.Or(cmp.Compare(b.Side, a.Side), cmp.Compare(a.Protocol, b.Protocol), cmp.Compare(a.Selector, b.Selector))
		})
		for i, method := range part.Methods {
			if traits.Format != smalltalk.Brackets { // That layout gives odd characters by number.
				part.Methods[i].Source = f.markLiterals(withLineEnds(method.Source, method.Exact, lineEndMarks))
			}
			if method.Side == code.ClassSide && method.Selector == "initialize" && !part.IsExtension {
				last.WriteString(layout.initialize(part))
			}
		}
		body.WriteString(layout.part(part))
		variables.WriteString(initializeVariables(part))
	}
	lineEnd := "\n"
	if traits.Format == smalltalk.Chunks && !f.UsesLF {
		lineEnd = traits.LineEnd
	}
	ends := strings.NewReplacer("\n", lineEnd, lineEndMarks["cr"], "\r", lineEndMarks["lf"], "\n", lineEndMarks["crlf"], "\r\n")
	return ends.Replace(layout.file(body.String() + variables.String() + last.String())), nil
}

// markLiterals keeps the CRs of Squeak's literals in a file whose lines end with LF, since its loader converts none.
func (f FileOut) markLiterals(source string) string {
	if f.Dialect.Traits().Format != smalltalk.Chunks || !f.UsesLF {
		return source
	}
	parsed, err := syntax.ParseMethod(source, f.Dialect)
	if err != nil {
		return source
	}
	var edits []syntax.Edit
	for _, literal := range parsed.Literals {
		if text := source[literal.Start:literal.End]; literal.Kind != syntax.Array && strings.Contains(text, "\n") {
			edits = append(edits, syntax.Edit{Span: literal.Span, Text: strings.ReplaceAll(text, "\n", lineEndMarks["cr"])})
		}
	}
	return parsed.Apply(edits)
}

// InLoadOrder sorts by name, but puts a class after its superclass and its pools, and extensions last.
func InLoadOrder(parts []Part) []Part {
	parts = slices.SortedFunc(slices.Values(parts), func(a, b Part) int { return cmp.Compare(code.Path(a.FullName), code.Path(b.FullName)) })
	pending := map[string]Part{}
	for _, part := range parts {
		if !part.IsExtension {
			pending[code.Path(part.FullName)] = part
		}
	}
	var ordered []Part
	var add func(name string)
	add = func(name string) {
		if part, isPending := pending[code.Path(name)]; isPending {
			delete(pending, code.Path(name))
			for _, needed := range append(strings.Fields(part.ShapeParts()["pools"]), part.Superclass) {
				add(needed)
			}
			ordered = append(ordered, part)
		}
	}
	for _, part := range parts {
		add(part.FullName)
	}
	return append(ordered, slices.DeleteFunc(parts, func(part Part) bool { return !part.IsExtension })...)
}

// byProtocol gives the runs of sorted methods that have the same side and protocol.
func byProtocol(methods []code.Method) (runs [][]code.Method) {
	for at, method := range methods {
		if at == 0 || method.Side != methods[at-1].Side || method.Protocol != methods[at-1].Protocol {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], method)
	}
	return runs
}

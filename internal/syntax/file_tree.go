package syntax

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"clibridge/internal/lazy"
)

const unclassified = "as yet unclassified"

// TreePart is what a file of a FileTree package has. Only its place in the folders tells that.
type TreePart int

// The parts of a class in FileTree.
const (
	TreeDefinition TreePart = iota + 1
	TreeComment
	TreeMethod
	TreeExtension
)

// listedClass is a class as Tonel and FileTree define it: whole, so that what it leaves out is empty.
type listedClass struct {
	Name                   string   `json:"name"`
	Superclass             string   `json:"super"`
	NameSpace              string   `json:"namespace"`
	Category               string   `json:"category"`
	Type                   string   `json:"type"`
	Traits                 string   `json:"traitcomposition"`
	InstanceVariables      []string `json:"instvars"`
	ClassVariables         []string `json:"classvars"`
	ClassInstanceVariables []string `json:"classinstvars"`
	Pools                  []string `json:"pools"`
}

func traitError(line int, name string) error {
	return &Error{Line: line, Message: name + " is or uses a trait, and traits cannot be loaded"}
}

func (r *fileReader) addListedClass(class listedClass, line int) error {
	if class.Traits != "" && class.Traits != "{}" {
		return traitError(line, class.Name)
	}
	if class.NameSpace != "" {
		return &Error{Line: line, Message: "STIG's variant of FileTree, with name spaces, cannot be loaded; file the package out from VisualWorks"}
	}
	for _, name := range slices.Concat([]string{class.Name, class.Superclass}, class.InstanceVariables, class.ClassVariables, class.ClassInstanceVariables) {
		if !IsIdentifier(strings.ReplaceAll(name, ".", "")) {
			return &Error{Line: line, Message: fmt.Sprintf("this definition needs plain names for the class, its superclass and its variables, not %.40q", name)}
		}
	}
	all := func(names []string) Names { return Names{List: names, Replaces: true} }
	r.add(Declaration{Kind: DefineClass, Line: line, Class: class.Name, Definition: Definition{
		Superclass: class.Superclass, Category: new(cmp.Or(strings.TrimSpace(class.Category), r.packageName)), Shape: map[string]string{"indexed": r.image.IndexedKind(class.Type)},
		InstanceVariables: all(class.InstanceVariables), ClassVariables: all(class.ClassVariables),
		ClassInstanceVariables: all(class.ClassInstanceVariables), Pools: all(class.Pools),
	}})
	return nil
}

// addListedMethod also adds the call of a class's initializer, which these formats leave to the loader.
func (r *fileReader) addListedMethod(d Declaration, isDefinedHere bool) {
	if r.add(d); isDefinedHere && d.ClassSide && d.Name == "initialize" {
		r.add(Declaration{Kind: Evaluate, Line: d.Line, Text: d.Class + " initialize"})
	}
}

// Cypress, a variant of FileTree, has a method's protocol in a comment and not on a line of its own.
var cypressHeading = lazy.Compile(`\A"\s*\n(?:notice:.*\n)?category:(.*)\n"[ \t]*\n`)

func (r *fileReader) readTreePart(place Place) error {
	switch place.Part {
	case TreeDefinition:
		class := listedClass{Name: place.Class}
		if err := json.Unmarshal([]byte(r.source), &class); err != nil {
			line := 1
			if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
				line = r.lineAt(min(int(fault.Offset), len(r.source)))
			}
			return &Error{Line: line, Message: "this is not a class's definition in JSON: " + err.Error()}
		}
		return r.addListedClass(class, 1)
	case TreeComment:
		r.add(Declaration{Kind: SetComment, Line: 1, Class: place.Class, Text: strings.TrimRight(r.source, " \t\n")})
		return nil
	}
	protocol, source, _ := strings.Cut(r.source, "\n")
	if heading := cypressHeading().FindStringSubmatch(r.source); heading != nil {
		protocol, source = heading[1], r.source[len(heading[0]):]
	}
	line := r.lineAt(len(r.source) - len(source))
	header, err := ReadHeader(source)
	if err != nil {
		return within(line, err)
	}
	r.addListedMethod(Declaration{
		Kind: DefineMethod, Line: line, Class: place.Class, ClassSide: place.ClassSide, Name: header.Selector,
		Protocol: cmp.Or(strings.TrimSpace(protocol), unclassified), Text: withoutTrailingBlanks(source),
	}, place.Part == TreeMethod)
	return nil
}

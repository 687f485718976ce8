package syntax

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/text"
)

const (
	sharedKeywords    = "defineSharedVariable:private:constant:category:initializer:"
	nameSpaceKeywords = "defineNameSpace:private:imports:category:"
)

// binding reads a call with those keywords.
func (c call) binding() code.Binding {
	initializer := c.arguments["initializer:"]
	if initializer == "nil" {
		initializer = ""
	}
	return code.Binding{
		Owner: code.Path(c.receiver), Name: c.arguments["defineSharedVariable:"] + c.arguments["defineNameSpace:"], IsNameSpace: c.arguments["defineNameSpace:"] != "",
		Private: c.arguments["private:"] == "true", Constant: c.arguments["constant:"] == "true",
		Imports: oneLine(c.arguments["imports:"]), Initializer: strings.TrimSpace(initializer), Category: c.arguments["category:"],
	}
}

func (e xmlElement) binding() code.Binding {
	return code.Binding{
		Owner: code.Path(strings.TrimSpace(e.Environment)), Name: strings.TrimSpace(e.Name), IsNameSpace: e.XMLName.Local == "name-space",
		Private: strings.TrimSpace(e.Private) == "true", Constant: strings.TrimSpace(e.Constant) == "true",
		Imports: oneLine(e.Imports), Initializer: strings.TrimSpace(text.WithLF(showControls(e.Initializer))), Category: e.Category,
	}
}

func oneLine(words string) string { return strings.Join(strings.Fields(words), " ") }

// ReadBinding reads the element of a VisualWorks file-out that defines a name space or a shared variable.
func ReadBinding(source string) (code.Binding, bool) {
	var element xmlElement
	err := xml.Unmarshal([]byte(hideControls(text.WithLF(source))), &element)
	return element.binding(), err == nil && element.Name != ""
}

func (r *fileReader) addBinding(binding code.Binding, d Declaration) error {
	if !IsIdentifier(binding.Name) || !IsIdentifier(strings.ReplaceAll(binding.Path(), ".", "")) {
		return &Error{Line: d.Line, Message: fmt.Sprintf("%.40q cannot be the name of a variable or a name space", binding.Path())}
	}
	if d.Kind = DefineShared; binding.IsNameSpace {
		d.Kind = DefineNameSpace
	}
	d.Class, d.Name, d.Text, d.Binding = cmp.Or(binding.Owner, "Smalltalk"), binding.Name, "", binding
	r.add(d)
	return nil
}

// addComponent reads a message to CodeComponent. In a chunk file, only that tells the package of the code that follows.
func (r *fileReader) addComponent(c call, line int) {
	switch {
	case c.selector != "create:named:":
		r.noteComponent(line, cmp.Or(c.arguments["named:"], c.arguments["for:"]))
	case c.arguments["create:"] == "package":
		r.packageName = c.arguments["named:"]
	}
}

func (r *fileReader) noteComponent(line int, name string) {
	if name = strings.TrimSpace(name); name != r.notedComponent {
		r.notedComponent = name
		r.note(line, "the properties and the structure of the package or bundle %s were not loaded, nor its prerequisites", name)
	}
}

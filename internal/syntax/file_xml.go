package syntax

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/text"
)

// xmlElement has the parts of any element of a VisualWorks file-out.
type xmlElement struct {
	XMLName                xml.Name
	Type                   string    `xml:"type"`
	Text                   string    `xml:",chardata"`
	Name                   string    `xml:"name"`
	Environment            string    `xml:"environment"`
	Superclass             string    `xml:"super"`
	Private                string    `xml:"private"`
	Constant               string    `xml:"constant"`
	IndexedType            string    `xml:"indexed-type"`
	InstanceVariables      string    `xml:"inst-vars"`
	ClassInstanceVariables string    `xml:"class-inst-vars"`
	Imports                string    `xml:"imports"`
	Category               string    `xml:"category"`
	Initializer            string    `xml:"initializer"`
	ClassID                string    `xml:"class-id"`
	NameSpaceID            string    `xml:"name-space-id"`
	VariableID             string    `xml:"variable-id"`
	ObjectID               string    `xml:"object-id"`
	Selector               string    `xml:"selector"`
	Organization           string    `xml:"organization"`
	Bodies                 []xmlBody `xml:"body"`
	// DocumentedBodies are methods that come with their documentation.
	DocumentedBodies []xmlBody `xml:"method>body"`
	Attributes       struct {
		Package string     `xml:"package"`
		Others  []xml.Name `xml:",any"`
	} `xml:"attributes"`
}

type xmlBody struct {
	text, packageName string
	line              int
}

// UnmarshalXML notes the line on which the text begins. Tags inside it, such as <B>, only give a part its emphasis.
func (b *xmlBody) UnmarshalXML(decoder *xml.Decoder, start xml.StartElement) error {
	b.line, _ = decoder.InputPos()
	if at := slices.IndexFunc(start.Attr, func(each xml.Attr) bool { return each.Name.Local == "package" }); at >= 0 {
		b.packageName = start.Attr[at].Value
	}
	var source strings.Builder
	for {
		token, err := decoder.Token() // It ends with the element.
		if errors.Is(err, io.EOF) {
			b.text = text.WithLF(showControls(source.String()))
			return nil
		} else if err != nil {
			return err
		}
		if part, isText := token.(xml.CharData); isText {
			source.Write(part)
		}
	}
}

// VisualWorks writes control characters as they are, which XML forbids. They pass the decoder as noncharacters,
// which Unicode sets aside for such use.
const hiddenControls = 0xFDD0

func hideControls(source string) string {
	return strings.Map(func(char rune) rune {
		if char < ' ' && char != '\t' && char != '\n' {
			return hiddenControls + char
		}
		return char
	}, source)
}

func showControls(source string) string {
	return strings.Map(func(char rune) rune {
		if hiddenControls <= char && char < hiddenControls+' ' {
			return char - hiddenControls
		}
		return char
	}, source)
}

// A parcel's source begins with a question that would open a dialog. It ends with definitions that belong to other
// parcels, after a mark and an expression that stops the loader.
const (
	parcelQuestion = "(Dialog confirm: 'You are filing-in a Parcel source file!"
	parcelImports  = `"Imported Classes:"`
)

func (r *fileReader) readXML() error {
	decoder := xml.NewDecoder(strings.NewReader(hideControls(r.source)))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	err := r.readElements(decoder)
	line, _ := decoder.InputPos()
	if fault, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return &Error{Line: fault.Line, Message: "this is not well-formed XML: " + fault.Msg}
	}
	if _, ok := errors.AsType[*Error](err); ok || err == nil {
		return err
	}
	return &Error{Line: line, Message: err.Error()}
}

func (r *fileReader) readElements(decoder *xml.Decoder) error {
	for isInside, isImport := false, false; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && isInside {
			return nil
		} else if err != nil {
			return err
		}
		start, isStart := token.(xml.StartElement)
		if !isStart {
			continue
		}
		if !isInside {
			if isInside = start.Name.Local == "st-source"; !isInside {
				return fmt.Errorf("a VisualWorks file-out begins with <st-source>, not <%s>", start.Name.Local)
			}
			continue
		}
		line, _ := decoder.InputPos()
		var element xmlElement
		if err := decoder.DecodeElement(&element, &start); err != nil {
			return err
		}
		if isImport = isImport || element.Text == parcelImports; !isImport {
			if err := r.addElement(element, line); err != nil {
				return err
			}
		}
	}
}

func (r *fileReader) addElement(e xmlElement, line int) error {
	d := Declaration{Line: line, Package: e.Attributes.Package}
	d.Class, d.ClassSide = strings.CutSuffix(oneLine(e.ClassID), " class")
	e.Name, e.Environment = strings.TrimSpace(e.Name), cmp.Or(strings.TrimSpace(e.Environment), "Smalltalk")
	if len(e.Attributes.Others) > 0 {
		r.note(line, "%s has attributes that were not loaded, such as %s", e.Name, e.Attributes.Others[0].Local)
	}
	switch tag := e.XMLName.Local; tag {
	case "time-stamp", "new-page", "copyright", "parcel-loaded", "parcel-saved", "component-loaded", "component-unloaded":
	case "component-created":
		if strings.TrimSpace(e.Type) == "package" {
			r.packageName = e.Name
		}
	case "component-property", "component-rename", "component-renamed", "bundle-structure", "component_definition_change", "component_selector_change", "component_static_change":
		r.noteComponent(line, e.Name)
	case "documentation":
		r.note(line, "the documentation of %s was not loaded", e.subject())
	case "class":
		r.addVisualWorksClass(e.Environment, map[string]string{
			"defineClass:": e.Name, "superclass:": strings.TrimSpace(e.Superclass), "indexedType:": strings.TrimSpace(e.IndexedType),
			"private:": strings.TrimSpace(e.Private), "imports:": e.Imports, "category:": e.Category,
			"instanceVariableNames:": e.InstanceVariables, "classInstanceVariableNames:": e.ClassInstanceVariables,
		}, d)
	case "methods":
		for _, body := range append(e.Bodies, e.DocumentedBodies...) {
			d.Line, d.Protocol, d.Package, d.Text = body.line, e.Category, body.packageName, body.text
			if err := r.addMethod(d); err != nil {
				return err
			}
		}
	case "comment":
		r.addXMLComment(e, d)
	case "shared-variable", "static", "name-space":
		return r.addBinding(e.binding(), d)
	case "remove", "rename", "relocate":
		return r.addXMLMove(e, d)
	case "remove-selector":
		d.Kind, d.Name = RemoveMethod, strings.TrimSpace(e.Selector)
		r.add(d)
	case "reorganize", "reorganize-data":
		if tag == "reorganize" && d.Class != "" {
			return r.addOrganization(e.Organization, d)
		}
		r.addForVisualWorks(line, e.subject()+" asNameSpace reorganizeFromString: "+Quote(e.Organization))
	case "initialize":
		return r.addStatements(e.subject()+" initialize", line)
	case "do-it":
		if !strings.HasPrefix(e.Text, parcelQuestion) {
			return r.addStatements(showControls(e.Text), line)
		}
		r.note(line, "this is the source of a parcel: its prerequisites are not loaded, and its load actions do not run")
	default:
		return &Error{Line: line, Message: fmt.Sprintf("<%s> is not a known part of a VisualWorks file-out", tag)}
	}
	return nil
}

// addForVisualWorks adds an expression about a name space, which no other dialect could run or has a use for.
func (r *fileReader) addForVisualWorks(line int, expression string) {
	if r.image.HasBindings {
		r.add(Declaration{Kind: Evaluate, Line: line, Text: expression})
	}
}

// subject is an expression for what an element is about.
func (e xmlElement) subject() string {
	if variable := strings.TrimSpace(e.VariableID); variable != "" {
		return "#{" + variable + "}"
	}
	return oneLine(e.ClassID + e.NameSpaceID + e.ObjectID)
}

func (r *fileReader) addXMLComment(e xmlElement, d Declaration) {
	for _, body := range e.Bodies {
		if d.Kind, d.Text = SetComment, body.text; d.Class != "" {
			r.add(d)
		} else {
			r.addForVisualWorks(d.Line, e.subject()+" comment: "+Quote(body.text))
		}
	}
}

// addXMLMove adds a removal, a rename or a relocation. What a change set cannot express is left to the image.
func (r *fileReader) addXMLMove(e xmlElement, d Declaration) error {
	tag, variable := e.XMLName.Local, strings.TrimSpace(e.VariableID)
	message := map[string]string{"remove": "removeFromSystem", "rename": "renameTo: #" + e.Name, "relocate": "relocateTo: " + e.Environment}[tag]
	switch {
	case tag == "remove" && variable != "":
		d.Kind, d.Class, d.Name, d.Text = RemoveShared, cmp.Or(code.NameSpaceOf(variable), "Smalltalk"), code.ShortName(variable), e.subject()+" "+message
		r.add(d)
		return nil
	case !r.image.HasBindings && (tag == "relocate" || d.Class == ""):
		return &Error{Line: d.Line, Message: fmt.Sprintf("only VisualWorks can %s %s", tag, e.subject())}
	}
	return r.addStatements(e.subject()+" "+message, d.Line)
}

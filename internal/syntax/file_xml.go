package syntax

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"clibridge/internal/text"
)

// xmlElement has the parts of any element of a VisualWorks file-out.
type xmlElement struct {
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
	Selector               string    `xml:"selector"`
	Organization           string    `xml:"organization"`
	Bodies                 []xmlBody `xml:"body"`
	Attributes             struct {
		Package string     `xml:"package"`
		Others  []xml.Name `xml:",any"`
	} `xml:"attributes"`
}

type xmlBody struct {
	text, packageName string
	line              int
}

// UnmarshalXML notes the line on which the text begins.
func (b *xmlBody) UnmarshalXML(decoder *xml.Decoder, start xml.StartElement) error {
	b.line, _ = decoder.InputPos()
	var body struct {
		Text    string `xml:",chardata"`
		Package string `xml:"package,attr"`
	}
	err := decoder.DecodeElement(&body, &start)
	b.text, b.packageName = text.WithLF(showControls(body.Text)), body.Package
	return err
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
			if err := r.addElement(start.Name.Local, element, line); err != nil {
				return err
			}
		}
	}
}

func (r *fileReader) addElement(tag string, e xmlElement, line int) error {
	d := Declaration{Line: line, Package: e.Attributes.Package}
	d.Class, d.ClassSide = strings.CutSuffix(strings.Join(strings.Fields(e.ClassID), " "), " class")
	e.Name, e.Environment = strings.TrimSpace(e.Name), cmp.Or(strings.TrimSpace(e.Environment), "Smalltalk")
	if len(e.Attributes.Others) > 0 {
		r.note(line, "%s has attributes that were not loaded, such as %s", e.Name, e.Attributes.Others[0].Local)
	}
	switch tag {
	case "time-stamp", "component-created":
	case "component-property":
		r.note(line, "a property of the package %s was not loaded", e.Name)
	case "class":
		r.addVisualWorksClass(e.Environment, map[string]string{
			"defineClass:": e.Name, "superclass:": strings.TrimSpace(e.Superclass), "indexedType:": strings.TrimSpace(e.IndexedType),
			"private:": strings.TrimSpace(e.Private), "imports:": e.Imports, "category:": e.Category,
			"instanceVariableNames:": e.InstanceVariables, "classInstanceVariableNames:": e.ClassInstanceVariables,
		}, d)
	case "methods":
		for _, body := range e.Bodies {
			d.Line, d.Protocol, d.Package, d.Text = body.line, e.Category, body.packageName, body.text
			if err := r.addMethod(d); err != nil {
				return err
			}
		}
	case "comment":
		r.addXMLComment(e, d)
	case "shared-variable":
		r.addXMLShared(e, d)
	case "name-space":
		r.addForVisualWorks(line, fmt.Sprintf("%s defineNameSpace: #%s private: %t imports: %s category: %s",
			e.Environment, e.Name, e.Private == "true", Quote(e.Imports), Quote(e.Category)))
	case "remove-selector":
		d.Kind, d.Name = RemoveMethod, strings.TrimSpace(e.Selector)
		r.add(d)
	case "reorganize":
		return r.addOrganization(e.Organization, d)
	case "initialize":
		return r.addStatements(d.Class+" initialize", line)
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

func (r *fileReader) addXMLComment(e xmlElement, d Declaration) {
	for _, body := range e.Bodies {
		if d.Kind, d.Text = SetComment, body.text; e.NameSpaceID == "" {
			r.add(d)
		} else {
			r.addForVisualWorks(d.Line, e.NameSpaceID+" comment: "+Quote(body.text))
		}
	}
}

func (r *fileReader) addXMLShared(e xmlElement, d Declaration) {
	d.Class = e.Environment
	d.Text = fmt.Sprintf("%s defineSharedVariable: #%s private: %t constant: %t category: %s initializer: ",
		d.Class, e.Name, e.Private == "true", e.Constant == "true", Quote(e.Category))
	if e.Initializer = showControls(e.Initializer); e.Initializer == "" {
		d.Text += "nil"
	} else {
		d.Text += Quote(e.Initializer) + ".\n#{" + d.Class + "." + e.Name + "} initialize"
	}
	r.addShared(map[string]string{"defineSharedVariable:": e.Name, "private:": e.Private, "constant:": e.Constant, "initializer:": e.Initializer}, d)
}

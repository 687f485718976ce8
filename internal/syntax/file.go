package syntax

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/ianaindex"

	"clibridge/internal/code"
	"clibridge/internal/lazy"
	"clibridge/internal/text"
	"clibridge/smalltalk"
)

// File is what a file-out asks for, in its own order.
type File struct {
	Declarations []Declaration
	// Notes say which parts of the file were left out.
	Notes []string
	// OddEnds has the lines that end otherwise than most, in a file whose lines mostly end as the image's do. The
	// image's own loader would keep those ends. The loaders of XML, Tonel and FileTree keep none.
	OddEnds map[int]string
}

// DeclarationKind tells what a part of a file does.
type DeclarationKind int

// The kinds of declaration, with what each has in its Text.
const (
	DefineClass  DeclarationKind = iota
	DefineMethod                 // the source, in plain form
	DefineShared
	SetComment // the comment
	Classify
	RemoveMethod
	RemoveClass
	RenameClass // the new name
	Evaluate    // the expression
	Initialize  // statements that set the variable Name, with the class as self; none stands for those of its definition
	DefineNameSpace
	RemoveShared
)

// Declaration is one part of a file. Its texts have LF for line ends.
type Declaration struct {
	Kind DeclarationKind
	Line int
	// NameSpace is where names are looked up first, and where a class is defined. Empty means Smalltalk.
	NameSpace string
	// Class is spelled as in the file. For a shared variable, it may be a name space.
	Class     string
	ClassSide bool
	// Name is a selector, or the name of a shared variable.
	Name              string
	Protocol, Package string
	Text              string
	Definition        Definition
	// Binding is the name space or the shared variable that is defined.
	Binding code.Binding

	// The file has so many more lines than Text after a line of Text.
	gapAfter, gapLines int
}

// FileLine gives the line of the file for a line of the declaration's Text.
func (d Declaration) FileLine(line int) int {
	if line > d.gapAfter {
		line += d.gapLines
	}
	return d.Line + max(line, 1) - 1
}

// Definition is what a file says about a class. What it leaves out stays as it is.
type Definition struct {
	// Superclass is empty where the file only adds to a class.
	Superclass                                                       string
	InstanceVariables, ClassVariables, ClassInstanceVariables, Pools Names
	Category                                                         *string
	// Shape has the other parts of a class's shape, in the terms of the image's dialect.
	Shape map[string]string
}

// Names changes a list of names.
type Names struct {
	List []string
	// Replaces is false for names that are added to the present ones.
	Replaces bool
}

func replacing(words string) Names { return Names{List: strings.Fields(words), Replaces: true} }

var declaredEncoding = lazy.Compile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']*)`)

// Decode gives the text of a file. A byte order mark tells its encoding, or else the given name, or else an XML
// declaration. By default it is UTF-8.
func Decode(content []byte, name string) (string, error) {
	if declared := declaredEncoding().FindSubmatch(content); declared != nil {
		name = cmp.Or(name, string(declared[1]))
	}
	name = cmp.Or(strings.TrimSpace(name), "UTF-8")
	named, err := ianaindex.IANA.Encoding(cmp.Or(encodingNames[strings.NewReplacer("-", "", " ", "").Replace(strings.ToLower(name))], name))
	if err != nil || named == nil {
		return "", &Error{Line: 1, Message: fmt.Sprintf("the encoding %.40q is unknown; use a name such as %s", name, usualEncodings)}
	}
	decoded, badLine := text.Decode(content, named)
	if badLine > 0 {
		return "", &Error{Line: badLine, Message: fmt.Sprintf("this is not %s; give its encoding, such as %s, or save it as UTF-8", name, usualEncodings)}
	}
	return decoded, nil
}

const usualEncodings = "latin1, windows-1252 or macintosh"

// encodingNames has the usual names that are not registered.
var encodingNames = map[string]string{"macroman": "macintosh", "cp1252": "windows-1252", "latin1": "latin1", "utf8": "utf-8", "ascii": "us-ascii"}

var (
	bracketStart = lazy.Compile(`(?m)^[ \t]*(?:\S+\s+(?:subclass:\s*\S+|(?:class\s+)?extend)|Namespace\s+current:\s*\S+|Eval)\s*\[`)
	methodsStart = lazy.Compile(`(?m)^!.* methodsFor:`)
	// GNU Smalltalk has chunks too, but does not double exclamation marks in them. It has none of these.
	classicMarks = lazy.Compile(`(?m)\A\s*'From |^!.* (?:stamp|commentStamp): '| defineClass: #`)
)

func isXML(source string) bool { return strings.HasPrefix(strings.TrimSpace(source), "<") }

// Place has what the folders around a file tell about it.
type Place struct {
	// NameSpace is that in which a GNU Smalltalk package is loaded.
	NameSpace string
	Package   string
	// Part, Class and ClassSide are set for a file of a FileTree package.
	Part      TreePart
	Class     string
	ClassSide bool
}

// ReadFile reads a file-out in any of the formats, for an image of the given dialect.
func ReadFile(place Place, source string, dialect smalltalk.Dialect) (*File, error) {
	odd := oddEnds(source, dialect.Traits())
	source = text.WithLF(source)
	reader := &fileReader{source: source, image: dialect.Traits(), line: 1, nameSpace: place.NameSpace, packageName: place.Package}
	hasBrackets := bracketStart().MatchString(source)
	var err error
	switch {
	case place.Part != 0:
		err = reader.readTreePart(place)
	case tonelStart().MatchString(source):
		err = reader.readTonel()
	case isXML(source):
		err = reader.readXML()
	case reader.image.Format == smalltalk.Brackets && (hasBrackets || !classicMarks().MatchString(source)), hasBrackets && !methodsStart().MatchString(source):
		reader.file.OddEnds, err = odd, reader.readBrackets()
	default:
		reader.file.OddEnds, err = odd, reader.readChunks()
	}
	if err != nil {
		return nil, err
	}
	return &reader.file, nil
}

func oddEnds(source string, image *smalltalk.Traits) map[int]string {
	both := strings.Count(source, "\r\n")
	if image.Format == smalltalk.XML || strings.Count(source, image.LineEnd)-both <= (strings.Count(source, "\r")+strings.Count(source, "\n")-both)/2 {
		return nil
	}
	return EndsOtherThan(image.LineEnd, source)
}

// EndsOtherThan gives the ends of the lines that do not end as usual, by the lines' numbers.
func EndsOtherThan(usual, source string) map[int]string {
	odd, lines := map[int]string{}, 0
	for at := strings.IndexAny(source, "\r\n"); at >= 0; at = strings.IndexAny(source, "\r\n") {
		end := source[at : at+1]
		if strings.HasPrefix(source[at:], "\r\n") {
			end = "\r\n"
		}
		if lines++; end != usual {
			odd[lines] = end
		}
		source = source[at+len(end):]
	}
	return odd
}

// fileReader has what the readers of all formats share.
type fileReader struct {
	source string
	image  *smalltalk.Traits
	file   File
	// nameSpace is the one that GNU Smalltalk's loader would be in.
	nameSpace string
	// packageName is for the declarations that name none.
	packageName, notedComponent string
	// line is the number of the line at the offset counted, which saves counting from the start each time.
	line, counted int
}

func (r *fileReader) lineAt(offset int) int {
	r.line += strings.Count(r.source[min(r.counted, offset):offset], "\n") - strings.Count(r.source[offset:max(r.counted, offset)], "\n")
	r.counted = offset
	return r.line
}

func (r *fileReader) add(d Declaration) {
	d.Package = cmp.Or(d.Package, r.packageName)
	r.file.Declarations = append(r.file.Declarations, d)
}

func (r *fileReader) note(line int, format string, values ...any) {
	r.file.Notes = append(r.file.Notes, fmt.Sprintf("line %d: ", line)+fmt.Sprintf(format, values...))
}

// addMethod reads only the signature. The image's compiler is the judge of the body.
func (r *fileReader) addMethod(method Declaration) error {
	header, err := ReadHeader(method.Text)
	if err != nil {
		return within(method.Line, err)
	}
	method.Kind, method.Name = DefineMethod, header.Selector
	r.add(method)
	return nil
}

// within places an error in a text that begins on a line of a file.
func within(line int, err error) error {
	if fault, ok := errors.AsType[*Error](err); ok {
		return &Error{Line: line + fault.Line - 1, Message: fault.Message}
	}
	return err
}

// Quote gives the literal for a string.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

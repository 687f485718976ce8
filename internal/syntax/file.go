package syntax

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"clibridge/internal/text"
	"clibridge/smalltalk"
)

// File is what a file-out asks for, in its own order.
type File struct {
	Declarations []Declaration
	// Notes say which parts of the file were left out.
	Notes []string
	// OddEnds has the lines that end otherwise than most, in a file whose lines mostly end as the image's do. The
	// image's own loader would keep those ends.
	OddEnds map[int]string
}

// DeclarationKind tells what a part of a file does.
type DeclarationKind int

// The kinds of declaration, with what each has in its Text.
const (
	DefineClass  DeclarationKind = iota
	DefineMethod                 // the source, in plain form
	DefineShared                 // an expression that defines it; for a class variable, that may not be needed
	SetComment                   // the comment
	Classify
	RemoveMethod
	RemoveClass
	RenameClass // the new name
	Evaluate    // the expression
	Initialize  // statements that set the variable Name, with the class as self; none stands for those of its definition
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
	// IsPlain marks a shared variable that is all defined once a class has it as a class variable.
	IsPlain bool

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

var declaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']*)`)

// Decode gives the text of a file. A byte order mark or an XML declaration names its encoding. Otherwise it is
// UTF-8, or for Squeak the Mac Roman that its chunk files are defined to have. The strings of GNU Smalltalk are
// bytes, so its files stay as they are.
func Decode(content []byte, dialect smalltalk.Dialect) (string, error) {
	decoder := encoding.UTF8Validator
	if declared := declaredEncoding.FindSubmatch(content); declared != nil && !bytes.EqualFold(declared[1], []byte("utf-8")) {
		named, err := ianaindex.IANA.Encoding(string(declared[1]))
		if err != nil || named == nil {
			return "", &Error{Line: 1, Message: fmt.Sprintf("the encoding %.40q is unknown", declared[1])}
		}
		decoder = named.NewDecoder()
	} else if dialect == smalltalk.GNU && !isXML(string(content)) {
		decoder = transform.Nop
	} else if dialect == smalltalk.Squeak && !isXML(string(content)) && !utf8.Valid(content) {
		decoder = charmap.Macintosh.NewDecoder()
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(decoder), content)
	if err != nil {
		line, _ := LineAt(string(decoded), len(decoded))
		return "", &Error{Line: line, Message: "this is not UTF-8; save the file as UTF-8"}
	}
	return string(decoded), nil
}

var (
	bracketStart = regexp.MustCompile(`(?m)^[ \t]*(?:\S+\s+(?:subclass:\s*\S+|(?:class\s+)?extend)|Namespace\s+current:\s*\S+|Eval)\s*\[`)
	methodsStart = regexp.MustCompile(`(?m)^!.* methodsFor:`)
	// GNU Smalltalk has chunks too, but does not double exclamation marks in them. It has none of these.
	classicMarks = regexp.MustCompile(`(?m)\A\s*'From |^!.* (?:stamp|commentStamp): '| defineClass: #`)
)

func isXML(source string) bool { return strings.HasPrefix(strings.TrimSpace(source), "<") }

// ReadFile reads a file-out in any of the formats, for an image of the given dialect.
func ReadFile(source string, dialect smalltalk.Dialect) (*File, error) {
	return ReadFileIn("", source, dialect)
}

// ReadFileIn is [ReadFile] for a file of a GNU Smalltalk package, which is loaded within a name space.
func ReadFileIn(nameSpace, source string, dialect smalltalk.Dialect) (*File, error) {
	file := File{OddEnds: oddEnds(source, dialect)}
	source = text.WithLF(strings.TrimPrefix(source, "\uFEFF"))
	reader := &fileReader{source: source, dialect: dialect, file: file, line: 1, nameSpace: nameSpace}
	hasBrackets := bracketStart.MatchString(source)
	var err error
	switch {
	case isXML(source):
		err = reader.readXML()
	case dialect == smalltalk.GNU && (hasBrackets || !classicMarks.MatchString(source)), hasBrackets && !methodsStart.MatchString(source):
		err = reader.readBrackets()
	default:
		err = reader.readChunks()
	}
	if err != nil {
		return nil, err
	}
	return &reader.file, nil
}

func oddEnds(source string, dialect smalltalk.Dialect) map[int]string {
	usual, odd, lines := map[smalltalk.Dialect]string{smalltalk.GNU: "\n", smalltalk.Squeak: "\r"}[dialect], map[int]string{}, 0
	if both := strings.Count(source, "\r\n"); usual == "" || strings.Count(source, usual)-both <= (strings.Count(source, "\r")+strings.Count(source, "\n")-both)/2 {
		return nil
	}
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
	if len(odd) == 0 {
		return nil
	}
	return odd
}

// fileReader has what the readers of all formats share.
type fileReader struct {
	source  string
	dialect smalltalk.Dialect
	file    File
	// nameSpace is the one that GNU Smalltalk's loader would be in.
	nameSpace string
	// line is the number of the line at the offset counted, which saves counting from the start each time.
	line, counted int
}

func (r *fileReader) lineAt(offset int) int {
	r.line += strings.Count(r.source[min(r.counted, offset):offset], "\n") - strings.Count(r.source[offset:max(r.counted, offset)], "\n")
	r.counted = offset
	return r.line
}

func (r *fileReader) add(declaration Declaration) {
	r.file.Declarations = append(r.file.Declarations, declaration)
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

// indexedKinds has a row for each kind of indexed class that the dialects share.
var indexedKinds = []map[smalltalk.Dialect]string{
	{smalltalk.VisualWorks: "none", smalltalk.GNU: "", smalltalk.Squeak: ""},
	{smalltalk.VisualWorks: "objects", smalltalk.GNU: "pointer", smalltalk.Squeak: "variable"},
	{smalltalk.VisualWorks: "bytes", smalltalk.GNU: "byte", smalltalk.Squeak: "bytes"},
	{smalltalk.GNU: "word", smalltalk.Squeak: "words"},
}

// indexed translates a kind of indexed class for the image. One that the image may lack is left for it to refuse.
func (r *fileReader) indexed(kind string, from smalltalk.Dialect) string {
	for _, row := range indexedKinds {
		if own, known := row[r.dialect]; known && row[from] == kind {
			kind = own
			break
		}
	}
	return strings.TrimPrefix(kind, "none")
}

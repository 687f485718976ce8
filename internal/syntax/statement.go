package syntax

import (
	"cmp"
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/lazy"
	"clibridge/smalltalk"
)

// call is a statement that sends one message to a class or name space, with only literals and names as arguments.
// Definitions in files have this form.
type call struct {
	receiver  string
	classSide bool
	selector  string
	// arguments has the value of each argument by its keyword.
	arguments map[string]string
	// packageName comes from the attributes of a VisualWorks definition.
	packageName string
	// hasName is true if an argument is not a literal.
	hasName bool
}

// call reads such a statement, and otherwise stays where it is.
func (p *parser) call() (call, bool) {
	before := p.scanner
	c := call{arguments: map[string]string{}}
	p.traits = commonSyntax // The file may come from a dialect that qualifies names.
	c.receiver, _ = p.take(p.nameLength())
	p.traits = before.traits
	c.classSide = p.acceptWord("class")
	if p.acceptWord("organization") {
		c.selector = "organization "
	}
	if length := p.unaryLength(); length > 0 {
		unary, _ := p.take(length)
		c.selector += unary
	}
	hasVariable := false
	for length := p.keywordLength(); length > 0; length = p.keywordLength() {
		keyword, _ := p.take(length)
		c.selector += keyword
		first := len(p.method.Literals)
		if !p.literal() {
			name, _ := p.take(p.nameLength())
			c.arguments[keyword], c.hasName, hasVariable = name, true, hasVariable || (!IsGlobalName(name) && !IsReserved(name))
		} else if literals := p.method.Literals[first:]; p.err == nil {
			c.arguments[keyword] = literals[len(literals)-1].Value
			if at := slices.IndexFunc(literals[:len(literals)-1], func(l Literal) bool { return l.Value == "package" }); at >= 0 {
				c.packageName = literals[at+1].Value
			}
		}
	}
	if c.receiver == "" || hasVariable || p.err != nil || (!p.atEnd() && p.peek() != '.' && p.peek() != '!') {
		p.scanner = before
		return call{}, false
	}
	return c, true
}

// startsMethods gives what the methods that follow such a call have in common.
func (c call) startsMethods() (Declaration, bool) {
	protocol, found := c.arguments["methodsFor:"]
	return Declaration{Class: c.receiver, ClassSide: c.classSide, Protocol: protocol}, found
}

const visualWorksKeywords = "defineClass:superclass:indexedType:private:instanceVariableNames:classInstanceVariableNames:imports:category:"

// subclassKinds gives the kind of indexed class, in Squeak's terms, for the first keyword of a classic definition.
var subclassKinds = map[string]string{
	"subclass:": "", "variableSubclass:": "variable", "variableByteSubclass:": "bytes", "variableWordSubclass:": "words", "weakSubclass:": "weak",
}

// classicDefinition has the keywords that tell the kind of class. The others may each be left out.
var classicDefinition = lazy.Compile(
	`^((?:variable:)?\w*[sS]ubclass:)(?:instanceVariableNames:)?(?:classVariableNames:)?(?:poolDictionaries:)?(?:category:|package:)?$`)

var assignment = lazy.Compile(`^([A-Z]\w*) := `)

// addCall adds what a call declares, if it is one of those that a change set can express. The declaration that it
// is given has the line, the name space and the text of the statement.
func (r *fileReader) addCall(c call, d Declaration) bool {
	d.Class, d.ClassSide, d.Package = c.receiver, c.classSide, c.packageName
	selector := strings.TrimSuffix(c.selector, "attributes:")
	switch classic := classicDefinition().FindStringSubmatch(selector); {
	case classic != nil && !c.classSide:
		return r.addClassic(c, classic[1], d)
	case selector == visualWorksKeywords:
		r.addVisualWorksClass(c.receiver, c.arguments, d)
		return true
	case selector == sharedKeywords || selector == nameSpaceKeywords:
		return r.addBinding(c.binding(), d) == nil
	case code.ShortName(c.receiver) == "CodeComponent":
		r.addComponent(c, d.Line)
		return true
	case (selector == "instanceVariableNames:" || selector == "addInstVarName:" || selector == "addClassVarName:") && !c.hasName:
		variables := &d.Definition.InstanceVariables
		if selector == "addClassVarName:" {
			variables = &d.Definition.ClassVariables
		} else if c.classSide {
			variables = &d.Definition.ClassInstanceVariables
		}
		d.Kind, d.ClassSide = DefineClass, false
		*variables = Names{List: strings.Fields(c.arguments[selector]), Replaces: selector == "instanceVariableNames:"}
	case selector == "superclass:" && !c.classSide && c.arguments[selector] == "nil": // Squeak's way to define a root class
		d.Kind, d.Definition.Superclass = DefineClass, "nil"
	case selector == "compile:classified:" && !c.hasName:
		d.Text, d.Protocol = r.withoutBrackets(c.arguments["compile:"]), c.arguments["classified:"]
		return r.addMethod(d) == nil
	case (selector == "renameTo:" || selector == "rename:") && IsIdentifier(c.arguments[selector]) && IsGlobalName(c.arguments[selector]):
		d.Kind, d.Text = RenameClass, c.arguments[selector]
	case selector == "comment:" && !c.hasName:
		d.Kind, d.Text = SetComment, c.arguments[selector]
	case (selector == "evaluate:for:logged:" || selector == "evaluate:to:") && assignment().MatchString(c.arguments["evaluate:"]):
		d.Kind, d.Class, d.Text = Initialize, c.arguments["for:"]+c.arguments["to:"], c.arguments["evaluate:"]
		d.Name = assignment().FindStringSubmatch(d.Text)[1]
	case c.receiver == "SystemOrganization" && selector == "addCategory:": // A category comes with its classes.
		return true
	case selector == "removeSelector:":
		d.Kind, d.Name = RemoveMethod, c.arguments[selector]
	case selector == "removeFromSystem":
		d.Kind = RemoveClass
	case selector == "removeClassNamed:":
		d.Kind, d.Class = RemoveClass, c.arguments[selector]
	case selector == "renameClassNamed:as:":
		d.Kind, d.Class, d.Text = RenameClass, c.arguments["renameClassNamed:"], c.arguments["as:"]
	case selector == "organization classify:under:":
		d.Kind, d.Name, d.Protocol = Classify, c.arguments["classify:"], c.arguments["under:"]
	case selector == "organization changeFromString:":
		return r.addOrganization(c.arguments["changeFromString:"], d) == nil
	default:
		return false
	}
	r.add(d)
	return true
}

// withoutBrackets gives the plain form of a source that is handed to the image's compiler.
func (r *fileReader) withoutBrackets(source string) string {
	header, _ := ReadHeader(source)
	if !header.IsBracketed || r.image.Format != smalltalk.Brackets {
		return source
	}
	return strings.TrimSuffix(source[:header.Body], " ") + strings.TrimSuffix(source[header.Body+1:strings.LastIndexByte(source, ']')], "\n")
}

func (r *fileReader) addClassic(c call, first string, d Declaration) bool {
	kind, known := subclassKinds[first]
	if d.Class = c.arguments[first]; first == "variable:subclass:" {
		kind, d.Class = c.arguments["variable:"], c.arguments["subclass:"]
	} else if !known {
		return false
	}
	names := func(keyword string) Names {
		words, isGiven := c.arguments[keyword]
		return Names{List: strings.Fields(words), Replaces: isGiven}
	}
	d.Kind, d.Definition = DefineClass, Definition{
		Superclass: c.receiver, Shape: map[string]string{"indexed": r.image.IndexedKind(kind)}, Pools: names("poolDictionaries:"),
		InstanceVariables: names("instanceVariableNames:"), ClassVariables: names("classVariableNames:"),
	}
	if strings.HasSuffix(c.selector, "category:") || strings.HasSuffix(c.selector, "package:") {
		d.Definition.Category = new(categoryNamed(c.arguments["category:"] + c.arguments["package:"]))
	}
	r.add(d)
	return true
}

// categoryNamed takes nil, which GNU Smalltalk's own files have, for no category.
func categoryNamed(argument string) string {
	if argument == "nil" {
		return ""
	}
	return argument
}

// addVisualWorksClass takes the parts of a definition by their keywords.
func (r *fileReader) addVisualWorksClass(nameSpace string, parts map[string]string, d Declaration) {
	category := parts["category:"]
	d.Kind, d.NameSpace, d.Class = DefineClass, nameSpace, parts["defineClass:"]
	d.Definition = Definition{
		Superclass: cmp.Or(parts["superclass:"], "nil"), Category: &category,
		InstanceVariables: replacing(parts["instanceVariableNames:"]), ClassInstanceVariables: replacing(parts["classInstanceVariableNames:"]),
		Shape: map[string]string{"indexed": r.image.IndexedKind(parts["indexedType:"])},
	}
	if r.image.HasBindings {
		d.Definition.Shape["private"] = strings.TrimPrefix(parts["private:"], "false")
		d.Definition.Shape["imports"] = oneLine(parts["imports:"])
	}
	r.add(d)
}

// addOrganization reads lists such as ('accessing' size at:put:).
func (r *fileReader) addOrganization(lists string, d Declaration) error {
	p := newParser(lists, r.image)
	d.Kind, d.Text = Classify, ""
	for p.peek() == '(' {
		p.array(p.at)
	}
	if !p.atEnd() {
		p.expected("a protocol with its selectors, in parentheses")
	}
	if p.err != nil {
		return within(d.Line, p.err)
	}
	for _, literal := range p.method.Literals {
		if literal.Kind == String {
			d.Protocol = literal.Value
		} else if d.Name = literal.Value; literal.Kind == Symbol {
			r.add(d)
		}
	}
	return nil
}

// ReadStatements gives the declarations for statements as a file would have them.
func ReadStatements(source string, dialect smalltalk.Dialect) ([]Declaration, error) {
	reader := &fileReader{image: dialect.Traits()}
	err := reader.addStatements(source, 1)
	return reader.file.Declarations, err
}

// addStatements adds a chunk of statements: first any definitions among them, and then the rest as one expression.
func (r *fileReader) addStatements(source string, line int) error {
	p := newParser(source, r.image)
	var rest strings.Builder
	end, counted, statementLine, acts := 0, 0, line, false
	for p.peek() == '|' {
		p.temporaries()
	}
	for p.skipPeriods(); !p.atEnd(); p.skipPeriods() {
		before := p.scanner
		statementLine, counted = statementLine+strings.Count(source[counted:p.at], "\n"), p.at
		if c, ok := p.call(); ok && p.locals[c.receiver] == 0 && r.addCall(c, Declaration{Line: statementLine, Text: source[before.at:p.last]}) {
			p.skipPeriods()
			// The lines stay, so that an error in the rest has its place.
			rest.WriteString(source[end:before.at] + strings.Repeat("\n", strings.Count(source[before.at:p.last], "\n")))
			end = p.last
			continue
		}
		p.scanner = before
		sends, variables := len(p.method.Sends), len(p.method.Variables)
		p.statement()
		acts = acts || len(p.method.Sends) > sends || len(p.method.Variables) > variables
		if !p.atEnd() && p.peek() != '.' {
			p.expected("the end of the statement")
		}
	}
	if p.err != nil {
		return within(line, p.err)
	}
	if acts { // Files begin with a string or a comment that says where they come from.
		r.add(Declaration{Kind: Evaluate, Line: line, Text: rest.String() + source[end:]})
	}
	return nil
}

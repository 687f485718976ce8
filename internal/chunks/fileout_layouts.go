package chunks

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/smalltalk"
)

// chunkLayout is Squeak's. Empty stamps keep it from asking for the author's initials.
type chunkLayout struct{}

func (chunkLayout) part(p Part) string {
	var text strings.Builder
	if !p.IsExtension {
		text.WriteString(dialects[smalltalk.Chunks].define(p.Class, nil))
		if strings.TrimSpace(p.Comment) != "" {
			text.WriteString("!" + p.Name + " commentStamp: '' prior: 0!\n" + classicChunk(withLineEnds(p.Comment, p.CommentExact, lineEndMarks)))
		}
	}
	for _, run := range byProtocol(p.Methods) {
		header := side(p.Name, run[0].Side) + " methodsFor: " + syntax.Quote(run[0].Protocol) + " stamp: ''"
		methods := "!" + classicChunk(header)
		for _, method := range run {
			methods += classicChunk(method.Source)
		}
		text.WriteString(strings.TrimSuffix(methods, "\n\n") + " !\n\n")
	}
	return text.String()
}

func (chunkLayout) initialize(p Part) string { return classicChunk(p.Name + " initialize") }

// file has a byte order mark where it needs one: without it, Squeak reads Mac Roman.
func (chunkLayout) file(parts string) string {
	if strings.ContainsFunc(parts, func(char rune) bool {
		return char > unicode.MaxASCII && !unicode.Is(unicode.Noncharacter_Code_Point, char)
	}) {
		return "\uFEFF" + parts
	}
	return parts
}

// bracketLayout is GNU Smalltalk's.
type bracketLayout struct{}

func (bracketLayout) part(p Part) string {
	name := code.ShortName(p.FullName)
	var lines []string
	add := func(isWanted bool, format string, values ...any) {
		if isWanted {
			lines = append(lines, fmt.Sprintf(format, values...))
		}
	}
	add(p.IsExtension, "%s extend [", code.Path(p.FullName))
	if !p.IsExtension {
		shape := p.ShapeParts()
		if code.NameSpaceOf(p.FullName) == "" { // In a name space, a class of that name could hide it.
			p.Superclass = code.Path(p.Superclass)
		}
		add(true, "%s subclass: %s [", p.Superclass, name)
		add(len(p.InstanceVariables) > 0, "    | %s |", strings.Join(p.InstanceVariables, " "))
		add(shape["indexed"] != "" && shape["indexed"] != "none", "    <shape: #%s>", shape["indexed"])
		add(p.Category != "", "    <category: %s>", syntax.Quote(p.Category))
		add(p.Comment != "" && p.CommentExact == "", "    <comment: %s>", syntax.Quote(p.Comment))
		for pool := range strings.FieldsSeq(shape["pools"]) {
			add(true, "    <import: %s>", pool)
		}
		for _, variable := range p.ClassVariables {
			add(true, "    %s := nil.", variable)
		}
		add(len(p.ClassInstanceVariables) > 0, "    %s class [ | %s | ]", name, strings.Join(p.ClassInstanceVariables, " "))
	}
	class, statements := code.ParseName("Smalltalk."+code.Path(p.FullName)), ""
	if p.CommentExact != "" {
		statements = inEval(class.Path() + " comment: " + gnu{}.exactText(p.Comment, p.CommentExact))
	}
	for _, method := range p.Methods {
		if state := *method.State(); !fitsBrackets(state) {
			statements += gnu{}.method(class, method.Side, state)
		} else if method.Side == code.ClassSide {
			add(true, "\n    %s class >> %s", class.Path(), inBrackets(state))
		} else {
			add(true, "\n    %s", inBrackets(state))
		}
	}
	text := strings.Join(lines, "\n") + "\n]\n"
	for space := code.NameSpaceOf(p.FullName); space != "" && !p.IsExtension; space = code.NameSpaceOf(space) {
		text = "Namespace current: " + code.ShortName(space) + " [\n" + text + "]\n"
	}
	return text + "\n" + statements
}

// fitsBrackets is false where the image's loader would drop a comment before the selector, or a file could not hold the
// very bytes.
func fitsBrackets(method code.State) bool {
	return method.Exact == "" && strings.TrimLeft(method.Text, "\" \t\n") == method.Text
}

// inBrackets puts the category after the method's comment, from where the bridge takes it out again without a trace.
func inBrackets(method code.State) string {
	header, _ := syntax.ReadHeader(method.Text)
	signature, body := method.Text[:header.End], method.Text[header.End:]
	comments := strings.TrimRightFunc(body[:header.Body-header.End], unicode.IsSpace)
	closing := "\n    ]"
	if strings.TrimRightFunc(body, unicode.IsSpace) != body {
		closing = "\n]" // Only then do the blanks at the end stay.
	}
	return signature + " [" + comments + "\n\t<category: " + syntax.Quote(method.Protocol) + ">" + body[len(comments):] + closing
}

func inEval(statement string) string { return "Eval [\n    " + statement + "\n]\n\n" }

func (bracketLayout) initialize(p Part) string { return inEval(code.Path(p.FullName) + " initialize") }
func (bracketLayout) file(parts string) string { return parts }

// xmlLayout is that of VisualWorks, which keeps packages and says what its encoding is.
type xmlLayout struct{}

var xmlEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// elements takes tags and their texts in turn.
func elements(tagsAndTexts ...string) string {
	var text strings.Builder
	for at := 0; at < len(tagsAndTexts); at += 2 {
		fmt.Fprintf(&text, "<%s>%s</%[1]s>\n", tagsAndTexts[at], xmlEscapes.Replace(tagsAndTexts[at+1]))
	}
	return text.String()
}

func (x xmlLayout) part(p Part) string {
	var text strings.Builder
	id := code.Path(p.FullName)
	if !p.IsExtension {
		text.WriteString(x.definition(p))
	}
	for _, binding := range p.Bindings {
		if !binding.IsNameSpace {
			text.WriteString(bindingElement(binding))
		}
	}
	for _, run := range byProtocol(p.Methods) {
		text.WriteString("<methods>\n" + elements("class-id", side(id, run[0].Side), "category", run[0].Protocol))
		for _, method := range run {
			text.WriteString("\n<body" + xmlAttribute("package", method.Package) + xmlAttribute("selector", method.Selector) + ">" +
				xmlEscapes.Replace(method.Source) + "</body>\n")
		}
		text.WriteString("</methods>\n\n")
	}
	return text.String()
}

func xmlAttribute(name, value string) string {
	if value == "" {
		return ""
	}
	return " " + name + `="` + strings.ReplaceAll(xmlEscapes.Replace(value), `"`, "&quot;") + `"`
}

func packageAttribute(name string) string {
	if name == "" {
		return ""
	}
	return "<attributes>\n" + elements("package", name) + "</attributes>\n"
}

func bindingElement(b code.Binding) string {
	tag, parts := "shared-variable", elements("constant", strconv.FormatBool(b.Constant), "category", b.Category)
	if b.IsNameSpace {
		tag, parts = "name-space", elements("imports", b.Imports, "category", b.Category)
	} else if b.Initializer != "" {
		parts += elements("initializer", b.Initializer)
	}
	return "<" + tag + ">\n" + elements("name", b.Name, "environment", cmp.Or(b.Owner, "Smalltalk"), "private", strconv.FormatBool(b.Private)) +
		parts + packageAttribute(b.Package) + "</" + tag + ">\n\n"
}

func initializeVariables(p Part) (text string) {
	for _, binding := range p.Bindings {
		if binding.Initializer != "" {
			text += "<initialize>\n" + elements("variable-id", binding.Path()) + "</initialize>\n\n"
		}
	}
	return text
}

// definition makes a name space whose definition it lacks only where that is missing.
func (xmlLayout) definition(p Part) (text string) {
	id, shape, outer := code.Path(p.FullName), p.ShapeParts(), "Smalltalk"
	indexOf := func(path string) int {
		return slices.IndexFunc(p.Bindings, func(b code.Binding) bool { return b.Path() == code.Path(path) })
	}
	for _, space := range code.ParseName(id).Spaces() {
		if at := indexOf(outer + "." + space); at >= 0 {
			text += bindingElement(p.Bindings[at])
		} else {
			text += elements("do-it", fmt.Sprintf("(%s includesKey: #%s) ifFalse: [%[1]s defineNameSpace: #%[2]s private: false imports: 'private Smalltalk.*' category: %s]",
				outer, space, syntax.Quote(p.Category))) + "\n"
		}
		outer += "." + space
	}
	superclass := code.Path(p.Superclass)
	if superclass == "nil" {
		superclass = ""
	}
	text += "<class>\n" + elements("name", code.ShortName(id), "environment", cmp.Or(code.NameSpaceOf(id), "Smalltalk"),
		"super", superclass, "private", cmp.Or(shape["private"], "false"),
		"indexed-type", cmp.Or(shape["indexed"], "none"), "inst-vars", strings.Join(p.InstanceVariables, " "),
		"class-inst-vars", strings.Join(p.ClassInstanceVariables, " "), "imports", shape["imports"], "category", p.Category) + packageAttribute(p.Package) + "</class>\n\n"
	if p.Comment != "" {
		text += "<comment>\n" + elements("class-id", id, "body", withLineEnds(p.Comment, p.CommentExact, lineEndMarks)) + "</comment>\n\n"
	}
	for _, variable := range p.ClassVariables {
		if indexOf(id+"."+variable) < 0 {
			text += bindingElement(code.Binding{Owner: id, Name: variable, Category: "As yet unclassified", Package: p.Package})
		}
	}
	return text
}

func (xmlLayout) initialize(p Part) string {
	return "<initialize>\n" + elements("class-id", code.Path(p.FullName)) + "</initialize>\n\n"
}

func (xmlLayout) file(parts string) string {
	return "<?xml version=\"1.0\"?>\n\n<st-source>\n\n" + parts + "</st-source>\n"
}

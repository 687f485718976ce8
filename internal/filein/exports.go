package filein

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"clibridge/internal/chunks"
	"clibridge/internal/code"
	"clibridge/internal/lazy"
	"clibridge/internal/syntax"
	"clibridge/internal/text"
	"clibridge/smalltalk"
)

// An export loads with no bridge, so some of its statements find a class, guard against its absence, or spell a character
// by number. Here each becomes the plain statement that it stands for. Users keep exports, so no form may be dropped.

var exportHeader = lazy.Compile(`\A\W*"CliBridge export, version (\d+), for (\w+)`)

func checkExport(source string, dialect smalltalk.Dialect) error {
	header := exportHeader().FindStringSubmatch(source)
	if header == nil {
		return nil
	}
	if version, _ := strconv.Atoi(header[1]); version > chunks.ExportVersion {
		return &syntax.Error{Line: 1, Message: "this export is from a newer clibridge"}
	} else if header[2] != string(dialect) {
		return &syntax.Error{Line: 1, Message: fmt.Sprintf("this export is for %s, and the image is %s", header[2], dialect)}
	}
	return nil
}

// form is a pattern in which NAME stands for a name, ROOT for one that begins with Smalltalk, TEXT for anything, ITEMS for what
// is between braces, and END for the end of the text. White space stands for any white space.
func form(template string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		template = strings.Join(strings.Fields(template), " ")
		return regexp.MustCompile(strings.NewReplacer("NAME", `([\pL\w.]+)`, "ROOT", `((?:Root\.)?Smalltalk[\pL\w.]*)`, "TEXT", `((?s:.*?))`,
			"ARGUMENT", `('[^']*'|#[\pL\w]+)`, "PARTS", `([^()]*)`, "ITEMS", `[^{}]*`, "END", `\s*\z`, "SIDE", `((?: class)?)`, " ", `\s+`).Replace(regexp.QuoteMeta(template)))
	})
}

const ifPresent = "[:class | class isNil ifFalse: [ "

// plainForms are applied in this order, each until nothing is left of it.
var plainForms = []struct {
	exported func() *regexp.Regexp
	plain    string
}{
	{form("'NAME' asSymbol"), "#$1"},
	{form("ARGUMENT asSymbol"), "$1"},
	{lazy.Compile(`\(Smalltalk at: #(\S+) ifAbsent: \[Object allSubclasses detect: \[:each \| each name == #\S+?\](?: ifNone: \[nil\])?\]\)`), "$1"},
	{form("(Root.Smalltalk allClasses detect: [:each | each name == #NAME] ifNone: [nil])"), "$1"},
	{form("('NAME' asQualifiedReference valueOrDo: [nil])"), "$1"},
	{lazy.Compile(`\(((?:Root\.)?Smalltalk\S*) (?:at|hereAt|addSubspace): #([\pL\w]+)(?: ifAbsent: \[(?:nil|BindingDictionary new)\])?\)`), "$1.$2"},
	{form("(NAME ifNil: [self error: 'No class NAME'])"), "$1"},
	// The plan makes these checks itself.
	{form("value: (NAME notNil ifTrue: [TEXT])END"), "value: $2"},
	{form("value: (NAME isNil ifTrue: [NAME])END"), "value: $2"},
	{form("superclass: NAME fullyQualifiedReference"), "superclass: $1"},
	{form(ifPresent + "(classSIDE includesSelector: ARGUMENT) ifTrue: [classSIDE removeSelector: ARGUMENT]]] value: NAME"), "$5$3 removeSelector: $4"},
	{form(ifPresent + "class removeFromSystem]] value: NAME"), "$1 removeFromSystem"},
	{form(ifPresent + "class superclass isNil ifFalse: [class superclass removeSubclass: class]. class class superclass removeSubclass: class class. " +
		"class environment removeKey: class name]] value: NAME"), "$1 removeFromSystem"},
	{form(ifPresent + "class environment removeKey: class name. class setName: #NAME. class environment at: class name put: class]] value: NAME"), "$2 renameTo: #$1"},
	{form(ifPresent + "Smalltalk renameClass: class as: #NAME. class setName: #NAME]] value: NAME"), "$3 renameTo: #$1"},
	{form(ifPresent + "class fullyQualifiedReference renameTo: #NAME]] value: NAME"), "$2 renameTo: #$1"},
	{form("ClassBuilder new name: #NAME inEnvironment: Smalltalk subclassOf: NAME type: #NAME TEXT unsafe: true"), "$2 variable: #$3 subclass: #$1 $4"},
	{form("(NAME TEXTubclass: #NAME TEXT) class instanceVariableNames:"), "$1 ${2}ubclass: #$3 $4. $3 class instanceVariableNames:"},
	{form("(ROOT includesKey: #NAME) ifFalse: [ROOT defineNameSpace: #NAME private: false imports: 'private Smalltalk.*' category: ARGUMENT]"), ""},
	{form("(NAME asNameSpace localBindingFor: #NAME) isNil ifTrue: [TEXT]"), "$3"},
	// These only prepare the image's own loader.
	{form(chunks.SetInitials), ""},
	{form("{ITEMS} do: " + chunks.BracketOldMethods), ""},
	{form("{ITEMS} do: " + chunks.KeepSource), ""},
	{form(chunks.BracketOldMethods + " value: NAME"), ""},
}

var (
	inNameSpace = form("[:outer | Namespace current: NAME. [TEXT] ensure: [Namespace current: outer]] value: Namespace current")
	inPackage   = form("[:registry :work | registry isNil ifTrue: [work value] ifFalse: ['Store.Policies' asQualifiedReference value packagePolicy " +
		"forcePackage: (registry packageNamedOrCreate: ARGUMENT) while: work]] value: Store.Registry value: [TEXT]END")
	byNumber = form("(#(PARTS) inject: '' into: [:text :part | text, (part isString ifTrue: [part] ifFalse: [String with: (NAME value: part)])])")
	// No form can be found inside a harmless string. The others are hidden while forms are sought.
	harmless, hidden = lazy.Compile(`^[\pL\w .*\[\]]*$`), lazy.Compile(`'§(\d+)'`)
	stringOrNumber   = lazy.Compile(`'[^']*'|\d+`)
)

// asCode gives the declarations that an expression stands for, if it is nothing else, and otherwise the expression.
func (o Origin) asCode(dialect smalltalk.Dialect) (plain []Origin) {
	unchanged := []Origin{o}
	if o.Kind != syntax.Evaluate {
		return unchanged
	}
	parsed, err := syntax.ParseExpression(o.Text, dialect)
	if err != nil {
		return unchanged
	}
	var texts hiddenTexts
	var edits []syntax.Edit
	for _, literal := range parsed.Literals {
		if literal.Kind == syntax.String {
			edits = append(edits, syntax.Edit{Span: literal.Span, Text: texts.hide(literal.Value)})
		}
	}
	source := byNumber().ReplaceAllStringFunc(parsed.Apply(edits), func(match string) string {
		exact := texts.join(byNumber().FindStringSubmatch(match)[1], dialect.Traits())
		o.oddEnds = syntax.EndsOtherThan(dialect.Traits().LineEnd, exact)
		return texts.hide(text.WithLF(exact))
	})
	if match := repairForm().FindStringSubmatch(source); match != nil {
		o.repair = new(code.NewRepair(match[1], texts.value(match[3]), texts.value(match[4]), texts.value(match[5])))
		return []Origin{o}
	}
	for _, each := range plainForms {
		for each.exported().MatchString(source) {
			source = each.exported().ReplaceAllString(source, each.plain)
		}
	}
	if match := inNameSpace().FindStringSubmatch(source); match != nil {
		o.NameSpace, source = match[1], strings.Replace(source, match[0], match[2], 1)
	}
	if match := inPackage().FindStringSubmatch(source); match != nil {
		o.Package, source = texts.value(match[1]), strings.Replace(source, match[0], match[2], 1)
	}
	declarations, err := syntax.ReadStatements(hidden().ReplaceAllStringFunc(source, func(literal string) string { return syntax.Quote(texts.value(literal)) }), dialect)
	if err != nil || slices.ContainsFunc(declarations, func(d syntax.Declaration) bool { return d.Kind == syntax.Evaluate }) {
		return unchanged
	}
	for _, d := range declarations {
		d.Line, d.NameSpace, d.Package = o.Line, cmp.Or(d.NameSpace, o.NameSpace), cmp.Or(d.Package, o.Package)
		plain = append(plain, Origin{File: o.File, Declaration: d, oddEnds: o.oddEnds})
	}
	return plain
}

// hiddenTexts has the strings for which literals such as '§0' stand.
type hiddenTexts []string

func (h *hiddenTexts) hide(text string) (literal string) {
	if harmless().MatchString(text) {
		return syntax.Quote(text)
	}
	*h = append(*h, text)
	return fmt.Sprintf("'§%d'", len(*h)-1)
}

func (h hiddenTexts) value(literal string) string {
	if at, err := strconv.Atoi(strings.Trim(literal, "'§")); err == nil && hidden().MatchString(literal) && at < len(h) {
		return h[at]
	}
	return strings.Trim(literal, "'")
}

// join gives the string that the image would make of some strings and the codes of characters.
func (h hiddenTexts) join(parts string, image *smalltalk.Traits) string {
	var joined strings.Builder
	for _, part := range stringOrNumber().FindAllString(parts, -1) {
		if number, err := strconv.ParseInt(part, 10, 32); err != nil {
			joined.WriteString(strings.ReplaceAll(h.value(part), "\n", image.LineEnd))
		} else if image.Format == smalltalk.Brackets {
			joined.WriteByte(byte(number))
		} else {
			joined.WriteRune(rune(number))
		}
	}
	return joined.String()
}

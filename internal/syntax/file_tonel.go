package syntax

import (
	"cmp"
	"strings"

	"clibridge/internal/lazy"
)

// A Tonel file has a class's comment, its definition in STON, and its methods, each after its properties in STON.
var tonelStart = lazy.Compile(`\A\s*((?:"[^"]*")*)\s*(Class|Extension|Trait|Package)\s*\{`)

// The quotes of a comment have lines of their own.
var quoteLines = lazy.Compile(`\A[ \t]*\n|\n[ \t]*\z`)

func (r *fileReader) readTonel() error {
	start := tonelStart().FindStringSubmatchIndex(r.source)
	comment, kind := r.source[start[2]:start[3]], r.source[start[4]:start[5]]
	p := newParser(r.source, commonSyntax)
	p.advance(len(kind))
	line := r.lineAt(start[4])
	properties := p.readSTON()
	name := properties.text("name")
	switch {
	case p.err != nil:
		return p.err
	case kind == "Trait":
		return traitError(line, name)
	case kind == "Class":
		comment = strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(comment, `"`), `"`), `""`, `"`)
		class := listedClass{
			Name: name, Superclass: properties.text("superclass"), Type: properties.text("type"), Traits: properties.text("traits"),
			Category:          cmp.Or(properties.text("category"), strings.TrimSuffix(properties.text("package")+"-"+properties.text("tag"), "-")),
			InstanceVariables: properties["instVars"], ClassVariables: properties["classVars"], ClassInstanceVariables: properties["classInstVars"], Pools: properties["pools"],
		}
		r.packageName = cmp.Or(properties.text("package"), r.packageName)
		if err := r.addListedClass(class, line); err != nil {
			return err
		}
		r.add(Declaration{Kind: SetComment, Line: 1, Class: name, Text: quoteLines().ReplaceAllString(comment, "")})
	}
	for !p.atEnd() {
		r.readTonelMethod(p, kind == "Class")
	}
	return p.err
}

func (r *fileReader) readTonelMethod(p *parser, isDefinedHere bool) {
	d := Declaration{Kind: DefineMethod, Protocol: unclassified}
	if p.peek() == '{' {
		d.Protocol = cmp.Or(p.readSTON().text("category"), d.Protocol)
	}
	d.Line = r.lineAt(p.at)
	d.Class, _ = p.take(p.nameLength())
	if d.ClassSide = p.acceptWord("class") || p.acceptWord("classSide"); d.Class == "" || !p.accept(">>") {
		p.expected("a method, such as `Ledger >> total [ ... ]`")
		return
	}
	start := p.at
	if d.Name = p.signature().Selector; p.peek() != '[' {
		p.expected("the method's body, in brackets")
		return
	}
	signature := withoutTrailingBlanks(r.source[start:p.at])
	body := p.skipBrackets()
	d.Text = signature + withoutTrailingBlanks(r.source[body.Start:body.End])
	r.addListedMethod(d, isDefinedHere)
}

// stonMap has, for each key, the strings and symbols of its value.
type stonMap map[string][]string

func (m stonMap) text(key string) string { return strings.Join(m[key], " ") }

var (
	stonToken   = lazy.Compile(`\A\s*(?:#?'((?s:[^'\\]|\\.)*)'|#?([\pL\w./-]+)|([^\s']))`)
	stonEscapes = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\/`, `/`)
)

// readSTON reads a map. Its strings have escapes of their own, so it does not use the scanner.
func (p *parser) readSTON() stonMap {
	properties, rest, key := stonMap{}, p.rest(), ""
	for depth := 0; ; {
		token := stonToken().FindStringSubmatch(rest)
		if token == nil {
			p.failAt(p.at, "this brace is never closed")
			return properties
		}
		rest = rest[len(token[0]):]
		switch word, mark := stonEscapes.Replace(token[1]+token[2]), token[3]; {
		case mark == "{" || mark == "[":
			depth++
		case mark == "}" || mark == "]":
			if depth--; depth == 0 {
				p.advance(len(p.rest()) - len(rest))
				return properties
			}
		case mark == "," && depth == 1:
			key = ""
		case mark == "" && key == "":
			key = word
		case mark == "":
			properties[key] = append(properties[key], word)
		}
	}
}

package original

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Endless is an expression that never answers. Of others, the peer knows 3 + 4, a string literal with or without size, and
// classQuestion.
const Endless = "[true] whileTrue"

var escapes = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\r", `\n`, "\n", `\n`, "\t", `\t`)

func quote(text string) string { return `"` + escapes.Replace(text) + `"` }

func ok(data string) string { return `{"data":` + data + `,"status":"ok"}` }

func refuse(message string) string { return `{"message":` + quote(message) + `,"status":"error"}` }

func list(items []string) string { return "[" + strings.Join(items, ",") + "]" }

func sortedSelectors(class *Class, side string) []string {
	return slices.Sorted(maps.Keys(class.Methods[side]))
}

func quoteAll(texts []string) []string {
	for at, text := range texts {
		texts[at] = quote(text)
	}
	return texts
}

func decode(text string) string {
	decoded, _ := base64.RawStdEncoding.DecodeString(strings.Trim(text, "="))
	return string(decoded)
}

// find takes the class at the top level, else the first of that name in any name space, else the first that ends with it.
func (s *Server) find(name string) *Class {
	for _, matches := range []func(*Class) bool{
		func(class *Class) bool { return class.Name == name && class.NameSpace == "" },
		func(class *Class) bool { return class.Name == name },
		func(class *Class) bool { return strings.HasSuffix(class.Name, name) },
	} {
		if at := slices.IndexFunc(s.classes, matches); at >= 0 {
			return s.classes[at]
		}
	}
	return nil
}

// answer gives "" where the original closes the connection with no reply.
func (s *Server) answer(line string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, line)
	command, rest, _ := strings.Cut(line, " ")
	words := strings.Split(rest, " ")
	count := len(words)
	words = append(words, "", "", "")
	switch command = strings.ToUpper(command); command {
	case "PING":
		return ok(`"pong"`)
	case "NAMESPACES":
		return ""
	case "EVAL":
		return s.evaluate(rest)
	case "EVAL64":
		return s.evaluate(decode(rest))
	case "GLOBALS":
		return ok(`{"items":[{"name":"Rate","class":"Fraction","value":(1/3)}],"total":1,"offset":0,"limit":50}`)
	case "CLASSES", "SENDERS", "SEARCH", "IMPLEMENTORS":
		return ok(list(s.search(command, words[0])))
	case "CREATECLASS":
		name := regexp.MustCompile(`"name":"([^"]*)"`).FindStringSubmatch(decode(rest))[1]
		if s.find(name) != nil {
			return refuse("Class already exists: " + name)
		}
		s.classes = append(s.classes, NewClass(name, nil, nil))
		return ok(`{"created":true,"name":` + quote(name) + `}`)
	case "CLASS", "METHODS", "SOURCE", "MESSAGES", "FULLSOURCE", "HIERARCHY", "EDIT", "UNDO", "DELETE", "COMMENT":
		class := s.find(words[0])
		if class == nil {
			return refuse("Class not found: " + words[0])
		}
		return cmp.Or(read(command, class, words, count), s.write(command, class, words))
	}
	return refuse("Unknown command: " + command)
}

var stringLiteral = regexp.MustCompile(`(?s)^'(.*)'( size)?$`)

// classQuestion is what the connector evaluates before it deletes a class.
var classQuestion = regexp.MustCompile(`each name asString = '(\w+)'.* isVariable with: class environment ~~ Smalltalk with: `)

func (s *Server) evaluate(expression string) string {
	if asked := classQuestion.FindStringSubmatch(expression); asked != nil && s.find(asked[1]) != nil {
		class := s.find(asked[1])
		return ok(fmt.Sprintf(`{"result":"#(%t %t false)","class":"Array"}`, class.Indexed, class.NameSpace != ""))
	}
	switch literal := stringLiteral.FindStringSubmatch(expression); {
	case expression == "3 + 4":
		return ok(`{"result":"7","class":"SmallInteger"}`)
	case literal == nil:
		return refuse("Evaluation error: Message not understood")
	case literal[2] != "":
		return ok(fmt.Sprintf(`{"result":"%d","class":"SmallInteger"}`, len(literal[1])))
	}
	return ok(`{"result":` + quote(expression) + `,"class":"ByteString"}`)
}

func (s *Server) search(command, word string) []string {
	var found []string
	for _, class := range s.classes {
		if command == "CLASSES" && (word == "*" || strings.Contains(strings.ToLower(class.Name), strings.ToLower(word))) {
			found = append(found, quote(class.Name))
		}
		if command == "SEARCH" && strings.Contains(strings.ToLower(class.Name), strings.ToLower(word)) {
			found = append(found, `{"name":`+quote(class.Name)+`,"type":"class"}`)
		}
		for _, selector := range sortedSelectors(class, "instance") {
			switch {
			case command == "IMPLEMENTORS" && selector == word:
				found = append(found, `{"class":`+quote(class.Name)+`,"side":"instance"}`)
			case len(found) >= 100:
			case command == "SEARCH" && strings.Contains(selector, word), command == "SENDERS" && strings.Contains(class.Methods["instance"][selector], " "+word):
				found = append(found, `{"type":"method","class":`+quote(class.Name)+`,"selector":`+quote(selector)+`}`)
			}
		}
	}
	return found
}

func read(command string, class *Class, words []string, count int) string {
	switch command {
	case "CLASS":
		return ok(fmt.Sprintf(`{"name":%s,"superclass":%s,"instanceVariables":[],"classVariables":[],"category":"Bank","comment":%s}`,
			quote(class.Name), quote(class.Superclass), quote(class.Comment)))
	case "HIERARCHY":
		return ok(`{"class":` + quote(class.Name) + `,"superclasses":["Object"],"subclasses":[]}`)
	case "METHODS":
		return ok(list(quoteAll(sortedSelectors(class, cmp.Or(words[1], "instance")))))
	case "FULLSOURCE":
		return ok(quote(fullSource(class)))
	case "SOURCE", "MESSAGES":
		selector := strings.Join(words[1:count], " ")
		source, exists := class.Methods["instance"][selector]
		if !exists {
			source, exists = class.Methods["class"][selector]
		}
		switch {
		case !exists:
			return refuse("Method not found: " + selector)
		case command == "SOURCE":
			return ok(quote(cmp.Or(source, "(source not available)")))
		}
		return ok(`{"class":` + quote(class.Name) + `,"selector":` + quote(selector) + `,"messages":[],"literals":[]}`)
	}
	return ""
}

func fullSource(class *Class) string {
	text := "\"== " + class.Name + " ==\"\r\rSuperclass: " + class.Superclass + "\r\r"
	for _, side := range [][3]string{{"instance", "Instance", ""}, {"class", "Class", " class"}} {
		text += "\"== " + side[1] + " Methods ==\"\r\r"
		for _, selector := range sortedSelectors(class, side[0]) {
			if source := class.Methods[side[0]][selector]; source != "" {
				text += "--- " + class.Name + side[2] + " >> " + selector + " ---\r" + source + "\r\r"
			}
		}
	}
	return text
}

// write does nothing for a command that only reads.
func (s *Server) write(command string, class *Class, words []string) string {
	selector, methods := words[1], class.Methods[cmp.Or(words[2], "instance")]
	undoKey := class.Name + " " + selector + " " + words[2]
	switch {
	case command == "EDIT":
		if old := methods[selector]; old != "" {
			s.undo[undoKey] = old
		}
		source := decode(words[3])
		if !strings.Contains(selector, ":") {
			selector = strings.Fields(source)[0] // The compiler goes by the source.
		}
		methods[selector] = source
	case command == "UNDO" && s.undo[undoKey] == "":
		return refuse("No previous version for " + undoKey)
	case command == "UNDO":
		methods[selector], s.undo[undoKey] = s.undo[undoKey], ""
	case command == "DELETE" && selector == "" && slices.ContainsFunc(s.classes, func(other *Class) bool { return other.Superclass == class.Name }):
		return refuse("Cannot delete class with subclasses: " + class.Name)
	case command == "DELETE" && selector == "":
		s.classes = slices.DeleteFunc(s.classes, func(other *Class) bool { return other == class })
	case command == "DELETE":
		delete(methods, selector)
	case command == "COMMENT" && words[1] != "":
		class.Comment = decode(words[1])
	}
	return ok(`{"class":` + quote(class.Name) + `}`)
}

package integration

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// bankArguments are those of a tool, or of one change of a set.
type bankArguments map[string]any

func (a bankArguments) String() string { return string(must(json.Marshal(map[string]any(a)))) }

// bankClasses is what the last audit found. A rename only changes the digits in a name, so its letters, the stem, find it.
type bankClasses struct {
	text string
	all  []bankClass
}

type bankClass struct {
	name, superclass string
	variables        map[string][]string // by kind
	selectors        []string
}

var bankVariableKinds = []string{"instance", "class", "class_instance"}

func parseBankClasses(text string) bankClasses {
	classes := bankClasses{text: text}
	for line := range strings.SplitSeq(text, ";") {
		fields := strings.Split(line, ",")
		class := bankClass{name: fields[0], superclass: fields[1], variables: map[string][]string{}, selectors: strings.Fields(fields[5])}
		for at, kind := range bankVariableKinds {
			class.variables[kind] = strings.Fields(fields[2+at])
		}
		classes.all = append(classes.all, class)
	}
	return classes
}

var digits = regexp.MustCompile(`\d+`)

func stemOf(name string) string { return digits.ReplaceAllString(name, "") }

// withStem gives the name that has the stem, or "".
func withStem(names []string, stem string) string {
	if at := slices.IndexFunc(names, func(name string) bool { return stemOf(name) == stem }); at >= 0 {
		return names[at]
	}
	return ""
}

// class gives a class without a name if there is none.
func (b *runningBank) class(stem string) bankClass {
	if at := slices.IndexFunc(b.classes.all, func(class bankClass) bool { return stemOf(class.name) == stem }); at >= 0 {
		return b.classes.all[at]
	}
	return bankClass{}
}

func (b *runningBank) anyClass() bankClass { return pick(b.random, b.classes.all) }

func (b *runningBank) anyMethod() (class, selector string) {
	for {
		if class := b.anyClass(); len(class.selectors) > 0 {
			return class.name, pick(b.random, class.selectors)
		}
	}
}

// variable finds a variable in any class. Its name is "" if there is none.
func (b *runningBank) variable(stem string) (class bankClass, kind, name string) {
	for _, class := range b.classes.all {
		for _, kind := range bankVariableKinds {
			if name := withStem(class.variables[kind], stem); name != "" {
				return class, kind, name
			}
		}
	}
	return bankClass{}, "", ""
}

// method finds a method in any class. Its selector is "" if there is none.
func (b *runningBank) method(stem string) (class bankClass, selector string) {
	for _, class := range b.classes.all {
		if selector := withStem(class.selectors, stem); selector != "" {
			return class, selector
		}
	}
	return bankClass{}, ""
}

var placeholder = regexp.MustCompile(`<[\w:]+>`)

// spell puts the present name in place of each <stem>.
func (b *runningBank) spell(source string) string {
	return placeholder.ReplaceAllStringFunc(source, func(marked string) string {
		stem := strings.Trim(marked, "<>")
		_, _, variable := b.variable(stem)
		_, selector := b.method(stem)
		return variable + selector + b.class(stem).name
	})
}

// fresh gives a name with the same stem that has never been used.
func (b *runningBank) fresh(name string) string {
	b.made++
	first, rest, isKeyword := strings.Cut(stemOf(name), ":")
	if isKeyword {
		return fmt.Sprint(first, b.made, ":", rest)
	}
	return fmt.Sprint(first, b.made)
}

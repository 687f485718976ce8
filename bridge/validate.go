package bridge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
)

const maxName = 1024

func isQualifiedName(name string) bool {
	return !slices.ContainsFunc(strings.Split(name, "."), func(part string) bool { return !syntax.IsIdentifier(part) })
}

func checkName(kind string, isValid func(string) bool, name, example string) error {
	switch {
	case name == "":
		return badRequest(fmt.Sprintf("the %s is empty", kind))
	case len(name) > maxName:
		return badRequest(fmt.Sprintf("the %s is over the limit of %d bytes", kind, maxName))
	case !isValid(name):
		return badRequest(fmt.Sprintf("%q is not a %s, such as %s", name, kind, example))
	}
	return nil
}

func checkClass(name string) error {
	if class, isMeta := strings.CutSuffix(name, " class"); isMeta && isQualifiedName(class) {
		return badRequest(fmt.Sprintf("%q is not a class name: give %s, with class as the side", name, class))
	}
	return checkName("class name", isQualifiedName, name, "Ledger or Bank.Ledger")
}

func checkSelector(selector string) error {
	return checkName("selector", syntax.IsSelector, selector, "size, at:put: or +")
}

func checkSide(side code.Side) error {
	if side != "" && side != code.InstanceSide && side != code.ClassSide {
		return badRequest(fmt.Sprintf("the side is \"instance\" or \"class\", not %.40q", side))
	}
	return nil
}

func checkMethod(ref code.MethodRef) error {
	return cmp.Or(checkClass(ref.Class), checkSelector(ref.Selector), checkSide(ref.Side))
}

func checkEach(names []string, check func(string) error) error {
	for _, name := range names {
		if err := check(name); err != nil {
			return err
		}
	}
	return nil
}

func checkVariable(name string) error {
	return checkName("variable name", syntax.IsIdentifier, name, "balance")
}

func checkText(kind, text string) error {
	if !utf8.ValidString(text) {
		return badRequest(fmt.Sprintf("the %s is not valid UTF-8", kind))
	}
	return nil
}

func checkCode(kind, text string) error {
	if strings.TrimSpace(text) == "" {
		return badRequest(fmt.Sprintf("the %s is empty", kind))
	}
	return checkText(kind, text)
}

// checkLabel allows one short line, which may be empty.
func checkLabel(kind, text string) error {
	if len(text) > maxName || strings.ContainsFunc(text, unicode.IsControl) {
		return badRequest(fmt.Sprintf("the %s must be one line of at most %d bytes", kind, maxName))
	}
	return checkText(kind, text)
}

func checkTests(names []string) error {
	return checkEach(names, func(test string) error { return cmp.Or(checkCode("test", test), checkLabel("test", test)) })
}

func checkPattern(pattern string) error {
	if strings.ContainsFunc(pattern, unicode.IsSpace) {
		return badRequest(fmt.Sprintf("the pattern %.80q has white space, which no name has", pattern))
	}
	return checkLabel("pattern", pattern)
}

func checkPage(page Page) error {
	if page.Limit < 0 || page.Offset < 0 {
		return badRequest("limit and offset cannot be negative")
	}
	return nil
}

func checkDefinition(class code.Class) error {
	err := cmp.Or(
		checkClass(class.Name),
		checkClass(cmp.Or(class.Superclass, "Object")),
		checkEach(class.InstanceVariables, checkVariable),
		checkEach(class.ClassVariables, checkVariable),
		checkEach(class.ClassInstanceVariables, checkVariable),
		checkLabel("category", class.Category),
		checkLabel("package", class.Package),
		checkText("comment", class.Comment),
	)
	for _, method := range class.Methods {
		err = cmp.Or(err, checkSelector(method.Selector), checkSide(method.Side), checkCode("source", method.Source))
	}
	return err
}

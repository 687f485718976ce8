package original

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

func methodOf(class *code.Class, side code.Side, selector string) *code.Method {
	if class == nil {
		return nil
	}
	at := slices.IndexFunc(class.Methods, func(m code.Method) bool { return m.Side == side && m.Selector == selector })
	if at < 0 {
		return nil
	}
	return &class.Methods[at]
}

// readClass guards every command that names a class. The server takes an unknown name for any that ends with it, and
// a name that several classes have for whichever it meets first.
func (s *Server) readClass(ctx context.Context, name string) (*code.Class, error) {
	if name == "" || strings.ContainsAny(name, " \r\n") {
		return nil, &wire.Error{Code: wire.BadRequest, Message: fmt.Sprintf("%q is not a class name", name)}
	}
	short := code.ShortName(name)
	var class code.Class
	var similar []string
	if err := s.together(into(ctx, s, &class, "CLASS", name), into(ctx, s, &similar, "CLASSES", short)); err != nil {
		if wire.CodeOf(err) == wire.NotFound && short != name && slices.Contains(similar, short) {
			return nil, &wire.Error{
				Code:    wire.NotFound,
				Message: "Class not found: " + name + " (the original CLI Bridge server knows short names only)", Hint: "did you mean " + short + "?",
			}
		}
		return nil, err
	}
	namesakes := len(slices.DeleteFunc(similar, func(other string) bool { return other != name }))
	switch {
	case class.Name != short:
		return nil, &wire.Error{Code: wire.NotFound, Message: "Class not found: " + name, Hint: "did you mean " + class.Name + "?"}
	case namesakes > 1:
		return nil, &wire.Error{
			Code:    wire.Ambiguous,
			Message: fmt.Sprintf("%s is ambiguous: %d classes have that name, and the original CLI Bridge server cannot tell them apart", name, namesakes),
			Hint:    wire.UpgradeHint,
		}
	}
	class.FullName = name
	return &class, nil
}

func (s *Server) checkName(ctx context.Context, name string) func() error {
	return func() error {
		_, err := s.readClass(ctx, name)
		return err
	}
}

func (s *Server) class(ctx context.Context, args arguments) (*wire.Reply, error) {
	if !args.WithMethods {
		return answer(s.readClass(ctx, args.Class))
	}
	return answer(s.readWholeClass(ctx, args.Class))
}

// untold are the parts of a class that CLASS leaves out and CREATECLASS could not bring back, each with its test.
var untold = [][2]string{
	{"it is indexed", "class isVariable"},
	{"it is in a name space", "class environment ~~ Smalltalk"},
	{"it has class-instance variables", "class class instVarNames isEmpty not"},
}

// whyInexact is asked only before a change that may delete the class. It evaluates a fixed expression that changes
// nothing; where that is not allowed or fails, the class's superclass is all that can be checked.
func (s *Server) whyInexact(ctx context.Context, class *code.Class) (string, error) {
	var reasons []string
	switch _, err := s.readClass(ctx, class.Superclass); wire.CodeOf(err) {
	case wire.Ambiguous:
		reasons = append(reasons, "its superclass shares the name "+class.Superclass+" with another class")
	case wire.NotFound:
		reasons = append(reasons, "its superclass "+class.Superclass+" cannot be named")
	default:
		if err != nil {
			return "", err
		}
	}
	probe := "| class | class := Smalltalk allClasses detect: [:each | each name asString = '" + strings.ReplaceAll(class.Name, "'", "''") + "']. Array"
	for _, part := range untold {
		probe += " with: " + part[1]
	}
	found, _ := wire.Data[struct{ Result string }](s.eval(ctx, arguments{Expression: probe}))
	if answers := strings.Fields(strings.Trim(found.Result, "#( )")); len(answers) == len(untold) {
		for at, part := range untold {
			if answers[at] == "true" {
				reasons = append(reasons, part[0])
			}
		}
	}
	if len(reasons) == 0 {
		return "", nil
	}
	return strings.Join(reasons, ", ") + ", which the original CLI Bridge server cannot make again", nil
}

// readWholeClass takes the methods out of FULLSOURCE, the only command that reaches all of the class side.
func (s *Server) readWholeClass(ctx context.Context, name string) (*code.Class, error) {
	class, err := s.readClass(ctx, name)
	if err != nil {
		return nil, err
	}
	var text string
	var instanceSelectors, classSelectors []string
	err = s.together(
		into(ctx, s, &text, "FULLSOURCE", name),
		into(ctx, s, &instanceSelectors, "METHODS", name, "instance"),
		into(ctx, s, &classSelectors, "METHODS", name, "class"),
	)
	if err != nil {
		return nil, err
	}
	instanceText, classText, _ := strings.Cut(text, "\n\"== Class Methods ==\"\n")
	class.Methods = slices.Concat(
		splitMethods(instanceText+"\n", class, code.InstanceSide, instanceSelectors),
		splitMethods(classText, class, code.ClassSide, classSelectors),
	)
	return class, nil
}

// splitMethods finds each selector's heading in turn. A method with no source has none.
func splitMethods(text string, class *code.Class, side code.Side, selectors []string) []code.Method {
	owner := class.Name
	if side == code.ClassSide {
		owner += " class"
	}
	methods := make([]code.Method, len(selectors))
	var open *code.Method
	for i, selector := range selectors {
		methods[i] = code.Method{MethodRef: code.MethodRef{Class: class.FullName, Side: side, Selector: selector}, FullName: class.FullName}
		before, after, found := strings.Cut(text, "\n--- "+owner+" >> "+selector+" ---\n")
		if !found {
			continue
		}
		if open != nil {
			open.Source = strings.TrimSuffix(before, "\n")
		}
		open, text = &methods[i], after
	}
	if open != nil {
		open.Source = strings.TrimSuffix(text, "\n\n")
	}
	return methods
}

// sources reads class by class.
func (s *Server) sources(ctx context.Context, args arguments) (*wire.Reply, error) {
	read := map[string]*code.Class{}
	names := slices.Clone(args.Classes)
	for _, wanted := range args.Methods {
		names = append(names, wanted.Class)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		class, err := s.readWholeClass(ctx, name)
		if err != nil && wire.CodeOf(err) != wire.NotFound {
			return nil, err
		}
		read[name] = class
	}
	var sources struct {
		Methods []*code.Method `json:"methods"`
		Classes []*code.Class  `json:"classes"`
	}
	for _, wanted := range args.Methods {
		sources.Methods = append(sources.Methods, methodOf(read[wanted.Class], wanted.Side, wanted.Selector))
	}
	for _, name := range args.Classes {
		sources.Classes = append(sources.Classes, read[name])
	}
	return answer(sources, nil)
}

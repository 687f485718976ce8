// Package filein works out the change set that loading some files comes to.
package filein

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/smalltalk"
)

// Image is what a plan needs to read.
type Image interface {
	LookUp(ctx context.Context, names []string) ([]code.Class, error)
	States(ctx context.Context, queries []code.StateQuery) ([]code.Found, error)
}

// File is a file that has been read, with the name by which errors call it.
type File struct {
	Name string
	*syntax.File
}

// Origin is a declaration with its file.
type Origin struct {
	File File
	syntax.Declaration
	// oddEnds, if set, stands for the file's, by the lines of the declaration's text.
	oddEnds map[int]string
}

// At gives the place of a line of the declaration's text, as name:line.
func (o Origin) At(line int) string { return fmt.Sprintf("%s:%d", o.File.Name, o.FileLine(line)) }

func (o Origin) refuse(code bridge.Code, format string, values ...any) error {
	return &bridge.Error{Code: code, Message: o.At(1) + ": " + fmt.Sprintf(format, values...)}
}

// Plan is what loading some files comes to. It leaves out what the image has already.
type Plan struct {
	// changes has neither state for a class that is removed.
	changes []code.Change
	// Origins has the origin of each step.
	Origins []Origin
	// Expressions are to run after the steps, in this order.
	Expressions []Origin
	// Imports are steps that are to follow an expression, by its index, because they need a pool that it makes.
	Imports map[int][]bridge.Step
	// Skipped names the initializers that do not run, because their class or variable is not new.
	Skipped []string
	// Unchanged counts the methods that the image has as the files have them.
	Unchanged int
	// Losses say what would be lost, or might be. They need force.
	Losses []string
	// Notes say which parts of the files are left out.
	Notes []string

	dialect smalltalk.Dialect
	image   *smalltalk.Traits
}

// Options say how files are loaded.
type Options struct {
	// Force allows the loss of variables, and names that nothing declares.
	Force bool
	// Encoding is that of the files that have no byte order mark.
	Encoding string
	// Initialize also runs the initializers of classes and variables that the image has already.
	Initialize bool
	// EvaluateInitializers is for a server whose change sets cannot run them.
	EvaluateInitializers bool
}

// planner folds the declarations into the last state of each class and method, so a file's detours cost nothing.
type planner struct {
	Plan
	Options
	// classes are listed by short name, and named also in the order in which the files first name them.
	classes map[string][]*class
	named   []*class
	methods map[methodKey]*method
	order   []*method
	// actions are the expressions and the initializers, in the order of the files.
	actions []action
}

// New plans the loading of files, as one. Their order matters only where they contradict each other.
func New(ctx context.Context, image Image, dialect smalltalk.Dialect, sources []Source, options Options) (*Plan, error) {
	p := &planner{Plan: Plan{Imports: map[int][]bridge.Step{}, dialect: dialect, image: dialect.Traits()}, Options: options, classes: map[string][]*class{}, methods: map[methodKey]*method{}}
	var declarations []Origin
	for _, source := range sources {
		file, err := source.parse(dialect, options.Encoding)
		if err != nil {
			return nil, err
		}
		for _, note := range file.Notes {
			p.Notes = append(p.Notes, file.Name+", "+note)
		}
		for _, d := range file.Declarations {
			declarations = append(declarations, Origin{File: file, Declaration: d}.asCode(dialect)...)
		}
	}
	if len(declarations) == 0 {
		return nil, &bridge.Error{Code: bridge.CodeBadRequest, Message: "there is no code in " + (&Sources{Files: sources}).Label()}
	}
	names := map[string]bool{}
	for at, d := range declarations {
		if !p.image.HasPackages {
			declarations[at].Package = ""
		}
		names[code.ShortName(d.Class)], names[code.ShortName(d.Definition.Superclass)] = true, true
		if d.Kind == syntax.RenameClass {
			names[d.Text] = true
		}
		for _, statement := range statementsOf(d.Declaration, dialect) {
			names[code.ShortName(statement.Class)] = true
		}
	}
	maps.DeleteFunc(names, func(name string, _ bool) bool { return !syntax.IsIdentifier(name) })
	present, err := image.LookUp(ctx, slices.Sorted(maps.Keys(names)))
	if err != nil {
		return nil, err
	}
	for _, definition := range present {
		p.register(&class{original: &definition, before: &definition, now: *definition.Definition()})
	}
	parts := inParts(declarations)
	for at, part := range parts {
		for _, pass := range []func(Origin) error{p.introduce, p.fold} {
			for _, d := range part {
				if err := pass(d); err != nil {
					return nil, err
				}
			}
		}
		if at < len(parts)-1 {
			p.finishPart()
		}
	}
	initializers := p.planExpressions()
	p.planClasses()
	p.planComments()
	if err := p.planMethods(ctx, image); err != nil {
		return nil, err
	}
	p.planRemovals(true)
	for _, each := range initializers {
		p.add(each.Origin, each.step())
	}
	return &p.Plan, nil
}

func (p *planner) add(origin Origin, change code.Change) {
	p.changes, p.Origins = append(p.changes, change), append(p.Origins, origin)
}

// Steps gives the change set.
func (p *Plan) Steps() []bridge.Step {
	steps := make([]bridge.Step, len(p.changes))
	for at, change := range p.changes {
		if steps[at] = bridge.ExactStep(change); change.Kind == code.KindClass && change.After == nil {
			steps[at] = bridge.DeleteClassStep(change.Class)
		}
	}
	return steps
}

func (p *planner) fold(d Origin) error {
	if d.Kind == syntax.Evaluate {
		p.actions = append(p.actions, action{Origin: d})
		return nil
	}
	target, err := p.targetOf(d)
	if target == nil {
		return p.foldWithoutClass(d, err)
	}
	switch d.Kind {
	case syntax.DefineClass:
		return p.define(target, d)
	case syntax.DefineShared:
		if target.now.ClassVariables = merged(target.now.ClassVariables, syntax.Names{List: []string{d.Name}}); !d.IsPlain {
			p.actions = append(p.actions, action{Origin: d, class: target})
		}
	case syntax.Initialize:
		p.actions = append(p.actions, action{Origin: d, class: target})
	case syntax.SetComment:
		target.comment = &d
	case syntax.RemoveClass:
		target.removal = &d
	case syntax.DefineMethod, syntax.Classify, syntax.RemoveMethod:
		p.foldMethod(target, d)
	}
	return nil
}

// foldWithoutClass passes over the removal of what is not there, as the loaders do.
func (p *planner) foldWithoutClass(d Origin, err error) error {
	switch {
	case bridge.CodeOf(err) != bridge.CodeNotFound:
		return err
	case d.Kind == syntax.DefineShared && p.image.HasBindings: // It is a name space's.
		p.actions = append(p.actions, action{Origin: d})
	case d.Kind != syntax.RemoveClass && d.Kind != syntax.RemoveMethod && d.Kind != syntax.RenameClass:
		return err
	}
	return nil
}

const setsVariables, loadsFile = "sets the variables of a class", "loads another file"

// risks has the keywords with which an expression could take variables from a class, unseen and for good.
var risks = map[string]string{
	"instanceVariableNames:": setsVariables, "classVariableNames:": setsVariables, "removeInstVarName:": setsVariables,
	"removeClassVarName:": setsVariables, "fileIn": loadsFile, "fileIn:": loadsFile,
}

func (p *planner) addExpression(d Origin) {
	if parsed, err := syntax.ParseExpression(d.Text, p.dialect); err == nil {
		for _, send := range parsed.Sends {
			keywords := syntax.Keywords(send.Selector)
			if at := slices.IndexFunc(keywords, func(keyword string) bool { return risks[keyword] != "" }); at >= 0 {
				line, _ := syntax.LineAt(d.Text, send.Parts[0].Start)
				p.Losses = append(p.Losses, fmt.Sprintf("%s: this expression %s, which cannot be checked or reverted", d.At(line), risks[keywords[at]]))
			}
		}
	}
	p.Expressions = append(p.Expressions, d)
}

// ExpressionsText gives all the expressions, each after a comment with its place.
func (p *Plan) ExpressionsText() string {
	var texts []string
	for _, expression := range p.Expressions {
		texts = append(texts, fmt.Sprintf("%q\n%s", expression.At(1), strings.TrimSpace(expression.Text)))
	}
	return strings.Join(texts, "\n\n")
}

// Evaluation gives what the image has to evaluate for one of the expressions.
func (p *Plan) Evaluation(o Origin) string {
	if p.image.InNameSpace == "" || code.Path(o.NameSpace) == "" {
		return o.Text
	}
	return fmt.Sprintf(p.image.InNameSpace, syntax.Quote(o.Text), syntax.Quote(code.Path(o.NameSpace)))
}

// textState gives the state for a source or a comment. Line ends that the file has on purpose are kept after the
// lines for which keepsEnd is true.
func textState(d Origin, keepsEnd func(line int) bool) *code.State {
	var exact []string
	if !utf8.ValidString(d.Text) { // An export gives by number the bytes of an image whose strings are bytes.
		d.Text, _ = charmap.ISO8859_1.NewDecoder().String(d.Text)
		exact = append(exact, "latin1")
	}
	for _, kind := range [][2]string{{"crlf", "\r\n"}, {"cr", "\r"}, {"lf", "\n"}} {
		var lines []string
		for line := range strings.Count(d.Text, "\n") {
			if cmp.Or(d.oddEnds[line+1], d.File.OddEnds[d.FileLine(line+2)-1]) == kind[1] && keepsEnd(line+1) {
				lines = append(lines, fmt.Sprint(line+1))
			}
		}
		if len(lines) > 0 {
			exact = append(exact, kind[0]+"="+strings.Join(lines, ","))
		}
	}
	return &code.State{Text: d.Text, Exact: strings.Join(exact, " ")}
}

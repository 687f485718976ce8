// Package filein works out the change set that loading some files comes to.
package filein

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/internal/wire"
	"clibridge/smalltalk"
)

// Image is what a plan needs to read.
type Image interface {
	LookUp(ctx context.Context, names []string) ([]code.Class, error)
	Bindings(ctx context.Context, owners []string) ([]code.Binding, error)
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
	// repair is set for the expression with which an export spells out a repair.
	repair *code.Change
}

// At gives the place of a line of the declaration's text, as name:line.
func (o Origin) At(line int) string {
	if o.Line == 0 { // A sync removes what no file has.
		return o.File.Name
	}
	return fmt.Sprintf("%s:%d", o.File.Name, o.FileLine(line))
}

func (o Origin) refuse(code, format string, values ...any) error {
	return &wire.Error{Code: code, Message: o.At(1) + ": " + fmt.Sprintf(format, values...)}
}

// Plan is what loading some files comes to. It leaves out what the image has already.
type Plan struct {
	// Changes has neither state for a class that is removed.
	Changes []code.Change
	// Origins has the origin of each change.
	Origins []Origin
	// Expressions are to run after the steps, in this order.
	Expressions []Origin
	// Imports has the classes that get their Shape after an expression, by its index, because they need a pool that it makes.
	Imports map[int][]code.Class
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
	// Force allows names that nothing declares.
	Force bool
	// Encoding is that of the files that have no byte order mark.
	Encoding string
	// Sync, if set, is the package that is to become equal to the files.
	Sync string
	// Present is what the image has of that package.
	Present code.Contents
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
	// inImage lists the image's classes by the short names that they have there.
	inImage map[string][]*class
	methods map[methodKey]*method
	order   []*method
	// bindings are the image's, by path. The files define the nameSpaces, and the globals in name spaces.
	bindings            map[string]code.Binding
	nameSpaces, globals map[string]bool
	// actions are the expressions and the initializers, in the order of the files.
	actions []action
	// repaired has the methods as the steps before the last repair leave them. It is nil until there is a repair.
	repaired map[methodKey]*code.State
}

// New plans the loading of files, as one. Their order matters only where they contradict each other.
func New(ctx context.Context, image Image, dialect smalltalk.Dialect, sources *Sources, options Options) (*Plan, error) {
	p := &planner{
		Plan:    Plan{Imports: map[int][]code.Class{}, Notes: sources.notes(), dialect: dialect, image: dialect.Traits()},
		Options: options, classes: map[string][]*class{}, inImage: map[string][]*class{}, methods: map[methodKey]*method{},
		bindings: map[string]code.Binding{}, nameSpaces: map[string]bool{}, globals: map[string]bool{},
	}
	declarations, err := p.read(sources)
	if err != nil {
		return nil, err
	}
	if err := p.lookUp(ctx, image, declarations, p.Present); err != nil {
		return nil, err
	}
	if err := cmp.Or(p.checkRenames(declarations), p.checkDuplicates(declarations)); err != nil {
		return nil, err
	}
	if err := p.lookUpBindings(ctx, image, declarations); err != nil {
		return nil, err
	}
	if declarations, err = p.planRepairs(ctx, image, declarations); err != nil {
		return nil, err
	}
	if err := p.foldAll(declarations); err != nil {
		return nil, err
	}
	if p.Sync != "" {
		if err := p.planSync(ctx, image, sources); err != nil {
			return nil, err
		}
		p.checkSubfolders(sources)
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

func (p *planner) read(sources *Sources) (declarations []Origin, _ error) {
	for _, source := range sources.Files {
		file, err := source.parse(p.dialect, p.Encoding)
		if err != nil {
			return nil, err
		}
		for _, note := range file.Notes {
			p.Notes = append(p.Notes, file.Name+", "+note)
		}
		for _, d := range file.Declarations {
			declarations = append(declarations, Origin{File: file, Declaration: d}.asCode(p.dialect)...)
		}
	}
	if len(declarations) == 0 {
		return nil, &wire.Error{Code: wire.BadRequest, Message: "there is no code in " + sources.Label()}
	}
	for at := range declarations {
		if d := &declarations[at]; !p.image.HasPackages {
			if category := d.Definition.Category; category != nil && *category == "" { // Here a category is the package.
				d.Definition.Category = new(d.Package)
			}
			d.Package = ""
		}
	}
	return declarations, nil
}

// lookUp reads every class that the files may mean, and those of a package that is synced.
func (p *planner) lookUp(ctx context.Context, image Image, declarations []Origin, contents code.Contents) error {
	var names []string
	for _, d := range declarations {
		if names = append(names, d.Class, d.Definition.Superclass); d.Kind == syntax.RenameClass {
			names = append(names, d.Text)
		}
		for _, statement := range statementsOf(d.Declaration, p.dialect) {
			names = append(names, statement.Class)
		}
	}
	for _, class := range contents.Classes {
		names = append(names, class.FullName)
	}
	for _, method := range contents.Extensions {
		names = append(names, method.FullName)
	}
	for at, name := range names {
		names[at] = code.ShortName(name)
	}
	names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return !syntax.IsIdentifier(name) })
	present, err := image.LookUp(ctx, names)
	for _, definition := range present {
		c, name := &class{original: &definition, before: &definition, now: *definition.Definition()}, code.ShortName(definition.FullName)
		p.register(c)
		p.inImage[name] = append(p.inImage[name], c)
	}
	return err
}

func (p *planner) foldAll(declarations []Origin) error {
	for at, part := range inParts(declarations) {
		if at > 0 {
			p.finishPart()
		}
		for _, pass := range []func(Origin) error{p.introduce, p.fold} {
			for _, d := range part {
				if err := pass(d); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (p *planner) add(origin Origin, change code.Change) {
	p.Changes, p.Origins = append(p.Changes, change), append(p.Origins, origin)
}

func (p *planner) fold(d Origin) error {
	if d.Kind == syntax.Evaluate {
		p.actions = append(p.actions, action{Origin: d})
		return nil
	}
	if d.Kind == syntax.DefineNameSpace {
		p.defineUnlessSame(d)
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
		p.defineClassVariable(target, d)
	case syntax.RemoveShared:
		target.now.ClassVariables = slices.DeleteFunc(slices.Clone(target.now.ClassVariables), func(name string) bool { return name == d.Name })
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
	case wire.CodeOf(err) != wire.NotFound:
		return err
	case d.Kind == syntax.DefineShared && p.isNameSpace(d.Class):
		return p.defineGlobal(d)
	case d.Kind == syntax.SetComment && p.nameSpaces[code.Path(d.Class)], d.Kind == syntax.RemoveShared:
		if d.Kind == syntax.SetComment {
			d.Text = d.Class + " comment: " + syntax.Quote(d.Text)
		}
		if p.image.HasBindings {
			p.actions = append(p.actions, action{Origin: d})
		}
	case d.Kind != syntax.RemoveClass && d.Kind != syntax.RemoveMethod && d.Kind != syntax.RenameClass:
		return err
	}
	return nil
}

const setsVariables, loadsFile = "sets the variables of a class", "loads another file"

// risks has the keywords with which an expression could take variables from a class, unseen and for good.
var risks = map[string]string{
	"instanceVariableNames:": setsVariables, "classVariableNames:": setsVariables, "removeInstVarName:": setsVariables,
	"removeClassVarName:": setsVariables, "relocateTo:": "moves a class or a variable", "fileIn": loadsFile, "fileIn:": loadsFile,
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

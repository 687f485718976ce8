package filein

import (
	"fmt"
	"slices"
	"strings"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/smalltalk"
)

// An initializer would overwrite live values, so it runs only where its class or variable is new. It is a step of the
// change set, and so goes wherever the journal's entry goes. One that follows an expression may depend on that: the set
// then only records it, and it runs as an expression in its place.

// action is an expression or, if it has a class, an initializer: of the variable Name, or else of the class.
type action struct {
	Origin
	class *class
	// global is the path of the name space's variable that an expression initializes.
	global string
	// isInside marks an initializer that stays among the statements of an expression.
	isInside, isDeferred bool
	// isIndependent marks an expression on which no initializer can depend.
	isIndependent bool
}

func (a action) step() code.Change {
	return code.Change{
		Target: code.Target{Kind: code.KindInitializer, Class: a.class.now.FullName, Selector: a.Name},
		After:  &code.State{Text: a.Text, Deferred: a.isDeferred},
	}
}

func (a action) String() string {
	if a.Name == "" {
		return code.Path(a.class.now.FullName) + " initialize"
	}
	return "the initializer of " + code.Path(a.class.now.FullName) + "." + a.Name
}

func statementsOf(d syntax.Declaration, dialect smalltalk.Dialect) []syntax.Statement {
	if d.Kind != syntax.Evaluate {
		return nil
	}
	return syntax.Statements(d.Text, dialect)
}

// planExpressions fills in the plan's expressions, and gives the initializers for its change set.
func (p *planner) planExpressions() (steps []action) {
	var due []action
	for _, each := range p.actions {
		due = append(due, p.split(each)...)
	}
	mustWait := p.EvaluateInitializers
	for _, each := range inOrder(withoutRepeats(due)) {
		mustWait = mustWait || each.isInside || (each.class == nil && !each.isIndependent)
		each.isDeferred = mustWait
		if each.class != nil && !p.EvaluateInitializers {
			steps = append(steps, each)
		}
		switch {
		case each.class == nil:
			p.addExpression(each.Origin)
		case each.isDeferred && !each.isInside:
			each.Text, each.NameSpace = each.asExpression(), code.NameSpaceOf(each.class.now.FullName)
			p.addExpression(each.Origin)
		}
	}
	return steps
}

func (a action) asExpression() string {
	class := a.class.now.FullName
	if a.Name == "" {
		return class + " initialize"
	}
	return fmt.Sprintf("CliBridgePlatform current\n\trun: (CliBridgePlatform current compileScript: %s in: %s class) on: %[2]s with: #()", syntax.Quote("doIt "+a.Text), class)
}

// split gives what is to run of an action. It takes out of an expression the initializers that it begins with, and
// those that are not to run.
func (p *planner) split(a action) (due []action) {
	statements := statementsOf(a.Declaration, p.dialect)
	if len(statements) == 0 {
		if a.class == nil || p.isDue(a) {
			due = append(due, a)
		}
		return due
	}
	rest, hasOthers := []byte(a.Text), false
	for _, statement := range statements {
		class, _ := p.find(statement.Class, a.Origin)
		if global := code.Qualify(statement.Class, statement.Variable); class == nil && statement.Variable != "" && p.globals[global] {
			due = append(due, action{Origin: Origin{File: a.File}, global: global})
			blank(rest[statement.Start:statement.End])
			continue
		}
		if class == nil || class.removal != nil {
			hasOthers = true
			continue
		}
		initializer := action{Origin: a.Origin, class: class, isInside: hasOthers && statement.Variable == ""}
		initializer.Line += strings.Count(a.Text[:statement.Start], "\n")
		initializer.Name, initializer.Text = statement.Variable, "self initialize"
		if statement.Variable != "" {
			initializer.Text = ""
		}
		if p.isDue(initializer) {
			if due = append(due, initializer); initializer.isInside {
				continue
			}
		}
		blank(rest[statement.Start:statement.End])
	}
	if a.Text = string(rest); hasOthers {
		due = append(due, a)
	}
	return due
}

// blank leaves the lines, so that an error in the rest has its place.
func blank(text []byte) {
	for at, char := range text {
		if char != '\n' {
			text[at] = ' '
		}
	}
}

// isDue notes an initializer that is not to run.
func (p *planner) isDue(a action) bool {
	if a.class.removal != nil {
		return false
	}
	if p.Initialize || p.isNew(a.class, a.Name) {
		return true
	}
	if !slices.Contains(p.Skipped, a.String()) {
		p.Skipped = append(p.Skipped, a.String())
	}
	return false
}

// isNew is false for a variable that moves up or down the hierarchy, and takes its value along.
func (p *planner) isNew(c *class, variable string) bool {
	if variable == "" {
		return c.original == nil
	}
	had := func(c *class) bool { return c.original != nil && slices.Contains(c.original.ClassVariables, variable) }
	return !had(c) && !slices.ContainsFunc(p.named, func(other *class) bool {
		return had(other) && !slices.Contains(other.now.ClassVariables, variable) &&
			(slices.Contains(c.ancestors(), other) || slices.Contains(other.ancestors(), c))
	})
}

// ancestors are the superclasses that the files name. Those may form a circle, which the image will refuse.
func (c *class) ancestors() (all []*class) {
	for ; c != nil && c.superclass != nil && !slices.Contains(all, c.superclass); c = c.superclass {
		all = append(all, c.superclass)
	}
	return all
}

// withoutRepeats moves a variable's definition to where the file says that it is to be initialized.
func withoutRepeats(actions []action) []action {
	defined := map[string]*action{}
	for at := range actions {
		a, variable := &actions[at], actions[at].global
		if a.class != nil && a.Name != "" {
			variable = code.Qualify(a.class.now.FullName, a.Name)
		}
		if earlier := defined[variable]; earlier != nil && a.Text == "" {
			a.Origin, earlier.Text = earlier.Origin, ""
		}
		if variable != "" {
			defined[variable] = a
		}
	}
	return slices.DeleteFunc(actions, func(a action) bool { return a.Text == "" })
}

// inOrder puts a class's initializers after those of its superclasses. It moves whole files, and initializers that
// follow each other, so that none passes an expression of its own file.
func inOrder(actions []action) (ordered []action) {
	var files [][]action
	for at, each := range actions {
		if at == 0 || each.File.File != actions[at-1].File.File {
			files = append(files, nil)
		}
		files[len(files)-1] = append(files[len(files)-1], each)
	}
	var run [][]action
	for _, each := range superclassesFirst(files) {
		if each.class != nil && !each.isInside {
			run = append(run, []action{each})
		} else {
			ordered, run = append(append(ordered, superclassesFirst(run)...), each), nil
		}
	}
	return append(ordered, superclassesFirst(run)...)
}

// superclassesFirst joins groups of actions, and otherwise keeps their order.
func superclassesFirst(groups [][]action) (ordered []action) {
	byClass := map[*class][]int{}
	for at, group := range groups {
		for _, each := range group {
			byClass[each.class] = append(byClass[each.class], at)
		}
	}
	visited := make([]bool, len(groups))
	var visit func(at int)
	visit = func(at int) {
		if visited[at] {
			return
		}
		visited[at] = true
		for _, each := range groups[at] {
			for _, above := range each.class.ancestors() {
				for _, other := range byClass[above] {
					visit(other)
				}
			}
		}
		ordered = append(ordered, groups[at]...)
	}
	for at := range groups {
		visit(at)
	}
	return ordered
}

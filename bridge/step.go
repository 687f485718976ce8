package bridge

import (
	"cmp"
	"fmt"
	"slices"

	"clibridge/internal/code"
	"clibridge/internal/text"
)

// Step is one part of a [ChangeSet]: what it reads of the image, and the changes that follow from that.
type Step struct {
	// subject names what the step is about, for the record.
	subject string
	reads   []code.StateQuery
	// changes gets a change for each read, with its class's qualified name and its Before.
	changes func(present []code.Change) ([]code.Change, error)
	invalid error
	edit    editKind
	// mayCreate lets the step read a class that does not exist.
	mayCreate bool
	// isRepair is true of a repair, whose subject has all its arguments.
	isRepair bool
}

// editKind says whether a step gives a method new source: all of it, or a part.
type editKind int

const (
	noEdit editKind = iota
	wholeEdit
	partEdit
)

func subjectOf(target code.Target) string {
	if target.Selector != "" {
		return target.Method().String()
	}
	return target.Class
}

// ExactStep is a change whose Before is what the image must have.
func ExactStep(change code.Change) Step {
	step := Step{subject: subjectOf(change.Target), changes: func([]code.Change) ([]code.Change, error) { return []code.Change{change}, nil }}
	if step.isRepair = change.Repairs(); step.isRepair {
		// The journal keeps only the subject of a dry run, and that of a repair runs code.
		step.subject = fmt.Sprintf("%s of %q to %q", change.Selector, change.RepairOf().Objects, change.After.Text)
	}
	return step
}

// stepOn is a step that reads one target, and has complete fill in its change.
func stepOn(target code.Target, invalid error, complete func(*code.Change) error) Step {
	return Step{
		subject: subjectOf(target), reads: []code.StateQuery{{Target: target}}, invalid: invalid,
		changes: func(present []code.Change) ([]code.Change, error) { return present, complete(&present[0]) },
	}
}

// OverwriteStep is a change that replaces whatever the image has. Its Before is ignored.
func OverwriteStep(change code.Change) Step {
	step := stepOn(change.Target, checkClass(change.Class), func(present *code.Change) error {
		whole := change
		whole.Target, whole.Before = present.Target, present.Before
		if whole.Redefines() {
			whole.Before = &code.State{Class: whole.Before.Class.Definition()}
		}
		*present = whole
		return nil
	})
	step.reads[0].WithMethods, step.mayCreate = change.After == nil, change.Kind == code.KindClass && change.After != nil
	return step
}

// Expecting makes a step fail unless its method or comment has this text. Nil means that the method must not exist.
func (s Step) Expecting(expected *string) Step {
	changes := s.changes
	s.changes = func(present []code.Change) ([]code.Change, error) {
		if err := CheckExpected(present[0].Before, expected); err != nil {
			return nil, err
		}
		return changes(present)
	}
	return s
}

// CheckExpected gives a conflict unless a state has the expected text.
func CheckExpected(now *code.State, expected *string) error {
	conflict := &Error{Code: CodeConflict, Message: "The code has changed since it was read"}
	switch {
	case now == nil && expected == nil:
		return nil
	case now == nil:
		return conflict
	case now.Unknown:
		conflict.Current = new(code.NoSource)
	default:
		conflict.Current = &now.Text
	}
	if expected != nil && text.WithLF(*expected) == *conflict.Current {
		return nil
	}
	return conflict
}

// CommentStep replaces a class's comment.
func CommentStep(class, comment string) Step {
	invalid := cmp.Or(checkClass(class), checkText("comment", comment))
	return stepOn(code.Target{Kind: code.KindComment, Class: class}, invalid, func(change *code.Change) error {
		change.After = &code.State{Text: text.WithLF(comment)}
		return nil
	})
}

// CreateClassStep makes a class, with the comment and the methods of the definition. Only its name is needed.
func CreateClassStep(class code.Class) Step {
	invalid := checkDefinition(class)
	class.Superclass, class.Category = cmp.Or(class.Superclass, "Object"), cmp.Or(class.Category, "CliBridge-Created")
	class.Methods = slices.Clone(class.Methods)
	for at, method := range class.Methods {
		class.Methods[at].Side = cmp.Or(method.Side, code.InstanceSide)
	}
	step := ExactStep(code.Change{
		Target: code.Target{Kind: code.KindClass, Class: cmp.Or(class.FullName, class.Name)}, After: &code.State{Class: &class},
		AllowUndeclared: len(class.Methods) > 0,
	})
	step.invalid = invalid
	return step
}

// RedefineStep changes a class's definition in place. Edit gets a copy of the present one, whose slices it must
// replace and not write into. Force is [code.Change.Force].
func RedefineStep(class string, force bool, edit func(*code.Class) error) Step {
	return stepOn(code.Target{Kind: code.KindClass, Class: class}, checkClass(class), func(change *code.Change) error {
		change.Before = &code.State{Class: change.Before.Class.Definition()}
		change.After, change.Force = &code.State{Class: change.Before.Class.Definition()}, force
		if err := edit(change.After.Class); err != nil {
			return err
		}
		return checkDefinition(*change.After.Class)
	})
}

// DeleteClassStep removes a class that has no subclasses.
func DeleteClassStep(class string) Step {
	return OverwriteStep(code.Change{Target: code.Target{Kind: code.KindClass, Class: class}})
}

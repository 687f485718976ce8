package bridge

import (
	"context"
	"slices"
	"strings"
)

// classWithMethods takes the methods out of FULLSOURCE, the only command that reaches all of the class side.
func (o original) classWithMethods(ctx context.Context, name string) (Class, error) {
	class, err := o.class(ctx, name)
	if err != nil {
		return Class{}, err
	}
	var text string
	var instanceSelectors, classSelectors []string
	err = together(
		into(ctx, o, &text, "FULLSOURCE", name),
		into(ctx, o, &instanceSelectors, "METHODS", name, string(InstanceSide)),
		into(ctx, o, &classSelectors, "METHODS", name, string(ClassSide)),
	)
	if err != nil {
		return Class{}, err
	}
	instanceText, classText, _ := strings.Cut(text, "\n\"== Class Methods ==\"\n")
	class.Methods = slices.Concat(
		splitMethods(instanceText+"\n", class, InstanceSide, instanceSelectors),
		splitMethods(classText, class, ClassSide, classSelectors),
	)
	return class, nil
}

// splitMethods finds each selector's heading in turn. A method with no source has none.
func splitMethods(text string, class Class, side Side, selectors []string) []Method {
	owner := class.Name
	if side == ClassSide {
		owner += " class"
	}
	methods := make([]Method, len(selectors))
	var open *Method
	for i, selector := range selectors {
		methods[i] = Method{MethodRef: MethodRef{Class: class.FullName, Side: side, Selector: selector}, FullName: class.FullName}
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

func methodIn(class *Class, ref MethodRef) *Method {
	if class == nil {
		return nil
	}
	for i, method := range class.Methods {
		if method.Side == ref.Side && method.Selector == ref.Selector {
			return &class.Methods[i]
		}
	}
	return nil
}

func (o original) sources(ctx context.Context, methods []MethodRef, classes []string) (Sources, error) {
	read := map[string]*Class{}
	names := slices.Clone(classes)
	for _, ref := range methods {
		names = append(names, ref.Class)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		class, err := o.classWithMethods(ctx, name)
		if err == nil {
			read[name] = &class
		} else if CodeOf(err) != CodeNotFound {
			return Sources{}, err
		}
	}
	var sources Sources
	for _, ref := range methods {
		sources.Methods = append(sources.Methods, methodIn(read[ref.Class], ref))
	}
	for _, name := range classes {
		sources.Classes = append(sources.Classes, read[name])
	}
	return sources, nil
}

package integration

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// setItem is one of the changes of apply_changes.
type setItem struct {
	Action            string   `json:"action"`
	Class             string   `json:"class_name"`
	Side              string   `json:"side,omitempty"`
	Selector          string   `json:"selector,omitempty"`
	Source            string   `json:"source,omitempty"`
	Protocol          string   `json:"protocol,omitempty"`
	Comment           *string  `json:"comment,omitempty"`
	Superclass        string   `json:"superclass,omitempty"`
	Category          string   `json:"category,omitempty"`
	InstanceVariables []string `json:"instance_variables,omitempty"`
	AddVariables      []string `json:"add_variables,omitempty"`
	RemoveVariables   []string `json:"remove_variables,omitempty"`
	Kind              string   `json:"kind,omitempty"`
	Force             bool     `json:"force,omitempty"`
}

// randomSet makes random changes to a model, and lists the same for the image.
type randomSet struct {
	*model
	random *rand.Rand
	items  []setItem
	// edited has the selectors that the set has given a source, which it may do only once.
	edited map[string]bool
}

var variableKinds = sortedKeys(variablePrefixes)

func pick[Value any](random *rand.Rand, values []Value) (none Value) {
	if len(values) == 0 {
		return none
	}
	return values[random.IntN(len(values))]
}

func newRandomSet(m *model, random *rand.Rand, size int) *randomSet {
	s := &randomSet{model: m.clone(), random: random, edited: map[string]bool{}}
	kinds := []func(string){
		s.addMethod, s.addMethod, s.addMethod, s.replaceMethod, s.deleteMethod, s.reclassifyMethod, s.setComment, s.setCategory,
		s.createClass, s.deleteClass, s.addVariable, s.addVariable, s.removeVariable, s.moveVariable, s.changeSuperclass,
	}
	for len(s.items) < size {
		start := len(s.items)
		pick(random, kinds)(pick(random, sortedKeys(s.Classes)))
		s.mendMethods(start)
	}
	s.dropLostValues()
	return s
}

func (s *randomSet) add(item setItem) { s.items = append(s.items, item) }

func (s *randomSet) isRoot(class string) bool { return s.Classes[class].Superclass == "Object" }

func (s *randomSet) addMethod(class string) {
	s.edit(class, s.newName("m"), pick(s.random, []string{"instance", "instance", "class"}))
}

func (s *randomSet) replaceMethod(class string) {
	if selector := pick(s.random, sortedKeys(s.Classes[class].Methods)); selector != "" && !s.edited[selector] {
		s.edit(class, selector, s.Classes[class].Methods[selector].Side)
	}
}

func (s *randomSet) edit(class, selector, side string) {
	names := s.usableNames(class, side)
	if variables := names[:len(names)-len(s.Classes)]; s.random.IntN(4) > 0 {
		names = variables
	}
	method := &modelMethod{Side: side, Protocol: s.newName("p"), Number: s.next(), Uses: pick(s.random, names)}
	s.Classes[class].Methods[selector], s.edited[selector] = method, true
	s.add(setItem{Action: "edit", Class: class, Side: side, Source: method.source(selector), Protocol: method.Protocol})
}

func (s *randomSet) deleteMethod(class string) {
	if selector := pick(s.random, sortedKeys(s.Classes[class].Methods)); selector != "" {
		s.remove(class, selector)
	}
}

func (s *randomSet) remove(class, selector string) {
	s.add(setItem{Action: "delete", Class: class, Side: s.Classes[class].Methods[selector].Side, Selector: selector})
	delete(s.Classes[class].Methods, selector)
}

func (s *randomSet) reclassifyMethod(class string) {
	selector := pick(s.random, sortedKeys(s.Classes[class].Methods))
	if method := s.Classes[class].Methods[selector]; method != nil {
		method.Protocol = s.newName("p")
		s.add(setItem{Action: "protocol", Class: class, Side: method.Side, Selector: selector, Protocol: method.Protocol})
	}
}

func (s *randomSet) setComment(class string) {
	s.Classes[class].Comment = pick(s.random, []string{"", s.newName("About "), s.newName("About ")})
	s.add(setItem{Action: "comment", Class: class, Comment: new(s.Classes[class].Comment)})
}

func (s *randomSet) setCategory(class string) {
	s.Classes[class].Category = s.newName("Model-")
	s.add(setItem{Action: "edit_class", Class: class, Category: s.Classes[class].Category})
}

// createClass has few names to choose from, so that those of deleted classes come up again.
func (s *randomSet) createClass(superclass string) {
	name := fmt.Sprintf("Model%04d", s.random.IntN(9))
	if s.Classes[name] != nil {
		return
	}
	class := newModelClass(superclass, "Model-New")
	s.Classes[name], class.Variables["instance"] = class, []string{s.newName("v")}
	s.add(setItem{Action: "create_class", Class: name, Superclass: superclass, Category: class.Category, InstanceVariables: slices.Clone(class.Variables["instance"])})
}

func (s *randomSet) subclasses(class string) []string {
	return slices.DeleteFunc(sortedKeys(s.Classes), func(name string) bool { return s.Classes[name].Superclass != class })
}

func (s *randomSet) deleteClass(class string) {
	if s.isRoot(class) || len(s.subclasses(class)) > 0 {
		return
	}
	delete(s.Classes, class)
	for _, instance := range s.Instances {
		if instance.Class == class {
			instance.Class = ""
		}
	}
	s.add(setItem{Action: "delete", Class: class})
}

func (s *randomSet) addVariable(class string) {
	kind := pick(s.random, variableKinds)
	s.declare(class, kind, s.newName(variablePrefixes[kind]))
}

func (s *randomSet) declare(class, kind, name string) {
	s.Classes[class].Variables[kind] = append(s.Classes[class].Variables[kind], name)
	s.add(setItem{Action: "edit_class", Class: class, Kind: kind, AddVariables: []string{name}})
}

func (s *randomSet) removeVariable(class string) {
	kind := pick(s.random, variableKinds)
	if name := pick(s.random, s.Classes[class].Variables[kind]); name != "" {
		s.undeclare(class, kind, name)
	}
}

func (s *randomSet) undeclare(class, kind, name string) {
	s.Classes[class].Variables[kind] = slices.DeleteFunc(s.Classes[class].Variables[kind], func(each string) bool { return each == name })
	s.add(setItem{Action: "edit_class", Class: class, Kind: kind, RemoveVariables: []string{name}, Force: true})
}

// moveVariable goes up or down, and either adds or removes first.
func (s *randomSet) moveVariable(class string) {
	kind := pick(s.random, variableKinds)
	name, other := pick(s.random, s.Classes[class].Variables[kind]), pick(s.random, append(s.subclasses(class), s.lineage(class)[1:]...))
	if name == "" || other == "" {
		return
	}
	s.undeclare(class, kind, name)
	s.declare(other, kind, name)
	if s.random.IntN(2) == 0 {
		slices.Reverse(s.items[len(s.items)-2:])
	}
}

func (s *randomSet) changeSuperclass(class string) {
	other := pick(s.random, sortedKeys(s.Classes))
	if s.isRoot(class) || slices.Contains(s.lineage(other), class) || s.isIndexed(other) != s.isIndexed(class) || other == s.Classes[class].Superclass {
		return
	}
	s.Classes[class].Superclass = other
	s.add(setItem{Action: "edit_class", Class: class, Superclass: other, Force: true})
}

// mendMethods replaces or deletes the methods that use what the changes from start on have taken away, before or after those.
func (s *randomSet) mendMethods(start int) {
	end := len(s.items)
	for _, class := range sortedKeys(s.Classes) {
		for _, selector := range sortedKeys(s.Classes[class].Methods) {
			switch method := s.Classes[class].Methods[selector]; {
			case method.Uses == "" || slices.Contains(s.usableNames(class, method.Side), method.Uses):
			case s.edited[selector] || s.random.IntN(2) == 0:
				s.remove(class, selector)
			default:
				s.edit(class, selector, method.Side)
			}
		}
	}
	if s.random.IntN(2) == 0 {
		s.items = slices.Concat(s.items[:start], s.items[end:], s.items[start:end])
	}
}

// fill makes some instances and gives some variables values, as the application would. It returns the Smalltalk for that.
func (m *model) fill(random *rand.Rand) string {
	statements := []string{"Probe beginFill"}
	give := func(format string, names []string, values map[string]int) {
		for _, name := range names {
			if values[name] == 0 && random.IntN(4) > 0 {
				values[name] = m.next()
				statements = append(statements, fmt.Sprintf(format, name, values[name]))
			}
		}
	}
	for _, name := range sortedKeys(m.Classes) {
		if !slices.ContainsFunc(m.Instances, func(instance *modelInstance) bool { return instance.Class == name }) {
			m.Instances = append(m.Instances, &modelInstance{Class: name, Values: map[string]int{}})
			statements = append(statements, "Probe make: "+name)
		}
		give("Probe in: "+name+" share: #%s as: %d", m.Classes[name].Variables["class"], m.Shared)
		give("Probe in: "+name+" set: #%s to: %d", m.allVariables(name, "class_instance"), m.Classes[name].Values)
	}
	for at, instance := range m.Instances {
		give(fmt.Sprintf("Probe in: (Probe instances at: %d)", at+1)+" set: #%s to: %d", m.allVariables(instance.Class, "instance"), instance.Values)
	}
	return strings.Join(statements, ".\n")
}

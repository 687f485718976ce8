package integration

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// model is what an image should hold. Every name in it is unique, and its first letter tells its kind.
type model struct {
	Classes   map[string]*modelClass
	Instances []*modelInstance
	// Shared has the values of class variables.
	Shared map[string]int
	Serial int
}

type modelClass struct {
	Superclass, Category, Comment string
	Indexed                       bool
	// Variables are by kind, as edit_class names them.
	Variables map[string][]string
	Methods   map[string]*modelMethod
	// Values are those of the class-instance variables.
	Values map[string]int
}

type modelMethod struct {
	Side, Protocol string
	// The method answers its number, and the value of the variable or the name of the class that it uses.
	Number int
	Uses   string
}

// modelInstance has no class once that is deleted.
type modelInstance struct {
	Class  string
	Values map[string]int
}

var variablePrefixes = map[string]string{"instance": "v", "class": "V", "class_instance": "w"}

func newModelClass(superclass, category string) *modelClass {
	return &modelClass{
		Superclass: superclass, Category: category,
		Variables: map[string][]string{}, Methods: map[string]*modelMethod{}, Values: map[string]int{},
	}
}

func sortedKeys[Value any](values map[string]Value) []string { return slices.Sorted(maps.Keys(values)) }

// renamed gives a copy in which a name is replaced everywhere.
func (m *model) renamed(name, newName string) (renamed *model) {
	text := strings.ReplaceAll(string(must(json.Marshal(m))), quoted(name), quoted(newName))
	if err := json.Unmarshal([]byte(text), &renamed); err != nil {
		panic(err)
	}
	return renamed
}

func (m *model) clone() *model { return m.renamed("", "") }

// newName has digits of one length, which every dialect sorts alike.
func (m *model) newName(prefix string) string { return fmt.Sprintf("%s%04d", prefix, m.next()) }

func (m *model) next() int {
	m.Serial++
	return m.Serial
}

// lineage gives a class and then its superclasses.
func (m *model) lineage(class string) (names []string) {
	for ; m.Classes[class] != nil; class = m.Classes[class].Superclass {
		names = append(names, class)
	}
	return names
}

func (m *model) isIndexed(class string) bool {
	return slices.ContainsFunc(m.lineage(class), func(name string) bool { return m.Classes[name].Indexed })
}

// allVariables has the inherited ones first.
func (m *model) allVariables(class, kind string) (names []string) {
	for _, each := range slices.Backward(m.lineage(class)) {
		names = append(names, m.Classes[each].Variables[kind]...)
	}
	return names
}

// usableNames are those that a method on this side of the class can use.
func (m *model) usableNames(class, side string) []string {
	slots := map[string]string{"instance": "instance", "class": "class_instance"}[side]
	return slices.Concat(m.allVariables(class, slots), m.allVariables(class, "class"), sortedKeys(m.Classes))
}

// dropLostValues ends a set. Until then, a variable that comes back has its values again.
func (m *model) dropLostValues() {
	keep := func(values map[string]int, names []string) {
		maps.DeleteFunc(values, func(name string, _ int) bool { return !slices.Contains(names, name) })
	}
	for name, class := range m.Classes {
		keep(class.Values, m.allVariables(name, "class_instance"))
	}
	for _, instance := range m.Instances {
		keep(instance.Values, m.allVariables(instance.Class, "instance"))
	}
}

// source takes turns among a plain use, one in a block, and one beside a send to super.
func (method *modelMethod) source(selector string) string {
	used := cmp.Or(method.Uses, "nil")
	if strings.HasPrefix(used, "Model") {
		used += " name"
	}
	forms := []string{"%s\n\t^Array with: %d with: %s", "%s\n\t^Array with: %d with: [%s] value", "%s\n\tsuper yourself.\n\t^Array with: %d with: %s"}
	return fmt.Sprintf(forms[method.Number%len(forms)], selector, method.Number, used)
}

// fileIn gives the model in chunk format.
func (m *model) fileIn() string {
	var definitions, methods strings.Builder
	names := sortedKeys(m.Classes)
	slices.SortStableFunc(names, func(a, b string) int { return len(m.lineage(a)) - len(m.lineage(b)) })
	for _, name := range names {
		class, keyword := m.Classes[name], "subclass:"
		if m.isIndexed(name) {
			keyword = "variableSubclass:"
		}
		words := func(kind string) string { return strings.Join(class.Variables[kind], " ") }
		fmt.Fprintf(&definitions, "%s %s #%s instanceVariableNames: '%s' classVariableNames: '%s' poolDictionaries: '' category: '%s'!\n",
			class.Superclass, keyword, name, words("instance"), words("class"), class.Category)
		fmt.Fprintf(&definitions, "%s class instanceVariableNames: '%s'!\n", name, words("class_instance"))
		if class.Comment != "" {
			fmt.Fprintf(&definitions, "%s comment: '%s'!\n", name, class.Comment)
		}
		for _, selector := range sortedKeys(class.Methods) {
			method := class.Methods[selector]
			behavior := strings.TrimSuffix(name+" "+method.Side, " instance")
			fmt.Fprintf(&methods, "!%s methodsFor: '%s'!\n%s! !\n", behavior, method.Protocol, method.source(selector))
		}
	}
	return definitions.String() + methods.String()
}

// state gives the lines that Probe>>state should answer.
func (m *model) state() (lines []string) {
	list := func(names []string) string {
		return strings.Join(slices.Concat([]string{"("}, names, []string{")"}), " ")
	}
	for _, name := range sortedKeys(m.Classes) {
		class := m.Classes[name]
		shared := slices.Sorted(slices.Values(class.Variables["class"]))
		lines = append(lines, fmt.Sprintf("class %s %s %v %s true %s %s %s %s%s%s", name, class.Superclass, m.isIndexed(name), class.Category,
			list(class.Variables["instance"]), list(shared), list(class.Variables["class_instance"]), class.Comment,
			showValues(shared, m.Shared), showValues(m.allVariables(name, "class_instance"), class.Values)))
		lines = append(lines, m.answers(name, "class", class.Values)...)
	}
	for _, instance := range m.Instances {
		if instance.Class == "" {
			lines = append(lines, "instance")
			continue
		}
		elements := map[bool]string{false: "0 false", true: "2 true"}[m.isIndexed(instance.Class)]
		lines = append(lines, fmt.Sprintf("instance %s %s%s", instance.Class, elements, showValues(m.allVariables(instance.Class, "instance"), instance.Values)))
		lines = append(lines, m.answers(instance.Class, "instance", instance.Values)...)
	}
	return lines
}

func (m *model) answers(class, side string, values map[string]int) (lines []string) {
	for _, owner := range m.lineage(class) {
		for _, selector := range sortedKeys(m.Classes[owner].Methods) {
			method := m.Classes[owner].Methods[selector]
			answer := showValue(cmp.Or(values[method.Uses], m.Shared[method.Uses]))
			if m.Classes[method.Uses] != nil {
				answer = method.Uses
			}
			if method.Side == side {
				lines = append(lines, fmt.Sprintf("%s %s ( %d %s )", selector, method.Protocol, method.Number, answer))
			}
		}
	}
	return lines
}

func showValue(value int) string {
	if value == 0 {
		return "nil"
	}
	return fmt.Sprint(value)
}

func showValues(names []string, values map[string]int) (text string) {
	for _, name := range names {
		text += " " + name + "=" + showValue(values[name])
	}
	return text
}

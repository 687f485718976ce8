package ops

import (
	"maps"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/text"
)

// normalized drops the differences that images and file-ins introduce themselves: line ends, and surrounding white space.
func normalized(code string) string {
	return strings.TrimSpace(text.WithLF(code))
}

func sameDefinition(a, b bridge.Class) bool {
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	return a.Superclass == b.Superclass && a.Category == b.Category && a.Shape == b.Shape &&
		slices.Equal(a.InstanceVariables, b.InstanceVariables) &&
		slices.Equal(sorted(a.ClassVariables), sorted(b.ClassVariables)) &&
		slices.Equal(a.ClassInstanceVariables, b.ClassInstanceVariables)
}

// partsOf gives a class's comment and methods as targets of their own.
func partsOf(name string, state *bridge.State) map[bridge.Target]*bridge.State {
	if state == nil || state.Class == nil {
		return nil
	}
	class := state.Class
	parts := map[bridge.Target]*bridge.State{{Kind: bridge.KindComment, Class: name}: {Text: class.Comment}}
	for _, method := range class.Methods {
		parts[bridge.Target{Kind: bridge.KindMethod, Class: name, Side: method.Side, Selector: method.Selector}] = method.State()
	}
	return parts
}

// sameState compares protocols only where both are known.
func sameState(a, b *bridge.State) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.Class != nil && b.Class != nil:
		return sameDefinition(*a.Class, *b.Class) && maps.EqualFunc(partsOf("", a), partsOf("", b), sameState)
	}
	return normalized(a.Text) == normalized(b.Text) && (a.Protocol == b.Protocol || a.Protocol == "" || b.Protocol == "")
}

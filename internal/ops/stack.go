package ops

import (
	"fmt"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/lazy"
	"clibridge/internal/text"
)

// longValue is the length from which it is shorter to point to an earlier frame than to repeat a value.
const longValue = 30

// stackText writes frames, and does not repeat a source line, a variable or a long value that an earlier one has shown.
type stackText struct {
	strings.Builder
	lines map[string]bool
	// values says where each long value was first shown.
	values map[string]shownValue
	// inBlocks has, by method, the variables of the last frame if that was a block's.
	inBlocks map[string][]bridge.Variable
}

type shownValue struct {
	frame int
	name  string
}

func newStackText() *stackText {
	return &stackText{lines: map[string]bool{}, values: map[string]shownValue{}, inBlocks: map[string][]bridge.Variable{}}
}

// describeFrames numbers a stack from 1. Of a recursion it shows the first three turns.
func describeFrames(frames []bridge.Frame) string {
	stack := newStackText()
	for at := 0; at < len(frames); {
		end := at + 1
		for end < len(frames) && placeOf(frames[end]) == placeOf(frames[at]) {
			end++
		}
		if end-at > 4 {
			stack.add(at+1, frames[at:at+3])
			fmt.Fprintf(stack, "\n  (frames %d-%d are at the same place)", at+4, end)
		} else {
			stack.add(at+1, frames[at:end])
		}
		at = end
	}
	return stack.String()
}

func describeFramesFrom(first int, frames []bridge.Frame) string {
	stack := newStackText()
	stack.add(first, frames)
	return stack.String()
}

func (s *stackText) add(first int, frames []bridge.Frame) {
	for at, frame := range frames {
		// Where the system signals that a message was not understood is the same every time.
		if frame.Method == "Object>>doesNotUnderstand:" {
			frame.Line, frame.Text = 0, ""
		}
		fmt.Fprintf(s, "\n  %d. %s", first+at, placeOf(frame))
		// A block is on a line of its method.
		if line := strings.TrimPrefix(placeOf(frame), "[] in ") + frame.Text; frame.Text != "" && !s.lines[line] {
			s.lines[line] = true
			s.WriteString(": " + text.OneLine(frame.Text, 200))
		}
		if variables := s.newVariablesOf(frame); len(variables) > 0 {
			s.WriteString("\n      " + s.describeVariables(first+at, variables))
		}
	}
}

// newVariablesOf gives the receiver and the variables, without those that a block of the same method has just shown,
// and without blocks that print only as their class.
func (s *stackText) newVariablesOf(frame bridge.Frame) (variables []bridge.Variable) {
	if len(frame.Fields) > 0 || (!frame.SameReceiver && !receiverGoesWithoutSaying(frame)) {
		variables = append(variables, bridge.Variable{Name: "self", Value: frame.Receiver, Fields: frame.Fields})
	}
	variables = append(variables, frame.Variables...)
	method, isBlock := strings.CutPrefix(frame.Method, "[] in ")
	shown := s.inBlocks[method]
	if delete(s.inBlocks, method); isBlock {
		s.inBlocks[method] = slices.Clone(variables)
	}
	return slices.DeleteFunc(variables, func(variable bridge.Variable) bool {
		isSame := func(other bridge.Variable) bool { return other.Name == variable.Name && other.Value == variable.Value }
		return len(variable.Fields) == 0 && (variable.Value == "a BlockClosure" || slices.ContainsFunc(shown, isSame))
	})
}

// receiverGoesWithoutSaying is true for an expression's nil, and for a test case, which prints as its method's name.
func receiverGoesWithoutSaying(frame bridge.Frame) bool {
	method := strings.TrimPrefix(frame.Method, "[] in ")
	return frame.Receiver == "" || (frame.Receiver == "nil" && strings.HasPrefix(method, "UndefinedObject>>")) ||
		strings.ReplaceAll(frame.Receiver, "#", "") == method
}

func (s *stackText) describeVariables(frame int, variables []bridge.Variable) string {
	values := make([]string, len(variables))
	for at, variable := range variables {
		value := text.OneLine(countRepeats(variable.Value), 200)
		if earlier, shown := s.values[variable.Value]; shown && earlier.frame != frame {
			value = fmt.Sprintf("(as %s in %d)", earlier.name, earlier.frame)
		} else if len(value) >= longValue {
			s.values[variable.Value] = shownValue{frame, variable.Name}
		}
		if values[at] = variable.Name + " = " + value; len(variable.Fields) > 0 {
			values[at] += " {" + s.describeVariables(frame, variable.Fields) + "}"
		}
	}
	return strings.Join(values, "; ")
}

var objectsInARow = lazy.Compile(`\((?:an? [A-Z][\w.]* ?){3,}\)`)

// countRepeats writes (an Order an Order an Order) as (an Order, 3 times). It leaves alone a value with a string in it.
func countRepeats(value string) string {
	if strings.Contains(value, "'") {
		return value
	}
	return objectsInARow().ReplaceAllStringFunc(value, func(list string) string {
		words := strings.Fields(strings.Trim(list, "()"))
		if len(words)%2 != 0 || !slices.Equal(words[2:], words[:len(words)-2]) {
			return list
		}
		return fmt.Sprintf("(%s %s, %d times)", words[0], words[1], len(words)/2)
	})
}

func placeOf(frame bridge.Frame) string {
	place := frame.Method
	if frame.Outdated {
		place += " (old version)"
	}
	if frame.Line > 0 {
		place += fmt.Sprintf(" line %d", frame.Line)
	}
	return place
}

func withoutValues(frames []bridge.Frame) []bridge.Frame {
	bare := slices.Clone(frames)
	for at := range bare {
		bare[at].Receiver, bare[at].Variables, bare[at].Fields = "", nil, nil
	}
	return bare
}

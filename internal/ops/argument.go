package ops

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"clibridge/bridge"
	"clibridge/internal/code"
)

// Argument is a field of a request type that users can set. Tags describe it:
//
//	Format string `arg:"format,required" choices:"list,filein" help:"What to show"`
//
// The field is a string, a *string (nil if left out), a bool, an int (0 or more), a time.Duration (given in seconds),
// a [Where], or a slice of strings, of ints or of [Action]. The arguments of an embedded struct count too.
// A string is trimmed, and a list of strings is also split at spaces and commas. These options may follow the name:
//
//	required  it must be given
//	verbatim  the text is neither trimmed nor split
//	selector  a leading # is dropped
//	path      a list that is given as one text is split at dots, slashes and spaces; its items are verbatim
//	positive  the number is 1 or more
//	clears    an empty string erases something, so it counts as left out if the call has other empty arguments
//	noflag    the command gets no flag for it
type Argument struct {
	Name, Help string
	// Type is the JSON Schema type of the value or, in a list, of each item.
	Type             string
	List             bool
	Required, NoFlag bool
	Choices          []string
	// Fields are those of an object.
	Fields []Argument

	index                                      []int
	verbatim, selector, path, positive, clears bool
}

// MethodName is embedded in a request about one method.
type MethodName struct {
	Class    string    `arg:"class_name,required"`
	Selector string    `arg:"selector,required,selector"`
	Side     code.Side `arg:"side"`
}

func (m MethodName) ref() code.MethodRef {
	return code.MethodRef{Class: m.Class, Side: m.Side, Selector: m.Selector}
}

// ListPage is embedded in a request whose result is a list.
type ListPage struct {
	Limit  int `arg:"limit"`
	Offset int `arg:"offset"`
}

func (p ListPage) page() bridge.Page { return bridge.Page(p) }

// TextPage is embedded in a request whose result is a text. It counts characters.
type TextPage struct {
	Limit  int `arg:"limit,noflag"`
	Offset int `arg:"offset,noflag"`
}

func (p TextPage) page() bridge.Page { return bridge.Page(p) }

// Deadline is embedded in a request that runs code. The command line has --timeout instead.
type Deadline struct {
	Timeout time.Duration `arg:"timeout_seconds,noflag"`
}

func argumentsOf(structure reflect.Type) ([]Argument, error) {
	var arguments []Argument
	for _, field := range reflect.VisibleFields(structure) {
		if field.Tag == "" {
			continue
		}
		argument, err := argumentOf(field)
		if err != nil {
			return nil, fmt.Errorf("the field %s %w", field.Name, err)
		}
		if argument.Name == ImageArgument || HasArgument(arguments, argument.Name) {
			return nil, fmt.Errorf("the argument name %s is taken", argument.Name)
		}
		arguments = append(arguments, argument)
	}
	return arguments, nil
}

func argumentOf(field reflect.StructField) (a Argument, err error) {
	words := strings.Split(field.Tag.Get("arg"), ",")
	a = Argument{Name: words[0], Help: field.Tag.Get("help"), index: field.Index}
	if a.Name == "" || !field.IsExported() {
		return a, errors.New("must be exported, and have a name in its arg tag")
	}
	options := map[string]*bool{
		"required": &a.Required, "noflag": &a.NoFlag, "verbatim": &a.verbatim, "selector": &a.selector, "path": &a.path, "positive": &a.positive,
		"clears": &a.clears,
	}
	for _, word := range words[1:] {
		if options[word] == nil {
			return a, fmt.Errorf("has the unknown option %q", word)
		}
		*options[word] = true
	}
	if choices := field.Tag.Get("choices"); choices != "" {
		a.Choices = strings.Split(choices, ",")
	}
	value := field.Type
	if value == reflect.TypeFor[Where]() {
		a.Type = "object"
		return a, nil
	}
	if a.List = value.Kind() == reflect.Slice; a.List || value.Kind() == reflect.Pointer {
		value = value.Elem()
	}
	switch kind := value.Kind(); {
	case value == reflect.TypeFor[code.Side]():
		a.Type, a.Choices = "string", []string{string(code.InstanceSide), string(code.ClassSide)}
	case value == reflect.TypeFor[time.Duration]():
		a.Type = "number"
	case kind == reflect.String:
		a.Type = "string"
	case kind == reflect.Bool:
		a.Type = "boolean"
	case kind == reflect.Int:
		a.Type = "integer"
	case value == reflect.TypeFor[Action]() && a.List:
		a.Type, a.NoFlag, a.Fields = "object", true, actionFields()
	default:
		err = fmt.Errorf("has the unsupported type %v", field.Type)
	}
	return a, err
}

// Describe lists the arguments that a request has been given, each on a line of its own.
func Describe(request Request) string {
	var lines strings.Builder
	for _, argument := range OperationOf(request).Arguments {
		if field := reflect.Indirect(reflect.ValueOf(request)).FieldByIndex(argument.index); !field.IsZero() {
			fmt.Fprintf(&lines, "\n  %s: %v", argument.Name, reflect.Indirect(field))
		}
	}
	return lines.String()
}

// Set gives the argument a value as a person types it, or adds to its list. The request is a pointer.
func (a Argument) Set(request Request, text string) error {
	return a.set(reflect.ValueOf(request).Elem().FieldByIndex(a.index), text)
}

func (a Argument) set(field reflect.Value, text string) error {
	if where, ok := field.Addr().Interface().(*Where); ok {
		return where.add(text)
	}
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(field.Type().Elem()))
		field = field.Elem()
	}
	if !a.List {
		return a.parse(field, text)
	}
	items := []string{text}
	if !a.verbatim && !a.path {
		items = parseNames(items)
	}
	for _, item := range items {
		value := reflect.New(field.Type().Elem()).Elem()
		if err := a.parse(value, item); err != nil {
			return err
		}
		field.Set(reflect.Append(field, value))
	}
	return nil
}

func (a Argument) parse(value reflect.Value, text string) error {
	word := strings.TrimSpace(text)
	switch {
	case a.verbatim || a.path:
		value.SetString(text)
	case a.selector:
		value.SetString(parseSelector(word))
	case len(a.Choices) > 0:
		if word = strings.ToLower(word); slices.Contains(a.Choices, word) {
			value.SetString(word)
		} else if word != "" || a.Required {
			return fmt.Errorf(`must be "%s"`, strings.Join(a.Choices, `" or "`))
		}
	case a.Type == "string":
		value.SetString(word)
	case a.Type == "boolean":
		truth, err := strconv.ParseBool(word)
		if err != nil {
			return errors.New("must be true or false")
		}
		value.SetBool(truth)
	case a.Type == "number":
		seconds, err := strconv.ParseFloat(word, 64)
		if inRange := seconds >= 0.001 && seconds <= bridge.MaxJobTime.Seconds(); err != nil || !inRange {
			return fmt.Errorf("must be a number of seconds above 0 and at most %.0f", bridge.MaxJobTime.Seconds())
		}
		value.SetInt(int64(seconds * float64(time.Second)))
	default:
		least := 0.0
		if a.positive {
			least = 1
		}
		number, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimPrefix(word, a.Name+" "), "#"), 64)
		if err != nil || number != math.Trunc(number) || number < least || number > 1e9 {
			return fmt.Errorf("must be a whole number from %.0f to a billion", least)
		}
		value.SetInt(int64(number))
	}
	return nil
}

// parseSelector takes a selector as people type it, with or without its #.
func parseSelector(word string) string {
	return strings.TrimPrefix(strings.TrimSpace(word), "#")
}

// parseNames takes lists of names as people type them, with spaces or commas between.
func parseNames(lists []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(lists, " "), ",", " "))
}

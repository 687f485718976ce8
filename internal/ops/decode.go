package ops

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"clibridge/internal/text"
)

// ImageArgument is the argument with which a tool call picks its image. It is no part of the request.
const ImageArgument = "image"

// Decode reads a request, and the name of its image, from a JSON object. It gives a pointer to the request.
// Values are coerced, because clients send "5" for 5, and lists as JSON text.
func (o Operation) Decode(object json.RawMessage) (request Request, image string, err error) {
	var given map[string]json.RawMessage
	if len(object) > 0 && json.Unmarshal(object, &given) != nil {
		return nil, "", errors.New("the arguments must be an object")
	}
	var alsoKnown []string
	if !o.NoImage {
		alsoKnown = []string{ImageArgument}
		if image, err = scalarText(given[ImageArgument]); err != nil {
			return nil, "", fmt.Errorf("the argument %s %w", ImageArgument, err)
		}
	}
	request = o.NewRequest()
	return request, strings.TrimSpace(image), decodeObject(o.Name, o.Arguments, alsoKnown, given, reflect.ValueOf(request).Elem())
}

// decodeObject refuses an unknown argument: a misspelt "selector" must not delete a class, nor a misspelt "image" pick another.
func decodeObject(owner string, arguments []Argument, alsoKnown []string, given map[string]json.RawMessage, target reflect.Value) error {
	known := append(mapSlice(arguments, func(argument Argument) string { return argument.Name }), alsoKnown...)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(known, name) {
			return text.WithHint(fmt.Errorf("%s has no argument %.60q", owner, name), text.Suggest(name, known))
		}
	}
	for _, argument := range arguments {
		if value := given[argument.Name]; !argument.isLeftOut(value) && (!argument.clears || !isFiller(argument.Name, given)) {
			if err := argument.decode(target.FieldByIndex(argument.index), value); err != nil {
				return fmt.Errorf("the argument %s %w", argument.Name, err)
			}
		} else if argument.Required {
			return fmt.Errorf("the argument %s is missing", argument.Name)
		}
	}
	return takeClassSide(arguments, target)
}

// isFiller tells an empty argument that is not meant. Some models send every argument, with empty values for those
// that they do not need, so another empty one gives it away. So does paging, which only a read has.
func isFiller(name string, given map[string]json.RawMessage) bool {
	isEmpty := func(name string) bool { return slices.Contains([]string{`""`, "null"}, string(given[name])) }
	return isEmpty(name) && slices.ContainsFunc(slices.Collect(maps.Keys(given)), func(other string) bool {
		return other != name && (isEmpty(other) || other == "limit" || other == "offset")
	})
}

// isLeftOut knows what models send for an argument that they do not need. An empty string can be meant, and so is kept.
func (a Argument) isLeftOut(value json.RawMessage) bool {
	word, err := scalarText(value)
	word = strings.TrimSpace(word)
	switch {
	case value == nil:
		return true
	case string(value) == "null":
		return a.Required || !a.selector // A script that has lost its selector must not delete the class.
	case err != nil || a.Type == "string" || a.positive:
		return false
	}
	return word == "" || (a.Type == "number" && word == "0")
}

func (a Argument) decode(field reflect.Value, value json.RawMessage) error {
	word, err := scalarText(value)
	if a.List && err == nil && strings.HasPrefix(strings.TrimSpace(word), "[") {
		return a.decodeList(field, json.RawMessage(word))
	}
	switch {
	case a.Type == "object" && !a.List:
		return a.set(field, cmp.Or(word, string(value)))
	case a.Type == "object" || (a.List && err != nil):
		return a.decodeList(field, value)
	case err != nil:
		return err
	case a.path:
		field.Set(reflect.ValueOf(strings.FieldsFunc(word, func(char rune) bool { return strings.ContainsRune("./ ", char) })))
		return nil
	}
	return a.set(field, word)
}

func (a Argument) decodeList(field reflect.Value, list json.RawMessage) error {
	malformed := fmt.Errorf("must be a list of %ss", a.Type)
	var items []json.RawMessage
	if json.Unmarshal(list, &items) != nil {
		return malformed
	}
	for at, item := range items {
		var given map[string]json.RawMessage
		word, err := scalarText(item)
		switch {
		case a.Type == "object" && json.Unmarshal(item, &given) == nil:
			action, err := decodeAction(given)
			if err != nil {
				return fmt.Errorf("is wrong in change %d: %w", at+1, err)
			}
			field.Set(reflect.Append(field, reflect.ValueOf(action)))
		case a.Type == "object" || err != nil:
			return malformed
		default:
			if err := a.set(field, word); err != nil {
				return err
			}
		}
	}
	return nil
}

// scalarText gives a string's content, or a number or Boolean as it is written. Null and nothing give "".
func scalarText(value json.RawMessage) (string, error) {
	var content string
	switch {
	case len(value) == 0 || json.Unmarshal(value, &content) == nil:
		return content, nil
	case value[0] == '[' || value[0] == '{':
		return "", errors.New("cannot be a list or an object")
	}
	return string(value), nil
}

package ops

import (
	"fmt"
	"reflect"

	"clibridge/internal/code"
	"clibridge/internal/lazy"
)

var classSideName = lazy.Compile(`^(\S+)\s+class$`)

// cutClassSide takes "Date class", as results spell a class side, apart.
func cutClassSide(name string) (class string, isClassSide bool) {
	if parts := classSideName().FindStringSubmatch(name); parts != nil {
		return parts[1], true
	}
	return name, false
}

// TakeClassSide lets the class_name of a request be "Date class". The request is a pointer.
func (o Operation) TakeClassSide(request Request) error {
	return takeClassSide(o.Arguments, reflect.ValueOf(request).Elem())
}

// takeClassSide moves the side to the field Side. A request that has none is about the whole class.
func takeClassSide(arguments []Argument, request reflect.Value) error {
	for _, argument := range arguments {
		name := request.FieldByIndex(argument.index)
		if argument.Name != "class_name" || name.Kind() != reflect.String {
			continue
		}
		class, isClassSide := cutClassSide(name.String())
		if side := request.FieldByName("Side"); isClassSide && side.IsValid() {
			if side.String() == string(code.InstanceSide) {
				return fmt.Errorf("%s is the class side, but the side is given as instance", name)
			}
			side.SetString(string(code.ClassSide))
		}
		name.SetString(class)
	}
	return nil
}

package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// Request holds the arguments of an operation, in fields with an `arg` tag; see [Argument].
// MCP and the command line decode into the same type.
type Request interface {
	Run(ctx context.Context, call Call) (Result, error)
}

// Effect is the most that an operation may do to an image. The zero value is invalid.
type Effect int

// The effects, from the mildest.
const (
	Reads Effect = iota + 1
	Adds
	Changes
	// Evaluates is for running arbitrary code, which can also reach outside the image.
	Evaluates
)

// Operation describes a request type. Its MCP tool and its command's flags are derived from it.
type Operation struct {
	// Name, Title and Description are the MCP tool's.
	Name, Title, Description string
	Effect                   Effect
	// NoImage is true of an operation that is not about one image. Its [Call] has only the session.
	NoImage bool
	// NoTool is true of an operation that only the command line offers.
	NoTool bool
	// OfferedReadOnly keeps a tool that can write in the list of a read-only server, as some of its uses are reads.
	OfferedReadOnly bool
	// OfferedWithData does that where a profile has read_data.
	OfferedWithData bool
	// Arguments are read from the request type's tags.
	Arguments []Argument

	requestType reflect.Type
}

var operations = map[reflect.Type]Operation{}

// define registers a request type. An incomplete definition stops the program at its start.
func define[R Request](operation Operation) {
	operation.requestType = reflect.TypeFor[R]()
	if err := operation.complete(); err != nil {
		panic(fmt.Sprintf("the operation %v: %v", operation.requestType, err))
	}
	operations[operation.requestType] = operation
}

func (o *Operation) complete() (err error) {
	switch {
	case o.Effect < Reads || o.Effect > Evaluates:
		return errors.New("it has no effect")
	case o.Name == "" || (!o.NoTool && (o.Title == "" || o.Description == "")):
		return errors.New("it needs a name, a title and a description")
	}
	for _, other := range operations {
		if other.Name == o.Name {
			return fmt.Errorf("the name %s is taken", o.Name)
		}
	}
	o.Arguments, err = argumentsOf(o.requestType)
	return err
}

// Operations gives every operation, sorted by name.
func Operations() []Operation {
	return slices.SortedFunc(maps.Values(operations), func(a, b Operation) int { return cmp.Compare(a.Name, b.Name) })
}

// OperationOf gives the definition of a request, or of a pointer to one. It panics if there is none.
func OperationOf(request Request) Operation {
	requestType := reflect.Indirect(reflect.ValueOf(request)).Type()
	operation, defined := operations[requestType]
	if !defined {
		panic(fmt.Sprintf("the request type %v was not given to define", requestType))
	}
	return operation
}

// OnlyReads reports whether a request is a read. A request type that is so for some arguments has a method of this name.
func OnlyReads(request Request) bool {
	if mixed, ok := request.(interface{ OnlyReads() bool }); ok {
		return mixed.OnlyReads()
	}
	return OperationOf(request).Effect == Reads
}

// NewRequest gives a pointer to an empty request.
func (o Operation) NewRequest() Request {
	return reflect.New(o.requestType).Interface().(Request)
}

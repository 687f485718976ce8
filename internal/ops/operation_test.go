package ops

import (
	"context"
	"fmt"
	"strings"
	"testing"
)

type stub struct{}

func (stub) Run(context.Context, Call) (Result, error) { return Result{}, nil }

type (
	misspeltOption struct {
		stub
		Name string `arg:"name,requird"`
	}
	unsupportedField struct {
		stub
		Ratio float32 `arg:"ratio"`
	}
	ownImage struct {
		stub
		Image string `arg:"image"`
	}
)

func TestIncompleteOperationFailsAtStart(t *testing.T) {
	complete := Operation{Name: "stub", Title: "Stub", Description: "Nothing.", Effect: Reads}
	for want, start := range map[string]func(){
		"it has no effect":             func() { define[stub](Operation{Name: "stub", Title: "Stub", Description: "Nothing."}) },
		"a title and a description":    func() { define[stub](Operation{Name: "stub", Effect: Reads}) },
		"the name ping is taken":       func() { define[stub](Operation{Name: "ping", Effect: Reads, NoTool: true}) },
		`unknown option "requird"`:     func() { define[misspeltOption](complete) },
		"unsupported type float32":     func() { define[unsupportedField](complete) },
		"name image is taken":          func() { define[ownImage](complete) },
		"stub was not given to define": func() { OperationOf(stub{}) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("want %s, got %s", want, got)
				}
			}()
			start()
		}()
	}
}

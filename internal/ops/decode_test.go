package ops

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"clibridge/internal/code"
)

func TestArgumentsAreCoerced(t *testing.T) {
	for arguments, want := range map[string]Request{
		`{"limit":"5","offset":10.0,"pattern":null}`:           &Globals{ListPage: ListPage{Limit: 5, Offset: 10}},
		`{"limit":"","offset":" ","image":""}`:                 &Classes{},
		`{"expression":42,"timeout_seconds":"1.5"}`:            &Eval{Expression: "42", Deadline: Deadline{1500 * time.Millisecond}},
		`{"expression":"1","timeout_seconds":0}`:               &Eval{Expression: "1"},
		`{"id":"#12","force":"true"}`:                          &Revert{ID: 12, Force: true},
		`{"class_name":"A ","selector":"#at:","side":"Class"}`: &Messages{MethodName: MethodName{"A", "at:", code.ClassSide}},
		`{"class_name":"A","selector":""}`:                     &Delete{Class: "A", Selector: new("")},
		`{"expression":" x ","path":["a.b",1]}`:                &Inspect{Expression: " x ", Path: []string{"a.b", "1"}},
		`{"expression":"x","path":"items.1"}`:                  &Inspect{Expression: "x", Path: []string{"items", "1"}},
		`{"name":"A","instance_variables":"[\"a\",\"b\"]","class_variables":"C, D"}`: &CreateClass{
			Name: "A", InstanceVariables: []string{"a", "b"}, ClassVariables: []string{"C", "D"},
		},
		`{"changes":"[{\"class_name\":\"A\",\"source\":\"x ^1\"}]","tests":"ATest"}`: &ApplyChanges{
			Changes: []Action{&EditMethod{Class: "A", Source: "x ^1"}}, Tests: []string{"ATest"},
		},
		`{"changes":[{"action":"Create_Class","class_name":"A","name":"","side":"instance","source":"","add_variables":[],"force":false},
			{"action":"comment","class_name":"A","comment":"","selector":"","kind":"instance"}]}`: &ApplyChanges{
			Changes: []Action{&CreateClass{Name: "A"}, &ClassComment{Class: "A", Comment: new("")}},
		},
	} {
		if got, _, err := OperationOf(want).Decode(json.RawMessage(arguments)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", arguments, got, err)
		}
	}
}

func TestImageIsDecodedApartFromTheRequest(t *testing.T) {
	if _, image, err := OperationOf(Ping{}).Decode(json.RawMessage(`{"image":" prod "}`)); err != nil || image != "prod" {
		t.Errorf("got %q, %v", image, err)
	}
}

func TestBadArgumentsAreRefused(t *testing.T) {
	for _, bad := range []struct {
		request         Request
		arguments, want string
	}{
		{Delete{}, `{"class_name":"A","method":"x"}`, `no argument "method"`},
		{Ping{}, `{"imag":"prod"}`, `no argument "imag"`},
		{Ping{}, `{"image":["prod"]}`, "image cannot be a list"},
		{Ping{}, `[]`, "must be an object"},
		{Messages{}, `{"class_name":"A"}`, "selector is missing"},
		{Methods{}, `{"class_name":"A","side":"meta"}`, `"instance" or "class"`},
		{Methods{}, `{"class_name":["A"]}`, "cannot be a list"},
		{Classes{}, `{"limit":-1}`, "whole number"},
		{Classes{}, `{"offset":"NaN"}`, "whole number"},
		{Revert{}, `{"id":0}`, "from 1"},
		{Eval{}, `{"expression":"1","timeout_seconds":"NaN"}`, "above 0"},
		{ApplyChanges{}, `{"changes":[{"class":"A","source":"x ^1"}]}`, `change 1: the action edit has no argument "class"`},
		{ApplyChanges{}, `{"changes":[{"action":"delete","class_name":"A","source":"x ^1"}]}`, `the action delete has no argument "source"`},
		{ApplyChanges{}, `{"changes":[{"action":"edit_class","class_name":"A","category":"B","dry_run":true}]}`, `no argument "dry_run"`},
		{ApplyChanges{}, `{"changes":[{"action":"create_class","class_name":"A","name":"B"}]}`, "name and class_name differ"},
		{ApplyChanges{}, `{"changes":[{"action":"explode","class_name":"A"}]}`, `"edit" or "delete"`},
		{ApplyChanges{}, `{"changes":"x ^1"}`, "list of objects"},
		{CreateClass{}, `{"name":"A","instance_variables":[{"name":"a"}]}`, "list of strings"},
	} {
		if _, _, err := OperationOf(bad.request).Decode(json.RawMessage(bad.arguments)); err == nil || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("%T %s: got %v", bad.request, bad.arguments, err)
		}
	}
}

func TestEmptySelectorDeletesNoClass(t *testing.T) {
	for _, selector := range []string{`null`, `""`, `" "`, `"#"`} {
		request, _, err := OperationOf(Delete{}).Decode(json.RawMessage(`{"class_name":"A","selector":` + selector + `}`))
		if err == nil {
			_, err = request.(*Delete).step()
		}
		if err == nil || !strings.Contains(err.Error(), "selector is empty") {
			t.Errorf("%s: got %v", selector, err)
		}
	}
}

// FuzzArguments holds that no arguments crash the decoder, and that no negative number gets through.
func FuzzArguments(f *testing.F) {
	f.Add(`{"class_name":"A","selector":"x","limit":"5","path":"[1]","changes":"[{}]","timeout_seconds":1}`)
	f.Add(`{"expression":"1","timeout_seconds":"2","offset":3}`)
	all := Operations()
	f.Fuzz(func(t *testing.T, arguments string) {
		for _, operation := range all {
			request, _, err := operation.Decode(json.RawMessage(arguments))
			if err != nil {
				continue
			}
			for _, argument := range operation.Arguments {
				if field := reflect.ValueOf(request).Elem().FieldByIndex(argument.index); field.CanInt() && field.Int() < 0 {
					t.Fatalf("%s took %q as %+v", operation.Name, arguments, request)
				}
			}
		}
	})
}

package chunks

import (
	"reflect"
	"testing"

	"clibridge/internal/code"
	"clibridge/internal/syntax"
	"clibridge/smalltalk"
)

// No VisualWorks can load the file here, so the reader of its own file-outs does.
func TestFileOutForVisualWorksReadsBack(t *testing.T) {
	const source = "< other\n\t^due < other due & ('</body>!' = 'é')"
	loan := code.Class{
		Name: "Loan", FullName: "Bank.Loan", Superclass: "Core.Object", InstanceVariables: []string{"due"}, ClassVariables: []string{"Rate"},
		Category: "Bank-Core", Package: "Bank & Co", Comment: "A <loan>.", Shape: "indexed: objects",
		Methods: []code.Method{{MethodRef: code.MethodRef{Side: code.InstanceSide, Selector: "<"}, Source: source, Protocol: "comparing", Package: `"Sort"`}},
	}
	content, err := FileOut{Dialect: smalltalk.VisualWorks}.Text([]Part{{Class: loan}})
	if err != nil {
		t.Fatal(err)
	}
	file, err := syntax.ReadFile(syntax.Place{}, content, smalltalk.VisualWorks)
	if err != nil {
		t.Fatalf("%v in\n%s", err, content)
	}
	got := map[syntax.DeclarationKind][]string{}
	for _, d := range file.Declarations {
		got[d.Kind] = []string{d.Class, d.Name, d.Package}
		switch d.Kind {
		case syntax.DefineClass:
			got[d.Kind] = append(got[d.Kind], d.NameSpace, d.Definition.Superclass, d.Definition.Shape["indexed"], d.Definition.InstanceVariables.List[0])
		case syntax.DefineMethod, syntax.SetComment:
			got[d.Kind] = append(got[d.Kind], d.Protocol, d.Text)
		}
	}
	want := map[syntax.DeclarationKind][]string{
		syntax.Evaluate:     {"", "", ""},
		syntax.DefineClass:  {"Loan", "", "Bank & Co", "Bank", "Core.Object", "objects", "due"},
		syntax.SetComment:   {"Bank.Loan", "", "", "", "A <loan>."},
		syntax.DefineShared: {"Bank.Loan", "Rate", "Bank & Co"},
		syntax.DefineMethod: {"Bank.Loan", "<", `"Sort"`, "comparing", source},
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %#v from\n%s", got, content)
	}
}

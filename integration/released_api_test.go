package integration

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"

	"clibridge/internal/testrig"
)

var publicPackages = []string{"clibridge/bridge", "clibridge/mcpserver", "clibridge/smalltalk", "clibridge/tunnel"}

func TestReleasedGoAPIIsKept(t *testing.T) {
	t.Parallel()
	released, present := compiledPackages(t, testrig.ReleasedSource()), compiledPackages(t, testrig.Root())
	for _, path := range publicPackages {
		before, after := must(released.Import(path)), must(present.Import(path))
		for _, change := range apidiff.Changes(before, after).Changes {
			if !change.Compatible {
				t.Errorf("%s: %s", path, change.Message)
			}
		}
		// apidiff does not look inside a type that has become an alias of one in another package.
		for _, name := range before.Scope().Names() {
			if alias, ok := after.Scope().Lookup(name).(*types.TypeName); ok && alias.Exported() && alias.IsAlias() {
				kept := members(alias.Type())
				for _, member := range members(before.Scope().Lookup(name).Type()) {
					if !slices.Contains(kept, member) {
						t.Errorf("%s: %s has lost %s", path, name, member)
					}
				}
			}
		}
	}
}

func compiledPackages(t *testing.T, module string) types.Importer {
	list := exec.Command("go", append([]string{"list", "-export", "-f", "{{.ImportPath}}={{.Export}}"}, publicPackages...)...)
	list.Dir, list.Stderr = module, t.Output()
	printed, err := list.Output()
	check(t, err)
	files := map[string]string{}
	for line := range strings.Lines(string(printed)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), "=")
		files[path] = file
	}
	return importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[path]) })
}

// members describes a type's exported fields and methods, in words that do not depend on the package that defines it.
func members(of types.Type) (described []string) {
	unqualified := func(each types.Type) string { return types.TypeString(each, func(*types.Package) string { return "" }) }
	if record, ok := of.Underlying().(*types.Struct); ok {
		for field := range record.Fields() {
			if field.Exported() {
				described = append(described, field.Name()+" "+unqualified(field.Type()))
			}
		}
	}
	for _, receiver := range []types.Type{of, types.NewPointer(of)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if !method.Obj().Exported() {
				continue
			}
			text, signature := method.Obj().Name(), method.Type().(*types.Signature)
			for _, tuple := range []*types.Tuple{signature.Params(), signature.Results()} {
				var names []string
				for variable := range tuple.Variables() {
					names = append(names, unqualified(variable.Type()))
				}
				text += "(" + strings.Join(names, ", ") + ")"
			}
			described = append(described, text)
		}
	}
	return described
}

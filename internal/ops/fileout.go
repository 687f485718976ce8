package ops

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/chunks"
	"clibridge/internal/code"
	"clibridge/internal/filein"
	"clibridge/internal/text"
	"clibridge/smalltalk"
)

func init() {
	define[FileOut](Operation{
		Name: "file_out", Title: "File out", Effect: Reads,
		Description: "Give a class, or a package with its extensions, as a file that the image's own tools load.",
	})
}

// FileOut gives a class or a package as a file.
type FileOut struct {
	Class   string `arg:"class_name"`
	Package string `arg:"package"`
	TextPage
	// AsBytes keeps the dialect's line ends, for output that goes straight into a file.
	AsBytes bool
	// Dir, if set, is the folder that gets a file for each class.
	Dir string
	// Sync removes from Dir the files of the classes that the package no longer has.
	Sync bool
}

func (r FileOut) Run(ctx context.Context, c Call) (Result, error) {
	if (r.Class == "") == (r.Package == "") {
		return Result{}, refusal(bridge.CodeBadRequest, "give either a class or a package", "")
	}
	if r.Sync && (r.Dir == "" || r.Package == "") {
		return Result{}, refusal(bridge.CodeBadRequest, "--sync needs --dir and --package", "")
	}
	contents, err := r.read(ctx, c)
	if err != nil {
		return Result{}, err
	}
	server, err := c.Client.KnownServer(ctx)
	if err != nil {
		return Result{}, err
	}
	format := chunks.FileOut{Dialect: smalltalk.Dialect(cmp.Or(server.Dialect, string(smalltalk.Default)))}
	format.UsesLF = r.Dir != "" || !r.AsBytes
	parts := chunks.Parts(contents)
	notes := dropMethodsWithoutSource(parts)
	if format.Dialect.Traits().HasBindings {
		bindings, err := c.Client.Bindings(ctx, chunks.Owners(parts))
		if err != nil {
			return Result{}, err
		}
		var missing []string
		if parts, missing = chunks.WithBindings(parts, bindings, contents.Packages); len(missing) > 0 {
			notes = append(notes, "The image did not tell the flags, initializers or imports of these, so the file LACKS them: "+text.Some(missing, 20))
		}
	}
	var result Result
	if r.Dir != "" {
		result, err = r.writeFolder(format, parts, filein.NewPackages(r.Package, contents.Packages))
	} else {
		var content string
		content, err = format.Text(parts)
		result = c.cutText(NewResult(map[string]string{"source": content}, content), r.page())
		result.IsCode = true
	}
	result.Notes = append(result.Notes, notes...)
	return result, err
}

func (r FileOut) read(ctx context.Context, c Call) (contents code.Contents, err error) {
	if r.Class != "" {
		contents.Classes = make([]code.Class, 1)
		contents.Classes[0], err = c.Client.ClassWithMethods(ctx, r.Class)
		err = c.withSuggestion(ctx, err, code.MethodRef{Class: r.Class})
	} else {
		contents, err = c.Client.PackageContents(ctx, r.Package)
		err = c.withPackageSuggestion(ctx, err, r.Package)
	}
	if err != nil {
		return contents, err
	}
	return contents, c.qualifySuperclasses(ctx, contents.Classes)
}

// qualifySuperclasses gives superclasses their full names, since the image that loads a file may have namesakes.
func (c Call) qualifySuperclasses(ctx context.Context, classes []code.Class) error {
	var names []string
	for at, class := range classes {
		if classes[at].FullName = cmp.Or(class.FullName, class.Name); strings.Contains(class.FullName, ".") && class.Superclass != "nil" {
			names = append(names, class.Superclass)
		}
	}
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) == 0 {
		return nil
	}
	found, err := c.Client.Sources(ctx, nil, names)
	if err != nil {
		return err
	}
	for at, class := range classes {
		if index, isWanted := slices.BinarySearch(names, class.Superclass); isWanted && found.Classes[index] != nil {
			classes[at].Superclass = cmp.Or(found.Classes[index].FullName, class.Superclass)
		}
	}
	return nil
}

// dropMethodsWithoutSource gives a note for each way in which the file is not the code that runs.
func dropMethodsWithoutSource(parts []chunks.Part) (notes []string) {
	affected := map[string][]string{}
	for at, part := range parts {
		if part.Inexact != "" {
			affected["Not exact, because "+part.Inexact] = append(affected["Not exact, because "+part.Inexact], part.Name)
		}
		parts[at].Methods = slices.DeleteFunc(part.Methods, func(method code.Method) bool {
			var what string
			switch method.Class = part.Name; {
			case method.Source == "":
				what = "LEFT OUT, because the image has no source"
			case method.Decompiled:
				what = "Decompiled, so without comments and the names of temporaries"
			case method.Inexact != "":
				what = "Not exact, because " + method.Inexact
			default:
				return false
			}
			affected[what] = append(affected[what], method.String())
			return method.Source == ""
		})
	}
	for _, what := range slices.Sorted(maps.Keys(affected)) {
		notes = append(notes, what+": "+text.Some(affected[what], 20))
	}
	return notes
}

// writeFolder lists the files in an order in which they load.
func (r FileOut) writeFolder(format chunks.FileOut, parts []chunks.Part, packages filein.Packages) (Result, error) {
	var names, paths []string
	contents, taken := map[string]string{}, map[string]bool{}
	for _, part := range chunks.InLoadOrder(parts) {
		name := code.Path(part.FullName) + ".st"
		if part.IsExtension {
			name = code.Path(part.FullName) + ".extension.st"
		}
		for taken[strings.ToLower(name)] { // Some file systems ignore letter case.
			name = strings.TrimSuffix(name, ".st") + "-.st"
		}
		content, err := format.Text([]chunks.Part{part})
		if err != nil {
			return Result{}, err
		}
		names, paths, contents[name], taken[strings.ToLower(name)] = append(names, name), append(paths, filepath.Join(r.Dir, name)), content, true
	}
	if err := os.MkdirAll(r.Dir, 0o750); err != nil {
		return Result{}, err
	}
	// The names come from the image, so they must not lead out of the folder.
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return Result{}, err
	}
	defer root.Close()
	if other := filein.RepositoryCopy(root.FS(), filepath.ToSlash(r.Dir), packages); other != "" {
		return Result{}, refusal(bridge.CodeRefused, other+" is a Tonel or FileTree package, and file-out does not write those formats; nothing was written",
			"give another folder, so that this one does not get a second copy of the code")
	}
	for _, name := range names {
		draft := "." + name + ".new"
		if err := root.WriteFile(draft, []byte(contents[name]), 0o666); err != nil {
			return Result{}, errors.Join(err, root.RemoveAll(draft))
		}
		if err := root.Rename(draft, name); err != nil {
			return Result{}, errors.Join(err, root.RemoveAll(draft))
		}
	}
	others, err := fs.Glob(root.FS(), "*.st")
	if err != nil {
		return Result{}, err
	}
	kept, removed := []string{}, []string{}
	for _, name := range others {
		if !isAnotherFile(root, name, names) {
			continue
		}
		if !r.Sync || !isStale(root, name, packages, format.Dialect) {
			kept = append(kept, name)
		} else if err := root.Remove(name); err != nil {
			return Result{}, err
		} else {
			removed = append(removed, filepath.Join(r.Dir, name))
		}
	}
	result := NewResult(map[string][]string{"files": paths, "removed": removed}, strings.Join(paths, "\n"))
	if len(removed) > 0 {
		result.note("Removed, since the package no longer has that code: " + text.Some(removed, 100))
	}
	if advice := " --sync removes those whose class is gone."; len(kept) > 0 {
		if r.Sync {
			advice = ""
		}
		result.note("Also in the folder, and left as they are: " + text.Some(kept, 20) + "." + advice)
	}
	return result, nil
}

// isAnotherFile tells a file from a written one whose name differs only in letter case.
func isAnotherFile(root *os.Root, name string, written []string) bool {
	found, _ := root.Stat(name)
	return !slices.ContainsFunc(written, func(other string) bool {
		if !strings.EqualFold(other, name) {
			return false
		}
		info, _ := root.Stat(other)
		return os.SameFile(info, found)
	})
}

func isStale(root *os.Root, name string, packages filein.Packages, dialect smalltalk.Dialect) bool {
	if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > filein.MaxSize {
		return false
	}
	content, err := root.ReadFile(name)
	return err == nil && filein.IsFileOf(packages, name, content, dialect)
}

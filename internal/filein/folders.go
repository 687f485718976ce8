package filein

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"clibridge/internal/lazy"
	"clibridge/internal/syntax"
)

// folder is a place in a file system, with the name by which errors call it.
type folder struct {
	files       fs.FS
	name, label string
}

func (f folder) join(name string) folder {
	return folder{f.files, path.Join(f.name, name), path.Join(f.label, name)}
}

func (f folder) has(name string) bool {
	_, err := fs.Stat(f.files, path.Join(f.name, name))
	return err == nil
}

// each leaves out hidden files, and takes a missing folder for an empty one.
func (f folder) each(do func(entry folder, isFolder bool) error) error {
	entries, err := fs.ReadDir(f.files, f.name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return cannotRead(f.label, err)
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			if err := do(f.join(entry.Name()), entry.IsDir()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f folder) extension() string { return strings.ToLower(path.Ext(f.name)) }
func (f folder) stem() string      { return strings.TrimSuffix(path.Base(f.name), path.Ext(f.name)) }

// isTonelPackage compares names itself, since some file systems would find the file of a class named Package.
func (f folder) isTonelPackage() bool {
	entries, _ := fs.ReadDir(f.files, f.name)
	return slices.ContainsFunc(entries, func(each fs.DirEntry) bool { return each.Name() == "package.st" })
}

func (f folder) isTreePackage() bool { return f.extension() == ".package" || f.has("monticello.meta") }
func (f folder) isPackage() bool     { return f.isTonelPackage() || f.isTreePackage() }

var sourceFolder = lazy.Compile(`srcDirectory['"]?\s*:\s*['"]([^'"]+)`)

// sourcesOfRepository gives the folder that a repository's .project names. With no such file, a folder that has no code
// stands for the only one in it that has packages.
func (s *Sources) sourcesOfRepository(f folder) folder {
	project, _ := s.readFile(f.files, path.Join(f.name, ".project"), "")
	if named := sourceFolder().FindSubmatch(project); named != nil && fs.ValidPath(path.Clean(string(named[1]))) {
		return f.join(string(named[1]))
	}
	var found []folder
	hasCode := false
	_ = f.each(func(entry folder, isFolder bool) error { // Reading the code reports an error.
		switch {
		case entry.extension() == ".st" || path.Base(entry.name) == packageFile || (isFolder && entry.isPackage()):
			hasCode = true
		case isFolder && entry.holdsPackages():
			found = append(found, entry)
		}
		return nil
	})
	if len(found) == 1 && !hasCode {
		return found[0]
	}
	return f
}

func (f folder) holdsPackages() bool {
	entries, _ := fs.ReadDir(f.files, f.name)
	return slices.ContainsFunc(entries, func(each fs.DirEntry) bool { return each.IsDir() && f.join(each.Name()).isPackage() })
}

// RepositoryCopy gives the Tonel or FileTree package that a folder is, or in which it keeps one of these packages.
// Files that are written there would be a second copy of the code.
func RepositoryCopy(files fs.FS, label string, packages Packages) (found string) {
	f := (&Sources{}).sourcesOfRepository(folder{files, ".", label})
	if f.isPackage() {
		return f.label
	}
	_ = f.each(func(entry folder, isFolder bool) error { // Writing reports an error.
		if isFolder && entry.isPackage() && packages.Has(strings.TrimSuffix(path.Base(entry.name), ".package")) {
			found = entry.label
		}
		return nil
	})
	return found
}

// addFolder adds a package, or else the .st files of a folder and the Tonel and FileTree packages that it holds.
func (s *Sources) addFolder(f folder) error {
	switch {
	case f.has(packageFile):
		return s.addPackage(f.files, f.name, f.label)
	case f.extension() == ".pkg" || f.extension() == ".tree":
		return cannotRead(f.label, errors.New("this is FileTree's early layout; save the package again, as a .package folder"))
	case f.isTreePackage():
		return s.addTreePackage(f)
	}
	var place syntax.Place
	if f.isTonelPackage() {
		place.Package = path.Base(f.name)
	}
	return f.each(func(entry folder, isFolder bool) error {
		switch {
		case !isFolder && entry.extension() == ".st":
			return s.addFile(f.files, entry.name, Source{Name: entry.label, Place: place})
		case !isFolder:
		case !entry.isPackage():
			s.subfolders = append(s.subfolders, entry)
		case strings.HasPrefix(entry.stem(), "BaselineOf") || strings.HasPrefix(entry.stem(), "ConfigurationOf"):
			s.Notes = append(s.Notes, entry.label+" was left out: it is for Metacello, and the packages that it requires are not loaded")
		default:
			return s.addFolder(entry)
		}
		return nil
	})
}

func (s *Sources) addTreePackage(f folder) error {
	for _, script := range []string{"preamble.st", "postscript.st"} {
		if meta := f.join("monticello.meta"); meta.has(script) {
			s.Notes = append(s.Notes, meta.join(script).label+" was not run")
		}
	}
	return f.each(func(class folder, _ bool) error {
		if class.hasSharedVariables() {
			return cannotRead(class.label, errors.New("STIG's variant of FileTree, with shared variables, cannot be loaded; file the package out from VisualWorks"))
		}
		place := syntax.Place{Package: f.stem(), Class: class.stem(), Part: syntax.TreeExtension}
		switch class.extension() {
		case ".trait":
			return cannotRead(class.label, errors.New("it is a trait, and traits cannot be loaded"))
		case ".class":
			if err := s.addTreeClass(class, place); err != nil {
				return err
			}
			place.Part = syntax.TreeMethod
			fallthrough
		case ".extension":
			return s.addTreeMethods(class, place)
		}
		return nil
	})
}

func (f folder) hasSharedVariables() bool {
	entries, _ := fs.ReadDir(f.files, f.name)
	return f.extension() == ".pool" || (f.extension() == ".class" && slices.ContainsFunc(entries, func(each fs.DirEntry) bool {
		return path.Ext(each.Name()) == ".json" && syntax.IsGlobalName(each.Name())
	}))
}

func (s *Sources) addTreeClass(class folder, place syntax.Place) error {
	definition, comment := class.join("properties.json"), class.join("README.md")
	if class.has("properties.ston") { // It has JSON too.
		definition = class.join("properties.ston")
	}
	place.Part = syntax.TreeDefinition
	if err := s.addFile(class.files, definition.name, Source{Name: definition.label, Place: place}); err != nil || !class.has("README.md") {
		return err
	}
	place.Part = syntax.TreeComment
	return s.addFile(class.files, comment.name, Source{Name: comment.label, Place: place})
}

func (s *Sources) addTreeMethods(class folder, place syntax.Place) error {
	for _, side := range []string{"instance", "class"} {
		place.ClassSide = side == "class"
		err := class.join(side).each(func(method folder, _ bool) error {
			if method.extension() != ".st" {
				return nil
			}
			return s.addFile(class.files, method.name, Source{Name: method.label, Place: place})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

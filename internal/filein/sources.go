package filein

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"clibridge/internal/localfile"
	"clibridge/internal/syntax"
	"clibridge/internal/text"
	"clibridge/internal/wire"
	"clibridge/smalltalk"
)

// MaxSize is the most bytes that one file-in reads. That is half a change set, which also holds the code that it replaces.
const MaxSize = 32 << 20

// Source is the content of a file.
type Source struct {
	Name    string
	Content []byte
	syntax.Place
}

func (s Source) parse(dialect smalltalk.Dialect, encoding string) (file File, err error) {
	content, err := syntax.Decode(s.Content, encoding)
	if s.Part == 0 {
		start := text.WithLF(string(s.Content[:min(len(s.Content), 4096)]))
		err = cmp.Or(refuseOtherFormat(strings.ToLower(path.Ext(s.Name)), strings.TrimPrefix(start, "\uFEFF")), err)
	}
	if err == nil {
		err = checkExport(content, dialect)
	}
	if file.Name = s.Name; err == nil {
		file.File, err = syntax.ReadFile(s.Place, content, dialect)
	}
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		err = &wire.Error{Code: wire.CompileError, Message: fmt.Sprintf("%s:%d: %s; nothing was changed", s.Name, fault.Line, fault.Message)}
	}
	return file, err
}

// Sources collects the files of one file-in.
type Sources struct {
	Files []Source
	// Prerequisites are the packages that GNU Smalltalk would load first.
	Prerequisites []string
	// Notes say what was left out.
	Notes []string
	// Folders has the names of the folders that were given. HasFiles is true if anything else was.
	Folders  []string
	HasFiles bool
	size     int
	// subfolders are those that were not read.
	subfolders []folder
}

// Label names the files in a few words.
func (s *Sources) Label() string {
	if len(s.Files) == 1 {
		return s.Files[0].Name
	}
	if len(s.Files) == 0 {
		return "the package"
	}
	return s.Files[0].Name + " and " + text.Count(len(s.Files)-1, "more file")
}

// Add adds what is at a path: a file-out, a folder, or a GNU Smalltalk package as its .star file or
// its package.xml. Errors call the path by its label.
func (s *Sources) Add(files fs.FS, name, label string) error {
	if info, err := fs.Stat(files, name); err == nil && info.IsDir() {
		before := len(s.Files)
		if err = s.addFolder(s.sourcesOfRepository(folder{files, name, label})); err == nil && len(s.Files) == before {
			err = cannotRead(label, errors.New("the folder has no .st files, and no Tonel or FileTree package"))
		}
		s.Folders = append(s.Folders, label)
		return err
	}
	s.HasFiles = true
	switch {
	case path.Base(name) == packageFile:
		return s.addPackage(files, path.Dir(name), path.Dir(label))
	case strings.EqualFold(path.Ext(name), ".star"):
		content, err := s.readFile(files, name, label)
		if err != nil {
			return err
		}
		archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
		if err != nil {
			return cannotRead(label, err)
		}
		return s.addPackage(archive, ".", label)
	}
	return s.addFile(files, name, Source{Name: label})
}

// AddStream adds one file-out.
func (s *Sources) AddStream(stream io.Reader, label string) error {
	content, err := s.read(stream, label)
	s.Files, s.HasFiles = append(s.Files, Source{Name: label, Content: content}), true
	return err
}

const packageFile = "package.xml"

func (s *Sources) addPackage(files fs.FS, folder, label string) error {
	description, err := s.readFile(files, path.Join(folder, packageFile), path.Join(label, packageFile))
	if err != nil {
		return err
	}
	var parts struct {
		NameSpace     string   `xml:"namespace"`
		Files         []string `xml:"filein"`
		Prerequisites []string `xml:"prereq"`
	}
	if err := xml.Unmarshal(description, &parts); err != nil {
		return cannotRead(path.Join(label, packageFile), err)
	}
	s.Prerequisites = append(s.Prerequisites, parts.Prerequisites...)
	for _, name := range parts.Files {
		source := Source{Name: path.Join(label, strings.TrimSpace(name)), Place: syntax.Place{NameSpace: strings.TrimSpace(parts.NameSpace)}}
		if err := s.addFile(files, path.Join(folder, strings.TrimSpace(name)), source); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sources) addFile(files fs.FS, name string, source Source) (err error) {
	source.Content, err = s.readFile(files, name, source.Name)
	s.Files = append(s.Files, source)
	return err
}

// readFile opens only a regular file, because a pipe or a device could keep it waiting.
func (s *Sources) readFile(files fs.FS, name, label string) ([]byte, error) {
	if info, err := fs.Stat(files, name); err != nil {
		return nil, cannotRead(label, err)
	} else if !info.Mode().IsRegular() {
		return nil, cannotRead(label, errors.New("it is not a regular file"))
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, cannotRead(label, err)
	}
	defer file.Close()
	return s.read(file, label)
}

func (s *Sources) read(stream io.Reader, label string) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(stream, int64(MaxSize-s.size+1)))
	if err != nil {
		return nil, cannotRead(label, err)
	}
	if s.size += len(content); s.size > MaxSize {
		return nil, &wire.Error{Code: wire.TooLarge, Message: fmt.Sprintf("with %s, the file-in is over the limit of %d MiB", label, MaxSize>>20)}
	}
	return content, nil
}

func cannotRead(label string, err error) error {
	return &wire.Error{Code: wire.BadRequest, Message: fmt.Sprintf("cannot read %s: %v", label, localfile.Cause(err))}
}

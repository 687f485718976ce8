package filein

import (
	"fmt"
	"slices"
	"strings"

	"clibridge/internal/syntax"
	"clibridge/internal/text"
)

// A folder stands for its own files, since its subfolders may hold scripts or old versions.

// eachFileBelow visits the .st files at any depth, and passes over what it cannot list.
func (f folder) eachFileBelow(do func(file folder)) {
	_ = f.each(func(entry folder, isFolder bool) error {
		if isFolder {
			entry.eachFileBelow(do)
		} else if entry.extension() == ".st" {
			do(entry)
		}
		return nil
	})
}

// notes names the subfolders with code that was not given in another way.
func (s *Sources) notes() []string {
	var labels []string
	for _, each := range s.subfolders {
		if len(s.unread(each)) > 0 {
			labels = append(labels, each.label)
		}
	}
	if len(labels) == 0 {
		return s.Notes
	}
	return append(slices.Clip(s.Notes), "The .st files in these subfolders were left out: "+text.Some(labels, 10))
}

func (s *Sources) unread(subfolder folder) (files []folder) {
	read := map[string]bool{}
	for _, each := range s.Files {
		if strings.HasPrefix(each.Name, subfolder.label) {
			read[each.Name] = true
		}
	}
	subfolder.eachFileBelow(func(file folder) {
		if !read[file.label] {
			files = append(files, file)
		}
	})
	return files
}

// checkSubfolders keeps a sync from removing code whose file has only moved into a subfolder.
func (p *planner) checkSubfolders(sources *Sources) {
	for _, subfolder := range sources.subfolders {
		for _, each := range sources.unread(subfolder) {
			content, _ := (&Sources{}).readFile(each.files, each.name, each.label)
			file, err := Source{Name: each.label, Content: content}.parse(p.dialect, p.Encoding)
			if err == nil && slices.ContainsFunc(file.Declarations, func(d syntax.Declaration) bool { return p.removes(Origin{File: file, Declaration: d}) }) {
				p.Losses = append(p.Losses, fmt.Sprintf("%s is in a subfolder, so the sync would remove its code; name that folder too, or move the file", each.label))
			}
		}
	}
}

// removes reports whether the plan removes the class or the method that a declaration defines.
func (p *planner) removes(d Origin) bool {
	c, _ := p.find(d.Class, d)
	if c == nil || d.Kind != syntax.DefineMethod {
		return c != nil && defines(d) && c.removal != nil
	}
	m := p.methods[keyOf(c, d)]
	return m != nil && m.origin.Kind == syntax.RemoveMethod
}

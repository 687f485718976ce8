package ops

import (
	"cmp"
	"maps"
	"sync"

	"clibridge/internal/changeset"
	"clibridge/internal/code"
)

// seenGeneration bounds memory: when the recent classes hold about this many bytes, they replace the older ones.
const seenGeneration = 24 << 20

// seenCode remembers the code that an agent last saw or wrote, so that its write cannot erase somebody else's.
// A nil one remembers nothing.
type seenCode struct {
	mu            sync.Mutex
	recent, older map[seenKey]*seenClass
	// size is that of what has been added to the recent classes.
	size int
	// toldRuns has the runs of whose lost changes the agent has been told.
	toldRuns sync.Map
}

// run names the present start of the image. What an agent has seen is kept under it, so it ends with a restart.
func (c Call) run() string {
	id, _ := c.Client.Run()
	return c.Name + " " + id
}

// seenKey has a class's qualified name, or the short one by which the image has called it.
type seenKey struct{ image, class string }

type seenClass struct {
	fullName string
	// parts has the states of the definition, the comment and the methods, under targets with no class.
	parts map[code.Target]*code.State
	// listed has all the methods of a class that was shown whole, read or not. Otherwise it is nil.
	listed map[code.Target]bool
}

func partOf(target code.Target) code.Target {
	target.Class = ""
	return target
}

func methodPart(method code.Method) code.Target {
	return code.Target{Kind: code.KindMethod, Side: method.Side, Selector: method.Selector}
}

func (s *seenCode) find(image, class string) *seenClass {
	return cmp.Or(s.recent[seenKey{image, class}], s.older[seenKey{image, class}])
}

// update changes what is known of a class, which weighs about size bytes more afterwards.
func (s *seenCode) update(image, name, fullName string, size int, change func(*seenClass)) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.size += size + 256; s.size > seenGeneration {
		s.older, s.recent, s.size = s.recent, map[seenKey]*seenClass{}, 0
	}
	fullName = cmp.Or(fullName, name)
	class := s.find(image, fullName)
	if class == nil || class.fullName != fullName {
		class = &seenClass{fullName: fullName, parts: map[code.Target]*code.State{}}
	}
	s.recent[seenKey{image, fullName}] = class
	if other := s.find(image, name); other == nil || other.fullName != name {
		s.recent[seenKey{image, name}] = class
	}
	change(class)
}

func (s *seenCode) rememberMethod(image string, method code.Method) {
	s.update(image, method.Class, method.FullName, len(method.Source), func(class *seenClass) { class.parts[methodPart(method)] = method.State() })
}

func (s *seenCode) rememberComment(image string, class code.Class) {
	s.update(image, class.Name, class.FullName, len(class.Comment), func(seen *seenClass) {
		seen.parts[code.Target{Kind: code.KindComment}] = class.CommentState()
	})
}

// rememberClass takes the definition and the comment, and which methods there are, if the class has them.
func (s *seenCode) rememberClass(image string, class code.Class) {
	s.rememberComment(image, class)
	s.update(image, class.Name, class.FullName, 64*len(class.Methods), func(seen *seenClass) {
		seen.parts[code.Target{Kind: code.KindClass}] = &code.State{Class: class.Definition()}
		if class.Methods != nil {
			seen.listed = map[code.Target]bool{}
		}
		for _, method := range class.Methods {
			seen.listed[methodPart(method)] = true
		}
	})
}

// rememberChanges takes what the changes leave behind.
func (s *seenCode) rememberChanges(image string, changes []code.Change) {
	for _, change := range changeset.OnlyCode(changes) {
		if changeset.NewName(change) != change.Class || changeset.ChangeIndexing([]code.Change{change}) {
			s.forgetDefinitions(image)
		}
		s.update(image, change.Class, change.Class, len(cmp.Or(change.After, &code.State{}).Text), func(class *seenClass) {
			if change.Kind == code.KindClass && (!change.Redefines() || changeset.NewName(change) != change.Class) {
				clear(class.parts)
				class.listed = nil
			} else {
				class.parts[partOf(change.Target)] = change.After
			}
		})
		if change.Kind == code.KindClass && change.Before == nil && change.After != nil {
			s.rememberWholeClass(image, change.Class, *change.After.Class)
		}
	}
}

// forgetDefinitions is for a change that also shows in the definitions of a class's subclasses.
func (s *seenCode) forgetDefinitions(image string) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, generation := range []map[seenKey]*seenClass{s.recent, s.older} {
		for key, class := range generation {
			if key.image == image {
				delete(class.parts, code.Target{Kind: code.KindClass})
			}
		}
	}
}

func (s *seenCode) rememberWholeClass(image, fullName string, class code.Class) {
	class.FullName, class.Methods = fullName, append([]code.Method{}, class.Methods...)
	s.update(image, class.Name, fullName, 0, func(seen *seenClass) { clear(seen.parts) })
	s.rememberClass(image, class)
	for _, method := range class.Methods {
		method.Class, method.FullName = class.Name, fullName
		s.rememberMethod(image, method)
	}
}

// class gives a copy of what is known of a class.
func (s *seenCode) class(image, fullName string) seenClass {
	if s == nil {
		return seenClass{}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if class := s.find(image, fullName); class != nil && class.fullName == fullName {
		return seenClass{fullName: fullName, parts: maps.Clone(class.parts), listed: maps.Clone(class.listed)}
	}
	return seenClass{}
}

// method is [bridge.ChangeSet.Seen].
func (s *seenCode) method(image string, target code.Target) (code.Found, bool) {
	if s == nil {
		return code.Found{}, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	class := s.find(image, target.Class)
	if class == nil {
		return code.Found{}, false
	}
	state, known := class.parts[partOf(target)]
	return code.Found{Class: class.fullName, State: state}, known && (state == nil || !state.Unknown)
}

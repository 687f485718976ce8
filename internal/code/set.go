package code

import "cmp"

// Set is the arguments of the wire command CHANGESET.
type Set struct {
	Changes                []SetChange `json:"changes"`
	Tests                  []string    `json:"tests,omitempty"`
	DryRun                 bool        `json:"dryRun,omitempty"`
	AllowUndeclaredGlobals bool        `json:"allowUndeclaredGlobals,omitempty"`
	Brief                  bool        `json:"brief,omitempty"`
	// TakesBack lets the image leave variables that running code needs, where it would refuse another set.
	TakesBack bool `json:"takesBack,omitempty"`
	// OneByOne lets the original server, which cannot roll back, take the changes one at a time.
	OneByOne bool `json:"oneByOne,omitempty"`
}

// SetChange is a change as CHANGESET takes it.
type SetChange struct {
	Change
	// Variables is [Change.Renamed], from the old name to the new.
	Variables map[string]string `json:"renamed,omitempty"`
}

// Sent gives the change as CHANGESET takes it. A state with no source gets the image's words for that, so that the
// image checks that it still has none.
func (c Change) Sent() SetChange {
	sent := SetChange{Change: c.WithTexts(func(text string) string { return text })}
	for _, state := range []*State{sent.Before, sent.After} {
		if state != nil && state.Unknown {
			state.Text, state.Unknown = NoSource, false
		}
		for at := range cmp.Or(cmp.Or(state, &State{}).Class, &Class{}).Methods {
			state.Class.Methods[at].Source = cmp.Or(state.Class.Methods[at].Source, NoSource)
		}
	}
	if c.Renamed.From != "" {
		sent.Variables = map[string]string{c.Renamed.From: c.Renamed.To}
	}
	sent.Renamed, sent.Irreversible = Renaming{}, ""
	return sent
}

// Received takes the image's words for no source out of a state from the wire. The state may be nil.
func (s *State) Received() *State {
	if s != nil && s.Text == NoSource {
		s.Text, s.Unknown = "", true
	}
	return s
}

package bridge

import (
	"cmp"

	"clibridge/internal/code"
)

// noteMissingSource takes out of a state from the wire the words that stand for no source.
func noteMissingSource(s *code.State) {
	if s != nil && s.Text == code.NoSource {
		s.Text, s.Unknown = "", true
	}
}

// onWire puts those words back, so that the image checks that it still has no source.
func onWire(s *code.State, reveal func(string) string) *code.State {
	if s = s.WithTexts(reveal); s == nil {
		return nil
	}
	if s.Unknown {
		s.Text, s.Unknown = code.NoSource, false
	}
	for at := range cmp.Or(s.Class, &code.Class{}).Methods {
		s.Class.Methods[at].Source = cmp.Or(s.Class.Methods[at].Source, code.NoSource)
	}
	return s
}

package ports

import (
	"context"
	"errors"
	"sync"

	"clibridge/internal/text"
	"clibridge/tunnel"
)

// Status prints one line when a route or an image goes up or down, and not one for each client that notices.
type Status struct {
	tell func(line string)

	mu   sync.Mutex
	last map[string]string
}

// NewStatus gives a status that writes its lines with tell.
func NewStatus(tell func(line string)) *Status {
	return &Status{tell: tell, last: map[string]string{}}
}

func (s *Status) change(subject, line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last[subject] != line {
		s.last[subject] = line
		s.tell(line)
	}
}

func withHint(err error) string {
	if hint := text.Hint(err); hint != "" {
		return text.OneLine(err.Error()+" ("+hint+")", 1000)
	}
	return text.OneLine(err.Error(), 1000)
}

// Route hears of an SSH route's state.
func (s *Status) Route(state tunnel.State) {
	if state.Err == nil {
		s.change(state.Route, "connected: "+state.Route)
	} else {
		s.change(state.Route, "disconnected, will try again: "+withHint(state.Err))
	}
}

// Dialled hears how a connection to an image's port went. A failure of the SSH route is left to Route to report.
func (s *Status) Dialled(image string, err error) {
	hop, atHop := errors.AsType[*tunnel.Error](err)
	switch {
	case err == nil:
		s.change("port "+image, image+": the port answers")
	case errors.Is(err, context.Canceled):
	case !atHop || hop.Stage == tunnel.StagePort || hop.Stage == tunnel.StageForward:
		s.change("port "+image, image+": "+withHint(err))
	}
}

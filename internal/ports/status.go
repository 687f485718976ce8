package ports

import (
	"context"
	"errors"
	"sync"

	"clibridge/bridge"
	"clibridge/internal/config"
	"clibridge/internal/images"
	"clibridge/internal/login"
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
	switch {
	case state.Err == nil:
		s.change(state.Route, "connected: "+state.Route)
	case state.Unused:
		s.change(state.Route, "closed, as no image needs it: "+state.Route)
	default:
		s.change(state.Route, "disconnected, will try again: "+withHint(state.Err))
	}
}

// Dialled hears how a connection to an image's port went. A failure of the SSH route is left to Route to report.
func (s *Status) Dialled(image string, err error) {
	hop, atHop := errors.AsType[*login.Error](err)
	switch {
	case err == nil:
		s.change("port "+image, image+": the port answers")
	case errors.Is(err, context.Canceled):
	case !atHop || hop.Stage == login.StagePort || hop.Stage == login.StageForward:
		s.change("port "+image, image+": "+withHint(images.NameInHint(err, image)))
	}
}

// problem tells what keeps an image from being served, unless that has just been told of its port.
func (s *Status) problem(image string, err error) {
	line := image + ": " + withHint(images.NameInHint(err, image))
	s.mu.Lock()
	told := s.last["port "+image] == line
	s.mu.Unlock()
	if !told && !errors.Is(err, context.Canceled) {
		s.change("problem "+image, line)
	}
}

func (s *Status) forgetProblem(image string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.last, "problem "+image)
}

// failed hears every error that a client gets, and tells those that no client can help: of the key and the configuration.
func (s *Status) failed(image string, err error) {
	hop, atHop := errors.AsType[*login.Error](err)
	switch code := bridge.CodeOf(err); {
	case atHop && hop.Stage != login.StageFile: // Route or Dialled has told it.
	case code == "", code == bridge.CodeUnreachable, code == bridge.CodeAuthFailed, code == bridge.CodeAuthRequired, errors.As(err, new(*config.Error)):
		s.problem(image, err)
	}
}

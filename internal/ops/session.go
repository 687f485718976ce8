// Package ops has each operation once: a request type, its Run method, and its result as text and as JSON.
// The MCP tools and the commands are derived from these.
package ops

import (
	"context"
	"fmt"
	"math"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/images"
	"clibridge/internal/journal"
	"clibridge/internal/text"
)

// Session is one user's series of operations.
type Session struct {
	catalog *images.Catalog
	// maxCharacters is the size of a page of a result.
	maxCharacters int
	// maxItems is the most that is fetched of a list; zero for no limit.
	maxItems int
	// offsetName is what its user types to go on in a cut result.
	offsetName string
	seen       *seenCode
	cache      resultCache
	preview    lastPreview
}

// NewSession is for one command, whose results may have any length.
func NewSession(catalog *images.Catalog) *Session {
	return &Session{catalog: catalog, maxCharacters: math.MaxInt, offsetName: "--offset"}
}

// NewAgentSession is for an agent: results come in pages, and edits are checked against what the agent has seen.
func NewAgentSession(catalog *images.Catalog, maxCharacters int) *Session {
	return &Session{catalog: catalog, maxCharacters: maxCharacters, maxItems: 2000, offsetName: "offset", seen: &seenCode{recent: map[seenKey]*seenClass{}}}
}

// Image is what an operation works on.
type Image struct {
	Name, Address string
	ReadOnly      bool
	Client        *bridge.Client
	Journal       *journal.Journal

	opened *images.Image
}

// Call is what a request runs with: the session and one image.
type Call struct {
	*Session
	Image
	// Progress, if set, hears of each test that has run.
	Progress func(bridge.Progress)
}

// On picks the image of that name, or the default one. It does not connect.
func (s *Session) On(name string) (Call, error) {
	image, err := s.catalog.Open(name)
	if err != nil {
		return Call{}, err
	}
	return s.With(image), nil
}

// With gives a call on an image that has been opened.
func (s *Session) With(image *images.Image) Call {
	return Call{Session: s, Image: Image{
		Name: image.Profile.Name, Address: image.Profile.Where(), ReadOnly: image.ReadOnly,
		Client: image.Client, Journal: image.Journal, opened: image,
	}}
}

// Prepare gives the call that a request is to run with, on the named image or the default one.
func (s *Session) Prepare(request Request, image string) (Call, error) {
	if OperationOf(request).NoImage {
		return Call{Session: s}, nil
	}
	return s.On(image)
}

// Run runs a request, and names the image in its error. Either tells of what a restart has lost, if that is news.
func (c Call) Run(ctx context.Context, request Request) (Result, error) {
	result, err := request.Run(ctx, c)
	if err != nil && c.opened != nil {
		err = c.opened.Advise(err)
	}
	notice := c.restartNotice(ctx, request)
	switch {
	case err != nil && notice != "":
		return Result{}, text.WithHint(fmt.Errorf("%s: %w", c.Name, err), strings.TrimSpace(text.Hint(err)+"\n"+notice))
	case err != nil && c.Name != "":
		return Result{}, fmt.Errorf("%s: %w", c.Name, err)
	case notice != "":
		result.note(notice)
	}
	return result, err
}

func (c Call) job(deadline Deadline) bridge.Job {
	return bridge.Job{Timeout: deadline.Timeout, Progress: c.Progress}
}

// recorded gives a client for one write, and the recording that will hold the write's ID.
func (c Call) recorded() (*bridge.Client, *journal.Recording) {
	recording := &journal.Recording{Journal: c.Journal}
	return c.Client.WithRecorder(recording), recording
}

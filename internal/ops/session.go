// Package ops has each operation once, with its rendering as text. The CLI and the MCP tools both call it.
package ops

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"clibridge/bridge"
	"clibridge/internal/journal"
)

// Catalog gives the configured images.
type Catalog interface {
	// Image finds an image by name, or the default one for "". It does not connect.
	Image(name string) (Image, error)
	Images() ([]Summary, error)
}

// Image is what an operation works on.
type Image struct {
	Name, Address string
	Client        *bridge.Client
	Journal       *journal.Journal
}

// Summary describes an image without connecting to it.
type Summary struct {
	Name     string `json:"name"`
	Address  string `json:"address"`
	HasKey   bool   `json:"hasKey"`
	ReadOnly bool   `json:"readOnly"`
	Default  bool   `json:"default"`
	// Reachable and Status are set when they were asked for.
	Reachable *bool  `json:"reachable,omitempty"`
	Status    string `json:"status,omitempty"`
}

// Session is one user's series of operations.
type Session struct {
	catalog Catalog
	// budget is the most characters in a result; zero for no limit.
	budget int
	// offsetName is what its user types to go on in a cut result.
	offsetName string
	shown      *shownSources
	kept       keptResults
}

// NewSession is for one command, whose results may have any length.
func NewSession(catalog Catalog) *Session {
	return &Session{catalog: catalog, offsetName: "--offset"}
}

// NewAgentSession is for an agent: results are compact and cut to the budget, and edits are checked against what was shown.
func NewAgentSession(catalog Catalog, budget int) *Session {
	return &Session{catalog: catalog, budget: budget, offsetName: "offset", shown: newShownSources()}
}

// Call is a session turned to one image.
type Call struct {
	*Session
	Image
}

// On picks the image of that name, or the default one.
func (s *Session) On(name string) (Call, error) {
	image, err := s.catalog.Image(name)
	return Call{Session: s, Image: image}, err
}

// DescribeServer says in a few words what runs in an image.
func DescribeServer(server bridge.Server) string {
	if server.Original {
		return "the original CLI Bridge server"
	}
	description := fmt.Sprintf("%s %s, protocol %d", server.Dialect, server.Version, server.Protocol)
	if server.ReadOnly {
		description += ", read-only key"
	}
	return description
}

// Ping tests the connection.
func (c Call) Ping(ctx context.Context) (Result, error) {
	server, err := c.Client.Ping(ctx)
	data := struct {
		Image   string        `json:"image"`
		Address string        `json:"address"`
		Server  bridge.Server `json:"server"`
	}{c.Name, c.Address, server}
	return newResult(data, fmt.Sprintf("Connected to CliBridge at %s (image %s: %s)", c.Address, c.Name, DescribeServer(server))), err
}

// ListImages lists the images and, if asked, tries them all at once.
func (s *Session) ListImages(ctx context.Context, check bool, page bridge.Page) (Result, error) {
	all, err := s.catalog.Images()
	if err != nil {
		return Result{}, err
	}
	list := pageOf(all, page)
	var checking errgroup.Group
	checking.SetLimit(256)
	for i := range list.Items {
		if check {
			checking.Go(func() error {
				s.check(ctx, &list.Items[i])
				return nil
			})
		}
	}
	_ = checking.Wait()
	return listResult(s, list, page, listing[Summary]{empty: "No images", line: describeImage}), nil
}

func (s *Session) check(ctx context.Context, summary *Summary) {
	var server bridge.Server
	call, err := s.On(summary.Name)
	if err == nil {
		server, err = call.Client.Ping(ctx)
	}
	summary.Reachable, summary.Status = new(err == nil), "up: "+DescribeServer(server)
	if err != nil {
		summary.Status = "down: " + err.Error()
	}
}

func describeImage(image Summary) string {
	traits := []string{"no key"}
	if image.HasKey {
		traits[0] = "key"
	}
	if image.ReadOnly {
		traits = append(traits, "read-only")
	}
	if image.Default {
		traits = append(traits, "default")
	}
	return strings.TrimSpace(fmt.Sprintf("%s: %s (%s) %s", image.Name, image.Address, strings.Join(traits, ", "), image.Status))
}

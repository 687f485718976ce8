package ops

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"clibridge/bridge"
	"clibridge/internal/images"
)

func init() {
	define[Ping](Operation{Name: "ping", Title: "Ping", Effect: Reads, Description: "Test the connection, and tell the image's dialect."})
	define[ListImages](Operation{
		Name: "list_images", Title: "List images", Effect: Reads, NoImage: true,
		Description: "List the configured images, marked default, read-only or confirm.",
	})
}

// Ping tests the connection.
type Ping struct{}

func (Ping) Run(ctx context.Context, c Call) (Result, error) {
	server, err := c.Client.Ping(ctx)
	data := struct {
		Image   string        `json:"image"`
		Address string        `json:"address"`
		Server  bridge.Server `json:"server"`
	}{c.Name, c.Address, server}
	return NewResult(data, fmt.Sprintf("Connected to CliBridge at %s (image %s: %s)", c.Address, c.Name, images.DescribeServer(server))), err
}

// ListImages lists the images and, if asked, tries them all at once.
type ListImages struct {
	Check bool `arg:"check" help:"Also try to reach each"`
	ListPage
}

type listedImage struct {
	images.Summary
	// Login is set while a holder keeps one.
	Login *images.Login `json:"login,omitempty"`
	// Reachable and Status are set when they were asked for.
	Reachable *bool  `json:"reachable,omitempty"`
	Status    string `json:"status,omitempty"`
	// Server says how the server of a reachable image compares with this build's.
	Server images.Age `json:"server,omitempty"`
	// Lost says what a restart has lost.
	Lost string `json:"lost,omitempty"`
}

func (r ListImages) Run(ctx context.Context, c Call) (Result, error) {
	summaries, err := c.catalog.Summaries()
	if err != nil {
		return Result{}, err
	}
	all := mapSlice(summaries, func(summary images.Summary) listedImage { return listedImage{Summary: summary} })
	list := pageOf(all, r.page())
	if r.Check {
		var checking errgroup.Group
		checking.SetLimit(256)
		for at := range list.Items {
			checking.Go(func() error {
				c.checkImage(ctx, &list.Items[at])
				return nil
			})
		}
		_ = checking.Wait()
	}
	logins := c.catalog.SharedLogins(ctx)
	for at := range list.Items {
		list.Items[at].Login = logins[list.Items[at].Name]
	}
	result := listResult(c.Session, list, r.page(), listing[listedImage]{empty: "No images", line: describeImage})
	if slices.ContainsFunc(list.Items, func(image listedImage) bool { return image.Server == images.Outdated }) {
		result.note("`clibridge upgrade IMAGE` replaces a server that is out of date.")
	}
	return result, nil
}

func (s *Session) checkImage(ctx context.Context, image *listedImage) {
	var server bridge.Server
	call, err := s.On(image.Name)
	if err == nil {
		server, err = call.Client.Ping(ctx)
	}
	image.Reachable, image.Status = new(err == nil), "up: "+images.DescribeServer(server)
	if err != nil {
		image.Status = "down: " + err.Error()
		return
	}
	if image.Server = images.AgeOf(server); image.Server != images.Current {
		image.Status += ", " + string(image.Server)
	}
	if image.Lost, err = call.LostChanges(ctx); err != nil {
		image.Lost = "It may have lost changes in a restart: " + err.Error()
	}
}

func describeImage(image listedImage) string {
	traits := []string{"no key"}
	if image.HasKey {
		traits[0] = "key"
	}
	if image.ReadOnly {
		traits = append(traits, "read-only")
	} else if image.Confirm {
		traits = append(traits, "confirm")
	}
	if image.ReadData {
		traits = append(traits, "read_data")
	}
	if image.Default {
		traits = append(traits, "default")
	}
	if image.Login != nil && image.Login.Up {
		traits = append(traits, "logged in")
	}
	return strings.TrimSpace(fmt.Sprintf("%s: %s (%s) %s\n  %s", image.Name, image.Address, strings.Join(traits, ", "), image.Status, image.Lost))
}

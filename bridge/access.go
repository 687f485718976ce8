package bridge

import (
	"context"
	"strings"

	"clibridge/internal/wire"
)

// Person is somebody who has a personal key for an image.
type Person struct {
	Name     string `json:"name"`
	ReadOnly bool   `json:"readOnly"`
	// Fingerprint is the start of the key's digest.
	Fingerprint string `json:"fingerprint"`
	// Added and LastUse are Unix times. LastUse is 0 for a key that has not been used.
	Added   int64 `json:"added"`
	LastUse int64 `json:"lastUse"`
}

// Has reports whether that is the person's key.
func (p Person) Has(key string) bool {
	return p.Fingerprint != "" && strings.HasPrefix(wire.Digest(key), p.Fingerprint)
}

type accessArguments struct {
	Action   string `json:"action"`
	Name     string `json:"name"`
	Digest   string `json:"digest,omitempty"`
	ReadOnly bool   `json:"readOnly,omitempty"`
}

// People lists those who have a personal key. Like adding and removing one, it needs the image's own full key.
func (c *Client) People(ctx context.Context) ([]Person, error) {
	return dataOf[[]Person](c.read(ctx, wire.Call("ACCESS", noArguments{})))
}

// AddPerson has the image accept a key from [NewKey] under a name. It can be repeated. The image gets only a digest.
func (c *Client) AddPerson(ctx context.Context, name, key string, readOnly bool) error {
	return c.AddDigest(ctx, name, wire.Digest(key), readOnly)
}

// AddDigest is [Client.AddPerson] for a caller who has only the key's digest.
func (c *Client) AddDigest(ctx context.Context, name, digest string, readOnly bool) error {
	text := "add " + name
	if readOnly {
		text += ", read-only"
	}
	_, err := c.run(ctx, wire.Call("SETACCESS", accessArguments{"add", name, digest, readOnly}), text, Job{}, nil)
	return err
}

// RemovePerson ends somebody's access, and stops the requests that they have running.
func (c *Client) RemovePerson(ctx context.Context, name string) error {
	_, err := c.run(ctx, wire.Call("SETACCESS", accessArguments{Action: "remove", Name: name}), "remove "+name, Job{}, nil)
	return err
}

package rotate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/config"
	"clibridge/internal/text"
)

// member is a profile that gets the new key. Images of one account on one host share a key file, so a new key for one
// would lock the others' profiles out, at the latest when those images restart.
type member struct {
	profile config.Profile
	// host is the machine, with aliases resolved.
	host string
	// key is the one that the image accepts now, or else the profile's.
	key    string
	status bridge.KeyStatus
	// isServer is true if the image is told of the new key through this profile. It is false for a second profile of an
	// image, and for an image that is not running.
	isServer bool
}

func (r *Rotation) findMembers(ctx context.Context, named config.Profile) error {
	first := &member{profile: named, host: r.hostOf(ctx, named), isServer: true}
	server, err := r.ask(ctx, first)
	switch {
	case err != nil:
		return err
	case server.ReadOnly:
		return &bridge.Error{Code: bridge.CodeReadOnly, Message: "the profile has the image's read-only key, which cannot replace the full one"}
	}
	r.members = []*member{first}
	// Profiles that may write come first, so that an image which also has a read-only one is told through the other.
	writing := slices.DeleteFunc(slices.Clone(r.config.Profiles), func(profile config.Profile) bool { return profile.ReadOnly })
	reading := slices.DeleteFunc(slices.Clone(r.config.Profiles), func(profile config.Profile) bool { return !profile.ReadOnly })
	for _, profile := range slices.Concat(writing, reading) {
		if profile.Name == named.Name || r.hostOf(ctx, profile) != first.host {
			continue
		}
		other := &member{profile: profile, host: first.host}
		shares, err := r.sharesKey(ctx, other)
		if err != nil {
			refusal := fmt.Errorf("%s shares the key, and would be locked out: %w", profile.Name, err)
			return text.WithHint(refusal, "upgrade "+profile.Name+" and let its profile write, or give it a key file of its own")
		}
		if shares {
			r.members = append(r.members, other)
		}
	}
	return nil
}

// hostOf names the image's machine and the way there.
func (r *Rotation) hostOf(ctx context.Context, profile config.Profile) string {
	host := strings.ToLower(profile.Host)
	if profile.IsLoopback() {
		host = config.DefaultHost
	}
	if profile.SSH == nil {
		return host
	}
	image := r.catalog.OpenProfile(profile)
	defer image.Client.Close()
	route, err := image.Route(ctx)
	if err != nil {
		return host + " via " + profile.SSH.Host
	}
	return host + " via " + route.String()
}

// ask finds a key that the image accepts, and where the image has it from. After a run that failed, that may be the new one.
func (r *Rotation) ask(ctx context.Context, m *member) (server bridge.Server, err error) {
	try := func(key string) error {
		image := r.openWithKey(m.profile, key)
		defer image.Client.Close()
		if server, err = image.Client.Ping(ctx); err != nil {
			return err
		}
		m.key = key
		m.status, err = image.Client.KeyStatus(ctx)
		return err
	}
	if m.key, err = r.readKey(ctx, m.profile); err == nil {
		err = try(m.key)
	}
	if failure := err; failure != nil && r.newKey != "" && try(r.newKey) != nil {
		return server, failure
	}
	return server, err
}

// sharesKey tells whether another profile of the same host needs the new key. It gives an error if that cannot be done.
func (r *Rotation) sharesKey(ctx context.Context, other *member) (bool, error) {
	first := r.members[0]
	isKnownImage := slices.ContainsFunc(r.members, func(m *member) bool { return m.profile.Port == other.profile.Port })
	if !isKnownImage && (first.status.File == "" || !other.profile.HasKey()) {
		return false, nil
	}
	server, err := r.ask(ctx, other)
	hasSameKey := other.key == first.key || (other.key != "" && other.key == r.newKey)
	switch {
	case isKnownImage:
		return hasSameKey || (err == nil && !server.ReadOnly), nil
	case bridge.CodeOf(err) == bridge.CodeUnsupported && hasSameKey:
		return true, err
	case err != nil:
		// An image that is down will read the key file when it starts.
		return hasSameKey, nil //nolint:nilerr // See above.
	case other.status.File != first.status.File || server.ReadOnly:
		return false, nil
	case other.profile.ReadOnly:
		return true, &bridge.Error{Code: bridge.CodeReadOnly, Message: "its profile is read-only"}
	}
	other.isServer = true
	return true, nil
}

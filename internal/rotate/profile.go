package rotate

import (
	"context"
	"path/filepath"
	"slices"

	"clibridge/internal/config"
	"clibridge/internal/setup"
)

// updateProfile makes a profile give the new key or, where that is up to its user, says how.
func (r *Rotation) updateProfile(ctx context.Context, m *member) error {
	name, source := m.profile.Name, m.profile.Key
	present, err := r.readKey(ctx, m.profile)
	switch {
	case err != nil:
		return err
	case source.Value != "" && r.MoveKey && !r.config.Legacy:
		return r.useFile(ctx, m)
	case present == r.newKey:
		r.did("The profile " + name + " reads the new key from its " + source.Names()[0] + ".")
		return nil
	case r.config.Legacy && r.config.Path == "":
		return r.handOver(m, "Set VWCLI_API_KEY")
	case r.config.Legacy:
		return r.handOver(m, "In "+r.config.Path+`, set "apiKey" of `+name)
	case source.Env != "":
		return r.handOver(m, "Set the variable "+source.Env+", also for your MCP client,")
	case len(source.Command) > 0:
		return r.handOver(m, "Set the secret that `"+source.Command[0]+"` reads")
	case source.Value != "":
		r.did("Wrote the new key into api_key of " + name + ", in " + r.config.Path + ".")
		return setup.SetKeySource(r.config.Path, name, config.KeySource{Value: r.newKey})
	case !m.profile.HasKey() || r.isSharedWithOthers(ctx, m):
		return r.useFile(ctx, m)
	case source.File != "":
		r.did("Wrote the new key to " + source.File + ".")
		return setup.WriteFile(config.Expand(source.File), r.newKey+"\n")
	}
	r.did("Wrote the new key to " + source.RemoteFile + " on " + m.profile.SSH.Host + ".")
	return r.writeRemoteFile(ctx, m.profile)
}

// isSharedWithOthers reports whether the profile's key file is also that of an image which keeps the old key.
func (r *Rotation) isSharedWithOthers(ctx context.Context, m *member) bool {
	own := m.profile.Key
	return slices.ContainsFunc(r.config.Profiles, func(other config.Profile) bool {
		switch {
		case slices.Contains(r.report.Images, other.Name):
			return false
		case own.File != "":
			return other.Key.File != "" && filepath.Clean(config.Expand(other.Key.File)) == filepath.Clean(config.Expand(own.File))
		}
		return other.Key.RemoteFile == own.RemoteFile && r.hostOf(ctx, other) == m.host
	})
}

// useFile points the profile at the image's own key file if that can be read, and else at a new file on this machine.
func (r *Rotation) useFile(ctx context.Context, m *member) error {
	changed, path := m.profile, r.members[0].status.File
	changed.Key = config.KeySource{File: path}
	if changed.SSH != nil {
		changed.Key = config.KeySource{RemoteFile: path}
	}
	if key, _ := r.readKey(ctx, changed); key != r.newKey {
		path = r.keyFile(m.profile, ".key")
		changed.Key = config.KeySource{File: path}
		if err := setup.WriteFile(path, r.newKey+"\n"); err != nil {
			return err
		}
	}
	r.did("The profile " + changed.Name + " now reads its key from " + path + " (" + changed.Key.Names()[0] + ").")
	return setup.SetKeySource(r.config.Path, changed.Name, changed.Key)
}

// handOver leaves the new key in a file, for a source that only its user can change.
func (r *Rotation) handOver(m *member, instruction string) error {
	path := r.keyFile(m.profile, ".key")
	r.leaveToUser(instruction + " to the key in " + path + ". Until then, the profile " + m.profile.Name + " is refused.")
	return setup.WriteFile(path, r.newKey+"\n")
}

func (r *Rotation) writeRemoteFile(ctx context.Context, profile config.Profile) error {
	image := r.catalog.OpenProfile(profile)
	defer image.Client.Close()
	ctx, cancel := context.WithTimeout(ctx, image.Timeout)
	defer cancel()
	route, err := image.Route(ctx)
	if err == nil {
		_, err = r.catalog.Pool().WriteFile(ctx, route, profile.Key.RemoteFile, []byte(r.newKey+"\n"))
	}
	return err
}

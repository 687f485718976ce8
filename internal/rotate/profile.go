package rotate

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"clibridge/internal/config"
	"clibridge/internal/images"
	"clibridge/internal/localfile"
)

func (r *Rotation) updateProfiles(ctx context.Context) error {
	for _, profile := range r.profiles {
		image := r.catalog.OpenProfile(profile)
		if err := errors.Join(r.updateProfile(ctx, image), image.Client.Close()); err != nil {
			return err
		}
	}
	return nil
}

// updateProfile makes a profile give the new key or, where that is up to its user, says how.
func (r *Rotation) updateProfile(ctx context.Context, image *images.Image) error {
	name, source := image.Profile.Name, image.Profile.Key
	present, err := image.FreshKeys(ctx)
	// Only a file on the image's host is sure to keep the old key, for the other images that may have it.
	own, hasOwn := image.PortKeyFile()
	r.keepsOldKey = r.keepsOldKey || (!hasOwn && source.RemoteFile == "" && !r.isImagesOwn(source.File))
	switch {
	case err != nil:
		return err
	case source.Value != "" && r.MoveKey && !r.config.Legacy:
		return r.useFile(ctx, image)
	case slices.Contains(present, r.newKey):
		r.did("The profile " + name + " reads the new key through its " + source.Names()[0] + ".")
		return nil
	case r.config.Legacy && r.config.Path == "":
		return r.handOver(image, "Set VWCLI_API_KEY")
	case r.config.Legacy:
		return r.handOver(image, "In "+r.config.Path+`, set "apiKey" of `+name)
	case source.Env != "":
		return r.handOver(image, "Set the variable "+source.Env+", also for your MCP client,")
	case len(source.Command) > 0:
		return r.handOver(image, "Set the secret that `"+source.Command[0]+"` reads")
	case source.Value != "":
		r.did("Wrote the new key into api_key of " + name + ", in " + r.config.Path + ".")
		return r.SetKeySource(r.config.Path, name, config.KeySource{Value: r.newKey})
	case hasOwn && r.mayWrite(ctx, image, own):
		return r.writeFile(ctx, image, own)
	case source.File != "" && !images.IsSharedKeyFile(source.File) && !r.isNamedByOthers(source.File):
		return r.writeFile(ctx, image, source)
	}
	return r.useFile(ctx, image)
}

func (r *Rotation) isImagesOwn(path string) bool {
	return path != "" && localfile.ExpandHome(path) == r.now.File
}

// mayWrite reports that a port's key file holds no key that another image could need.
func (r *Rotation) mayWrite(ctx context.Context, image *images.Image, own config.KeySource) bool {
	if _, err := os.Lstat(localfile.ExpandHome(own.File)); own.File != "" && errors.Is(err, fs.ErrNotExist) {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, image.Timeout)
	defer cancel()
	key, err := image.KeyFrom(ctx, own)
	return errors.Is(err, fs.ErrNotExist) || (err == nil && key == r.oldKey)
}

// isNamedByOthers reports whether a file is also the key file of a profile that keeps the old key.
func (r *Rotation) isNamedByOthers(path string) bool {
	file, _ := os.Stat(localfile.ExpandHome(path))
	return slices.ContainsFunc(r.config.Profiles, func(other config.Profile) bool {
		theirs, err := os.Stat(localfile.ExpandHome(other.Key.File))
		return err == nil && os.SameFile(file, theirs) && !slices.Contains(r.report.Images, other.Name)
	})
}

// useFile points the profile at the image's own key file if that can be read, and else at a new file on this machine.
func (r *Rotation) useFile(ctx context.Context, image *images.Image) error {
	changed, path := image.Profile, r.now.File
	changed.Key = config.KeySource{File: path}
	if changed.SSH != nil {
		changed.Key = config.KeySource{RemoteFile: path}
	}
	if keys, _ := r.freshKeys(ctx, changed); !slices.Contains(keys, r.newKey) {
		path = image.KeyFile(".key")
		changed.Key = config.KeySource{File: path}
		if err := localfile.Replace(path, r.newKey+"\n"); err != nil {
			return err
		}
	}
	r.did("The profile " + changed.Name + " now reads its key from " + path + " (" + changed.Key.Names()[0] + ").")
	return r.SetKeySource(r.config.Path, changed.Name, changed.Key)
}

// handOver leaves the new key in a file, for a source that only its user can change.
func (r *Rotation) handOver(image *images.Image, instruction string) error {
	path := image.KeyFile(".key")
	r.leaveToUser(instruction + " to the key in " + path + ". Until then, the profile " + image.Profile.Name + " is refused.")
	return localfile.Replace(path, r.newKey+"\n")
}

func (r *Rotation) writeFile(ctx context.Context, image *images.Image, file config.KeySource) error {
	if file.File != "" {
		r.did("Wrote the new key to " + file.File + ".")
		return localfile.Replace(localfile.ExpandHome(file.File), r.newKey+"\n")
	}
	r.did("Wrote the new key to " + file.RemoteFile + " on " + image.Profile.SSH.Host + ".")
	return image.WritePortKey(ctx, file.RemoteFile, r.oldKey, r.newKey)
}

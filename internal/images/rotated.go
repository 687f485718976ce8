package images

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"clibridge/internal/config"
	"clibridge/internal/localfile"
	"clibridge/internal/wire"
)

// namedKeyOrSuccessor is for a remote file other than the account's. It may hold a personal or a read-only key, whose
// profile must never get the image's full one. So the port's key file takes over only from a key that a rotation has retired.
func (i *Image) namedKeyOrSuccessor(ctx context.Context, own config.KeySource, rejected string) (string, error) {
	named, err := i.KeyFrom(ctx, i.Profile.Key)
	if isOutOfReach(err) || !i.wasRotated(ctx, named, named == rejected) {
		return named, err
	}
	key, ownErr := i.KeyFrom(ctx, own)
	if isOutOfReach(ownErr) || (ownErr == nil && (key != rejected || err != nil)) {
		return key, ownErr
	}
	return named, err
}

// wasRotated reports that a rotation has retired the key of the profile's file. A mark remembers that, which spares round
// trips, and lets the file be deleted afterwards; the key is then empty.
func (i *Image) wasRotated(ctx context.Context, key string, askHost bool) bool {
	mark, digest := i.KnownServerFile()+".rotated-"+wire.Digest(i.Profile.Key.RemoteFile)[:8], wire.Digest(key)
	if marked, err := localfile.Read(mark, 64); err == nil && (key == "" || string(marked) == digest[:16]) {
		return true
	}
	if key == "" || !askHost {
		return false
	}
	retired, _ := i.readRetired(ctx) // Without that list, the profile keeps to its own key.
	if !slices.Contains(strings.Fields(retired), digest) {
		return false
	}
	_ = localfile.Replace(mark, digest[:16]) // Otherwise the host is asked again.
	return true
}

// retiredFile is the bridge's list of the digests of keys that rotations have replaced; see CliBridgeKeyFiles.
func (i *Image) retiredFile() string {
	return "~/.clibridge/" + strconv.Itoa(i.Profile.Port) + "/retired"
}

func (i *Image) readRetired(ctx context.Context) (string, error) {
	route, err := i.Route(ctx)
	if err != nil {
		return "", err
	}
	content, err := i.catalog.pool.ReadFile(ctx, route, i.retiredFile())
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(content), err
}

// WritePortKey does over SSH what a server does that has its state folder in the account's home: it retires the old
// key, and writes the new one to the port's key file.
func (i *Image) WritePortKey(ctx context.Context, path, oldKey, newKey string) error {
	ctx, cancel := context.WithTimeout(ctx, i.Timeout)
	defer cancel()
	retired, err := i.readRetired(ctx)
	if err != nil {
		return err
	}
	route := i.route.Load()
	if digest := wire.Digest(oldKey); !strings.Contains(retired, digest) {
		retired = cmp.Or(strings.TrimSpace(retired), "clibridge retired 1") + "\n" + digest + "\n"
		if _, err := i.catalog.pool.WriteFile(ctx, route, i.retiredFile(), []byte(retired)); err != nil {
			return err
		}
	}
	_, err = i.catalog.pool.WriteFile(ctx, route, path, []byte(newKey+"\n"))
	return err
}

package images

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"clibridge/bridge"
	"clibridge/internal/wire"
)

// Reserve keeps this user's other processes from running the same command on the image, until release is called. It is
// for commands of many steps, whose second run takes what the first has left for the remains of a failure.
func (i *Image) Reserve(command string) (release func(), err error) {
	folder := filepath.Join(StateFolder(), "locks")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(folder, url.QueryEscape(i.Profile.Name)+"."+command))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, &bridge.Error{Code: wire.Busy, Message: fmt.Sprintf("another `clibridge %s` of this image is under way; nothing was sent", command)}
	}
	return func() { _ = lock.Close() }, nil
}

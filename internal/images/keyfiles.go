package images

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"clibridge/internal/config"
	"clibridge/internal/lazy"
	"clibridge/internal/localfile"
	"clibridge/internal/login"
)

var (
	sharedKeyFile = lazy.Compile(`^(.*\.clibridge([/\\]))api-key$`)
	portKeyFile   = lazy.Compile(`\.clibridge[/\\]\d+[/\\]api-key$`)
)

// IsSharedKeyFile reports the name of the file from which all images of an account take their key.
func IsSharedKeyFile(path string) bool { return sharedKeyFile().MatchString(path) }

// PortKeyFile is the second file that a profile with a key file on the image's host reads: the one in the bridge's
// state folder, where a rotation leaves the key. Other profiles have none.
func (i *Image) PortKeyFile() (source config.KeySource, exists bool) {
	named, port := i.Profile.Key, strconv.Itoa(i.Profile.Port)
	beside := func(path string) string { return sharedKeyFile().ReplaceAllString(path, "${1}"+port+"${2}api-key") }
	switch {
	case !i.Profile.IsLoopback() || portKeyFile().MatchString(named.RemoteFile):
	case IsSharedKeyFile(named.File) && i.Profile.SSH == nil:
		return config.KeySource{File: beside(named.File)}, true
	case IsSharedKeyFile(named.RemoteFile):
		return config.KeySource{RemoteFile: beside(named.RemoteFile)}, true
	case named.RemoteFile != "":
		return config.KeySource{RemoteFile: "~/.clibridge/" + port + "/api-key"}, true
	}
	return config.KeySource{}, false
}

// keyReader gives the key source for one client, which asks again only after the image has rejected the last key.
func (i *Image) keyReader() func(context.Context) (string, error) {
	var rejected string
	return func(ctx context.Context) (key string, err error) {
		defer i.ReadAfresh()
		switch own, hasOwn := i.PortKeyFile(); {
		case !hasOwn:
			key, err = i.KeyFrom(ctx, i.Profile.Key)
		case i.namesSharedKeyFile():
			key, err = i.portOrSharedKey(ctx, own, rejected)
		default:
			key, err = i.namedKeyOrSuccessor(ctx, own, rejected)
		}
		if err == nil {
			rejected = key
		}
		return key, err
	}
}

func (i *Image) namesSharedKeyFile() bool {
	return IsSharedKeyFile(i.Profile.Key.File) || IsSharedKeyFile(i.Profile.Key.RemoteFile)
}

// portOrSharedKey prefers the port's key file to the account's. Reading a remote file that is not there would cost each
// command round trips, so that one goes first only after a mark says that it was needed.
func (i *Image) portOrSharedKey(ctx context.Context, own config.KeySource, rejected string) (string, error) {
	mark := i.KnownServerFile() + ".rotated"
	sources := []config.KeySource{own, i.Profile.Key}
	if _, err := os.Stat(mark); err != nil && own.RemoteFile != "" && rejected == "" {
		sources = []config.KeySource{i.Profile.Key, own}
	}
	var failure error
	hasRejected := false
	for at, source := range sources {
		key, err := i.KeyFrom(ctx, source)
		isOwn := source.File == own.File && source.RemoteFile == own.RemoteFile
		switch {
		case isOutOfReach(err):
			return "", err
		case err != nil && !isOwn:
			failure = err
		case err != nil:
		case key == rejected:
			hasRejected = true
		case isOwn && own.RemoteFile != "" && (at > 0 || rejected != ""):
			_ = localfile.Replace(mark, "") // It only saves time.
			return key, nil
		default:
			if !isOwn && at > 0 && own.RemoteFile != "" {
				_ = os.Remove(mark)
			}
			return key, nil
		}
	}
	if hasRejected {
		return rejected, nil
	}
	return "", failure
}

// isOutOfReach tells a failure of the link from one of a file. After the first, another file would fail too.
func isOutOfReach(err error) bool {
	hop, isRemote := errors.AsType[*login.Error](err)
	return isRemote && hop.Stage != login.StageFile
}

// FreshKeys reads anew, within the image's timeout, each key that the profile may send. One with no key sends "".
func (i *Image) FreshKeys(ctx context.Context) ([]string, error) {
	if !i.Profile.HasKey() {
		return []string{""}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, i.Timeout)
	defer cancel()
	i.ReadAfresh()
	var keys []string
	named, err := i.KeyFrom(ctx, i.Profile.Key)
	if own, hasOwn := i.PortKeyFile(); hasOwn && !isOutOfReach(err) && (i.namesSharedKeyFile() || i.wasRotated(ctx, named, true)) {
		if key, err := i.KeyFrom(ctx, own); err == nil {
			keys = append(keys, key)
		}
	}
	if err == nil {
		keys = append(keys, named)
	} else if len(keys) == 0 {
		return nil, err
	}
	return keys, nil
}

// WithKey gives the image with another key, or with none. The caller closes its client.
func (i *Image) WithKey(key string) *Image {
	profile := i.Profile
	profile.Key = config.KeySource{Value: key}
	return i.catalog.OpenProfile(profile)
}

// KnownServerFile notes that the server at the profile's address takes tokens. Profiles of one address share it.
func (i *Image) KnownServerFile() string {
	name := strings.ToLower(i.Profile.Host) + "_" + strconv.Itoa(i.Profile.Port)
	if i.Profile.IsLoopback() {
		name = "localhost_" + strconv.Itoa(i.Profile.Port)
	}
	if ssh := i.Profile.SSH; ssh != nil {
		name = strings.TrimSuffix(ssh.Host+"_"+strconv.Itoa(ssh.Port), "_0") + "_" + name
	}
	return filepath.Join(StateFolder(), "servers", url.QueryEscape(name))
}

// KeyFile names a file of this profile's for keys. It is not beside the configuration, which people keep in git. Other
// configurations may have a profile of the same name for another image, so their files are marked.
func (i *Image) KeyFile(extension string) string {
	name := url.QueryEscape(i.Profile.Name)
	if current, err := i.catalog.Config(); err == nil && current.Path != config.DefaultPath() {
		source, _ := filepath.Abs(current.Path)
		if current.Path == "" {
			source = i.Profile.Address()
		}
		name += fmt.Sprintf("-%.4x", sha256.Sum256([]byte(source)))
	}
	return filepath.Join(StateFolder(), "keys", name+extension)
}

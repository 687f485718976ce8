package rotate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"clibridge/bridge"
	"clibridge/internal/images"
	"clibridge/internal/localfile"
	"clibridge/internal/text"
)

// keyFiles are a profile's keys on this machine. NAME.pending has the new key of a rotation that is not complete.
// NAME.old has a key on each line: those that a rotation has written over, and last the old key of the pending one.
type keyFiles struct {
	pendingPath, oldPath string
	pending              string
	pendingSince         time.Time
	old                  []string
}

func readKeyFiles(image *images.Image) (*keyFiles, error) {
	f := &keyFiles{pendingPath: image.KeyFile(".pending"), oldPath: image.KeyFile(".old")}
	pending, pendingErr := text.ReadFile(f.pendingPath, 4096)
	old, oldErr := text.ReadFile(f.oldPath, 1<<20)
	for _, err := range []error{pendingErr, oldErr} {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	f.pending, f.old = strings.TrimSpace(pending), strings.Fields(old)
	if info, err := os.Stat(f.pendingPath); err == nil {
		f.pendingSince = info.ModTime()
	}
	return f, nil
}

func (f *keyFiles) lastOld() string {
	if len(f.old) == 0 {
		return ""
	}
	return f.old[len(f.old)-1]
}

// spareKeys are those that the image may have after a failed run, or after a restart that undid one.
func (f *keyFiles) spareKeys() []string {
	return slices.DeleteFunc([]string{f.pending, f.lastOld()}, func(key string) bool { return key == "" })
}

func (f *keyFiles) begin(oldKey, newKey string) error {
	if oldKey != "" {
		f.old = append(slices.DeleteFunc(f.old, func(key string) bool { return key == oldKey }), oldKey)
	}
	if err := f.writeOld(); err != nil {
		return err
	}
	return localfile.Replace(f.pendingPath, newKey+"\n")
}

// end forgets the old key unless it is to be kept.
func (f *keyFiles) end(oldKey string, keep bool) error {
	if err := os.Remove(f.pendingPath); err != nil || keep {
		return err
	}
	f.old = slices.DeleteFunc(f.old, func(key string) bool { return key == oldKey })
	return f.writeOld()
}

func (f *keyFiles) writeOld() error {
	if len(f.old) == 0 {
		return os.RemoveAll(f.oldPath)
	}
	return localfile.Replace(f.oldPath, strings.Join(f.old, "\n")+"\n")
}

// IsPending reports that a rotation from this machine has not come to its end.
func IsPending(image *images.Image) bool {
	_, err := os.Stat(image.KeyFile(".pending"))
	return err == nil
}

func saveAdvice(name string) string {
	return "Run `clibridge save-image --image " + name + "`, or have its start-up script load this release's server. " +
		"Otherwise a restart brings back the server from before the upgrade, and with it the old key."
}

// CheckUndone gives an error for a server with no state folder that refuses the key of the port's last rotation, and
// accepts the one that the profile had before.
func CheckUndone(ctx context.Context, image *images.Image) error {
	if _, hasOwn := image.PortKeyFile(); !hasOwn {
		return nil
	}
	if keys, _ := image.FreshKeys(ctx); len(keys) == 2 { // The port's key comes first.
		if _, err := ping(ctx, image, keys[0]); isRejection(err) {
			return text.WithHint(errors.New("a restart has undone a key rotation: the image accepts the old key again"),
				"`clibridge upgrade "+image.Profile.Name+" --save` gives it a server that takes the rotated key")
		}
	}
	return nil
}

// Check gives an error for a rotation that is half done, whoever began it. The note is for a file that one has left to no
// harm, or for one that a restart would undo.
func Check(ctx context.Context, image *images.Image, status bridge.KeyStatus) (note string, err error) {
	again := "run `clibridge rotate-key " + image.Profile.Name + "`"
	if status.Replacing {
		return "", text.WithHint(errors.New("a key rotation is half done: the image accepts two keys"), again+" to complete it")
	}
	files, err := readKeyFiles(image)
	if err != nil {
		return "", err
	}
	if status.NeedsSave && status.Origin == "rotated" {
		note = saveAdvice(image.Profile.Name)
	}
	if files.pending == "" {
		return note, nil
	}
	// If the image accepts neither key, a later rotation has retired both.
	for _, key := range files.spareKeys() {
		if _, err := ping(ctx, image, key); !isRejection(err) {
			return "", text.WithHint(errors.New("a key rotation is half done: its new key is in "+files.pendingPath), again+" to complete it")
		}
	}
	return cmp.Or(note, "an interrupted rotation has left "+files.pendingPath+", whose key will not be used; it can be deleted"), nil
}

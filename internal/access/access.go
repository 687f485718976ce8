// Package access gives people personal keys for images, and takes them away.
//
// Before anything is sent, a file on this machine says what is under way for each image. So doctor can report a run that
// was cut short, and a key that an image has got but nobody has seen is not lost.
package access

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/images"
	"clibridge/internal/lazy"
	"clibridge/internal/localfile"
	"clibridge/internal/text"
)

var nameForm = lazy.Compile(`^[A-Za-z0-9][A-Za-z0-9._@-]{0,63}$`)

// CheckName refuses what cannot name a person.
func CheckName(name string) error {
	if !nameForm().MatchString(name) {
		return fmt.Errorf("%.80q is not a name: it has up to 64 ASCII letters, digits and any of . - _ @, and begins with a letter or digit", name)
	}
	return nil
}

// The actions, which name their files: NAME.access-add.PERSON holds the key, and NAME.access-remove.PERSON is empty.
const (
	add    = "add"
	remove = "remove"
)

func fileOf(image *images.Image, action, name string) string {
	return image.KeyFile(".access-" + action + "." + strings.ToLower(name))
}

// Check gives an error for a run that has not come to its end on the image.
func Check(image *images.Image) error {
	for _, action := range []string{remove, add} {
		folder, prefix := filepath.Split(fileOf(image, action, ""))
		files, _ := os.ReadDir(folder) // With no folder, nothing is under way.
		for _, file := range files {
			if name, found := strings.CutPrefix(file.Name(), prefix); found {
				command := "clibridge access " + action + " " + name + " --image " + image.Profile.Name
				return text.WithHint(fmt.Errorf("`access %s %s` is half done", action, name), "run `"+command+"` again")
			}
		}
	}
	return nil
}

// Addition gives one person one key, for any number of images.
type Addition struct {
	Name     string
	Key      string
	ReadOnly bool
	// resumed is true if an earlier run has made the key.
	resumed bool
}

// NewAddition goes on with the key of an interrupted run only if an image has it, so that a removed key never comes back.
func NewAddition(ctx context.Context, name string, readOnly bool, targets []*images.Image) (*Addition, error) {
	for _, image := range targets {
		key, err := text.ReadFile(fileOf(image, add, name), 4096)
		if key = strings.TrimSpace(key); err != nil {
			continue
		}
		people, err := image.Client.People(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", image.Profile.Name, image.Advise(err))
		}
		if slices.ContainsFunc(people, func(person bridge.Person) bool { return person.Has(key) }) {
			return &Addition{Name: name, Key: key, ReadOnly: readOnly, resumed: true}, nil
		}
	}
	return &Addition{Name: name, Key: bridge.NewKey(), ReadOnly: readOnly}, nil
}

// AddTo has one image accept the key.
func (a *Addition) AddTo(ctx context.Context, image *images.Image) error {
	file := fileOf(image, add, a.Name)
	if err := localfile.Replace(file, a.Key+"\n"); err != nil {
		return fmt.Errorf("nothing was sent: cannot keep the new key: %w", err)
	}
	err := image.Client.AddPerson(ctx, a.Name, a.Key, a.ReadOnly)
	switch code := bridge.CodeOf(err); {
	case err == nil:
		return os.RemoveAll(fileOf(image, remove, a.Name))
	case mayHaveRun(err):
		return text.WithHint(err, "run it again: it goes on with the same key")
	case code == bridge.CodeConflict:
		err = text.WithHint(err, "`clibridge access remove "+a.Name+" --image "+image.Profile.Name+"` ends that key, and another can then be added")
	}
	if !a.resumed {
		_ = os.Remove(file) // A file that stays is reported by doctor.
	}
	return err
}

func mayHaveRun(err error) bool {
	return slices.Contains([]bridge.Code{bridge.CodeOutcomeUnknown, bridge.CodeTimeout, bridge.CodeCancelled, "INTERNAL", ""}, bridge.CodeOf(err))
}

// End forgets the key, once its user has seen it.
func (a *Addition) End(targets []*images.Image) (err error) {
	for _, image := range targets {
		err = errors.Join(err, os.RemoveAll(fileOf(image, add, a.Name)))
	}
	return err
}

// BeginRemoval notes all the images first, so that doctor also reports those which a run has not reached.
func BeginRemoval(name string, targets []*images.Image) {
	for _, image := range targets {
		_ = localfile.Replace(fileOf(image, remove, name), "") // A full disk must not keep somebody's access open.
	}
}

// Remove ends a person's access to one image, and reports whether they had any.
func Remove(ctx context.Context, image *images.Image, name string) (hadKey bool, err error) {
	err = image.Client.RemovePerson(ctx, name)
	code := bridge.CodeOf(err)
	if err == nil || code == bridge.CodeNotFound {
		return err == nil, errors.Join(os.RemoveAll(fileOf(image, add, name)), os.RemoveAll(fileOf(image, remove, name)))
	}
	if !mayHaveRun(err) && code != bridge.CodeUnreachable {
		CancelRemoval(image, name)
	}
	return false, err
}

// CancelRemoval is for an image on which the removal was refused, which its user has been told.
func CancelRemoval(image *images.Image, name string) { _ = os.Remove(fileOf(image, remove, name)) }

// WasRemoving reports that an earlier run has begun to remove the person, and so may have done it.
func WasRemoving(image *images.Image, name string) bool {
	_, err := os.Stat(fileOf(image, remove, name))
	return err == nil
}

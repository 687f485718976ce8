// Package rotate gives an image a new key, and its profiles too.
//
// The image accepts both keys until the profiles have the new one, and this machine keeps both in files from before the
// new one is sent. So a key that works is at hand after a failure at any step, and a second run completes the first.
package rotate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"clibridge/bridge"
	"clibridge/internal/config"
	"clibridge/internal/images"
	"clibridge/internal/text"
)

// A run that lacked only its last reply is completed for this long. Later, whoever runs rotate-key wants a new key.
const completeWithin = 24 * time.Hour

// Rotation replaces one image's key.
type Rotation struct {
	// MoveKey takes a key that stands in the configuration out of it.
	MoveKey bool
	// SetKeySource rewrites a profile in the configuration's file. [Rotation.Run] needs it.
	SetKeySource func(path, profile string, source config.KeySource) error

	catalog *images.Catalog
	config  *config.Config
	image   *images.Image
	files   *keyFiles
	// profiles begins with the one that was named. The others lead to the same image, with the same key.
	profiles []config.Profile
	// workingKey is one that the image accepts now. newKey is set from the start only if an earlier run is completed.
	workingKey, oldKey, newKey string
	// before and now are where the image has its key from.
	before, now bridge.KeyStatus
	// hasFolder is false of a server that would store the key over that of the account's other images.
	hasFolder bool
	// keepsOldKey is true once this machine may have the last copy of it.
	keepsOldKey bool
	report      Report
}

// Report says what a rotation has done, and what is left to its user.
type Report struct {
	// Images are the profiles of the image that have the new key.
	Images []string `json:"images"`
	// OldKey are the profiles of other images that still accept the old key.
	OldKey []string `json:"stillAcceptOldKey"`
	Done   []string `json:"done"`
	ToDo   []string `json:"toDo"`
}

// Prepare finds a key that the image accepts, and what an earlier run has left. It changes nothing.
func Prepare(ctx context.Context, catalog *images.Catalog, image *images.Image) (r *Rotation, err error) {
	r = &Rotation{catalog: catalog, image: image}
	if r.config, err = catalog.Config(); err != nil {
		return nil, err
	}
	if r.files, err = readKeyFiles(image); err != nil {
		return nil, err
	}
	own, err := r.freshKeys(ctx, image.Profile)
	if err = r.findWorkingKey(ctx, slices.Concat(own, r.files.spareKeys()), err); err != nil {
		return nil, err
	}
	r.oldKey = r.workingKey
	// Only the image knows whether a key that was left is still wanted: somebody else may have retired it since.
	if pending := r.files.pending; pending != "" {
		_, err := ping(ctx, image, pending)
		if err != nil && !isRejection(err) {
			return nil, err
		}
		if err == nil && (r.before.Replacing || !slices.Contains(own, pending) || time.Since(r.files.pendingSince) < completeWithin) {
			r.newKey, r.oldKey = pending, r.files.lastOld()
		}
	}
	r.profiles = append([]config.Profile{image.Profile}, r.otherProfilesOfImage(ctx)...)
	return r, nil
}

func ping(ctx context.Context, image *images.Image, key string) (bridge.Server, error) {
	image = image.WithKey(key)
	defer image.Client.Close()
	return image.Client.Ping(ctx)
}

func isRejection(err error) bool {
	return bridge.CodeOf(err) == bridge.CodeAuthFailed || bridge.CodeOf(err) == bridge.CodeAuthRequired
}

// findWorkingKey gives the first failure if no key works. That may be one in reading the profile's.
func (r *Rotation) findWorkingKey(ctx context.Context, keys []string, failure error) error {
	for _, key := range keys {
		server, err := ping(ctx, r.image, key)
		failure = cmp.Or(failure, err)
		switch {
		case isRejection(err):
			continue
		case err != nil:
			return failure
		}
		r.workingKey, r.hasFolder = key, slices.Contains(server.Commands, "SETACCESS")
		image := r.image.WithKey(key)
		r.before, err = image.Client.KeyStatus(ctx)
		_ = image.Client.Close()
		if server.ReadOnly || r.before.Person != "" {
			return &bridge.Error{Code: bridge.CodeReadOnly, Message: "the profile has a read-only or personal key, and only the image's own full key can replace itself"}
		}
		return err
	}
	return failure
}

// Describe says what [Rotation.Run] will do.
func (r *Rotation) Describe() string {
	lines := []string{"rotate-key gives the image a new key. Whoever else has the old one is locked out."}
	if !r.before.Required {
		lines = []string{"rotate-key gives the image a key. It needs none now, and every other client is locked out."}
	}
	if r.newKey != "" {
		lines = append(lines, "It completes an earlier run, whose new key is in "+r.files.pendingPath+".")
	}
	if !r.hasFolder {
		lines = append(lines, "The image's server cannot keep it over a restart. `clibridge upgrade "+r.image.Profile.Name+"` gives it one that can.")
	} else if r.before.File != "" {
		lines = append(lines, "The image writes it to "+r.before.File+".")
	}
	for _, profile := range r.profiles[1:] {
		lines = append(lines, profile.Name+" is the same image, and gets the new key too.")
	}
	return strings.Join(lines, "\n")
}

// KeyIsInConfig reports whether a profile that gets the new key has the old one as its api_key.
func (r *Rotation) KeyIsInConfig() bool {
	return !r.config.Legacy && slices.ContainsFunc(r.profiles, func(profile config.Profile) bool { return profile.Key.Value != "" })
}

// Run replaces the key, through the image as it was approved for that. It then looks for other images that accept the
// old key, but not among those to leave out.
func (r *Rotation) Run(ctx context.Context, approved *images.Image, leaveOut []string) (Report, error) {
	r.image = approved
	r.report = Report{OldKey: []string{}, Done: []string{}, ToDo: []string{}}
	for _, profile := range r.profiles {
		r.report.Images = append(r.report.Images, profile.Name)
	}
	if r.newKey == "" {
		r.newKey = bridge.NewKey()
		if err := r.files.begin(r.oldKey, r.newKey); err != nil {
			return r.report, fmt.Errorf("nothing was sent: cannot keep the new key: %w", err)
		}
	}
	for _, step := range []struct {
		name, state string
		run         func(context.Context) error
	}{
		{"send the new key to", "The old key still works", func(ctx context.Context) error { return r.send(ctx, bridge.AddKey, r.workingKey) }},
		{"store the new key of", "Both keys work", r.store},
		{"update the profile", "Both keys work", r.updateProfiles},
		{"retire the old key of", "The new key works, and the old one may too", func(ctx context.Context) error { return r.send(ctx, bridge.FinishKey, r.newKey) }},
	} {
		if err := step.run(ctx); err != nil {
			name := r.image.Profile.Name
			failure := fmt.Sprintf("could not %s %s: %s", step.name, name, text.OneLine(err.Error(), 1000))
			if errors.As(err, new(withdrawn)) {
				return r.report, errors.Join(errors.New(failure+"\nThe image has its old key, and nothing was changed"), r.files.end(r.oldKey, false))
			}
			return r.report, text.WithHint(fmt.Errorf("%s\n%s. The new key is in %s", failure, step.state, r.files.pendingPath),
				"run `clibridge rotate-key "+name+"` again: it goes on from here")
		}
	}
	r.reportOnImage()
	if err := r.files.end(r.oldKey, r.keepsOldKey); err != nil {
		return r.report, err
	}
	r.reportOnOtherImages(ctx, leaveOut)
	return r.report, nil
}

// send takes a step in the image. Once that has the new key, requests log in with it, which proves that it works.
func (r *Rotation) send(ctx context.Context, step bridge.KeyStep, loginKey string) (err error) {
	image := r.image.WithKey(loginKey)
	defer image.Client.Close()
	r.now, err = image.Client.SetKey(ctx, step, r.newKey)
	return err
}

// withdrawn is a refusal after which the image has dropped the new key.
type withdrawn struct{ error }

func (r *Rotation) store(ctx context.Context) error {
	if !r.hasFolder {
		return nil
	}
	err := r.send(ctx, bridge.StoreKey, r.newKey)
	if code := bridge.CodeOf(err); (code == bridge.CodeRefused || code == bridge.CodeUnsupported) && r.send(ctx, bridge.WithdrawKey, r.workingKey) == nil {
		return withdrawn{err}
	}
	return err
}

func (r *Rotation) reportOnImage() {
	name := r.image.Profile.Name
	if r.now.Origin == "rotated" {
		r.did(name + " has the new key in " + r.now.File + ", and refuses the old one.")
		if r.now.NeedsSave {
			r.leaveToUser(saveAdvice(name))
		} else if source := map[string]string{"environment": "CLIBRIDGE_API_KEY", "given": "`CliBridge apiKey:`"}[r.before.Origin]; source != "" {
			r.did("On this port, it ignores the old key in " + source + " also after a restart, with no need to save it.")
		}
		return
	}
	r.did(name + " has the new key in memory, and refuses the old one.")
	r.keepsOldKey = true
	if r.hasFolder {
		r.leaveToUser("Save " + name + ", and change any script that gives it a key with `CliBridge apiKey:`. It has no state folder, so otherwise a restart undoes this.")
	} else {
		r.leaveToUser("Run `clibridge upgrade " + name + "`, then rotate-key again, and only then save the image. Otherwise a restart undoes this.")
	}
}

func (r *Rotation) did(sentence string) { r.report.Done = append(r.report.Done, sentence) }

func (r *Rotation) leaveToUser(sentence string) { r.report.ToDo = append(r.report.ToDo, sentence) }

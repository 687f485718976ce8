// Package rotate gives an image a new key, and the profiles that hold the old one too.
//
// The image accepts both keys until every profile has the new one, and this machine keeps the new one in a file from
// before it is sent. So a key that works is at hand after a failure at any step, and a second run completes the first.
package rotate

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"clibridge/bridge"
	"clibridge/internal/config"
	"clibridge/internal/images"
	"clibridge/internal/setup"
	"clibridge/internal/text"
)

// Rotation replaces one key.
type Rotation struct {
	// MoveKey takes a key that stands in the configuration out of it.
	MoveKey bool

	catalog *images.Catalog
	config  *config.Config
	// members begins with the image that was named.
	members []*member
	newKey  string
	// pendingFile holds the new key until the rotation is complete.
	pendingFile string
	report      Report
}

// Report says what a rotation has done, and what is left to its user.
type Report struct {
	// Images are the profiles that share the new key.
	Images []string `json:"images"`
	Done   []string `json:"done"`
	ToDo   []string `json:"toDo"`
}

// Prepare finds the profiles that share an image's key. It changes nothing.
func Prepare(ctx context.Context, catalog *images.Catalog, image *images.Image) (*Rotation, error) {
	current, err := catalog.Config()
	if err != nil {
		return nil, err
	}
	r := &Rotation{catalog: catalog, config: current}
	r.pendingFile = r.keyFile(image.Profile, ".pending")
	pending, err := text.ReadFile(r.pendingFile, 4096)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	r.newKey = strings.TrimSpace(pending)
	return r, r.findMembers(ctx, image.Profile)
}

// keyFile is not beside the configuration, which people keep in git. Other configurations may have a profile of the
// same name for another image, so their files are marked.
func (r *Rotation) keyFile(profile config.Profile, extension string) string {
	name := url.QueryEscape(profile.Name)
	if r.config.Path != config.DefaultPath() {
		source, _ := filepath.Abs(r.config.Path)
		if r.config.Path == "" {
			source = profile.Address()
		}
		name += fmt.Sprintf("-%.4x", sha256.Sum256([]byte(source)))
	}
	return filepath.Join(images.StateFolder(), "keys", name+extension)
}

// Profiles are those that get the new key.
func (r *Rotation) Profiles() []config.Profile {
	profiles := make([]config.Profile, len(r.members))
	for at, m := range r.members {
		profiles[at] = m.profile
	}
	return profiles
}

// Describe says what [Rotation.Run] will do.
func (r *Rotation) Describe() string {
	first := r.members[0]
	lines := []string{"rotate-key gives the image a new key. Whoever else has the old one is locked out."}
	if !first.status.Required {
		lines = []string{"rotate-key gives the image a key. It needs none now, and every other client is locked out."}
	}
	if r.newKey != "" {
		lines = append(lines, "It completes an earlier run, whose new key is in "+r.pendingFile+".")
	}
	if first.status.File != "" {
		lines = append(lines, "The image writes it to "+first.status.File+".")
	}
	for _, m := range r.members[1:] {
		lines = append(lines, m.profile.Name+" shares the key, and gets the new one too.")
	}
	return strings.Join(lines, "\n")
}

// KeyIsInConfig reports whether a profile that gets the new key has the old one as its api_key.
func (r *Rotation) KeyIsInConfig() bool {
	for _, m := range r.members {
		if m.profile.Key.Value != "" && !r.config.Legacy {
			return true
		}
	}
	return false
}

// Run replaces the key.
func (r *Rotation) Run(ctx context.Context) (Report, error) {
	r.report = Report{Done: []string{}, ToDo: []string{}}
	for _, m := range r.members {
		r.report.Images = append(r.report.Images, m.profile.Name)
	}
	if r.newKey == "" {
		secret := make([]byte, 16)
		_, _ = rand.Read(secret) // It never fails.
		r.newKey = "vw_" + hex.EncodeToString(secret)
		if err := setup.WriteFile(r.pendingFile, r.newKey+"\n"); err != nil {
			return r.report, fmt.Errorf("nothing was sent: cannot keep the new key: %w", err)
		}
	}
	for _, step := range []struct {
		name, state string
		run         func(context.Context, *member) error
	}{
		{"send the new key to", "The old key still works", r.sending(bridge.AddKey)},
		{"store the new key of", "Both keys work", r.sending(bridge.StoreKey)},
		{"update the profile", "Both keys work", r.updateProfile},
		{"retire the old key of", "The new key works, and the old one may too", r.sending(bridge.FinishKey)},
	} {
		for _, m := range r.members {
			if err := step.run(ctx, m); err != nil {
				failure := fmt.Errorf("could not %s %s: %s\n%s. The new key is in %s",
					step.name, m.profile.Name, text.OneLine(err.Error(), 1000), step.state, r.pendingFile)
				return r.report, text.WithHint(failure, "run `clibridge rotate-key "+r.members[0].profile.Name+"` again: it goes on with that key")
			}
		}
	}
	return r.report, os.Remove(r.pendingFile)
}

// sending takes a step in a member's image. Once the image has the new key, requests carry that, which proves that it works.
func (r *Rotation) sending(step bridge.KeyStep) func(context.Context, *member) error {
	return func(ctx context.Context, m *member) error {
		if !m.isServer {
			return nil
		}
		key := r.newKey
		if step == bridge.AddKey {
			key = m.key
		}
		image := r.openWithKey(m.profile, key)
		defer image.Client.Close()
		status, err := image.Client.SetKey(ctx, step, r.newKey)
		if err == nil && step == bridge.FinishKey {
			r.reportOnImage(m, status)
		}
		return err
	}
}

func (r *Rotation) reportOnImage(m *member, now bridge.KeyStatus) {
	name, where := m.profile.Name, "in memory"
	if now.File != "" {
		where = "in " + now.File
	}
	r.did(name + " has the new key " + where + ", and refuses the old one.")
	switch {
	case m.status.Origin == "environment":
		r.leaveToUser("Set CLIBRIDGE_API_KEY to the new key where " + name + " is started, or save the image. Otherwise a restart brings back the old key.")
	case m.status.Origin == "given" || now.Origin == "given":
		r.leaveToUser("Save " + name + ", and change any script that gives it a key with `CliBridge apiKey:`. Otherwise a restart brings back the old key.")
	case !m.status.Required:
		r.leaveToUser("Save " + name + ", or start its bridge with `CliBridge startWithAuthOn:`. Otherwise it may need no key after a restart.")
	}
}

func (r *Rotation) did(sentence string) { r.report.Done = append(r.report.Done, sentence) }

func (r *Rotation) leaveToUser(sentence string) { r.report.ToDo = append(r.report.ToDo, sentence) }

// openWithKey gives the profile's image with another key, or with none. The caller closes its client.
func (r *Rotation) openWithKey(profile config.Profile, key string) *images.Image {
	profile.Key = config.KeySource{Value: key}
	return r.catalog.OpenProfile(profile)
}

// readKey reads a profile's key source anew.
func (r *Rotation) readKey(ctx context.Context, profile config.Profile) (string, error) {
	image := r.catalog.OpenProfile(profile)
	defer image.Client.Close()
	return image.FreshKey(ctx)
}

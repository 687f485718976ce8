// Package setup leads from nothing, or from the original tool's configuration, to a registered and tested image.
package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/aymanbagabas/go-udiff"

	"clibridge/internal/config"
	"clibridge/internal/doctor"
	"clibridge/internal/images"
	"clibridge/internal/text"
)

// Options are the answers that flags have given.
type Options struct {
	// Profile has the given keys of the image to add or update; the others are zero.
	Profile config.Profile
	// Local and NoKey say that the image has no ssh table, and no key.
	Local, NoKey bool

	Import, Add, ReadOnly, Default, AllowCleartext, Write, Register, Replace, Test Choice

	// HostKeys are the fingerprints to trust without asking.
	HostKeys []string
	// Install is where to write the file-in if no bridge answers: local, remote or no.
	Install, Dialect string
	// ServerName and Scope are those of the MCP registration.
	ServerName, Scope string
	DryRun            bool
}

// Surroundings are what set-up works in.
type Surroundings struct {
	Loader *config.Loader
	// Executable is the absolute path of this program.
	Executable string
	// Person is nil when the defaults are to be taken.
	Person Person
	Say    func(string)
	Report func(doctor.Report)
	// Images are the options with which to reach the images.
	Images images.Options
}

// TestError is an image that is set up but does not answer. Its report has been shown.
type TestError struct{ error }

func (e TestError) Unwrap() error { return e.error }

type run struct {
	Options
	Surroundings
	interview
	catalog *images.Catalog

	path, content string
	old, wanted   *config.Config
	// touched are the profiles that this run has imported, added or updated.
	touched []string
	// distrust is set when the user has refused a host key.
	distrust atomic.Bool
}

// Run asks, writes the configuration, registers the MCP server and tests the connection.
func Run(ctx context.Context, options Options, in Surroundings) error {
	r := &run{Options: options, Surroundings: in, interview: interview{ctx: ctx, person: in.Person, say: in.Say}}
	r.Images.SSH.ConfirmHostKey = r.confirmHostKey
	r.catalog = images.NewCatalog(in.Loader, r.Images)
	defer r.catalog.Close()
	for _, step := range []func() error{r.readConfig, r.importLegacy, r.describeImage, r.meetHost, r.writeConfig} {
		if err := step(); r.err != nil || err != nil {
			return cmp.Or(r.err, err)
		}
	}
	// A registration that fails is no reason to leave the connection untested.
	registration := r.register()
	if r.err != nil {
		return r.err
	}
	test := r.test()
	return cmp.Or(r.err, registration, test)
}

// configPath is the file that set-up writes: the named one, unless that is a servers.json.
func configPath(loader *config.Loader) (string, error) {
	named := loader.NamedPath()
	content, _ := text.ReadFile(named, config.MaxFileSize) // A file that cannot be read is reported when it is loaded.
	if named == "" || config.IsServersJSON(named, content) {
		named = config.DefaultPath()
	}
	return filepath.Abs(named)
}

func (r *run) readConfig() (err error) {
	if r.path, err = configPath(r.Loader); err != nil {
		return err
	}
	r.old = &config.Config{}
	if r.content, err = text.ReadFile(r.path, config.MaxFileSize); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return &config.Error{Problem: err.Error()}
	}
	if slices.ContainsFunc(parseDocument(r.content).statements, func(s statement) bool { return len(s.path()) > 0 }) || !isTOML(r.content) {
		if r.old, err = config.Parse(r.path, r.content); err != nil {
			return err
		}
		r.Say(fmt.Sprintf("%s has: %s", r.path, strings.Join(r.old.Names(), ", ")))
	}
	r.wanted = &config.Config{Default: r.old.Default, Profiles: slices.Clone(r.old.Profiles)}
	return nil
}

func isTOML(content string) bool {
	_, whole := firstKey(content)
	return whole
}

func (r *run) put(profile config.Profile) {
	r.touched = append(slices.DeleteFunc(r.touched, func(name string) bool { return name == profile.Name }), profile.Name)
	if at := slices.Index(r.wanted.Names(), profile.Name); at >= 0 {
		r.wanted.Profiles[at] = profile
	} else {
		r.wanted.Profiles = append(r.wanted.Profiles, profile)
	}
}

func (r *run) legacyConfig() (*config.Config, error) {
	for _, path := range append([]string{r.Loader.NamedPath()}, config.LegacyPaths()...) {
		if content, err := text.ReadFile(path, config.MaxFileSize); err == nil && config.IsServersJSON(path, content) {
			return config.Parse(path, content)
		}
	}
	if config.EnvironmentIsSet() {
		return config.FromEnvironment()
	}
	return nil, nil
}

// importLegacy is offered while there is no config.toml, which would hide the original's configuration from then on.
func (r *run) importLegacy() error {
	if (r.Import.Given && !r.Import.Yes) || (!r.Import.Given && len(r.old.Profiles) > 0) {
		return nil
	}
	legacy, err := r.legacyConfig()
	if legacy == nil {
		return err
	}
	if !r.confirm(r.Import, fmt.Sprintf("Import %s from %s?", strings.Join(legacy.Names(), ", "), legacy.Source()), true) {
		return nil
	}
	for _, profile := range legacy.Profiles {
		if _, exists := find(r.wanted, profile.Name); exists {
			r.Say(fmt.Sprintf("Not importing %s: the configuration has an image of that name.", profile.Name))
			continue
		}
		profile.AllowCleartext = profile.HasKey() && !profile.IsLoopback()
		r.put(profile)
	}
	if len(r.old.Profiles) == 0 {
		r.wanted.Default = legacy.Default
	}
	r.Say(fmt.Sprintf("Importing %s from %s, which stays as it is.", text.Count(len(r.touched), "image"), legacy.Source()))
	return nil
}

var keyLine = regexp.MustCompile(`(?i)(api_key["']?\s*=\s*).*`)

func (r *run) writeConfig() error {
	if len(r.wanted.Profiles) == 0 {
		return &config.Error{Problem: "there is no image to set up", Advice: "give --ssh HOST, or --local"}
	}
	content, err := rewrite(r.path, r.content, r.old, r.wanted)
	if err != nil {
		return err
	}
	if strings.TrimSpace(content) == strings.TrimSpace(r.content) {
		r.Say(r.path + " needs no change.")
		return nil
	}
	if r.DryRun || r.attended() {
		r.Say(keyLine.ReplaceAllString(strings.ReplaceAll(udiff.Unified(r.path, r.path, r.content, content), "\r", ""), `$1"(hidden)"`))
	}
	if r.DryRun {
		r.Say("Would write " + r.path + ".")
		return nil
	}
	if !r.confirm(r.Write, "Write "+r.path+"?", true) {
		return errors.New("nothing was written")
	}
	if now, _ := text.ReadFile(r.path, config.MaxFileSize); now != r.content {
		return text.WithHint(fmt.Errorf("%s has been edited meanwhile; nothing was written", r.path), "run set-up again")
	}
	if original, err := os.ReadFile(r.path); err == nil {
		backup, err := keepCopy(r.path, string(original))
		if err != nil {
			return err
		}
		r.Say("Kept the old configuration as " + backup + ".")
	}
	if err := writeFile(r.path, content); err != nil {
		return err
	}
	r.Say("Wrote " + r.path + ".")
	if named := r.Loader.NamedPath(); named != "" && r.Loader.Path == "" {
		if absolute, _ := filepath.Abs(named); absolute != r.path {
			r.Say("CLIBRIDGE_CONFIG still names " + named + "; unset it to use the new file.")
		}
	}
	return nil
}

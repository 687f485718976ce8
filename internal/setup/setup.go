// Package setup leads from nothing, or from the original tool's configuration, to a registered and tested image.
package setup

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"clibridge/internal/config"
	"clibridge/internal/doctor"
	"clibridge/internal/images"
)

// Options are the answers that flags have given.
type Options struct {
	// Profile has the given keys of the image to add or update; the others are zero.
	Profile config.Profile
	// Local and NoKey say that the image has no ssh table, and no key.
	Local, NoKey bool
	// Timeout goes into each profile that is imported, added or updated.
	Timeout time.Duration

	Import, Add, ReadOnly, Confirm, ReadData, Default, AllowCleartext, Write, Register, Replace, Test Choice

	// HostKeys are the fingerprints to trust without asking.
	HostKeys []string
	// Install is where to write the file-in if no bridge answers: local, remote or no.
	Install, Dialect string
	// ServerName and Scope are those of the MCP registration.
	ServerName, Scope string
	DryRun            bool
}

// Environment is what set-up works with: files, the terminal and the images.
type Environment struct {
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
	Environment
	interview
	catalog *images.Catalog

	path, content string
	old, wanted   *config.Config
	// touched are the profiles that this run has imported, added or updated.
	touched []string
	// entryProfiles names, by address, the profiles for the VWCLI_* in Claude Code's entries.
	entryProfiles map[string]string
	// hostKeyRefused is set when the user has refused a host key.
	hostKeyRefused atomic.Bool
}

// Run asks, writes the configuration, registers the MCP server and tests the connection.
func Run(ctx context.Context, options Options, in Environment) error {
	r := &run{Options: options, Environment: in, interview: interview{ctx: ctx, person: in.Person, say: in.Say}}
	r.Images.SSH.ConfirmHostKey = r.confirmHostKey
	r.catalog = images.NewCatalog(in.Loader, r.Images)
	defer r.catalog.Close()
	for _, step := range []func() error{r.readConfig, r.importLegacy, r.importEntries, r.describeImage, r.checkHostKey, r.writeConfig} {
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

func (r *run) put(profile config.Profile) {
	profile.Timeout = cmp.Or(r.Timeout, profile.Timeout)
	r.touched = append(slices.DeleteFunc(r.touched, func(name string) bool { return name == profile.Name }), profile.Name)
	if at := slices.Index(r.wanted.Names(), profile.Name); at >= 0 {
		r.wanted.Profiles[at] = profile
	} else {
		r.wanted.Profiles = append(r.wanted.Profiles, profile)
	}
}

package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"clibridge/internal/doctor"
	"clibridge/internal/images"
	"clibridge/internal/localfile"
	"clibridge/internal/prompt"
	"clibridge/internal/text"
	"clibridge/smalltalk"
)

const fileInPath = "~/.clibridge/CliBridge.st"

// confirmHostKey never takes "yes" as its default: only a person or a fingerprint can vouch for a host.
func (r *run) confirmHostKey(ctx context.Context, key prompt.HostKey) (bool, error) {
	if slices.Contains(r.HostKeys, key.Fingerprint) {
		return true, nil
	}
	if r.Person == nil {
		r.Say(fmt.Sprintf("%s has the unknown %s key %s. If that is right, add: --accept-host-key %s", key.Host, key.Type, key.Fingerprint, key.Fingerprint))
		return false, nil
	}
	r.Say(fmt.Sprintf("%s is not in known_hosts. Its %s key has the fingerprint\n  %s", key.Host, key.Type, key.Fingerprint))
	asking := interview{ctx: ctx, person: r.Person, say: r.Say}
	trusted := asking.confirm(Choice{}, "Is that the host's key?", false)
	if !trusted {
		r.hostKeyRefused.Store(true)
	}
	return trusted, asking.err
}

// checkHostKey logs in before anything is written, so that the user accepts or refuses the host's key first.
// Any other failure is left for the connection test to report.
func (r *run) checkHostKey() error {
	if (!r.isInteractive() && len(r.HostKeys) == 0) || r.DryRun || len(r.touched) == 0 {
		return nil
	}
	profile, _ := find(r.wanted, r.touched[len(r.touched)-1])
	if profile.SSH == nil {
		return nil
	}
	image := r.catalog.OpenProfile(profile)
	defer image.Client.Close()
	r.Say("Connecting to " + profile.SSH.Host + " ...")
	ctx, cancel := context.WithTimeout(r.ctx, image.Timeout)
	defer cancel()
	if socket, err := image.Dial(ctx); err == nil {
		_ = socket.Close()
	}
	if r.hostKeyRefused.Load() {
		return errors.New("the host key was not approved; nothing was written")
	}
	return r.ctx.Err()
}

func (r *run) test() error {
	if r.DryRun || !r.confirm(r.Test, "Test the connection now?", true) {
		return nil
	}
	var tested []*images.Image
	for _, profile := range r.wanted.Profiles {
		if len(r.touched) == 0 || slices.Contains(r.touched, profile.Name) {
			image := r.catalog.OpenProfile(profile)
			defer image.Client.Close()
			tested = append(tested, image)
		}
	}
	var failure error
	for at, report := range doctor.CheckAll(r.ctx, r.catalog.Pool(), r.path, tested) {
		r.Report(report)
		if report.NoBridge() {
			var err error
			if report, err = r.install(tested[at], report); err != nil {
				return err
			}
		}
		if report.Err != nil && failure == nil {
			failure = TestError{report.Err}
		}
	}
	if failure == nil {
		name := tested[0].Profile.Name
		if len(r.touched) > 0 {
			name = r.touched[len(r.touched)-1] // The image that was asked for comes after those that were imported.
		}
		r.Say("Ready. Try: " + text.ShellLine(append(r.commandWords("clibridge"), "-i", name, "classes", "Collection")...))
	} else {
		r.Say("The configuration is saved. Once the cause is fixed, check with: " + text.ShellLine(append(r.commandWords("clibridge"), "doctor")...))
	}
	return failure
}

// install writes the file-in for an image in which no bridge answers, and tests again when the user has loaded it.
func (r *run) install(image *images.Image, report doctor.Report) (doctor.Report, error) {
	choices := []string{"local", "no"}
	if image.Profile.SSH != nil {
		choices = append([]string{"remote"}, choices...)
	}
	place := r.Install
	if place == "" && !r.isInteractive() {
		r.Say("No bridge answers there. To have its file-in written, run this again with: --install " + choices[0] + " --dialect visualworks")
		return report, nil
	} else if place == "" {
		place = r.oneOf("No bridge answers there. Write its file-in, to "+fileInPath+"?", choices[0], choices...)
	}
	if place == "no" {
		return report, nil
	}
	dialect, err := smalltalk.ParseDialect(r.dialect())
	if err != nil || r.err != nil {
		return report, cmp.Or(r.err, err)
	}
	path, err := r.writeFileIn(image, dialect, place == "remote")
	if err != nil {
		return report, err
	}
	r.Say(fmt.Sprintf("Wrote %s. In the image, evaluate:\n\n%s\n", path, text.Indent(smalltalk.LoadInstructions(dialect, path, image.Profile.Port), "  ")))
	if advice := smalltalk.StartAdvice(dialect); advice != "" {
		r.Say(advice)
	}
	if !image.Profile.HasKey() {
		r.Say("The bridge will then need its key: run set-up again, and give the key file " + usualKeyFile + ".")
	}
	for report.Err != nil && image.Profile.HasKey() && r.isInteractive() && r.confirm(Choice{}, "Test again, once that is done?", true) {
		report = doctor.Check(r.ctx, r.catalog.Pool(), r.path, image)
		r.Report(report)
	}
	return report, nil
}

func (r *run) dialect() string {
	if r.Dialect != "" {
		return r.Dialect
	}
	return r.oneOf("Which Smalltalk?", string(smalltalk.VisualWorks), smalltalk.DialectNames()...)
}

func (r *run) writeFileIn(image *images.Image, dialect smalltalk.Dialect, remote bool) (string, error) {
	fileIn, err := smalltalk.FileIn(dialect)
	if err != nil {
		return "", err
	}
	if !remote || image.Profile.SSH == nil {
		return localfile.ExpandHome(fileInPath), localfile.Replace(localfile.ExpandHome(fileInPath), fileIn)
	}
	ctx, cancel := context.WithTimeout(r.ctx, image.Timeout)
	defer cancel()
	route, err := image.Route(ctx)
	if err != nil {
		return "", err
	}
	return r.catalog.Pool().WriteFile(ctx, route, fileInPath, []byte(fileIn))
}

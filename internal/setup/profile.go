package setup

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"clibridge/internal/config"
	"clibridge/internal/lazy"
	"clibridge/internal/sshconfig"
	"clibridge/internal/text"
	"clibridge/tunnel"
)

// usualKeepLogin is written into a new ssh table. One that exists is left with or without the key.
const usualKeepLogin = 10 * time.Minute

// describeImage adds or updates one profile. What the user does not mention stays as it is.
func (r *run) describeImage() error {
	if !r.wantsImage() {
		return nil
	}
	profile, exists, err := r.pickProfile()
	if err != nil {
		return err
	}
	if host := r.Profile.Host; host != "" && host != profile.Host {
		// Consent to sending the key in the clear was for the old host.
		profile.Host, profile.AllowCleartext = host, false
	}
	if r.Profile.Port != 0 {
		profile.Port = r.Profile.Port
	} else {
		profile.Port, _ = strconv.Atoi(r.text("Port of the bridge", strconv.Itoa(profile.Port), checkPort))
	}
	profile.Listen = cmp.Or(r.Profile.Listen, profile.Listen)
	if err := r.askKey(&profile, exists); err != nil {
		return err
	}
	if profile, err = asLoaded(profile); err != nil {
		return err
	}
	if err := r.askCleartext(&profile); err != nil {
		return err
	}
	r.askAccess(&profile)
	if old, _ := find(r.wanted, profile.Name); exists && old.Where() != profile.Where() && r.err == nil {
		r.Say(fmt.Sprintf("%s moves from %s to %s.", profile.Name, old.Where(), profile.Where()))
	}
	r.put(profile)
	if len(r.wanted.Profiles) == 1 || (r.wanted.Default != profile.Name && r.confirm(r.Default, "Make it the default image?", false)) {
		r.wanted.Default = profile.Name
	}
	return nil
}

// askAccess asks whether the image is read-only, needs approval, or is open.
func (r *run) askAccess(profile *config.Profile) {
	if r.ReadData.Given {
		profile.ReadData = r.ReadData.Yes
	}
	if r.Confirm.Given {
		profile.Confirm, profile.ReadOnly = r.Confirm.Yes, profile.ReadOnly && !r.Confirm.Yes
	}
	if r.ReadOnly.Given {
		profile.ReadOnly = r.ReadOnly.Yes
	}
	if r.Confirm.Given || r.ReadOnly.Given {
		return
	}
	present := "open"
	if profile.ReadOnly {
		present = "read-only"
	} else if profile.Confirm {
		present = "confirm"
	}
	if mode := r.oneOf("Read-only, confirm each change and evaluation, or open?", present, "read-only", "confirm", "open"); mode != present {
		profile.ReadOnly, profile.Confirm = mode == "read-only", mode == "confirm"
	}
}

func (r *run) wantsImage() bool {
	imported := len(r.touched) > 0
	switch {
	case !reflect.ValueOf(r.Profile).IsZero(), r.Local, r.NoKey, r.ReadOnly.Given, r.Confirm.Given, r.ReadData.Given, r.Default.Given, r.Timeout != 0 && !imported:
		return true
	case len(r.wanted.Profiles) == 0 && !r.Add.Given:
		return true
	}
	return r.confirm(r.Add, "Add an image, or change one?", r.isInteractive() && !imported)
}

func checkPort(answer string) error {
	if port, err := strconv.ParseUint(answer, 10, 16); err != nil || port == 0 {
		return errors.New("a port is a number from 1 to 65535")
	}
	return nil
}

// pickProfile asks for the name and the route, and begins with the profile of that name if there is one.
func (r *run) pickProfile() (profile config.Profile, exists bool, err error) {
	var given tunnel.Spec
	if r.Profile.SSH != nil {
		given = *r.Profile.SSH
	}
	name := r.Profile.Name
	if name == "" && len(r.wanted.Profiles) > 0 && given.Host == "" && !r.Local {
		if name = r.text("Name of the image, new or known", "", r.checkName); name == "" {
			return profile, false, cmp.Or[error](r.err, &config.Error{Problem: "which image is meant?", Advice: "name it with --image"})
		}
	}
	profile, exists = r.known(name)
	if given.Host == "" && !r.Local {
		// In a run with no questions, a misspelt name would become an image on this machine.
		if !exists && len(r.wanted.Profiles) > 0 && r.Person == nil && r.Profile.Host == "" && r.Profile.Port == 0 {
			return profile, false, &config.Error{
				Problem: fmt.Sprintf("there is no image %q", name), Advice: "to add it, give --ssh HOST or --local; " + text.Suggest(name, r.wanted.Names()),
			}
		}
		given.Host = r.askHost(profile.SSH, given.ConfigFile)
	}
	if name == "" {
		proposal, neighbour := r.proposeName(given.Host)
		if profile, exists = r.known(r.text("Name for the image", proposal, r.checkName)); !exists {
			profile.SSH = neighbour
		}
		if exists && r.Person == nil && onAnotherHost(profile, given.Host, r.Profile.Host) {
			return profile, false, &config.Error{
				Problem: fmt.Sprintf("the image %s is at %s", profile.Name, profile.Where()),
				Advice:  "give --image with that name to move it, or with a new name to add one",
			}
		}
	}
	if given.Host == "" && r.Profile.SSH != nil {
		return profile, false, &config.Error{Problem: "the SSH flags need a host", Advice: "give --ssh HOST"}
	}
	// The bridge's address is as the last hop sees it, so it means nothing once SSH comes or goes.
	if (profile.SSH == nil) != (given.Host == "") {
		profile.Host, profile.AllowCleartext = config.DefaultHost, false
	}
	if given.Host == "" {
		profile.SSH = nil
		return profile, exists, nil
	}
	profile.SSH = merged(*cmp.Or(profile.SSH, &tunnel.Spec{KeepLogin: usualKeepLogin}), given)
	_, err = tunnel.Resolve(r.ctx, *profile.SSH)
	return profile, exists, err
}

// proposeName names an image after its host. If that name is taken by an image on another port, the port is added,
// and neighbour is that image's route.
func (r *run) proposeName(sshHost string) (name string, neighbour *tunnel.Spec) {
	name = cmp.Or(config.BareHost(sshHost), "local")
	first, exists := r.known(name)
	if !exists || r.Profile.Port == 0 || r.Profile.Port == first.Port || onAnotherHost(first, sshHost, r.Profile.Host) {
		return name, nil
	}
	for _, profile := range r.wanted.Profiles {
		if profile.Port == r.Profile.Port && profile.Host == first.Host && (profile.SSH == nil) == (sshHost == "") && !onAnotherHost(profile, sshHost, "") {
			return profile.Name, nil
		}
	}
	for name = fmt.Sprint(name, "-", r.Profile.Port); slices.Contains(r.wanted.Names(), name); {
		name += "-2"
	}
	return name, first.SSH
}

func onAnotherHost(profile config.Profile, sshHost, bridgeHost string) bool {
	return (profile.SSH != nil && profile.SSH.Host != sshHost) || (bridgeHost != "" && bridgeHost != profile.Host)
}

var plainName = lazy.Compile(`^[^\s;&|$'"-][^\s;&|$'"]*$`)

func (r *run) checkName(name string) error {
	if _, exists := r.known(name); !exists && !plainName().MatchString(name) {
		return errors.New("a name is one word, such as production")
	}
	return nil
}

func (r *run) known(name string) (config.Profile, bool) {
	if name != "" {
		if profile, err := r.wanted.Profile(name); err == nil {
			return profile, true
		}
	}
	return config.Profile{Name: name, Host: config.DefaultHost, Port: config.DefaultPort}, false
}

// merged puts the given SSH settings over a profile's, and drops the old keys that would contradict them.
func merged(spec, given tunnel.Spec) *tunnel.Spec {
	if given.Host != spec.Host {
		if strings.Contains(given.Host, "@") {
			spec.User = ""
		}
		if !strings.HasSuffix(given.Host, config.BareHost(given.Host)) {
			spec.Port = 0
		}
	}
	spec.Host = given.Host
	spec.IdentityFile = cmp.Or(given.IdentityFile, spec.IdentityFile)
	spec.ConfigFile = cmp.Or(given.ConfigFile, spec.ConfigFile)
	if len(given.Jump) > 0 || given.ProxyCommand != "" {
		spec.Jump, spec.ProxyCommand = given.Jump, given.ProxyCommand
	}
	return &spec
}

// askHost gives "" for an image that is reached with no SSH.
func (r *run) askHost(current *tunnel.Spec, configFile string) string {
	const noSSH = "none"
	byDefault := noSSH
	if current != nil {
		byDefault = current.Host
	}
	hosts := sshconfig.Hosts(configFile) // A fault in ssh_config is reported when the host is resolved.
	if r.isInteractive() && len(hosts) > 0 {
		r.Say("Hosts in your SSH configuration:")
		for at, host := range hosts {
			r.Say(fmt.Sprintf("  %2d  %s", at+1, host))
		}
	}
	answer := r.text("SSH host of the image: a number, an alias, user@host, or none for this machine", byDefault, func(answer string) error {
		if number, err := strconv.Atoi(answer); err == nil && (number < 1 || number > len(hosts)) {
			return errors.New("no host has that number")
		} else if err != nil && !strings.EqualFold(answer, noSSH) {
			_, err = tunnel.Resolve(r.ctx, tunnel.Spec{Host: answer, ConfigFile: configFile})
			return err
		}
		return nil
	})
	if number, err := strconv.Atoi(answer); err == nil && r.isInteractive() {
		return hosts[number-1]
	}
	if strings.EqualFold(answer, noSSH) {
		return ""
	}
	return answer
}

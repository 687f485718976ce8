package setup

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"clibridge/internal/config"
	"clibridge/internal/text"
	"clibridge/tunnel"
)

const usualKeyFile = "~/.clibridge/api-key"

// describeImage adds or updates one profile. What the user does not mention stays as it is.
func (r *run) describeImage() error {
	mentioned := !reflect.ValueOf(r.Profile).IsZero() || r.Local || r.NoKey || r.ReadOnly.Given || r.Default.Given
	if !mentioned && len(r.wanted.Profiles) > 0 && !r.confirm(r.Add, "Add an image, or change one?", r.attended() && len(r.touched) == 0) {
		return nil
	}
	profile, exists, err := r.pickProfile()
	if err != nil {
		return err
	}
	profile.Host = cmp.Or(r.Profile.Host, profile.Host)
	if r.Profile.Port != 0 {
		profile.Port = r.Profile.Port
	} else {
		profile.Port, _ = strconv.Atoi(r.text("Port of the bridge", strconv.Itoa(profile.Port), checkPort))
	}
	if err := r.askKey(&profile, exists); err != nil {
		return err
	}
	profile.ReadOnly = r.confirm(r.ReadOnly, "Read-only, with no changes or evaluations?", profile.ReadOnly)
	r.put(profile)
	if len(r.wanted.Profiles) == 1 || (r.wanted.Default != profile.Name && r.confirm(r.Default, "Make it the default image?", false)) {
		r.wanted.Default = profile.Name
	}
	return nil
}

func checkPort(answer string) error {
	if port, err := strconv.ParseUint(answer, 10, 16); err != nil || port == 0 {
		return errors.New("a port is a number from 1 to 65535")
	}
	return nil
}

// pickProfile settles the name and the route, and begins with the profile of that name if there is one.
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
		given.Host = r.askHost(profile.SSH, given.ConfigFile)
	}
	if name == "" {
		name = r.text("Name for the image", nameFor(given.Host), r.checkName)
		profile, exists = r.known(name)
	}
	if given.Host == "" {
		if r.Profile.SSH != nil {
			return profile, false, &config.Error{Problem: "the SSH flags need a host", Advice: "give --ssh HOST"}
		}
		profile.SSH = nil
		return profile, exists, nil
	}
	if profile.SSH == nil {
		// An address that was dialled directly is now reached from that host itself.
		profile.SSH, profile.Host, profile.AllowCleartext = &tunnel.Spec{}, config.DefaultHost, false
	}
	profile.SSH = merged(*profile.SSH, given)
	_, err = tunnel.Resolve(r.ctx, *profile.SSH)
	return profile, exists, err
}

var plainName = regexp.MustCompile(`^[^\s;&|$'"-][^\s;&|$'"]*$`)

func (r *run) checkName(name string) error {
	if _, exists := r.known(name); !exists && !plainName.MatchString(name) {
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

func merged(spec, given tunnel.Spec) *tunnel.Spec {
	spec.Host = given.Host
	spec.IdentityFile = cmp.Or(given.IdentityFile, spec.IdentityFile)
	spec.ProxyCommand = cmp.Or(given.ProxyCommand, spec.ProxyCommand)
	spec.ConfigFile = cmp.Or(given.ConfigFile, spec.ConfigFile)
	if len(given.Jump) > 0 {
		spec.Jump = given.Jump
	}
	return &spec
}

func nameFor(sshHost string) string {
	host := sshHost[strings.LastIndex(sshHost, "@")+1:]
	if name, _, hasPort := strings.Cut(host, ":"); hasPort && strings.Count(host, ":") == 1 {
		host = name
	}
	return cmp.Or(host, "local")
}

// askHost gives "" for an image that is reached with no SSH.
func (r *run) askHost(current *tunnel.Spec, configFile string) string {
	const noSSH = "none"
	byDefault := noSSH
	if current != nil {
		byDefault = current.Host
	}
	hosts, _ := tunnel.Hosts(configFile) // A fault in ssh_config is reported when the host is resolved.
	if r.attended() && len(hosts) > 0 {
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
	if number, err := strconv.Atoi(answer); err == nil && r.attended() {
		return hosts[number-1]
	}
	if strings.EqualFold(answer, noSSH) {
		return ""
	}
	return answer
}

func (r *run) askKey(profile *config.Profile, exists bool) error {
	switch {
	case r.Profile.HasKey() || r.NoKey:
		profile.Key = r.Profile.Key
	case !exists || r.attended():
		profile.Key = r.keySource(*profile, exists)
	}
	if strings.ContainsFunc(profile.Key.Value, unicode.IsSpace) {
		return &config.Error{Problem: "the key has several words or lines; nothing was written"}
	}
	if profile.Key.RemoteFile != "" && profile.SSH == nil {
		return &config.Error{Problem: "a remote key file needs an SSH host", Advice: "give --ssh HOST, or --api-key-file for a file on this machine"}
	}
	if profile.HasKey() && !profile.IsLoopback() {
		question := fmt.Sprintf("The key would travel unencrypted to %s. Allow that?", profile.Host)
		if profile.AllowCleartext = r.confirm(r.AllowCleartext, question, profile.AllowCleartext); !profile.AllowCleartext {
			return &config.Error{Problem: "the key would travel unencrypted to " + profile.Host, Advice: "reach that host with --ssh, or give --allow-cleartext"}
		}
	}
	return nil
}

func (r *run) keySource(profile config.Profile, exists bool) config.KeySource {
	choices := []string{"file", "env", "command", "paste", "none"}
	if profile.SSH != nil {
		choices = append([]string{"remote"}, choices...)
		if r.attended() {
			r.Say("With \"remote\", the key is read from the image's host over SSH, and is not stored here.")
		}
	}
	byDefault := choices[0]
	if _, err := text.ReadFile(config.Expand(usualKeyFile), 4096); profile.SSH == nil && err != nil && !r.attended() {
		byDefault = "none"
	}
	if exists {
		choices, byDefault = append([]string{"keep"}, choices...), "keep"
	}
	switch r.oneOf("Where does the API key come from?", byDefault, choices...) {
	case "keep":
		return profile.Key
	case "remote":
		return config.KeySource{RemoteFile: r.text("Key file on that host", usualKeyFile, something)}
	case "file":
		return config.KeySource{File: r.text("Key file", usualKeyFile, something)}
	case "env":
		return config.KeySource{Env: r.text("Name of the variable", "CLIBRIDGE_API_KEY", something)}
	case "command":
		return KeyCommand(r.text("Command that prints the key", "", something))
	case "paste":
		return config.KeySource{Value: r.secret("Key (not shown)")}
	}
	return config.KeySource{}
}

// KeyCommand takes a command line as it is typed. One that needs a shell to be understood gets one.
func KeyCommand(line string) config.KeySource {
	if strings.ContainsAny(line, "'\"\\|&;<>$`(") {
		return config.KeySource{Command: []string{"sh", "-c", line}}
	}
	return config.KeySource{Command: strings.Fields(line)}
}

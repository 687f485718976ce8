package setup

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"

	"clibridge/internal/config"
	"clibridge/internal/lazy"
	"clibridge/internal/localfile"
)

const usualKeyFile = "~/.clibridge/api-key"

func (r *run) askKey(profile *config.Profile, exists bool) (err error) {
	if !r.Profile.HasKey() && !r.NoKey {
		profile.Key = r.keySource(*profile, exists)
	} else if profile.Key = r.Profile.Key; profile.Key.Value != "" {
		err = checkKey(profile.Key.Value)
	} else if profile.Key.Env != "" {
		err = checkVariable(profile.Key.Env)
	}
	if err != nil {
		return &config.Error{Problem: err.Error() + "; nothing was written"}
	}
	if profile.Key.RemoteFile != "" && profile.SSH == nil {
		return &config.Error{Problem: "a remote key file needs an SSH host", Advice: "give --ssh HOST, or --api-key-file for a file on this machine"}
	}
	return nil
}

func (r *run) askCleartext(profile *config.Profile) error {
	if !profile.HasKey() || profile.IsLoopback() {
		return nil
	}
	question := fmt.Sprintf("The key would travel unencrypted to %s. Allow that?", profile.Host)
	if profile.AllowCleartext = r.confirm(r.AllowCleartext, question, profile.AllowCleartext); !profile.AllowCleartext {
		return &config.Error{Problem: "the key would travel unencrypted to " + profile.Host, Advice: "reach that host with --ssh, or give --allow-cleartext"}
	}
	return nil
}

func (r *run) keySource(profile config.Profile, exists bool) config.KeySource {
	choices := []string{"file", "env", "command", "paste", "none"}
	if profile.SSH != nil {
		choices = append([]string{"remote"}, choices...)
		if r.isInteractive() {
			r.Say("With \"remote\", the key is read from the image's host over SSH, and is not stored here.")
		}
	}
	if exists {
		choices = append([]string{"keep"}, choices...)
	}
	byDefault := choices[0]
	if _, err := os.Stat(localfile.ExpandHome(usualKeyFile)); byDefault == "file" && err != nil && !r.isInteractive() {
		byDefault = "none"
	}
	switch r.oneOf("Where does the API key come from?", byDefault, choices...) {
	case "keep":
		return profile.Key
	case "remote":
		return config.KeySource{RemoteFile: r.text("Key file on that host", usualKeyFile, notEmpty)}
	case "file":
		return config.KeySource{File: AbsolutePath(r.text("Key file", usualKeyFile, notEmpty))}
	case "env":
		return config.KeySource{Env: r.text("Name of the variable", "CLIBRIDGE_API_KEY", checkVariable)}
	case "command":
		return KeyCommand(r.text("Command that prints the key", "", notEmpty))
	case "paste":
		return config.KeySource{Value: r.secret("Key (not shown)", checkKey)}
	}
	return config.KeySource{}
}

func checkKey(key string) error {
	if strings.ContainsFunc(key, unicode.IsSpace) {
		return errors.New("the key has several words or lines")
	}
	return notEmpty(key)
}

var (
	variableName = lazy.Compile(`^[A-Za-z_]\w*$`)
	bridgeKey    = lazy.Compile(`^vw_[0-9a-f]{16,}$`)
)

// checkVariable does not quote the answer, which is the key itself when a shell has expanded $NAME.
func checkVariable(name string) error {
	if !variableName().MatchString(name) || bridgeKey().MatchString(name) {
		return errors.New("give the variable's name, with no $, and not its value")
	}
	return nil
}

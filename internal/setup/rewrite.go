package setup

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"clibridge/internal/config"
	"clibridge/internal/text"
	"clibridge/tunnel"
)

// setting is a key of a profile, and its value in TOML; empty where the default holds.
type setting struct {
	key   toml.Key
	value string
}

func literal[Value string | []string](value Value) string {
	if len(value) == 0 {
		return ""
	}
	encoded, _ := toml.Marshal(map[string]Value{"v": value}) // Texts always encode.
	return strings.TrimSpace(strings.TrimPrefix(string(encoded), "v = "))
}

func unless(isDefault bool, value string) string {
	if isDefault {
		return ""
	}
	return value
}

func settingsOf(p config.Profile) []setting {
	var ssh tunnel.Spec
	if p.SSH != nil {
		ssh = *p.SSH
	}
	var settings []setting
	for _, pair := range [][2]string{
		{"host", unless(p.Host == config.DefaultHost, literal(p.Host))},
		{"port", unless(p.Port == 0, strconv.Itoa(p.Port))},
		{"read_only", unless(!p.ReadOnly, "true")},
		{"confirm", unless(!p.Confirm, "true")},
		{"read_data", unless(!p.ReadData, "true")},
		{"timeout", unless(p.Timeout == 0, literal(p.Timeout.String()))},
		{"listen", literal(p.Listen)},
		{"allow_cleartext", unless(!p.AllowCleartext, "true")},
		{"api_key", literal(p.Key.Value)},
		{"api_key_env", literal(p.Key.Env)},
		{"api_key_file", literal(p.Key.File)},
		{"api_key_remote_file", literal(p.Key.RemoteFile)},
		{"api_key_command", literal(p.Key.Command)},
		{"ssh.host", literal(ssh.Host)},
		{"ssh.jump", literal(ssh.Jump)},
		{"ssh.user", literal(ssh.User)},
		{"ssh.port", unless(ssh.Port == 0, strconv.Itoa(ssh.Port))},
		{"ssh.identity_file", literal(ssh.IdentityFile)},
		{"ssh.known_hosts", literal(ssh.KnownHosts)},
		{"ssh.proxy_command", literal(ssh.ProxyCommand)},
		{"ssh.config_file", literal(ssh.ConfigFile)},
		{"ssh.keep_login", unless(ssh.KeepLogin == 0, literal(text.Duration(ssh.KeepLogin)))},
	} {
		settings = append(settings, setting{append(toml.Key{"images", p.Name}, strings.Split(pair[0], ".")...), pair[1]})
	}
	return settings
}

// putProfile changes only the keys that differ. Old is the zero profile for a new one.
func (d *document) putProfile(old, profile config.Profile) {
	if sameSettings(old, profile) {
		return
	}
	before, after := settingsOf(old), settingsOf(profile)
	// A table written inline is one statement, so it is written anew as a whole.
	own, ssh := toml.Key{"images", profile.Name}, toml.Key{"images", profile.Name, "ssh"}
	for _, table := range []toml.Key{own, ssh} {
		if d.has(table) || (len(table) == len(ssh) && profile.SSH == nil) {
			d.remove(table)
			for at := range before {
				if hasPrefix(after[at].key, table) {
					before[at].value = ""
				}
			}
		}
	}
	for at, s := range after {
		switch s.value {
		case before[at].value:
		case "":
			d.remove(s.key)
		default:
			d.set(s.key, s.value)
		}
	}
	// A profile with no header of its own would go with its last key.
	if !slices.ContainsFunc(d.statements, func(s statement) bool { return !s.isComment() && hasPrefix(s.path(), own) }) {
		d.addTable(d.asWritten(own))
	}
}

func sameSettings(a, b config.Profile) bool {
	return reflect.DeepEqual(settingsOf(a), settingsOf(b))
}

// asLoaded gives the profile as it will be read from the file, or the fault that will be found in it.
func asLoaded(profile config.Profile) (config.Profile, error) {
	d := parseDocument("")
	d.putProfile(config.Profile{}, profile)
	loaded, err := config.Parse("", d.String())
	if err != nil {
		return profile, err
	}
	return loaded.Profiles[0], nil
}

// rewrite gives the file's text with the wanted profiles and default. It reads the result back, and gives an error
// instead of a file that means anything else.
func rewrite(path, content string, old, wanted *config.Config) (string, error) {
	d := parseDocument(content)
	untouched := d.String()
	for _, profile := range wanted.Profiles {
		previous, _ := find(old, profile.Name)
		d.putProfile(previous, profile)
	}
	// A lone image is the default without saying so, and must stay it when a second one comes.
	key := toml.Key{"default"}
	if stated := d.has(key); wanted.Default != "" && ((stated && wanted.Default != old.Default) || (!stated && len(wanted.Profiles) > 1)) {
		d.set(key, literal(wanted.Default))
	}
	changed := d.String()
	if changed == untouched {
		changed = content
	}
	written, err := config.Parse(path, changed)
	if err == nil && written.Default == wanted.Default && len(written.Profiles) == len(wanted.Profiles) &&
		!slices.ContainsFunc(wanted.Profiles, func(profile config.Profile) bool {
			got, _ := find(written, profile.Name)
			return !sameSettings(got, profile)
		}) {
		return changed, nil
	}
	return "", &config.Error{
		File: path, Problem: "set-up cannot change this file without disturbing it, and has left it as it was",
		Advice: "write each image as an [images.NAME] table, or edit the file by hand; config.example.toml shows every key",
	}
}

func find(in *config.Config, name string) (config.Profile, bool) {
	for _, profile := range in.Profiles {
		if profile.Name == name {
			return profile, true
		}
	}
	return config.Profile{}, false
}

package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"clibridge/internal/localfile"
	"clibridge/internal/text"
)

// The original tool's host when none is given.
const legacyHost = "localhost"

type jsonValue json.RawMessage

func (v jsonValue) decode(target any) bool {
	return json.Unmarshal(v, target) == nil
}

func (v jsonValue) members() ([]member, bool) {
	parsed, _ := hujson.Parse(v)
	object, ok := parsed.Value.(*hujson.Object)
	if !ok {
		return nil, false
	}
	var members []member
	for _, entry := range object.Members {
		members = append(members, member{entry.Name.Value.(hujson.Literal).String(), jsonValue(entry.Value.Pack())})
	}
	return members, true
}

// LegacyPaths are where the original tool looks for servers.json.
func LegacyPaths() []string {
	return []string{localfile.ExpandHome("~/.config/clibridge/servers.json"), localfile.ExpandHome("~/.clibridge/servers.json")}
}

// IsServersJSON tells the two formats apart. No TOML document begins with a brace.
func IsServersJSON(path, content string) bool {
	return strings.HasPrefix(strings.TrimSpace(content), "{") || strings.EqualFold(filepath.Ext(path), ".json")
}

func parseServers(content string) (*Config, *Error) {
	if strings.TrimSpace(content) == "" {
		return nil, &Error{Problem: "it is empty"}
	}
	var root json.RawMessage
	if err := json.Unmarshal([]byte(content), &root); err != nil {
		fault := &Error{Problem: "not valid JSON", Advice: "JSON has no comments, no single quotes and no comma after the last member"}
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line := 1 + strings.Count(content[:syntax.Offset], "\n")
			fault.Problem, fault.Advice = fmt.Sprintf("not valid JSON at line %d", line), cmp.Or(pasteAdvice(content, line), fault.Advice)
		}
		return nil, fault
	}
	config := &Config{Legacy: true}
	return config, readTable("", config.withoutComments("", jsonValue(root)), []field{
		textField("default", &config.Default),
		readProfiles("servers", config, func(key string, table value, profile *Profile) *Error {
			return readServer(key, config.withoutComments(key+".", table), profile)
		}),
	})
}

// knownKeys are the keys of either format. One of them, or a misspelling of one, must never be passed over.
var knownKeys = []string{
	"servers", "images", "default", "host", "port", "apiKey", "key", "ssh", "read_only", "read_data", "confirm", "timeout", "listen",
	"api_key_env", "api_key_file", "api_key_command", "api_key_remote_file",
}

// memberList is a table that has been read already.
type memberList []member

func (m memberList) members() ([]member, bool) { return m, true }
func (m memberList) decode(any) bool           { return false }

// withoutComments drops members such as "description". JSON has no comments, and the original tool ignores them.
func (c *Config) withoutComments(prefix string, table value) value {
	members, ok := table.members()
	if !ok {
		return table
	}
	return memberList(slices.DeleteFunc(members, func(entry member) bool {
		isComment := entry.value.decode(new(string)) && text.Nearest(entry.name, knownKeys) == ""
		if isComment {
			c.Warnings = append(c.Warnings, fmt.Sprintf("servers.json: ignoring the unknown key %s%.24s", prefix, entry.name))
		}
		return isComment
	}))
}

func readServer(key string, table value, profile *Profile) *Error {
	profile.Host, profile.AllowCleartext = "", true
	err := readTable(key, table, []field{
		textField("host", &profile.Host),
		{"port", func(key string, v value) *Error {
			var written string
			if !v.decode(&written) || written == "" {
				return portField(&profile.Port).read(key, v)
			}
			return parsePort(key, written, &profile.Port)
		}},
		textField("apiKey", &profile.Key.Value),
	})
	profile.Host = cmp.Or(profile.Host, legacyHost)
	return err
}

func parsePort(key, written string, port *int) *Error {
	*port, _ = strconv.Atoi(strings.TrimSpace(written))
	return checkPort(key, *port)
}

// LegacyPrefix begins the names of the original tool's variables.
const LegacyPrefix = "VWCLI_"

// HasVariables reports whether any VWCLI_ variable has a value in an environment.
func HasVariables(getenv func(string) string) bool {
	return strings.TrimSpace(getenv(LegacyPrefix+"HOST")+getenv(LegacyPrefix+"PORT")+getenv(LegacyPrefix+"API_KEY")) != ""
}

// ProfileFromVariables gives the image, "default", that the VWCLI_ variables of an environment describe.
func ProfileFromVariables(getenv func(string) string) (Profile, error) {
	variable := func(name string) string { return strings.TrimSpace(getenv(LegacyPrefix + name)) }
	profile := Profile{Name: "default", Host: cmp.Or(variable("HOST"), legacyHost), AllowCleartext: true, Key: KeySource{Value: variable("API_KEY")}}
	port := cmp.Or(variable("PORT"), strconv.Itoa(DefaultPort))
	if err := cmp.Or(parsePort("VWCLI_PORT", port, &profile.Port), profile.normalizeHost("VWCLI_HOST")); err != nil {
		return Profile{}, err
	}
	return profile, nil
}

// FromEnvironment gives the configuration that this process's VWCLI_ variables describe.
func FromEnvironment() (*Config, error) {
	profile, err := ProfileFromVariables(os.Getenv)
	if err != nil {
		return nil, err
	}
	return &Config{Legacy: true, Default: profile.Name, Profiles: []Profile{profile}}, nil
}

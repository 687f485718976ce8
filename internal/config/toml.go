package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"clibridge/internal/lazy"
	"clibridge/tunnel"
)

// tomlValue is a value as the decoder gives it.
type tomlValue struct {
	decoded any
	// order gives the place in the file of each image's name.
	order map[string]int
}

func (v tomlValue) decode(target any) (ok bool) {
	switch target := target.(type) {
	case *string:
		*target, ok = v.decoded.(string)
	case *bool:
		*target, ok = v.decoded.(bool)
	case *int:
		number, isNumber := v.decoded.(int64)
		*target, ok = int(number), isNumber
	case *[]string:
		items, isList := v.decoded.([]any)
		*target, ok = make([]string, len(items)), isList
		for at, item := range items {
			ok = ok && tomlValue{decoded: item}.decode(&(*target)[at])
		}
	}
	return ok
}

func (v tomlValue) members() ([]member, bool) {
	entries, ok := v.decoded.(map[string]any)
	members := make([]member, 0, len(entries))
	for name, decoded := range entries {
		members = append(members, member{name, tomlValue{decoded, v.order}})
	}
	slices.SortFunc(members, func(a, b member) int { return cmp.Or(v.order[a.name]-v.order[b.name], cmp.Compare(a.name, b.name)) })
	return members, ok
}

const maxDepth = 100

// tooDeep also counts brackets inside strings and comments. That does no harm, as no real file comes near the limit.
func tooDeep(content string) bool {
	depth, dots := 0, 0
	for _, char := range []byte(content) {
		switch char {
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(0, depth-1)
		case '.':
			dots++
		case '=', '#', ',', '\n':
			dots = 0
		}
		if depth > maxDepth || dots > 10*maxDepth {
			return true
		}
	}
	return false
}

func parseTOML(content string) (*Config, *Error) {
	// The parser's time and memory grow with the square of the depth.
	if tooDeep(content) {
		return nil, &Error{Problem: "its lists, tables or keys are nested too deeply"}
	}
	var root any
	meta, err := toml.Decode(content, &root)
	if err != nil {
		return nil, syntaxError(content, err)
	}
	order := map[string]int{}
	for at, key := range slices.Backward(meta.Keys()) {
		if len(key) > 1 {
			order[key[1]] = at
		}
	}
	config := &Config{}
	return config, readTable("", tomlValue{root, order}, []field{
		textField("default", &config.Default),
		readProfiles("images", config, readImage),
	})
}

// quotedInput is where the parser's messages begin to quote the file, which may hold a key.
var quotedInput = lazy.Compile(`(?s),? but (got|found) .*|^(?i:(invalid|not an?|cannot use|escaped)[a-z -]*).*`)

func syntaxError(content string, err error) *Error {
	fault := &Error{Problem: "not valid TOML", Advice: "text needs quotes, and a Windows path needs 'single' ones"}
	if parse, ok := errors.AsType[toml.ParseError](err); ok {
		reason := quotedInput().ReplaceAllString(parse.Message, "")
		if strings.Contains(reason, "out of range") || reason == "" {
			reason = "a malformed value"
		}
		fault.Problem = fmt.Sprintf("not valid TOML at line %d, column %d: %s", parse.Position.Line, parse.Position.Col, reason)
		fault.Key, fault.Advice = parse.LastKey, cmp.Or(pasteAdvice(content, parse.Position.Line), fault.Advice)
	}
	return fault
}

// pasteAdvice names what a web page or a word processor has left on a line that does not parse, or is empty.
func pasteAdvice(content string, number int) string {
	lines := strings.Split(content, "\n")
	switch line := strings.TrimSuffix(lines[min(max(number, 1), len(lines))-1], "\r"); {
	case strings.HasPrefix(line, "```"):
		return "take out the lines with ```, which are no part of the file"
	case strings.Contains(line, "\r"):
		return "its lines end in CR alone; save it with LF or CRLF"
	case strings.Contains(line, "\u00a0"):
		return "that line has a no-break space, which looks like a space; type it again"
	case strings.ContainsAny(line, "“”‘’"):
		return "that line has curly quotes; use straight ones"
	}
	return ""
}

func readImage(key string, table value, profile *Profile) *Error {
	err := readTable(key, table, []field{
		nonEmptyField("host", &profile.Host),
		portField(&profile.Port),
		boolField("read_only", &profile.ReadOnly),
		boolField("confirm", &profile.Confirm),
		boolField("read_data", &profile.ReadData),
		durationField("timeout", &profile.Timeout),
		listenField(&profile.Listen),
		boolField("allow_cleartext", &profile.AllowCleartext),
		nonEmptyField("api_key", &profile.Key.Value),
		nonEmptyField("api_key_env", &profile.Key.Env),
		nonEmptyField("api_key_file", &profile.Key.File),
		nonEmptyField("api_key_remote_file", &profile.Key.RemoteFile),
		listField("api_key_command", &profile.Key.Command, `["pass", "show", "clibridge"]`),
		{"ssh", func(key string, v value) *Error {
			profile.SSH = &tunnel.Spec{}
			return readSSH(key, v, profile.SSH)
		}},
	})
	switch sources := profile.Key.Names(); {
	case err != nil:
		return err
	case profile.Key.Command != nil && (len(profile.Key.Command) == 0 || strings.TrimSpace(profile.Key.Command[0]) == ""):
		return emptyValue(key + ".api_key_command")
	case len(sources) > 1:
		return &Error{Key: key, Problem: "more than one source for the key: " + strings.Join(sources, " and "), Advice: "keep one"}
	case profile.Key.RemoteFile != "" && profile.SSH == nil:
		return &Error{Key: key + ".api_key_remote_file", Problem: "it needs an ssh table", Advice: "for a file on this machine, use api_key_file"}
	}
	return nil
}

func readSSH(key string, table value, spec *tunnel.Spec) *Error {
	err := readTable(key, table, []field{
		nonEmptyField("host", &spec.Host),
		listField("jump", &spec.Jump, `["bastion"]`),
		nonEmptyField("user", &spec.User),
		portField(&spec.Port),
		nonEmptyField("identity_file", &spec.IdentityFile),
		nonEmptyField("known_hosts", &spec.KnownHosts),
		nonEmptyField("proxy_command", &spec.ProxyCommand),
		nonEmptyField("config_file", &spec.ConfigFile),
		durationField("keep_login", &spec.KeepLogin),
	})
	for i, hop := range spec.Jump {
		if spec.Jump[i] = strings.TrimSpace(hop); spec.Jump[i] == "" {
			return emptyValue(key + ".jump")
		}
	}
	if err == nil && spec.Host == "" {
		return &Error{Key: key + ".host", Problem: "it is missing", Advice: "give an ssh_config alias, or [user@]host[:port]"}
	}
	return err
}

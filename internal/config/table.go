package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"clibridge/internal/text"
)

// value is a TOML or JSON value whose type is not known yet.
type value interface {
	// members lists a table's entries in the file's order; ok is false for anything but a table.
	members() (members []member, ok bool)
	// decode reports whether the value has the type that target points to.
	decode(target any) bool
}

type member struct {
	name  string
	value value
}

// field is a key that a table may have. Its reader is given the key's full name, for errors.
type field struct {
	name string
	read func(key string, v value) *Error
}

func wrongType(key, wanted string) *Error {
	return &Error{Key: key, Problem: "wrong type of value", Advice: "it must be " + wanted}
}

func emptyValue(key string) *Error {
	return &Error{Key: key, Problem: "the value is empty", Advice: "fill it in, or remove the key"}
}

// readTable takes keys in any letter case.
func readTable(key string, table value, fields []field) *Error {
	members, ok := table.members()
	if !ok {
		return wrongType(key, "a table")
	}
	names := make([]string, len(fields))
	for i, known := range fields {
		names[i] = known.name
	}
	seen := map[int]bool{}
	for _, entry := range members {
		path := strings.TrimPrefix(key+"."+text.Head(entry.name, 24), ".")
		at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(entry.name)) })
		switch {
		case at < 0 && strings.EqualFold(entry.name, "default"):
			return &Error{Key: path, Problem: "unknown key", Advice: "`default` goes at the top of the file, outside any image"}
		case at < 0:
			return &Error{Key: path, Problem: "unknown key", Advice: text.Suggest(entry.name, names)}
		case seen[at]:
			return &Error{Key: path, Problem: "the key is given twice", Advice: "keep one"}
		}
		seen[at] = true
		if err := fields[at].read(path, entry.value); err != nil {
			return err
		}
	}
	return nil
}

func textField(name string, target *string) field {
	return field{name, func(key string, v value) *Error {
		if !v.decode(target) {
			return wrongType(key, "text in quotes")
		}
		*target = strings.TrimSpace(*target)
		return nil
	}}
}

// nonEmptyField makes an empty value an error, where taking it as absent would quietly change the route or drop the key.
func nonEmptyField(name string, target *string) field {
	return field{name, func(key string, v value) *Error {
		err := textField(name, target).read(key, v)
		if err == nil && *target == "" {
			return emptyValue(key)
		}
		return err
	}}
}

func boolField(name string, target *bool) field {
	return field{name, func(key string, v value) *Error {
		if !v.decode(target) {
			return wrongType(key, "true or false, without quotes")
		}
		return nil
	}}
}

func listField(name string, target *[]string, example string) field {
	return field{name, func(key string, v value) *Error {
		if !v.decode(target) {
			return wrongType(key, "a list of texts, such as "+example)
		}
		return nil
	}}
}

func checkPort(key string, port int) *Error {
	if port < 1 || port > 65535 {
		return &Error{Key: key, Problem: "not a port", Advice: "it must be a number from 1 to 65535"}
	}
	return nil
}

func portField(target *int) field {
	return field{"port", func(key string, v value) *Error {
		if !v.decode(target) {
			return wrongType(key, "a number without quotes, such as 9999")
		}
		return checkPort(key, *target)
	}}
}

func durationField(name string, target *time.Duration) field {
	return field{name, func(key string, v value) *Error {
		var written string
		v.decode(&written)
		duration, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(written, " ", "")))
		if err != nil || duration <= 0 {
			return wrongType(key, `a duration in quotes, such as "30s" or "2m"`)
		}
		*target = duration
		return nil
	}}
}

func listenField(target *string) field {
	return field{"listen", func(key string, v value) *Error {
		var port int
		if v.decode(&port) {
			*target = strconv.Itoa(port)
			return checkPort(key, port)
		}
		return nonEmptyField("listen", target).read(key, v)
	}}
}

// readProfiles reads a table of named images.
func readProfiles(name string, config *Config, read func(key string, v value, profile *Profile) *Error) field {
	return field{name, func(key string, v value) *Error {
		members, ok := v.members()
		if !ok {
			return wrongType(key, "a table with an entry for each image")
		}
		seen := map[string]bool{}
		for _, entry := range members {
			profile := Profile{Name: strings.TrimSpace(entry.name), Host: DefaultHost, Port: DefaultPort}
			if profile.Name == "" || seen[profile.Name] || strings.ContainsFunc(profile.Name, unicode.IsControl) {
				return &Error{Key: key, Problem: fmt.Sprintf("the name %.80q is empty, unprintable or given twice", entry.name)}
			}
			seen[profile.Name] = true
			path := key + "." + profile.Name
			if err := read(path, entry.value, &profile); err != nil {
				return err
			}
			if err := profile.normalizeHost(path + ".host"); err != nil {
				return err
			}
			config.Profiles = append(config.Profiles, profile)
		}
		return nil
	}}
}

func (p *Profile) normalizeHost(key string) *Error {
	p.Host = strings.TrimSuffix(strings.TrimPrefix(p.Host, "["), "]")
	if p.Host == "" || strings.Count(p.Host, ":") == 1 || strings.ContainsAny(p.Host, "/@[] \t") {
		return &Error{Key: key, Problem: "not a host name or address", Advice: "the port has a key of its own, and an SSH host goes in the ssh table"}
	}
	return nil
}

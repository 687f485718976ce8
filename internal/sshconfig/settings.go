package sshconfig

import (
	"net/netip"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kevinburke/ssh_config"

	"clibridge/internal/localfile"
)

// Settings are one host's values by lower-case keyword, spelled as `ssh -G` spells them.
type Settings map[string][]string

// defaultKeysMark is an entry of our own, present when the files name no IdentityFile for the host.
const defaultKeysMark = "default identity files"

// printedKeywords are those that String prints. Algorithm lists are left out, because ssh and Go have different algorithms.
var printedKeywords = strings.Fields(`host user hostname port addressfamily batchmode hashknownhosts identitiesonly
	kbdinteractiveauthentication nohostauthenticationforlocalhost passwordauthentication proxyusefdpass
	pubkeyauthentication stricthostkeychecking numberofpasswordprompts serveralivecountmax serveraliveinterval
	requiredrsasize bindaddress controlpath hostkeyalias identityagent preferredauthentications revokedhostkeys knownhostscommand
	identityfile certificatefile globalknownhostsfile userknownhostsfile connecttimeout proxycommand proxyjump`)

// defaultKeyNames are the files in ~/.ssh that some version of ssh tries when no IdentityFile is set.
var defaultKeyNames = strings.Fields("id_rsa id_ecdsa id_ecdsa_sk id_ed25519 id_ed25519_sk id_xmss id_dsa id_mldsa44_ed25519")

// pathLists are the keywords that take several paths on one line.
var pathLists = []string{"userknownhostsfile", "globalknownhostsfile", "revokedhostkeys"}

// pathsThatSSHExpands come from `ssh -G` with ~, tokens and variables replaced. Other paths come as written.
var pathsThatSSHExpands = []string{"controlpath", "identityagent", "userknownhostsfile"}

// Get gives a keyword's first value, or "".
func (s Settings) Get(keyword string) string {
	if len(s[keyword]) == 0 {
		return ""
	}
	return s[keyword][0]
}

// Set replaces a keyword's values.
func (s Settings) Set(keyword, value string) { s[keyword] = []string{value} }

// Number gives a keyword's value, or 0 if that is not a number.
func (s Settings) Number(keyword string) int {
	n, _ := strconv.Atoi(s.Get(keyword))
	return n
}

// Seconds is Number as a time.
func (s Settings) Seconds(keyword string) time.Duration {
	return time.Duration(s.Number(keyword)) * time.Second
}

// Enabled reports whether a keyword is anything but off.
func (s Settings) Enabled(keyword string) bool {
	return s.Get(keyword) != "no" && s.Get(keyword) != "false"
}

// UsesDefaultKeys tells ssh's built-in list of key files from one that the user wrote.
func (s Settings) UsesDefaultKeys() bool { return s[defaultKeysMark] != nil }

// PreferKey puts a key file first, as ssh -i does. It takes the place of the built-in list.
func (s Settings) PreferKey(path string) {
	if s.UsesDefaultKeys() {
		delete(s, "identityfile")
		delete(s, defaultKeysMark)
	}
	s["identityfile"] = slices.Insert(s["identityfile"], 0, strings.ReplaceAll(path, "%", "%%"))
}

// OverrideProxy replaces both proxyjump and proxycommand by one of them.
func (s Settings) OverrideProxy(keyword, value string) {
	if value = spell(keyword, value)[0]; s.Get(keyword) == value {
		return
	}
	// The ControlMaster that ssh_config names took another route, on which the same address may be another machine.
	delete(s, "controlpath")
	delete(s, "proxyjump")
	delete(s, "proxycommand")
	if value != "none" {
		s.Set(keyword, value)
	}
}

// add takes one plain line. Key files add up; for all else the first value wins.
func (s Settings) add(keyword, value string) {
	switch {
	case keyword == "identityfile" || keyword == "certificatefile":
		if !slices.Contains(s[keyword], value) {
			s[keyword] = append(s[keyword], value)
		}
	case keyword == "proxyjump" && s["proxycommand"] != nil:
	case keyword == "proxycommand" && s["proxyjump"] != nil && s.Get("proxyjump") != "none":
	case s[keyword] == nil:
		s[keyword] = spell(keyword, value)
	}
}

// spell writes a value as `ssh -G` does.
func spell(keyword, value string) []string {
	lower := strings.ToLower(value)
	on, off := lower == "yes" || lower == "true", lower == "no" || lower == "false" || lower == "off"
	switch keyword {
	case "userknownhostsfile", "globalknownhostsfile":
		return strings.Fields(value)
	case "connecttimeout", "serveraliveinterval":
		if length, err := time.ParseDuration(value); err == nil {
			value = strconv.Itoa(int(length.Seconds()))
		} else if seconds, err := strconv.Atoi(value); err == nil {
			value = strconv.Itoa(seconds)
		}
	case "stricthostkeychecking", "pubkeyauthentication":
		if value = lower; on || off {
			value = strconv.FormatBool(on)
		}
	case "batchmode", "hashknownhosts", "identitiesonly", "kbdinteractiveauthentication",
		"nohostauthenticationforlocalhost", "passwordauthentication", "proxyusefdpass":
		if value = "no"; on {
			value = "yes"
		}
	case "hostkeyalias":
		value = lower
	case "proxyjump":
		value = spellJumps(value)
	}
	return []string{value}
}

// spellJumps rewrites the last hop as ssh does, which puts any numeric address in brackets.
func spellJumps(list string) string {
	start := strings.LastIndex(list, ",") + 1
	last, err := ParseDestination(list[start:])
	if err != nil {
		return list
	}
	text := last.Host
	if strings.Contains(text, ":") || strings.Trim(text, "0123456789.") == "" {
		text = "[" + text + "]"
	}
	if last.User != "" {
		text = last.User + "@" + text
	}
	if last.Port != 0 {
		text += ":" + strconv.Itoa(last.Port)
	}
	return list[:start] + text
}

// plainSettings is what `ssh -G` would print, for files that are all plain. It may yet find that ssh has to be asked.
func (c *Config) plainSettings(to Destination) (Settings, error) {
	s := Settings{"host": {to.Host}}
	if to.User != "" {
		s.Set("user", to.User)
	}
	if to.Port != 0 {
		s.Set("port", strconv.Itoa(to.Port))
	}
	for _, root := range c.roots {
		root.collect(to.Host, s)
	}
	if s.Get("proxyjump") == "none" && s["proxycommand"] != nil && !strings.EqualFold(s.Get("proxycommand"), "none") {
		c.leaveToSSH("", 0, "versions of ssh differ on the ProxyCommand that follows `ProxyJump none` for "+to.Host)
	}
	s.addDefaults()
	s.dropNone()
	hostname := strings.ReplaceAll(s.Get("hostname"), "%h", to.Host)
	if address, err := netip.ParseAddr(hostname); err != nil {
		hostname = strings.ToLower(hostname)
	} else if s.Get("addressfamily") != "inet" && !strings.EqualFold(address.String(), hostname) {
		hostname = address.String()
	}
	s.Set("hostname", hostname)
	if isOddAddress(hostname) {
		c.leaveToSSH("", 0, "the address "+hostname+" is in a form that only ssh reads reliably")
	}
	for _, keyword := range pathsThatSSHExpands {
		var err error
		if s[keyword], err = s.Paths(keyword); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s Settings) dropNone() {
	for _, keyword := range []string{"proxyjump", "proxycommand", "controlpath", "revokedhostkeys", "knownhostscommand"} {
		if strings.EqualFold(s.Get(keyword), "none") {
			delete(s, keyword)
		}
	}
}

// addDefaults takes the library's defaults, which are OpenSSH 7.4's, but for those that vary by machine or have changed.
func (s Settings) addDefaults() {
	if s["identityfile"] == nil {
		s.Set(defaultKeysMark, "yes")
		for _, name := range defaultKeyNames {
			s.add("identityfile", "~/.ssh/"+name)
		}
	}
	if global := filepath.Join(systemDir, "ssh_known_hosts"); s["globalknownhostsfile"] == nil {
		s["globalknownhostsfile"] = []string{global, global + "2"}
	}
	s.add("user", localfile.Account().Username)
	s.add("hostname", "%h")
	s.add("connecttimeout", "none")
	s.add("requiredrsasize", "1024")
	for _, keyword := range printedKeywords {
		// ssh prints no default for PreferredAuthentications.
		if value := ssh_config.Default(keyword); value != "" && s[keyword] == nil && keyword != "preferredauthentications" {
			s.add(keyword, value)
		}
	}
}

// String gives the settings that bear on a route, a line each.
func (s Settings) String() string {
	var text strings.Builder
	for _, keyword := range printedKeywords {
		values := s[keyword]
		if len(values) > 0 && slices.Contains(pathLists, keyword) {
			values = []string{strings.Join(values, " ")}
		}
		for _, value := range values {
			text.WriteString(keyword + " " + value + "\n")
		}
	}
	return text.String()
}

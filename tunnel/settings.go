package tunnel

import (
	"net/netip"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// settings are one host's values by lower-case keyword, spelled as `ssh -G` spells them.
type settings map[string][]string

// shownKeywords are those that Route.Settings prints. Algorithm lists are left out: they name what this package
// implements, which is not what ssh does.
var shownKeywords = strings.Fields(`host user hostname port addressfamily batchmode hashknownhosts identitiesonly
	kbdinteractiveauthentication nohostauthenticationforlocalhost passwordauthentication proxyusefdpass
	pubkeyauthentication stricthostkeychecking numberofpasswordprompts serveralivecountmax serveraliveinterval
	bindaddress controlpath hostkeyalias identityagent preferredauthentications revokedhostkeys knownhostscommand
	identityfile certificatefile globalknownhostsfile userknownhostsfile connecttimeout proxycommand proxyjump`)

// defaultKeyNames are the files in ~/.ssh that are tried when no IdentityFile is set.
var defaultKeyNames = []string{"id_rsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk", "id_xmss", "id_dsa", "id_mldsa44_ed25519"}

func (s settings) get(keyword string) string {
	if len(s[keyword]) == 0 {
		return ""
	}
	return s[keyword][0]
}

func (s settings) set(keyword, value string) { s[keyword] = []string{value} }

func (s settings) number(keyword string) int {
	n, _ := strconv.Atoi(s.get(keyword))
	return n
}

func (s settings) seconds(keyword string) time.Duration {
	return time.Duration(s.number(keyword)) * time.Second
}

func (s settings) enabled(keyword string) bool {
	return s.get(keyword) != "no" && s.get(keyword) != "false"
}

// add takes one plain line. Key files add up; for all else the first value wins.
func (s settings) add(keyword, value string) {
	switch keyword {
	case "identityfile", "certificatefile":
		if !slices.Contains(s[keyword], value) {
			s[keyword] = append(s[keyword], value)
		}
		return
	case "proxyjump":
		if s["proxycommand"] != nil {
			return
		}
	case "proxycommand":
		if s["proxyjump"] != nil && s.get("proxyjump") != "none" {
			return
		}
	}
	if s[keyword] == nil {
		s[keyword] = spell(keyword, value)
	}
}

func spell(keyword, value string) []string {
	lower := strings.ToLower(value)
	on, off := lower == "yes" || lower == "true", lower == "no" || lower == "false" || lower == "off"
	switch keyword {
	case "userknownhostsfile", "globalknownhostsfile":
		return strings.Fields(value)
	case "connecttimeout", "serveraliveinterval":
		if strings.Trim(value, "0123456789") == "" {
			value += "s"
		}
		length, _ := time.ParseDuration(value)
		value = strconv.Itoa(int(length.Seconds()))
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
	last, err := parseDestination(list[start:])
	if err != nil {
		return list
	}
	text := last.host
	if strings.Contains(text, ":") || strings.Trim(text, "0123456789.") == "" {
		text = "[" + text + "]"
	}
	if last.user != "" {
		text = last.user + "@" + text
	}
	if last.port != 0 {
		text += ":" + strconv.Itoa(last.port)
	}
	return list[:start] + text
}

// plainSettings is what `ssh -G` would print, for files that are all plain.
func (c *sshConfig) plainSettings(to destination) (settings, error) {
	s := settings{"host": {to.host}}
	if to.user != "" {
		s.set("user", to.user)
	}
	if to.port != 0 {
		s.set("port", strconv.Itoa(to.port))
	}
	for _, file := range c.roots {
		file.collect(to.host, s)
	}
	if s.get("proxyjump") == "none" && s["proxycommand"] != nil && !strings.EqualFold(s.get("proxycommand"), "none") {
		c.leaveToSSH("", 0, "versions of ssh differ on the ProxyCommand that follows `ProxyJump none` for "+to.host)
	}
	s.addDefaults()
	hostname := strings.ReplaceAll(s.get("hostname"), "%h", to.host)
	if address, err := netip.ParseAddr(hostname); err != nil {
		hostname = strings.ToLower(hostname)
	} else if s.get("addressfamily") != "inet" && !strings.EqualFold(address.String(), hostname) {
		hostname = address.String()
	}
	s.set("hostname", hostname)

	for _, keyword := range []string{"proxyjump", "proxycommand", "controlpath", "knownhostscommand"} {
		if strings.EqualFold(s.get(keyword), "none") {
			delete(s, keyword)
		}
	}
	for _, keyword := range pathsThatSSHExpands {
		var err error
		if s[keyword], err = s.expandedPaths(keyword); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// pathsThatSSHExpands come from `ssh -G` with ~, tokens and variables replaced. Other paths come as written.
var pathsThatSSHExpands = []string{"controlpath", "identityagent", "userknownhostsfile"}

func (s settings) addDefaults() {
	for keyword, value := range map[string]string{
		"user": localAccount().Username, "hostname": "%h", "port": "22", "addressfamily": "any",
		"batchmode": "no", "hashknownhosts": "no", "identitiesonly": "no", "kbdinteractiveauthentication": "yes",
		"nohostauthenticationforlocalhost": "no", "passwordauthentication": "yes", "proxyusefdpass": "no",
		"pubkeyauthentication": "true", "stricthostkeychecking": "ask", "numberofpasswordprompts": "3",
		"serveralivecountmax": "3", "serveraliveinterval": "0", "connecttimeout": "none",
	} {
		if s[keyword] == nil {
			s.set(keyword, value)
		}
	}
	global := filepath.Join(systemSSHDir, "ssh_known_hosts")
	for keyword, values := range map[string][]string{
		"identityfile":         defaultKeyFiles(),
		"userknownhostsfile":   {"~/.ssh/known_hosts", "~/.ssh/known_hosts2"},
		"globalknownhostsfile": {global, global + "2"},
	} {
		if s[keyword] == nil {
			s[keyword] = values
		}
	}
}

func defaultKeyFiles() (paths []string) {
	for _, name := range defaultKeyNames {
		paths = append(paths, "~/.ssh/"+name)
	}
	return paths
}

// usesDefaultKeys tells the built-in list, which differs between versions of ssh, from one that the user wrote.
func (s settings) usesDefaultKeys() bool {
	const shortestList = 4
	defaults := defaultKeyFiles()
	return len(s["identityfile"]) >= shortestList &&
		!slices.ContainsFunc(s["identityfile"], func(path string) bool { return !slices.Contains(defaults, path) })
}

func (s settings) String() string {
	var text strings.Builder
	for _, keyword := range shownKeywords {
		values := s[keyword]
		if strings.HasSuffix(keyword, "knownhostsfile") {
			values = []string{strings.Join(values, " ")}
		}
		for _, value := range values {
			text.WriteString(keyword + " " + value + "\n")
		}
	}
	return text.String()
}

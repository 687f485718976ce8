package sshconfig

import (
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"clibridge/internal/lazy"
)

// This file decides which ssh_config lines are plain: lines that the ssh_config library reads exactly as OpenSSH does,
// and whose values, if they bear on a route, OpenSSH accepts. One line that is not plain hands the whole question
// to `ssh -G`.

const (
	plainWord    = `[^\s"'\\#=][^\s"'\\#]*`
	plainComment = `([ \t]+#.*)?`
	plainFlag    = `(?i:yes|no|true|false)`
	plainTime    = `\d{1,5}[smh]?`
	plainPath    = plainWord + `|"[^\s"'\\#][^"'\\#]*"`
	plainWords   = plainWord + `([ \t]+` + plainWord + `)*`
	plainCommand = `[^\s"'#=][^#]*`
	plainList    = `[-+^]?[a-z][a-z0-9@.*,-]*`
	plainHop     = `([\w.][\w.-]*@)?(\w[\w.-]*|\[[0-9a-fA-F:.]+\])(:[1-9]\d{0,3})?`
)

// plainValues has the form of a plain value for each keyword.
var plainValues = sync.OnceValue(func() map[string]*regexp.Regexp {
	forms := map[string]*regexp.Regexp{}
	for keywords, form := range map[string]string{
		"host":                     `!?[\w.*?:@/%-]+([ \t]+!?[\w.*?:@/%-]+)*`,
		"include":                  `(~/)?[\w./*?:@+-]+([ \t]+(~/)?[\w./*?:@+-]+)*`,
		"hostname":                 `([\w.:-]|%h)+`,
		"user hostkeyalias":        `[\w.@-]+|"[\w.@-]+"`,
		"port":                     `[1-9]\d{0,4}`,
		"requiredrsasize":          `[1-9]\d{3}`,
		"proxyjump":                plainHop + `(,` + plainHop + `)*`,
		"addressfamily":            `any|inet|inet6`,
		"bindaddress":              `[0-9a-fA-F:.]+`,
		"canonicalizehostname":     `no`,
		"stricthostkeychecking":    plainFlag + `|(?i:ask|off|accept-new)`,
		"preferredauthentications": `[a-z,-]+`,

		"connecttimeout serveraliveinterval":                            plainTime,
		"serveralivecountmax numberofpasswordprompts":                   `0|[1-9]\d{0,5}`,
		"userknownhostsfile globalknownhostsfile":                       plainWords + `|"[\w./~@+-]+"`,
		"identityfile certificatefile identityagent controlpath":        plainPath,
		"ciphers macs kexalgorithms hostkeyalgorithms":                  plainList,
		"identitiesonly batchmode hashknownhosts proxyusefdpass":        plainFlag,
		"pubkeyauthentication passwordauthentication":                   plainFlag,
		"kbdinteractiveauthentication nohostauthenticationforlocalhost": plainFlag,

		"proxycommand knownhostscommand localcommand remotecommand sessiontype": plainCommand,

		// These have no bearing on a route.
		`checkhostip clearallforwardings compression exitonforwardfailure forwardx11 forwardx11trusted gatewayports
			gssapiauthentication gssapidelegatecredentials hostbasedauthentication permitlocalcommand
			streamlocalbindunlink tcpkeepalive visualhostkey`: `(?i:yes|no)`,
		`connectionattempts controlmaster controlpersist dynamicforward escapechar fingerprinthash forwardagent
			forwardx11timeout protocol pubkeyacceptedalgorithms pubkeyacceptedkeytypes requesttty updatehostkeys
			verifyhostkeydns xauthlocation securitykeyprovider pkcs11provider syslogfacility`: plainWord,
		"addkeystoagent ipqos localforward rekeylimit remoteforward sendenv setenv": plainWords,
		"loglevel": `(?i:quiet|fatal|error|info|verbose|debug[123]?)`,
	} {
		comment := plainComment
		if form == plainCommand {
			comment = "" // To OpenSSH, a # is part of the command.
		}
		compiled := regexp.MustCompile(`^(` + form + `)` + comment + `$`)
		for keyword := range strings.FieldsSeq(keywords) {
			forms[keyword] = compiled
		}
	}
	return forms
})

func isPlain(keyword, rest string) bool {
	form := plainValues()[keyword]
	if form == nil || !form.MatchString(rest) || strings.ContainsFunc(rest, isOddCharacter) {
		return false
	}
	if differsBetweenVersions(keyword, rest) {
		return false
	}
	switch keyword {
	case "port":
		_, err := strconv.ParseUint(strings.Fields(rest)[0], 10, 16)
		return err == nil
	case "include": // Go cleans these out of a path, which then names another file if there is a symbolic link in it.
		paths, _, _ := strings.Cut(rest, "#")
		return !slices.ContainsFunc(strings.Fields(paths), func(path string) bool {
			return strings.Contains(path, "..") || strings.HasSuffix(path, "/") || strings.HasSuffix(path, "/.")
		})
	case "proxyjump", "userknownhostsfile", "globalknownhostsfile":
		return rest == "none" || !strings.Contains(strings.ToLower(rest), "none")
	}
	return true
}

// differsBetweenVersions spots the tokens and variables that only some versions of ssh replace. Variables, %k and any
// token in UserKnownHostsFile came with 8.4. %j came with 9.6, and changed the hash %C.
func differsBetweenVersions(keyword, rest string) bool {
	switch keyword {
	case "userknownhostsfile":
		return strings.ContainsAny(rest, "%$")
	case "controlpath", "identityagent":
		return versionedToken().MatchString(rest)
	}
	return false
}

var versionedToken = lazy.Compile(`%[Cjk]|\$`)

// isOddCharacter includes the spaces of Unicode, which come with text from a web page and which ssh takes for letters.
func isOddCharacter(r rune) bool {
	return r != ' ' && r != '\t' && (unicode.IsSpace(r) || unicode.IsControl(r) || r == unicode.ReplacementChar)
}

// isOddAddress spots forms such as 10.1, 010.0.0.0x1 and ::1.2.3.4, which C and Go read or spell differently.
func isOddAddress(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return strings.HasPrefix(host, "::") && !address.IsLoopback() && !address.Is4In6()
	}
	return strings.Contains(host, ":") || !slices.ContainsFunc(strings.Split(host, "."), func(label string) bool {
		return strings.Trim(label, "0123456789") != "" && !strings.HasPrefix(label, "0x")
	})
}

package tunnel

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// This file decides which ssh_config lines are plain: lines that the ssh_config library reads exactly as OpenSSH does,
// with values that OpenSSH accepts. One line that is not plain hands the whole question to `ssh -G`.

const (
	plainWord    = `[^\s"'\\#=][^\s"'\\#]*`
	plainComment = `([ \t]+#.*)?`
	plainFlag    = `(?i:yes|no|true|false)`
	plainTime    = `\d{1,6}[smh]?`
	plainPath    = plainWord + `|"[^\s"'\\#][^"'\\#]*"`
	plainWords   = plainWord + `([ \t]+` + plainWord + `)*`
	plainCommand = `[^\s"'#=][^#]*`
	plainList    = `[-+^]?[a-z][a-z0-9@.*,-]*`
	plainHop     = `([\w.][\w.-]*@)?(\w[\w.-]*|\[[0-9a-fA-F:.]+\])(:[1-9]\d{0,3})?`
)

// plainValues has the form of a plain value for each keyword that decides a route.
var plainValues = sync.OnceValue(func() map[string]*regexp.Regexp {
	forms := map[string]*regexp.Regexp{}
	for keywords, form := range map[string]string{
		"host":                     `!?[\w.*?:@/%-]+([ \t]+!?[\w.*?:@/%-]+)*`,
		"include":                  `(~/)?[\w./*?:@+-]+([ \t]+(~/)?[\w./*?:@+-]+)*`,
		"hostname":                 `([\w.:-]|%h)+`,
		"user hostkeyalias":        `[\w.@-]+|"[\w.@-]+"`,
		"port":                     `[1-9]\d{0,4}`,
		"proxyjump":                plainHop + `(,` + plainHop + `)*`,
		"addressfamily":            `any|inet|inet6`,
		"bindaddress":              `[0-9a-fA-F:.]+`,
		"canonicalizehostname":     `no`,
		"stricthostkeychecking":    plainFlag + `|(?i:ask|off|accept-new)`,
		"preferredauthentications": `[a-z,-]+`,

		"connecttimeout serveraliveinterval":                     plainTime,
		"serveralivecountmax numberofpasswordprompts":            `0|[1-9]\d{0,5}`,
		"userknownhostsfile globalknownhostsfile":                plainWords,
		"identityfile certificatefile identityagent controlpath": plainPath,
		"revokedhostkeys": plainPath,
		"ciphers macs kexalgorithms hostkeyalgorithms":                          plainList,
		"identitiesonly batchmode hashknownhosts proxyusefdpass":                plainFlag,
		"pubkeyauthentication passwordauthentication":                           plainFlag,
		"kbdinteractiveauthentication nohostauthenticationforlocalhost":         plainFlag,
		"addkeystoagent checkhostip clearallforwardings compression":            plainWords,
		"connectionattempts controlmaster controlpersist dynamicforward":        plainWords,
		"escapechar exitonforwardfailure fingerprinthash forwardagent":          plainWords,
		"forwardx11 forwardx11timeout forwardx11trusted gatewayports":           plainWords,
		"gssapiauthentication gssapidelegatecredentials ipqos":                  plainWords,
		"hostbasedauthentication localforward loglevel permitlocalcommand":      plainWords,
		"protocol pubkeyacceptedalgorithms pubkeyacceptedkeytypes":              plainWords,
		"rekeylimit remoteforward requesttty sendenv setenv tcpkeepalive":       plainWords,
		"streamlocalbindunlink updatehostkeys verifyhostkeydns visualhostkey":   plainWords,
		"xauthlocation securitykeyprovider pkcs11provider syslogfacility":       plainWords,
		"proxycommand knownhostscommand localcommand remotecommand sessiontype": plainCommand,
	} {
		comment := plainComment
		if form == plainCommand {
			comment = "" // to OpenSSH a # is part of the command
		}
		compiled := regexp.MustCompile(`^(` + form + `)` + comment + `$`)
		for keyword := range strings.FieldsSeq(keywords) {
			forms[keyword] = compiled
		}
	}
	return forms
})

// splitLine parts a line's lower-case keyword from the rest. Both are empty for a blank line or a comment.
func splitLine(line string) (keyword, rest string) {
	line = strings.Trim(line, " \t\r")
	if strings.HasPrefix(line, "#") {
		return "", ""
	}
	end := strings.IndexAny(line, " \t=")
	if end <= 0 {
		return strings.ToLower(line), ""
	}
	rest = strings.TrimPrefix(strings.TrimLeft(line[end:], " \t"), "=")
	return strings.ToLower(line[:end]), strings.TrimLeft(rest, " \t")
}

func isPlain(keyword, rest string) bool {
	form := plainValues()[keyword]
	if form == nil || !form.MatchString(rest) || strings.ContainsFunc(rest, func(r rune) bool { return r < ' ' && r != '\t' || r == '\uFFFD' }) {
		return false
	}
	first := strings.Fields(rest)[0]
	switch keyword {
	case "port":
		_, err := strconv.ParseUint(first, 10, 16)
		return err == nil
	case "identityagent": // ssh checks its variables even in a block for another host
		_, err := tokens{}.expand(keyword, strings.ReplaceAll(rest, "%", ""), true)
		return err == nil
	case "controlpath":
		return !strings.Contains(rest, "%C") // what goes into this hash depends on the version of ssh
	case "proxyjump", "userknownhostsfile", "globalknownhostsfile":
		return rest == "none" || !strings.Contains(strings.ToLower(rest), "none")
	}
	return true
}

package tunnel

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"clibridge/internal/localfile"
	"clibridge/internal/sshconfig"

	"golang.org/x/crypto/ssh"
)

const (
	defaultConnectTimeout = 15 * time.Second
	defaultAliveInterval  = 5 * time.Second
	defaultAliveCount     = 3
	longestSilence        = 365 * 24 * time.Hour // a huge ServerAliveCountMax would overflow
)

// hop is one SSH server on a route, and the way to it.
type hop struct {
	alias    string
	previous *hop
	key      [sha256.Size]byte // equal for hops that can share a login
	hopConfig
}

// hopConfig is all that decides where a login leads, and on what terms.
type hopConfig struct {
	user, host   string
	port         int
	network      string
	bindAddress  string
	proxyCommand string
	controlPath  string

	connectTimeout time.Duration // 0 when not configured
	aliveInterval  time.Duration
	silenceLimit   time.Duration

	algorithms ssh.Algorithms

	hostKeyAlias      string
	hostKeyChecking   string // true, ask, accept-new or false
	userKnownHosts    []string
	globalKnownHosts  []string
	knownHostsCommand []string
	revokedHostKeys   []string
	hashKnownHosts    bool
	trustLocalhost    bool

	methods         []string
	keyFiles        []string
	defaultKeys     bool
	certificates    []string
	identitiesOnly  bool
	agentSocket     string
	batchMode       bool
	passwordPrompts int
}

func newHop(s sshconfig.Settings, previous *hop) (*hop, error) {
	h := &hop{alias: s.Get("host"), previous: previous, hopConfig: hopConfig{
		user:            s.Get("user"),
		host:            s.Get("hostname"),
		port:            s.Number("port"),
		network:         cmp.Or(map[string]string{"inet": "tcp4", "inet6": "tcp6"}[s.Get("addressfamily")], "tcp"),
		bindAddress:     s.Get("bindaddress"),
		controlPath:     s.Get("controlpath"),
		connectTimeout:  s.Seconds("connecttimeout"),
		aliveInterval:   cmp.Or(s.Seconds("serveraliveinterval"), defaultAliveInterval),
		hostKeyAlias:    s.Get("hostkeyalias"),
		hostKeyChecking: s.Get("stricthostkeychecking"),
		userKnownHosts:  withoutNone(s["userknownhostsfile"]),
		hashKnownHosts:  s.Enabled("hashknownhosts"),
		trustLocalhost:  s.Enabled("nohostauthenticationforlocalhost") && s.Get("hostkeyalias") == "",
		methods:         loginMethods(s),
		defaultKeys:     s.UsesDefaultKeys(),
		identitiesOnly:  s.Enabled("identitiesonly"),
		agentSocket:     agentSocket(s.Get("identityagent")),
		batchMode:       s.Enabled("batchmode"),
		passwordPrompts: s.Number("numberofpasswordprompts"),
	}}
	if h.batchMode && h.aliveInterval == 300*time.Second {
		h.aliveInterval = defaultAliveInterval // what Debian's ssh -G makes of an unset one under BatchMode
	}
	count := time.Duration(cmp.Or(s.Number("serveralivecountmax"), defaultAliveCount))
	h.silenceLimit = h.aliveInterval * min(count, max(1, longestSilence/h.aliveInterval))
	for _, path := range withoutNone(s["globalknownhostsfile"]) {
		h.globalKnownHosts = append(h.globalKnownHosts, localfile.ExpandHome(path))
	}
	for _, read := range []func(sshconfig.Settings) error{h.readPaths, h.readCommands, h.readAlgorithms} {
		if err := read(s); err != nil {
			return nil, err
		}
	}
	var before [sha256.Size]byte
	if previous != nil {
		before = previous.key
	}
	h.key = sha256.Sum256(fmt.Appendf(before[:], "%#v", h.hopConfig))
	return h, nil
}

func (h *hop) readPaths(s sshconfig.Settings) (err error) {
	if h.keyFiles, err = s.Paths("identityfile"); err != nil {
		return err
	}
	h.keyFiles = withoutNone(h.keyFiles)
	if h.certificates, err = s.Paths("certificatefile"); err != nil {
		return err
	}
	h.revokedHostKeys, err = s.Paths("revokedhostkeys")
	return err
}

func (h *hop) readCommands(s sshconfig.Settings) (err error) {
	if h.proxyCommand, err = s.ProxyCommand(); err != nil {
		return err
	}
	if h.proxyCommand != "" && s.Enabled("proxyusefdpass") {
		return configError("Use a ProxyCommand that relays through its standard input and output.", "ProxyUseFdpass is not supported")
	}
	h.knownHostsCommand, err = s.KnownHostsCommand(h.knownName())
	return err
}

func withoutNone(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return strings.EqualFold(path, "none") })
}

func loginMethods(s sshconfig.Settings) (methods []string) {
	switches := map[string]string{methodKey: "pubkeyauthentication", methodPassword: "passwordauthentication",
		methodInteractive: "kbdinteractiveauthentication"}
	order := cmp.Or(s.Get("preferredauthentications"), methodKey+","+methodInteractive+","+methodPassword)
	for method := range strings.SplitSeq(order, ",") {
		if keyword, known := switches[method]; known && s.Enabled(keyword) {
			methods = append(methods, method)
		}
	}
	return methods
}

func agentSocket(identityAgent string) string {
	switch {
	case identityAgent == "none":
		return ""
	case identityAgent == "" || identityAgent == "SSH_AUTH_SOCK":
		return cmp.Or(os.Getenv("SSH_AUTH_SOCK"), defaultAgentSocket)
	case identityAgent[0] == '$':
		return os.Getenv(identityAgent[1:])
	}
	return identityAgent
}

func (h *hop) address() string { return net.JoinHostPort(h.host, strconv.Itoa(h.port)) }

// name is the hop in messages.
func (h *hop) name() string {
	if strings.EqualFold(h.alias, h.host) {
		return h.user + "@" + h.address()
	}
	return fmt.Sprintf("%s (%s@%s)", h.alias, h.user, h.address())
}

// knownName is the hop in known_hosts.
func (h *hop) knownName() string {
	switch {
	case h.hostKeyAlias != "":
		return h.hostKeyAlias
	case h.port == 22:
		return strings.ToLower(h.host)
	}
	return fmt.Sprintf("[%s]:%d", strings.ToLower(h.host), h.port)
}

// path lists the hops from the first to this one.
func (h *hop) path() []*hop {
	if h.previous == nil {
		return []*hop{h}
	}
	return append(h.previous.path(), h)
}

func (h *hop) failure(stage Stage, cause error, hint string) *Error {
	return &Error{Hop: h.name(), Stage: stage, Err: cause, hint: hint}
}

package login

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"path/filepath"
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

// Hop is one SSH server on a route, and the way to it. It is sent to a holder as JSON.
type Hop struct {
	Alias    string
	Previous *Hop
	Key      [sha256.Size]byte // equal for hops that can share a login
	Config
}

// Config is all that decides where a login leads, and on what terms.
type Config struct {
	User, Host   string
	Port         int
	Network      string
	BindAddress  string
	ProxyCommand string
	ControlPath  string

	ConnectTimeout time.Duration // 0 when not configured
	AliveInterval  time.Duration
	SilenceLimit   time.Duration

	Algorithms ssh.Algorithms

	HostKeyAlias      string
	HostKeyChecking   string // true, ask, accept-new or false
	UserKnownHosts    []string
	GlobalKnownHosts  []string
	KnownHostsCommand []string
	RevokedHostKeys   []string
	HashKnownHosts    bool
	TrustLocalhost    bool
	RequiredRSASize   int

	Methods         []string
	KeyFiles        []string
	DefaultKeys     bool
	Certificates    []string
	IdentitiesOnly  bool
	AgentSocket     string
	AgentFromEnv    bool
	BatchMode       bool
	PasswordPrompts int
}

// NewHop takes the settings of a host that is reached through previous, or directly if that is nil.
func NewHop(s sshconfig.Settings, previous *Hop) (*Hop, error) {
	h := &Hop{Alias: s.Get("host"), Previous: previous, Config: Config{
		User:            s.Get("user"),
		Host:            s.Get("hostname"),
		Port:            s.Number("port"),
		Network:         cmp.Or(map[string]string{"inet": "tcp4", "inet6": "tcp6"}[s.Get("addressfamily")], "tcp"),
		BindAddress:     s.Get("bindaddress"),
		ControlPath:     s.Get("controlpath"),
		ConnectTimeout:  s.Seconds("connecttimeout"),
		AliveInterval:   cmp.Or(s.Seconds("serveraliveinterval"), defaultAliveInterval),
		HostKeyAlias:    s.Get("hostkeyalias"),
		HostKeyChecking: s.Get("stricthostkeychecking"),
		UserKnownHosts:  withoutNone(s["userknownhostsfile"]),
		HashKnownHosts:  s.Enabled("hashknownhosts"),
		TrustLocalhost:  s.Enabled("nohostauthenticationforlocalhost") && s.Get("hostkeyalias") == "",
		RequiredRSASize: s.Number("requiredrsasize"),
		Methods:         loginMethods(s),
		DefaultKeys:     s.UsesDefaultKeys(),
		IdentitiesOnly:  s.Enabled("identitiesonly"),
		AgentSocket:     agentSocket(s.Get("identityagent")),
		BatchMode:       s.Enabled("batchmode"),
		PasswordPrompts: s.Number("numberofpasswordprompts"),
	}}
	if h.BatchMode && h.AliveInterval == 300*time.Second {
		h.AliveInterval = defaultAliveInterval // what Debian's ssh -G makes of an unset one under BatchMode
	}
	count := time.Duration(cmp.Or(s.Number("serveralivecountmax"), defaultAliveCount))
	h.SilenceLimit = h.AliveInterval * min(count, max(1, longestSilence/h.AliveInterval))
	for _, path := range withoutNone(s["globalknownhostsfile"]) {
		h.GlobalKnownHosts = append(h.GlobalKnownHosts, localfile.ExpandHome(path))
	}
	for _, read := range []func(sshconfig.Settings) error{h.readPaths, h.readCommands, h.readAlgorithms} {
		if err := read(s); err != nil {
			return nil, err
		}
	}
	h.AgentFromEnv = s.Get("identityagent") == "" || s.Get("identityagent") == "SSH_AUTH_SOCK"
	h.makePathsAbsolute()
	h.Key = h.sharingKey()
	return h, nil
}

// makePathsAbsolute lets a process in another folder use the hop.
func (h *Hop) makePathsAbsolute() {
	paths := []*string{&h.ControlPath, &h.AgentSocket}
	for _, list := range [][]string{h.UserKnownHosts, h.GlobalKnownHosts, h.RevokedHostKeys, h.KeyFiles, h.Certificates} {
		for i := range list {
			paths = append(paths, &list[i])
		}
	}
	for _, path := range paths {
		if *path != "" && *path != os.DevNull && !filepath.IsAbs(*path) {
			absolute, _ := filepath.Abs(*path)
			*path = cmp.Or(absolute, *path)
		}
	}
}

// sharingKey covers the hops before this one, its settings, and what its commands take from their surroundings.
// It leaves out the agent of $SSH_AUTH_SOCK, which is the same throughout a process; package holder tells those apart,
// and so it does with the rest of a ProxyCommand's [Environment].
func (h *Hop) sharingKey() [sha256.Size]byte {
	config := h.Config
	if config.AgentFromEnv {
		config.AgentSocket = ""
	}
	described := fmt.Appendf(nil, "%#v %q", config, commandInputs(h.ProxyCommand))
	if commands := h.ProxyCommand + fmt.Sprint(h.KnownHostsCommand); strings.Contains(commands, "./") {
		dir, _ := os.Getwd()
		described = append(described, dir...)
	}
	if h.Previous != nil {
		described = append(described, h.Previous.Key[:]...)
	}
	return sha256.Sum256(described)
}

func (h *Hop) readPaths(s sshconfig.Settings) (err error) {
	if h.KeyFiles, err = s.Paths("identityfile"); err != nil {
		return err
	}
	h.KeyFiles = withoutNone(h.KeyFiles)
	if h.Certificates, err = s.Paths("certificatefile"); err != nil {
		return err
	}
	h.RevokedHostKeys, err = s.Paths("revokedhostkeys")
	return err
}

func (h *Hop) readCommands(s sshconfig.Settings) (err error) {
	if h.ProxyCommand, err = s.ProxyCommand(); err != nil {
		return err
	}
	if h.ProxyCommand != "" && s.Enabled("proxyusefdpass") {
		return ConfigErrorf("Use a ProxyCommand that relays through its standard input and output.", "ProxyUseFdpass is not supported")
	}
	h.KnownHostsCommand, err = s.KnownHostsCommand(h.knownName())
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

// Address is HOST:PORT.
func (h *Hop) Address() string { return net.JoinHostPort(h.Host, strconv.Itoa(h.Port)) }

// Name is the hop in messages.
func (h *Hop) Name() string {
	if strings.EqualFold(h.Alias, h.Host) {
		return h.User + "@" + h.Address()
	}
	return fmt.Sprintf("%s (%s@%s)", h.Alias, h.User, h.Address())
}

// knownName is the hop in known_hosts.
func (h *Hop) knownName() string {
	switch {
	case h.HostKeyAlias != "":
		return h.HostKeyAlias
	case h.Port == 22:
		return strings.ToLower(h.Host)
	}
	return fmt.Sprintf("[%s]:%d", strings.ToLower(h.Host), h.Port)
}

// Path lists the hops from the first to this one.
func (h *Hop) Path() []*Hop {
	if h.Previous == nil {
		return []*Hop{h}
	}
	return append(h.Previous.Path(), h)
}

// RouteName gives that path as "user@host:port -> user@host:port".
func (h *Hop) RouteName() string {
	var names []string
	for _, each := range h.Path() {
		names = append(names, each.User+"@"+each.Address())
	}
	return strings.Join(names, " -> ")
}

// Failure is an error at this hop.
func (h *Hop) Failure(stage Stage, cause error, hint string) *Error {
	return &Error{Hop: h.Name(), Stage: stage, Err: cause, Advice: hint}
}

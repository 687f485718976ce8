package tunnel

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"

	"clibridge/internal/text"
)

// HostKey is a server's key that no known_hosts file has.
type HostKey struct {
	Host        string // as known_hosts spells it
	Type        string // such as ssh-ed25519
	Fingerprint string // as `ssh-keygen -l` prints it
}

// verifyHostKey returns why the offered key is trusted, or an *Error.
func (hs *handshake) verifyHostKey(known *knownKeys, offered ssh.PublicKey) (reason string, err error) {
	h := hs.hop
	if address, _ := netip.ParseAddr(h.host); h.trustLocalhost && h.previous == nil && h.proxyCommand == "" &&
		(h.host == "localhost" || address.IsLoopback()) {
		return "not checked (NoHostAuthenticationForLocalhost)", nil
	}
	if err := h.checkRevocation(hs.login.ctx, known, offered); err != nil {
		return "", err
	}
	key := plainKey(offered)
	var badCertificate error
	if certificate, ok := offered.(*ssh.Certificate); ok {
		if authority, ok := findKey(known.authorities, certificate.SignatureKey); ok {
			if badCertificate = h.checkCertificate(certificate); badCertificate == nil {
				return "certified by " + authority.place(), nil
			}
		}
	}
	if reason, err := h.checkPinned(known, key); reason != "" || err != nil {
		return reason, err
	}
	if badCertificate != nil {
		return "", h.failure(StageHostKey, fmt.Errorf("its certificate is not valid: %s", text.Excerpt(badCertificate.Error())),
			"Have the host's certificate renewed, or set HostKeyAlias to a name that it lists.")
	}
	return hs.decideOnUnknown(key)
}

func plainKey(key ssh.PublicKey) ssh.PublicKey {
	if certificate, ok := key.(*ssh.Certificate); ok {
		return certificate.Key
	}
	return key
}

func describeKey(key ssh.PublicKey) string {
	return key.Type() + " " + ssh.FingerprintSHA256(plainKey(key))
}

func (h *hop) checkRevocation(ctx context.Context, known *knownKeys, offered ssh.PublicKey) error {
	parts := []ssh.PublicKey{offered}
	if certificate, ok := offered.(*ssh.Certificate); ok {
		parts = append(parts, certificate.Key, certificate.SignatureKey)
	}
	revokedBy := func(place string) error {
		return h.failure(StageHostKey, fmt.Errorf("the key %s is revoked by %s", describeKey(offered), place),
			"Do not connect. The host needs a new key from its administrator.")
	}
	for _, key := range parts {
		if entry, ok := findKey(known.revoked, key); ok {
			return revokedBy(entry.place())
		}
	}
	for _, path := range h.revokedHostKeys {
		revoked, err := isInRevocationFile(ctx, path, offered, parts)
		if err != nil {
			return h.failure(StageHostKey, fmt.Errorf("cannot check RevokedHostKeys: %w", err), "No host is trusted until that file can be read.")
		}
		if revoked {
			return revokedBy(path)
		}
	}
	return nil
}

func (h *hop) checkCertificate(certificate *ssh.Certificate) error {
	if certificate.CertType != ssh.HostCert {
		return errors.New("it is not a host certificate")
	}
	if certificate.Signature.Format == ssh.KeyAlgoRSA {
		return errors.New("it is signed with SHA-1")
	}
	principal := h.hostKeyAlias
	if principal == "" {
		principal = strings.ToLower(h.host)
	}
	return new(ssh.CertChecker).CheckCert(principal, certificate)
}

// checkPinned returns neither a reason nor an error for a host that is unknown.
func (h *hop) checkPinned(known *knownKeys, key ssh.PublicKey) (reason string, err error) {
	if entry, ok := findKey(known.pinned, key); ok {
		return "known from " + entry.place(), nil
	}
	// StrictHostKeyChecking no makes no exception: ssh, too, forwards no port to a host whose key has changed.
	if len(known.pinned) > 0 {
		old := known.pinned[0]
		return "", h.failure(StageHostKey,
			fmt.Errorf("the key has CHANGED: the host offers %s, but %s has %s", describeKey(key), old.place(), describeKey(old)),
			fmt.Sprintf("This may be another machine, or an attack; nothing was sent. If its administrator confirms the new key, run: ssh-keygen -R %s -f %s",
				text.ShellLine(h.knownName()), text.ShellLine(old.file)))
	}
	if entry, ok := findKey(known.portless, key); ok {
		return "known from " + entry.place(), nil
	}
	return "", nil
}

func (hs *handshake) decideOnUnknown(key ssh.PublicKey) (reason string, err error) {
	h, pool := hs.hop, hs.pool
	automatic := h.hostKeyChecking == "accept-new" || h.hostKeyChecking == "false"
	canAsk := h.hostKeyChecking == "ask" && !h.batchMode && (pool.options.ConfirmHostKey != nil || pool.prompter.hasTerminal())
	if !automatic && !canAsk {
		return "", h.unknownKeyError(key, "is not known")
	}
	decide := func(ctx context.Context) error {
		// Another login may have saved a key for this host while this one waited for its turn.
		known, err := h.loadKnownKeys(ctx)
		if err != nil {
			return err
		}
		if reason, err = h.checkPinned(known, key); reason != "" || err != nil {
			return err
		}
		if !automatic {
			if trusted, err := pool.confirmHostKey(ctx, HostKey{h.knownName(), key.Type(), ssh.FingerprintSHA256(key)}); err != nil {
				return h.unknownKeyError(key, fmt.Sprintf("was not confirmed (%v)", err))
			} else if !trusted {
				return h.unknownKeyError(key, "was not accepted")
			}
		}
		reason = "new, and accepted"
		pool.log.Warn("trusting a new SSH host key", "host", h.knownName(), "key", describeKey(key))
		if err := h.remember(key); err != nil {
			pool.log.Warn("cannot save the host key", "error", err)
		}
		return nil
	}
	if automatic {
		err = pool.prompter.exclusively(hs.login.ctx, decide)
	} else {
		err = hs.withPerson(decide)
	}
	return reason, err
}

func (p *Pool) confirmHostKey(ctx context.Context, key HostKey) (bool, error) {
	if p.options.ConfirmHostKey != nil {
		return p.options.ConfirmHostKey(ctx, key)
	}
	answer, err := askOnTerminal(ctx, fmt.Sprintf("The SSH host %s is not known. Its %s key is %s.\nTrust it (yes/no/fingerprint)? ",
		key.Host, key.Type, key.Fingerprint), true)
	answer = strings.TrimSpace(answer)
	return strings.EqualFold(answer, "yes") || answer == key.Fingerprint, err
}

func (h *hop) unknownKeyError(key ssh.PublicKey, problem string) *Error {
	hint := "Name a file for host keys with UserKnownHostsFile or known_hosts."
	if len(h.userKnownHosts) > 0 && h.userKnownHosts[0] != os.DevNull {
		file := h.userKnownHosts[0]
		hint = fmt.Sprintf(`Have a person compare the fingerprint with the host's own. If they match, this trusts it: mkdir -p %s && printf '\n%%s\n' %s >> %s`,
			text.ShellLine(filepath.Dir(file)), text.ShellLine(h.knownHostsLine(key, false)), text.ShellLine(file))
	}
	return h.failure(StageHostKey, fmt.Errorf("the key %s %s", describeKey(key), problem), hint)
}

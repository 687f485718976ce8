package login

import (
	"cmp"
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/crypto/ssh"

	"clibridge/internal/prompt"
	"clibridge/internal/sshconfig"
	"clibridge/internal/text"
)

// verifyHostKey returns why the offered key is trusted, or an *Error.
func (hs *handshake) verifyHostKey(known *knownKeys, offered ssh.PublicKey) (reason string, err error) {
	if reason, err = hs.Hop.checkKnown(hs.ctx, known, offered); reason != "" || err != nil {
		hs.listed = true
		return reason, err
	}
	if reason, err = hs.decideOnUnknown(plainKey(offered)); err == nil {
		if known, err := hs.Hop.loadKnownKeys(hs.ctx); err == nil { // The key may not have been saved.
			_, hs.listed = findKey(known.pinned, plainKey(offered))
		}
	}
	return reason, err
}

// checkKnown returns neither a reason nor an error for a host that is unknown.
func (h *Hop) checkKnown(ctx context.Context, known *knownKeys, offered ssh.PublicKey) (reason string, err error) {
	if err := h.checkRSASize(offered); err != nil {
		return "", h.Failure(StageHostKey, err, "The host needs a longer key, or one of another type, from its administrator.")
	}
	if address, _ := netip.ParseAddr(h.Host); h.TrustLocalhost && h.Previous == nil && h.ProxyCommand == "" &&
		(h.Host == "localhost" || address.IsLoopback()) {
		return "not checked (NoHostAuthenticationForLocalhost)", nil
	}
	if err := h.checkRevocation(ctx, known, offered); err != nil {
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
		return "", h.Failure(StageHostKey, fmt.Errorf("its certificate is not valid: %s", text.Excerpt(badCertificate.Error())),
			"Have the host's certificate renewed, or set HostKeyAlias to a name that it lists.")
	}
	return "", nil
}

func plainKey(key ssh.PublicKey) ssh.PublicKey {
	if certificate, ok := key.(*ssh.Certificate); ok {
		return certificate.Key
	}
	return key
}

// checkRSASize applies RequiredRSASize, which holds for the user's keys as for the host's.
func (h *Hop) checkRSASize(key ssh.PublicKey) error {
	if plain, ok := plainKey(key).(ssh.CryptoPublicKey); ok {
		if public, ok := plain.CryptoPublicKey().(*rsa.PublicKey); ok && public.N.BitLen() < h.RequiredRSASize {
			return fmt.Errorf("the RSA key has %d bits, and RequiredRSASize is %d", public.N.BitLen(), h.RequiredRSASize)
		}
	}
	return nil
}

func describeKey(key ssh.PublicKey) string {
	return key.Type() + " " + ssh.FingerprintSHA256(plainKey(key))
}

func (h *Hop) checkRevocation(ctx context.Context, known *knownKeys, offered ssh.PublicKey) error {
	parts := []ssh.PublicKey{offered}
	if certificate, ok := offered.(*ssh.Certificate); ok {
		parts = append(parts, certificate.Key, certificate.SignatureKey)
	}
	revokedBy := func(place string) error {
		return h.Failure(StageHostKey, fmt.Errorf("the key %s is revoked by %s", describeKey(offered), place),
			"Do not connect. The host needs a new key from its administrator.")
	}
	for _, key := range parts {
		if entry, ok := findKey(known.revoked, key); ok {
			return revokedBy(entry.place())
		}
	}
	for _, path := range h.RevokedHostKeys {
		revoked, err := isInRevocationFile(ctx, path, offered, parts)
		if err != nil {
			return h.Failure(StageHostKey, fmt.Errorf("cannot check RevokedHostKeys: %w", err), "No host is trusted until that file can be read.")
		}
		if revoked {
			return revokedBy(path)
		}
	}
	return nil
}

func (h *Hop) checkCertificate(certificate *ssh.Certificate) error {
	if certificate.CertType != ssh.HostCert {
		return errors.New("it is not a host certificate")
	}
	if certificate.Signature.Format == ssh.KeyAlgoRSA {
		return errors.New("it is signed with SHA-1")
	}
	principal := cmp.Or(h.HostKeyAlias, strings.ToLower(h.Host))
	// x/crypto knows no wildcards, so it is given the pattern that matches.
	for _, pattern := range certificate.ValidPrincipals {
		if sshconfig.Matches(pattern, principal) {
			principal = pattern
			break
		}
	}
	return new(ssh.CertChecker).CheckCert(principal, certificate)
}

// checkPinned returns neither a reason nor an error for a host that is unknown.
func (h *Hop) checkPinned(known *knownKeys, key ssh.PublicKey) (reason string, err error) {
	if entry, ok := findKey(known.pinned, key); ok {
		return "known from " + entry.place(), nil
	}
	// StrictHostKeyChecking no makes no exception: ssh, too, forwards no port to a host whose key has changed.
	if len(known.pinned) > 0 {
		old := known.pinned[0]
		return "", h.Failure(StageHostKey,
			fmt.Errorf("the key has CHANGED: the host offers %s, but %s has %s", describeKey(key), old.place(), describeKey(old)),
			fmt.Sprintf("This may be another machine, or an attack; nothing was sent. If its administrator confirms the new key, run: %s",
				text.ShellLine("ssh-keygen", "-R", h.knownName(), "-f", old.file)))
	}
	if entry, ok := findKey(known.portless, key); ok {
		return "known from " + entry.place(), nil
	}
	return "", nil
}

func (hs *handshake) decideOnUnknown(key ssh.PublicKey) (reason string, err error) {
	h, who := hs.Hop, hs.Person
	automatic := h.HostKeyChecking == "accept-new" || h.HostKeyChecking == "false"
	canAsk := h.HostKeyChecking == "ask" && !h.BatchMode && who.CanConfirm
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
			unknown := prompt.HostKey{Host: h.knownName(), Type: key.Type(), Fingerprint: ssh.FingerprintSHA256(key)}
			if answer, err := who.Ask(ctx, prompt.Question{HostKey: &unknown}); err != nil {
				return h.unknownKeyError(key, fmt.Sprintf("was not confirmed (%v)", err))
			} else if answer != "yes" {
				return h.unknownKeyError(key, "was not accepted")
			}
		}
		reason = "new, and accepted"
		who.Warn("trusting the new SSH host key of " + h.knownName() + ": " + describeKey(key))
		if err := h.remember(key); err != nil {
			who.Warn("cannot save the host key: " + err.Error())
		}
		return nil
	}
	if automatic {
		err = hs.client.Prompter.Exclusively(hs.ctx, decide)
	} else {
		err = hs.withPerson(decide)
	}
	return reason, err
}

func (h *Hop) unknownKeyError(key ssh.PublicKey, problem string) *Error {
	hint := "Name a file for host keys with UserKnownHostsFile or known_hosts."
	if len(h.UserKnownHosts) > 0 && h.UserKnownHosts[0] != os.DevNull {
		hint = "Have a person compare the fingerprint with the host's own. If they match, " +
			trustCommand(runtime.GOOS, h.knownHostsLine(key, false), h.UserKnownHosts[0])
	}
	return h.Failure(StageHostKey, fmt.Errorf("the key %s %s", describeKey(key), problem), hint)
}

// trustCommand adds a line to a known_hosts file, whose last line may lack its end.
func trustCommand(system, line, file string) string {
	word := func(word string) string { return text.ShellWordOn(system, word) }
	if system == "windows" { // The >> of Windows PowerShell would write UTF-16.
		return fmt.Sprintf("this trusts it, in PowerShell: mkdir -Force %s; Add-Content -Encoding ascii -LiteralPath %s -Value '',%s",
			word(filepath.Dir(file)), word(file), word(line))
	}
	return fmt.Sprintf(`this trusts it: mkdir -p %s && printf '\n%%s\n' %s >> %s`, word(filepath.Dir(file)), word(line), word(file))
}

package login

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clibridge/internal/localfile"
	"clibridge/internal/sshconfig"
	"clibridge/internal/subprocess"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

const maxKnownHostsBytes = 256 << 20

// knownKeys is what the known_hosts files say about one host. x/crypto's knownhosts cannot be asked that, and differs
// from OpenSSH on case, on patterns with ports, on long lines and on certified keys that are also pinned.
type knownKeys struct {
	pinned      []knownKey
	authorities []knownKey
	revoked     []knownKey
	portless    []knownKey // for the bare name of a host on another port: enough to accept a key, never to refuse one
}

type knownKey struct {
	ssh.PublicKey
	file string
	line int
}

func (k knownKey) place() string { return fmt.Sprintf("%s line %d", k.file, k.line) }

func findKey(keys []knownKey, key ssh.PublicKey) (knownKey, bool) {
	i := slices.IndexFunc(keys, func(known knownKey) bool { return sameKey(known, key) })
	if i < 0 {
		return knownKey{}, false
	}
	return keys[i], true
}

func sameKey(a, b ssh.PublicKey) bool { return bytes.Equal(a.Marshal(), b.Marshal()) }

func (h *Hop) loadKnownKeys(ctx context.Context) (*knownKeys, error) {
	const hint = "No host is trusted until its known keys can be read."
	known := &knownKeys{}
	for _, path := range slices.Concat(h.UserKnownHosts, h.GlobalKnownHosts) {
		data, err := localfile.Read(path, maxKnownHostsBytes)
		// An unreadable file of the user's may pin or revoke this very key.
		if err != nil && !errors.Is(err, fs.ErrNotExist) && slices.Contains(h.UserKnownHosts, path) {
			return nil, h.Failure(StageHostKey, err, hint)
		}
		known.read(h, path, string(data))
	}
	if len(h.KnownHostsCommand) > 0 {
		output, err := subprocess.Output(ctx, h.KnownHostsCommand[0], h.KnownHostsCommand[1:]...)
		if err != nil {
			return nil, h.Failure(StageHostKey, fmt.Errorf("KnownHostsCommand: %w", err), hint)
		}
		known.read(h, "KnownHostsCommand", output)
	}
	return known, nil
}

// read skips the lines it cannot understand, as ssh does.
func (k *knownKeys) read(h *Hop, file, text string) {
	name, bareName := h.knownName(), strings.ToLower(h.Host)
	hasPort := h.HostKeyAlias == "" && h.Port != 22
	for i, line := range strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n") {
		fields := strings.Fields(line)
		marker := ""
		if len(fields) > 0 && fields[0][0] == '@' {
			marker, fields = fields[0], fields[1:]
		}
		if len(fields) < 3 || fields[0][0] == '#' {
			continue
		}
		exact := namesHost(fields[0], name)
		bare := !exact && hasPort && namesHost(fields[0], bareName)
		var list *[]knownKey
		switch {
		case marker == "@revoked":
			list = &k.revoked
		case marker == "@cert-authority" && (exact || bare):
			list = &k.authorities
		case marker == "" && exact:
			list = &k.pinned
		case marker == "" && bare:
			list = &k.portless
		default:
			continue
		}
		if key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(fields[1] + " " + fields[2])); err == nil {
			*list = append(*list, knownKey{key, file, i + 1})
		}
	}
}

func namesHost(field, name string) bool {
	hashed, isHashed := strings.CutPrefix(field, "|1|")
	if !isHashed {
		return sshconfig.MatchesList(strings.Split(strings.ToLower(field), ","), name)
	}
	salt, hash, _ := strings.Cut(hashed, "|")
	secret, _ := base64.StdEncoding.DecodeString(salt)
	mac := hmac.New(sha1.New, secret)
	mac.Write([]byte(name))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil)) == hash
}

// order puts first the algorithms for which the server's answer can be verified.
func (k *knownKeys) order(algorithms []string) []string {
	isCertificate := func(name string) bool { return strings.Contains(name, "-cert-") }
	algorithms = preferring(algorithms, func(name string) bool { return !isCertificate(name) })
	for _, keys := range [][]knownKey{k.portless, k.pinned} {
		algorithms = preferring(algorithms, func(name string) bool {
			if name == ssh.KeyAlgoRSASHA256 || name == ssh.KeyAlgoRSASHA512 {
				name = ssh.KeyAlgoRSA
			}
			return slices.ContainsFunc(keys, func(key knownKey) bool { return key.Type() == name })
		})
	}
	if len(k.authorities) > 0 {
		return preferring(algorithms, isCertificate)
	}
	return algorithms
}

func (h *Hop) knownHostsLine(key ssh.PublicKey, hashed bool) string {
	name := h.knownName()
	if hashed {
		name = knownhosts.HashHostname(name)
	}
	return name + " " + strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
}

// remember appends a key to the user's first known_hosts file.
func (h *Hop) remember(key ssh.PublicKey) error {
	if len(h.UserKnownHosts) == 0 {
		return nil
	}
	path := h.UserKnownHosts[0]
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	line := h.knownHostsLine(key, h.HashKnownHosts) + "\n"
	if before, _ := localfile.Read(path, maxKnownHostsBytes); len(before) > 0 && before[len(before)-1] != '\n' {
		line = "\n" + line
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line)
	return errors.Join(err, file.Close())
}

// isInRevocationFile applies RevokedHostKeys, which is a list of public keys or OpenSSH's binary revocation list.
func isInRevocationFile(ctx context.Context, path string, offered ssh.PublicKey, parts []ssh.PublicKey) (bool, error) {
	list, err := localfile.Read(path, maxKnownHostsBytes)
	if err != nil {
		return false, err
	}
	if bytes.HasPrefix(list, []byte("SSHKRL")) {
		return queryRevocationList(ctx, path, offered)
	}
	return slices.ContainsFunc(parts, func(key ssh.PublicKey) bool {
		return bytes.Contains(list, base64.StdEncoding.AppendEncode(nil, key.Marshal()))
	}), nil
}

// queryRevocationList leaves the binary format to ssh-keygen.
func queryRevocationList(ctx context.Context, list string, key ssh.PublicKey) (bool, error) {
	file, err := os.CreateTemp("", "clibridge-host-key")
	if err != nil {
		return false, err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(ssh.MarshalAuthorizedKey(key))
	if err = errors.Join(err, file.Close()); err != nil {
		return false, err
	}
	output, err := subprocess.Output(ctx, "ssh-keygen", "-Q", "-f", list, file.Name())
	if strings.HasSuffix(strings.TrimSpace(output), "REVOKED") {
		return true, nil
	}
	return false, err
}

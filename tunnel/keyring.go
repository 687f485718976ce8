package tunnel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"clibridge/internal/localfile"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

const (
	maxKeyFileBytes  = 1 << 20
	agentListTimeout = 5 * time.Second
)

// identity is a key that can be offered to a server.
type identity struct {
	source      string           // a file, or the agent
	public      ssh.PublicKey    // nil for an encrypted PEM file with no .pub beside it
	certificate *ssh.Certificate // offered in place of public
	signer      ssh.Signer       // nil until the passphrase is given
	encrypted   []byte
	inAgent     bool
}

// keyring is the keys for one login, in the order to offer them.
type keyring struct {
	identities []identity
	notes      []string // why something that was configured is not among them
	close      func()
}

// loadKeyring puts the configured keys first, since a server allows only six tries and an agent may hold many more.
func (h *hop) loadKeyring(ctx context.Context) *keyring {
	ring := &keyring{close: func() {}}
	if !slices.Contains(h.methods, methodKey) {
		return ring
	}
	inAgent := ring.listAgent(ctx, h.agentSocket)
	certificates := ring.readCertificates(h, inAgent)
	var first, last []identity
	for _, path := range h.keyFiles {
		id, err := readIdentity(path)
		if i := slices.IndexFunc(inAgent, func(held identity) bool { return id.public != nil && sameKey(held.public, id.public) }); i >= 0 {
			id.signer, id.inAgent, err = inAgent[i].signer, true, nil
		}
		switch {
		case h.defaultKeys && errors.Is(err, fs.ErrNotExist):
		case err != nil:
			ring.note("%s: %v", path, localfile.Cause(err))
		case id.inAgent || !h.defaultKeys && id.signer != nil:
			first = append(first, id)
		default: // a default key comes after the agent's, and so does one that needs a passphrase
			last = append(last, id)
		}
	}
	if h.identitiesOnly {
		// An agent's key still serves a certificate that the config names.
		inAgent = slices.DeleteFunc(inAgent, func(held identity) bool {
			return len(h.certificates) == 0 || !slices.ContainsFunc(certificates, func(c *ssh.Certificate) bool { return sameKey(c.Key, held.public) })
		})
	}
	if !h.defaultKeys && len(first)+len(inAgent) >= serverTries {
		first, last = append(first, last...), nil
	}
	for _, id := range slices.Concat(first, inAgent, last) {
		for _, certificate := range certificates {
			if id.public != nil && sameKey(certificate.Key, id.public) {
				certified := id
				certified.certificate = certificate
				ring.add(certified)
			}
		}
		ring.add(id)
	}
	return ring
}

// serverTries is OpenSSH's default MaxAuthTries.
const serverTries = 6

func (r *keyring) add(id identity) {
	if id.public == nil || !slices.ContainsFunc(r.identities, func(other identity) bool {
		return other.public != nil && sameKey(other.offered(), id.offered())
	}) {
		r.identities = append(r.identities, id)
	}
}

func (r *keyring) note(format string, arguments ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, arguments...))
}

// summary changes when the user adds or unlocks a key.
func (r *keyring) summary() string {
	var text strings.Builder
	for _, id := range r.identities {
		fmt.Fprintln(&text, id.source, id.inAgent, id.signer != nil)
		if id.public != nil {
			text.Write(id.offered().Marshal())
		}
	}
	return text.String()
}

func (r *keyring) listAgent(ctx context.Context, socket string) (held []identity) {
	if socket == "" {
		return nil
	}
	listing, cancel := context.WithTimeout(ctx, agentListTimeout)
	defer cancel()
	conn, err := dialAgent(listing, socket)
	var signers []ssh.Signer
	if err == nil {
		stop := context.AfterFunc(ctx, func() { conn.Close() })
		r.close = func() { stop(); conn.Close() }
		_ = conn.SetDeadline(time.Now().Add(agentListTimeout))
		signers, err = agent.NewClient(conn).Signers()
		_ = conn.SetDeadline(time.Time{})
	}
	if err != nil {
		r.note("the agent at %s does not answer", socket)
	}
	for _, signer := range signers {
		if public, err := ssh.ParsePublicKey(signer.PublicKey().Marshal()); err == nil {
			held = append(held, identity{source: "the agent's " + describeKey(public), public: public, signer: signer, inAgent: true})
		}
	}
	return held
}

func (r *keyring) readCertificates(h *hop, inAgent []identity) (certificates []*ssh.Certificate) {
	paths := slices.Clone(h.certificates)
	for _, keyFile := range h.keyFiles {
		paths = append(paths, strings.TrimSuffix(keyFile, ".pub")+"-cert.pub")
	}
	for i, path := range paths {
		certificate, ok := readPublicKey(path).(*ssh.Certificate)
		if !ok {
			if i < len(h.certificates) {
				r.note("%s: no certificate there", path)
			}
			continue
		}
		if certificate.ValidBefore < uint64(time.Now().Unix()) {
			r.note("%s has expired", path)
		}
		certificates = append(certificates, certificate)
	}
	for _, held := range inAgent {
		if certificate, ok := held.public.(*ssh.Certificate); ok {
			certificates = append(certificates, certificate)
		}
	}
	return certificates
}

func readPublicKey(path string) ssh.PublicKey {
	data, _ := localfile.Read(path, maxKeyFileBytes)
	key, _, _, _, _ := ssh.ParseAuthorizedKey(data)
	return key
}

// readIdentity gives the public half even with an error, because an agent may hold the other.
func readIdentity(path string) (identity, error) {
	id := identity{source: path}
	data, err := localfile.Read(path, maxKeyFileBytes)
	data = []byte(strings.TrimLeft(string(data), "\uFEFF \t\r\n"))
	if err == nil {
		if id.signer, err = ssh.ParsePrivateKey(data); err == nil {
			id.public = id.signer.PublicKey()
			return id, nil
		}
	}
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
		id.encrypted, id.public = data, cmp.Or(locked.PublicKey, readPublicKey(path+".pub"))
		return id, nil
	}
	id.public = cmp.Or(readPublicKey(path+".pub"), readPublicKey(path))
	if len(data) > 0 {
		err = errors.New("not a private key that clibridge can use by itself (load a hardware or PKCS#8-encrypted key with ssh-add; convert a PuTTY key)")
	}
	return id, err
}

func (id identity) offered() ssh.PublicKey {
	if id.certificate != nil {
		return id.certificate
	}
	return id.public
}

func (id identity) String() string {
	if id.certificate != nil {
		return "the certificate for " + id.source
	}
	return id.source
}

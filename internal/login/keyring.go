package login

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"clibridge/internal/localfile"

	"golang.org/x/crypto/ssh"
)

const (
	// agentGrace is how long an agent may take to list its keys before those on disk are tried without it.
	agentGrace = time.Second
	// agentUnlockTimeout leaves time for other ways to log in before the server hangs up.
	agentUnlockTimeout = personTimeout * 3 / 4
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
	hop         *Hop
	identities  []identity
	notes       []string      // why something that was configured is not among them
	agent       *agentListing // nil until the keys are loaded
	awaitsAgent bool          // the agent is slow, and only the keys that need no passphrase are listed so far
}

func (r *keyring) load(ctx context.Context, binding *sessionBinding) {
	r.agent = listAgent(ctx, r.hop.AgentSocket, binding)
	if r.awaitsAgent = !r.agent.wait(agentGrace); !r.awaitsAgent {
		r.waitForAgent(0)
		return
	}
	for _, id := range r.inOrder(nil) {
		if id.signer != nil {
			r.add(id)
		}
	}
}

// waitForAgent adds the rest of the keys.
func (r *keyring) waitForAgent(limit time.Duration) {
	var inAgent []identity
	if r.agent.wait(limit) && r.agent.err == nil {
		inAgent = r.agent.keys
	} else {
		r.note("the agent at %s does not answer", r.hop.AgentSocket)
	}
	r.awaitsAgent = false
	for _, id := range r.inOrder(inAgent) {
		r.add(id)
	}
}

func (r *keyring) close() {
	if r.agent != nil {
		r.agent.close()
	}
}

// inOrder puts the configured keys first, since a server allows only six tries and an agent may hold many more.
func (r *keyring) inOrder(inAgent []identity) (ordered []identity) {
	h := r.hop
	certificates := r.readCertificates(inAgent)
	var first, last []identity
	for _, path := range h.KeyFiles {
		id, err := readIdentity(path)
		if i := slices.IndexFunc(inAgent, func(held identity) bool { return id.public != nil && sameKey(held.public, id.public) }); i >= 0 {
			id.signer, id.inAgent, err = inAgent[i].signer, true, nil
		}
		switch {
		case h.DefaultKeys && errors.Is(err, fs.ErrNotExist):
		case err != nil:
			r.note("%s: %v", path, localfile.Cause(err))
		case id.inAgent || !h.DefaultKeys && id.signer != nil:
			first = append(first, id)
		default: // A default key comes after the agent's, and so does one that needs a passphrase.
			last = append(last, id)
		}
	}
	if h.IdentitiesOnly {
		// An agent's key still serves a certificate that the config names.
		inAgent = slices.DeleteFunc(inAgent, func(held identity) bool {
			return len(h.Certificates) == 0 || !slices.ContainsFunc(certificates, func(c *ssh.Certificate) bool { return sameKey(c.Key, held.public) })
		})
	}
	if !h.DefaultKeys && len(first)+len(inAgent) >= serverTries {
		first, last = append(first, last...), nil
	}
	for _, id := range slices.Concat(first, inAgent, last) {
		for _, certificate := range certificates {
			if id.public != nil && sameKey(certificate.Key, id.public) {
				certified := id
				certified.certificate = certificate
				ordered = append(ordered, certified)
			}
		}
		ordered = append(ordered, id)
	}
	return ordered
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
	if note := fmt.Sprintf(format, arguments...); !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}

// KeySummary changes when the user adds or unlocks a key for any hop up to this one, or edits its known hosts.
func (h *Hop) KeySummary(ctx context.Context) string {
	var summary strings.Builder
	stamp, _ := h.KnownKeysStamp()
	summary.WriteString(stamp)
	for _, each := range h.Path() {
		if !slices.Contains(each.Methods, methodKey) {
			continue
		}
		ring := &keyring{hop: each}
		ring.load(ctx, nil)
		ring.close()
		for _, id := range ring.identities {
			fmt.Fprintln(&summary, id.source, id.inAgent, id.signer != nil)
			if id.public != nil {
				summary.Write(id.offered().Marshal())
			}
		}
	}
	return summary.String()
}

func (r *keyring) readCertificates(inAgent []identity) (certificates []*ssh.Certificate) {
	h := r.hop
	paths := slices.Clone(h.Certificates)
	for _, keyFile := range h.KeyFiles {
		paths = append(paths, strings.TrimSuffix(keyFile, ".pub")+"-cert.pub")
	}
	for i, path := range paths {
		certificate, ok := readPublicKey(path).(*ssh.Certificate)
		if !ok {
			if i < len(h.Certificates) {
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

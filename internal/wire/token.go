package wire

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync/atomic"

	"clibridge/internal/localfile"
)

// Challenge is what a server has its clients make tokens from. It chooses the nonce anew at each start, so a token that
// a stranger gets while the image is down opens nothing.
type Challenge struct {
	Port  int    `json:"port"`
	Nonce string `json:"nonce"`
}

// Digest is all that a server keeps of a personal key.
func Digest(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:])
}

// Token is what a client sends in place of its key.
func (c Challenge) Token(key string) string { return "t1." + c.sign(key, "client") }

// IsProvedBy reports that the server has the key too.
func (c Challenge) IsProvedBy(proof, key string) bool {
	return hmac.Equal([]byte(proof), []byte(c.sign(key, "server")))
}

func (c Challenge) sign(key, role string) string {
	mac := hmac.New(sha256.New, []byte(Digest(key)))
	_, _ = fmt.Fprintf(mac, "clibridge 1 %s %d %s", role, c.Port, c.Nonce) // A hash takes all.
	return hex.EncodeToString(mac.Sum(nil))
}

// KnownServer remembers that the server at an address takes tokens. From then on, no key is sent there.
type KnownServer struct {
	// File keeps that for other processes, and a person who deletes it accepts an older server. It may be empty.
	File string
	// unsaved stands in for a file that there is none of, or that cannot be written.
	unsaved atomic.Pointer[Challenge]
}

type knownServerFile struct {
	Version int `json:"version"`
	Challenge
}

// load gives nil for a server that is not known. A file that cannot be read does not make it unknown.
func (k *KnownServer) load() *Challenge {
	if unsaved := k.unsaved.Load(); unsaved != nil || k.File == "" {
		return unsaved
	}
	if _, err := os.Lstat(k.File); err != nil && !errors.Is(err, fs.ErrPermission) {
		return nil
	}
	var known knownServerFile
	content, _ := localfile.Read(k.File, 4096)
	_ = json.Unmarshal(content, &known)
	return &known.Challenge
}

func (k *KnownServer) save(challenge Challenge) (err error) {
	if k.File != "" {
		if err = localfile.Replace(k.File, EncodeJSON(knownServerFile{1, challenge})+"\n"); err == nil {
			k.unsaved.Store(nil)
			return nil
		}
	}
	k.unsaved.Store(&challenge)
	return err
}

func (k *KnownServer) distrust(reason string) *Error {
	hint := "a new client accepts it"
	if k.File != "" {
		hint = "if the image does run an older server now, or one with no key, accept that downgrade by deleting " + k.File
	}
	return &Error{Code: AuthFailed, Hint: hint, Message: "the key was not sent: the server " + reason + ", so it may be a stranger on the image's port"}
}

// login is how one request shows its key.
type login struct {
	client *Client
	key    string
	// challenge is nil while the key itself is sent.
	challenge *Challenge
}

func (l login) credential() string {
	if l.challenge == nil {
		return l.key
	}
	return l.challenge.Token(l.key)
}

// checkHello remembers a server that proves that it has the key, and refuses a known one that no longer does.
func (l login) checkHello(server *Server) error {
	switch {
	case l.key == "":
	case server.Challenge.IsProvedBy(server.Proof, l.key):
		if known := l.client.Key.Server.load(); known == nil || *known != server.Challenge {
			if err := l.client.Key.Server.save(server.Challenge); err != nil {
				l.client.Logger.Warn("cannot note that this server takes tokens, so the next run sends it the key: " + err.Error())
			}
		}
	case l.challenge != nil:
		return l.unproved()
	}
	return nil
}

// nextChallenge reads the refusal of a token. It gives nil if the token was for the present challenge, and so the key is wrong.
func (l login) nextChallenge(refusal *Reply) (*Challenge, error) {
	var offer struct{ Challenge *Challenge }
	_ = json.Unmarshal(refusal.JSON, &offer) // One of another shape counts as none.
	switch next := offer.Challenge; {
	case next == nil:
		return nil, l.olderServer()
	case next.Port != l.challenge.Port:
		// A stranger could pass on the challenge of another image that has the same key, and use the token there.
		return nil, l.client.Key.Server.distrust(fmt.Sprintf("says that its port is %d, and said %d earlier", next.Port, l.challenge.Port))
	case *next == *l.challenge:
		return nil, nil
	}
	return offer.Challenge, nil
}

func (l login) unproved() error {
	return l.client.Key.Server.distrust("proved earlier that it has the key, and now does not")
}

func (l login) olderServer() error {
	return l.client.Key.Server.distrust("took tokens earlier, and now answers as an older one does")
}

package login

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"clibridge/internal/prompt"
	"clibridge/internal/text"

	"golang.org/x/crypto/ssh"
)

const (
	methodKey         = "publickey"
	methodPassword    = "password"
	methodInteractive = "keyboard-interactive"
)

// personTimeout is how long a person gets to type an answer, touch a key or approve a login. It is sshd's LoginGraceTime.
const personTimeout = 2 * time.Minute

var (
	errNothingLeft = errors.New("no way to log in is left")
	errCannotAsk   = errors.New("there is no terminal and no SSH_ASKPASS to ask with")
	errBatchMode   = errors.New("BatchMode forbids asking")
)

// authenticator chooses each next try of one login. It hands over one key at a time, so that a key that cannot sign
// does not take the others with it.
type authenticator struct {
	*handshake
	ring    *keyring
	binding sessionBinding

	nextKey        int
	tries          map[string]int // of the methods that ask a person
	tried          []string
	serverAllows   []string
	partialSuccess bool // the server has accepted one factor, and wants another
	needsPerson    bool
	gaveUp         bool // the person did
}

func (a *authenticator) next(state *ssh.ClientAuthContext) (ssh.AuthMethod, error) {
	if err := context.Cause(a.ctx); err != nil {
		return nil, err
	}
	a.binding.SessionID = state.Metadata.SessionID()
	a.serverAllows, a.partialSuccess, a.awaitsPerson = state.AllowedMethods, len(state.PartialSuccessMethods) > 0, false
	for _, method := range a.Hop.Methods {
		if a.gaveUp || !slices.Contains(state.AllowedMethods, method) {
			continue
		}
		choose := a.nextQuestion
		if method == methodKey {
			choose = a.nextIdentity
		}
		chosen := choose(method)
		if chosen == nil {
			continue
		}
		if a.isSecondFactor(method) {
			a.awaitPerson()
		} else {
			a.allow(a.loginStepTimeout())
		}
		return chosen, nil
	}
	a.transport.Disconnect(state.Metadata)
	return nil, errNothingLeft
}

// isSecondFactor is true for a method that may ask nothing here, and wait for approval on a phone.
func (a *authenticator) isSecondFactor(method string) bool {
	return a.partialSuccess && method == methodInteractive && !a.Hop.BatchMode
}

func (a *authenticator) awaitPerson() {
	a.awaitsPerson = true
	a.allow(personTimeout)
}

// hasNextKey reads the keys when the first is needed, because a ProxyCommand may only just have made them.
func (a *authenticator) hasNextKey() bool {
	if a.ring.agent == nil {
		a.ring.load(a.ctx, new(a.binding))
	}
	if a.nextKey == len(a.ring.identities) && a.ring.awaitsAgent {
		a.Asked.Store(true)
		defer a.waitingFor.Store(a.waitingFor.Swap(new("the agent at " + a.Hop.AgentSocket + ", which may need unlocking")))
		a.allow(personTimeout)
		a.ring.waitForAgent(agentUnlockTimeout)
	}
	return a.nextKey < len(a.ring.identities)
}

func (a *authenticator) nextIdentity(string) ssh.AuthMethod {
	for !a.gaveUp && a.hasNextKey() {
		id := a.ring.identities[a.nextKey]
		a.nextKey++
		if id.public == nil {
			var err error
			if id.signer, err = a.unlock(id); err != nil {
				a.ring.note("%v: %v", id, err)
				continue
			}
			id.public = id.signer.PublicKey()
		}
		if err := a.Hop.checkRSASize(id.public); err != nil {
			a.ring.note("%v: %v", id, err)
			continue
		}
		a.tried = append(a.tried, id.String())
		return ssh.PublicKeys(offer{id, a})
	}
	return nil
}

func (a *authenticator) nextQuestion(method string) ssh.AuthMethod {
	if a.tries[method] >= a.Hop.PasswordPrompts {
		return nil
	}
	if err := a.whyNotAsk(); err != nil && !a.isSecondFactor(method) {
		a.tries[method] = a.Hop.PasswordPrompts
		a.ring.note("%s: %v", method, err)
		return nil
	}
	a.tries[method]++
	a.tried = append(a.tried, method)
	who := a.Hop.User + "@" + a.Hop.Host
	if method == methodPassword {
		return ssh.PasswordCallback(func() (string, error) { return a.ask(who+"'s password: ", false) })
	}
	// A server that asks nothing will not ask on a second try either.
	used := a.tries[method]
	a.tries[method] = a.Hop.PasswordPrompts
	return ssh.KeyboardInteractive(func(name, instruction string, questions []string, echo []bool) (answers []string, err error) {
		// The host's name comes first, so that a server cannot pass for a local question.
		heading := strings.TrimLeft(strings.TrimSpace(name+"\n"+instruction)+"\n", "\n")
		if len(questions) == 0 {
			a.noteBanner(heading) // An approval link may come this way too.
		}
		for i, question := range questions {
			a.tries[method] = used
			answer, err := a.ask("("+who+") "+heading+question, echo[i])
			if err != nil {
				return nil, err
			}
			answers, heading = append(answers, answer), ""
		}
		a.awaitPerson() // The server may now wait for approval on a phone.
		return answers, nil
	})
}

func (a *authenticator) whyNotAsk() error {
	switch {
	case a.Hop.BatchMode:
		return errBatchMode
	case !a.Person.CanAnswer:
		a.needsPerson = true
		return errCannotAsk
	}
	return nil
}

func (a *authenticator) ask(question string, echo bool) (answer string, err error) {
	if err = a.whyNotAsk(); err == nil {
		a.awaitsPerson = true
		err = a.withPerson(func(ctx context.Context) error {
			answer, err = a.Person.Ask(ctx, prompt.Question{Text: question, Echo: echo})
			return err
		})
	}
	if err != nil {
		a.gaveUp = true
		a.ring.note("%v", err)
	}
	return answer, err
}

// unlock asks for a passphrase once in the client's life, so that healing and other hops need no person.
func (a *authenticator) unlock(id identity) (signer ssh.Signer, err error) {
	file := sha256.Sum256(id.encrypted)
	isUnlocked := func() (found bool) {
		known, _ := a.client.unlocked.Load(file)
		signer, found = known.(ssh.Signer)
		return found
	}
	if isUnlocked() {
		return signer, nil
	}
	if err := a.whyNotAsk(); err != nil {
		return nil, fmt.Errorf("it needs a passphrase, and %w", err)
	}
	err = a.withPerson(func(ctx context.Context) error {
		if isUnlocked() { // Another login has asked meanwhile.
			return nil
		}
		q := prompt.Question{Text: "Enter passphrase for key '" + id.source + "': ", KeyFile: hex.EncodeToString(file[:])}
		for range a.Hop.PasswordPrompts {
			passphrase, err := a.Person.Ask(ctx, q)
			q.Again = true
			if a.gaveUp = errors.Is(err, prompt.ErrCancelled); err != nil {
				return err
			}
			if passphrase == "" {
				break
			}
			if signer, err = decryptKey(id.encrypted, passphrase); !errors.Is(err, errWrongPassphrase) {
				a.client.unlocked.Store(file, signer)
				return err
			}
		}
		return errWrongPassphrase
	})
	a.awaitsPerson = err != nil
	return signer, err
}

// offer is an identity as an ssh.AlgorithmSigner. It needs the private half only once the server has accepted the public.
type offer struct {
	identity
	auth *authenticator
}

func (o offer) PublicKey() ssh.PublicKey { return o.offered() }

func (o offer) Sign(random io.Reader, data []byte) (*ssh.Signature, error) {
	return o.SignWithAlgorithm(random, data, "")
}

func (o offer) SignWithAlgorithm(random io.Reader, data []byte, algorithm string) (signature *ssh.Signature, err error) {
	defer func() {
		if err != nil {
			o.auth.ring.note("%v: %v", o.identity, err)
		}
		o.auth.allow(o.auth.loginStepTimeout())
	}()
	signer := o.signer
	if signer == nil {
		if signer, err = o.auth.unlock(o.identity); err != nil {
			return nil, err
		}
	}
	if o.inAgent {
		o.auth.allow(personTimeout) // The agent may wait for a touch or a confirmation.
		defer context.AfterFunc(o.auth.ctx, o.auth.ring.close)()
	}
	if withAlgorithm, ok := signer.(ssh.AlgorithmSigner); ok {
		return withAlgorithm.SignWithAlgorithm(random, data, algorithm)
	}
	return signer.Sign(random, data)
}

// isRefusal tells a login that the server ended with a reason, or that ran out of tries, from a link that broke.
// x/crypto exports neither error.
func isRefusal(err error) bool {
	return errors.Is(err, errNothingLeft) || strings.Contains(err.Error(), "ssh: disconnect") ||
		strings.Contains(err.Error(), "ssh: too many authentication attempts")
}

// refusal explains a login that ran out of tries, ours or the server's.
func (a *authenticator) refusal(cause error) *Error {
	tried := cmp.Or(strings.Join(slices.Compact(a.tried), ", "), "nothing, for want of a usable key")
	parts := slices.Concat([]string{"refused; tried " + tried}, a.ring.notes)
	if len(a.serverAllows) > 0 {
		parts = append(parts, "the server takes "+text.Excerpt(strings.Join(a.serverAllows, ", ")))
	}
	if !errors.Is(cause, errNothingLeft) {
		parts = append(parts, text.Excerpt(cause.Error()))
	}
	if a.banner.arrived() {
		parts = append(parts, "it says: "+a.banner.excerpt())
	}
	hint := "Check the user name, and name a key that the host accepts with IdentityFile or identity_file."
	switch {
	case strings.Contains(strings.ToLower(cause.Error()), "too many"):
		hint = "The server stopped before the right key came. Name it with IdentityFile or identity_file."
	case a.needsPerson:
		hint = "Run `clibridge login` in a terminal. Or load a key that the host accepts with ssh-add, set SSH_ASKPASS, or use a ControlMaster."
	case slices.Contains(a.tried, methodInteractive) || slices.Contains(a.tried, methodPassword):
		hint = "A password or code that was given may be wrong. " + hint
	}
	if a.Hop.AgentSocket == "" {
		hint += " No agent is in use: some MCP clients do not pass SSH_AUTH_SOCK on, which IdentityAgent in ssh_config makes up for."
	}
	hint += " The same keys are not offered again for a while."
	return &Error{Hop: a.Hop.Name(), Stage: StageLogin, Err: errors.New(strings.Join(parts, "; ")), Advice: hint, Refused: true}
}

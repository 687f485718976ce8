package tunnel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"clibridge/internal/holder"
	"clibridge/internal/prompt"
)

// Holder says how to start the background process in which logins outlive this one. There is one such process for each
// first hop; it has the logins of all routes that begin there.
type Holder struct {
	// Command is a program and its arguments. The path of a socket is added, which the program passes to [ServeHolder].
	Command []string
	// Version keeps the holders of different builds apart.
	Version string
}

// Hold logs in through a holder, and lets every process of this user with an equal route use that login, with or
// without KeepLogin. It ends when none has for spec.KeepLogin. The pool must have no login of its own for that route.
func (p *Pool) Hold(ctx context.Context, spec Spec) error {
	if p.options.Holder == nil || spec.KeepLogin <= 0 {
		return configError("", "a login can be held only with Options.Holder and Spec.KeepLogin")
	}
	route, err := newRoute(ctx, spec, true)
	if err != nil {
		return err
	}
	// A login that only seems to work would fail later, in a process that cannot ask.
	return p.use(ctx, route, StageLink, nil, func(ctx context.Context, l *login) error {
		if l.attachment() == nil {
			return holder.ErrUnavailable
		}
		return l.heardFromHolder(ctx, l.attachment().Verify(ctx))
	})
}

// OpenAhead has the holder of the route's login, if there is one, keep connections to address open for later processes.
// That saves their Dial its round trip. Nothing has been sent or received on such a connection, and it is at most 15
// seconds old. The holder stops when the far end closes one, and when nobody has asked for as long as the login is kept.
func (p *Pool) OpenAhead(route *Route, address string) {
	if a := p.usableAttempt(route.target()); a != nil && a.finished() && a.login != nil && a.login.attachment() != nil {
		ctx, cancel := context.WithTimeout(p.ctx, time.Second)
		defer cancel()
		_ = a.login.attachment().OpenAhead(ctx, address) // The next process can open its own.
	}
}

// joinHolder gets the login from a holder. Whatever is wrong with the holder itself gives holder.ErrUnavailable.
func (p *Pool) joinHolder(a *attempt, mayLogIn bool) (*login, error) {
	if p.options.Holder == nil {
		return nil, holder.ErrUnavailable
	}
	defer a.inHolder.Store(nil)
	caller := holder.Caller{
		Person: *a.person,
		OnProgress: func(at holder.Progress) {
			a.inHolder.Store(&at)
			a.asked.CompareAndSwap(false, at.Asked)
		},
		OnStep: func(step holder.Step) { a.record(Step{step.Hop, Stage(step.Stage), step.Detail, step.Took}) },
	}
	caller.Ask = func(ctx context.Context, q prompt.Question) (string, error) {
		a.asked.Store(true)
		return p.prompter.Relay(ctx, q)
	}
	l := p.newLogin(a.hop, nil)
	program := holder.Program{Command: p.options.Holder.Command, Version: p.options.Holder.Version}
	attachment, err := program.Attach(l.ctx, holder.Wish{Route: a.hop.forHolder(), Keep: a.hop.keep, MayLogIn: mayLogIn}, caller)
	if err != nil {
		l.end(err)
		if !errors.Is(err, holder.ErrUnavailable) {
			err = a.hop.fromHolder(StageLogin, err)
		} else if a.hop.keep.For > 0 {
			p.log.Debug("ssh login is not kept", "hop", a.hop.name(), "error", err)
		}
		return nil, cmp.Or(context.Cause(p.ctx), err)
	}
	l.noteHeard()
	l.begin(holderTransport{l, attachment}, 0)
	p.running.Go(func() { l.end(a.hop.fromHolder(StageLink, attachment.Wait())) })
	p.running.Go(l.keepAlive)
	return l, nil
}

// sentHop is holder.Hop's Settings.
type sentHop struct {
	Alias  string
	Config hopConfig
}

func (h *hop) forHolder() (route holder.Route) {
	for _, each := range h.path() {
		settings, _ := json.Marshal(sentHop{each.alias, each.hopConfig}) // Texts and numbers always encode.
		sent := holder.Hop{Name: each.User + "@" + each.address(), Key: each.key, Proxied: each.ProxyCommand != "", Settings: settings}
		if each.AgentFromEnv {
			sent.Agent = each.AgentSocket
		}
		route = append(route, sent)
	}
	return route
}

// fromHolder puts an error of the holder itself at the given stage.
func (h *hop) fromHolder(stage Stage, err error) *Error {
	if sent, ok := errors.AsType[*holder.Failure](err); ok {
		return &Error{Hop: sent.Hop, Stage: Stage(sent.Stage), Err: sent, hint: sent.Hint, refused: sent.Refused, unused: sent.Unused}
	}
	return h.failure(stage, err, "The next use logs in again.")
}

// heardFromHolder takes the outcome of a request to the holder, and ends the login if that shows it to be lost.
func (l *login) heardFromHolder(ctx context.Context, err error) error {
	switch {
	case err == nil:
		l.noteHeard()
		return nil
	case ctx.Err() != nil:
		return cmp.Or(l.lost(), context.Cause(ctx))
	case errors.Is(err, holder.ErrGone):
		sleep(l.ctx, time.Second) // A holder that ends tells why through the attachment.
	}
	failure := l.hop.fromHolder(StageLink, err)
	if failure.Stage != StageLink {
		return failure
	}
	l.end(failure)
	return l.lost()
}

// attachment is nil unless a holder has the login.
func (l *login) attachment() *holder.Attachment {
	held, _ := l.transport.(holderTransport)
	return held.attachment
}

func (l *login) useFileThroughHolder(ctx context.Context, request holder.FileRequest) ([]byte, error) {
	if len(request.Data) > maxRemoteFileBytes {
		return nil, configError("", "a file to write through a shared login can have at most %d bytes", maxRemoteFileBytes)
	}
	l.countChannel(+1)
	defer l.countChannel(-1)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(l.ctx, cancel)()
	data, err := l.attachment().UseFile(ctx, request)
	return data, l.heardFromHolder(ctx, err)
}

// holderTransport is the use of a login that a holder has.
type holderTransport struct {
	login      *login
	attachment *holder.Attachment
}

func (t holderTransport) openChannel(request channelRequest) (channel, error) {
	l := t.login
	stream, err := t.attachment.Open(l.ctx, request.Address)
	return holderChannel{stream}, l.heardFromHolder(l.ctx, err)
}

func (t holderTransport) roundTrip() error {
	return t.login.heardFromHolder(t.login.ctx, t.attachment.Ping(t.login.ctx))
}

func (t holderTransport) stillConnected() bool {
	stuck := time.AfterFunc(maxProbeTimeout, func() { t.login.end(timeoutError(maxProbeTimeout)) })
	defer stuck.Stop()
	return t.roundTrip() == nil
}

func (holderTransport) disconnect() {}

type holderChannel struct{ holder.Stream }

// gone is only asked of sessions, which stay inside the holder.
func (holderChannel) gone() <-chan struct{} { return nil }

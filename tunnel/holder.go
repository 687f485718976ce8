package tunnel

import (
	"cmp"
	"context"
	"errors"
	"time"

	"clibridge/internal/holder"
	"clibridge/internal/login"
	"clibridge/internal/prompt"
)

// Hold logs in through a holder, and lets every process of this user with an equal route use that login, with or
// without KeepLogin. It ends when none has for spec.KeepLogin. The pool must have no login of its own for that route.
func (p *Pool) Hold(ctx context.Context, spec Spec) error {
	spec.forAll = true
	route, err := Resolve(ctx, spec)
	if err != nil {
		return err
	}
	// A login that only seems to work would fail later, in a process that cannot ask.
	return p.use(ctx, route, login.StageLink, nil, func(ctx context.Context, l *link) error {
		if l.attachment() == nil {
			return holder.ErrUnavailable
		}
		return l.noteHolderReply(ctx, l.attachment().Verify(ctx))
	})
}

// OpenAhead has the holder of the route's login, if there is one, keep connections to address open for later processes.
// That saves their Dial its round trip. Nothing has been sent or received on such a connection, and it is at most 15
// seconds old. The holder stops when the far end closes one, and when nobody has asked for as long as the login is kept.
func (p *Pool) OpenAhead(route *Route, address string) {
	if a := p.usableAttempt(route.target()); a != nil && a.finished() && a.link != nil && a.link.attachment() != nil {
		ctx, cancel := context.WithTimeout(p.ctx, time.Second)
		defer cancel()
		_ = a.link.attachment().OpenAhead(ctx, address) // The next process can open its own.
	}
}

// joinHolder gets the login from a holder. Whatever is wrong with the holder itself gives holder.ErrUnavailable.
func (p *Pool) joinHolder(a *attempt, mayLogIn bool) (*link, error) {
	if p.options.Holder == nil {
		return nil, holder.ErrUnavailable
	}
	defer a.inHolder.Store(nil)
	caller := holder.Caller{
		Person: *a.Person,
		OnProgress: func(at login.Progress) {
			a.inHolder.Store(&at)
			a.Asked.CompareAndSwap(false, at.Asked)
		},
		OnStep: a.Record,
	}
	caller.Ask = func(ctx context.Context, q prompt.Question) (string, error) {
		a.Asked.Store(true)
		return p.client.Prompter.Relay(ctx, q)
	}
	l := p.newLink(a.Hop, nil)
	options := holder.AttachOptions{Target: a.Hop, Keep: a.keep, MayLogIn: mayLogIn, Stripped: !p.options.Terminal}
	attachment, err := p.options.Holder.Attach(l.ctx, options, caller)
	if err != nil {
		l.end(err)
		if !errors.Is(err, holder.ErrUnavailable) {
			err = l.holderFailure(login.StageLogin, err)
		} else if a.keep.For > 0 {
			p.log.Debug("ssh login is not kept", "hop", a.Hop.Name(), "error", err)
		}
		return nil, cmp.Or(context.Cause(p.ctx), err)
	}
	l.noteHeard()
	l.begin(holderTransport{l, attachment}, 0)
	p.running.Go(func() { l.end(l.holderFailure(login.StageLink, attachment.Wait())) })
	p.running.Go(l.keepAlive)
	return l, nil
}

// holderFailure puts an error of the holder itself at the given stage.
func (l *link) holderFailure(stage login.Stage, err error) *login.Error {
	if failure, ok := errors.AsType[*login.Error](err); ok {
		return failure
	}
	return l.hop.Failure(stage, err, "The next use logs in again.")
}

// noteHolderReply takes the outcome of a request to the holder, and ends the login if that shows it to be lost.
func (l *link) noteHolderReply(ctx context.Context, err error) error {
	switch {
	case err == nil:
		l.noteHeard()
		return nil
	case ctx.Err() != nil:
		return cmp.Or(l.lost(), context.Cause(ctx))
	case errors.Is(err, holder.ErrGone):
		sleep(l.ctx, time.Second) // A holder that ends tells why through the attachment.
	}
	failure := l.holderFailure(login.StageLink, err)
	if failure.Stage != login.StageLink {
		return failure
	}
	l.end(failure)
	return l.lost()
}

// attachment is nil unless a holder has the login.
func (l *link) attachment() *holder.Attachment {
	held, _ := l.transport.(holderTransport)
	return held.attachment
}

func (l *link) useFileThroughHolder(ctx context.Context, request holder.FileRequest) ([]byte, error) {
	if len(request.Data) > maxRemoteFileBytes {
		return nil, login.ConfigErrorf("", "a file to write through a shared login can have at most %d bytes", maxRemoteFileBytes)
	}
	l.countChannel(+1)
	defer l.countChannel(-1)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(l.ctx, cancel)()
	data, err := l.attachment().UseFile(ctx, request)
	return data, l.noteHolderReply(ctx, err)
}

// holderTransport is the use of a login that a holder has.
type holderTransport struct {
	link       *link
	attachment *holder.Attachment
}

func (t holderTransport) openChannel(request channelRequest) (channel, error) {
	l := t.link
	stream, err := t.attachment.Open(l.ctx, request.Address)
	return holderChannel{stream}, l.noteHolderReply(l.ctx, err)
}

func (t holderTransport) roundTrip() error {
	return t.link.noteHolderReply(t.link.ctx, t.attachment.Ping(t.link.ctx))
}

func (t holderTransport) stillConnected() bool {
	stuck := time.AfterFunc(maxProbeTimeout, func() { t.link.end(login.TimeoutError(maxProbeTimeout)) })
	defer stuck.Stop()
	return t.roundTrip() == nil
}

func (holderTransport) disconnect() {}

type holderChannel struct{ *holder.Conn }

// gone is only asked of sessions, which stay inside the holder.
func (holderChannel) gone() <-chan struct{} { return nil }

package bridge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

const (
	maxAttempts  = 5
	firstBackoff = 25 * time.Millisecond
	// The original server may reset a connection on which it leaves input unread, so only what fits one packet follows HELLO.
	maxBehindHello = 1200
	// jobGrace is how long after a job's deadline, or its cancellation, the image's own report is waited for.
	jobGrace = 5 * time.Second
)

// brokenExchange is a request that got no reply.
type brokenExchange struct {
	cause error
	// sent is true once any of the request may have left.
	sent bool
}

func (b *brokenExchange) Error() string { return b.cause.Error() }

// exchange sends a request and gives the reply, which may be a refusal. Every request passes through here.
func (c *Client) exchange(ctx context.Context, r request) (*reply, error) {
	if err := c.permit(r); err != nil {
		return nil, err
	}
	if len(r.rest) > MaxRequest-512 { // The rest is room for the key.
		return nil, requestTooLarge()
	}
	started := time.Now()
	answer, err := c.exchangeWithKey(ctx, r)
	c.config.Logger.Debug("request", "command", r.command, "took", time.Since(started), "error", err)
	return answer, err
}

func (c *Client) exchangeWithKey(ctx context.Context, r request) (*reply, error) {
	key, err := c.readKey(ctx, "")
	if err != nil {
		return nil, err
	}
	answer, err := c.persist(ctx, r, key)
	if err != nil || answer.Code != CodeAuthFailed {
		return answer, err
	}
	// The image has said that it ran nothing, so even a change can go again with a newer key.
	newer, err := c.readKey(ctx, key)
	if err != nil {
		return nil, err
	}
	if newer == key {
		return answer, nil
	}
	return c.persist(ctx, r, newer)
}

type timedOut time.Duration

func (t timedOut) Error() string { return "timed out after " + time.Duration(t).String() }
func (t timedOut) Unwrap() error { return context.DeadlineExceeded }

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, timedOut(timeout))
}

// persist tries again for as long as that is safe: always for a read, and for a change only while none of it has left.
func (c *Client) persist(ctx context.Context, r request, key string) (*reply, error) {
	connecting, cancel := withTimeout(ctx, c.config.Timeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		answer, err := c.attempt(ctx, connecting, r, key)
		broken, isBroken := errors.AsType[*brokenExchange](err)
		switch {
		case isBroken:
			c.idle.drop()
			if err = c.explain(r, broken); CodeOf(err) != CodeUnreachable {
				return nil, err
			}
		case err == nil && answer.Code == codeBusy && r.reads():
		case CodeOf(err) == CodeUnreachable && attempt > 1 && !errors.Is(err, errUpgraded):
			// The link broke a moment ago, and may be on its way back.
		default:
			return answer, err
		}
		if attempt == maxAttempts {
			return answer, err
		}
		select {
		case <-time.After(firstBackoff << (2 * (attempt - 1))):
		case <-connecting.Done():
			return answer, err
		}
	}
}

func (c *Client) explain(r request, broken *brokenExchange) error {
	cause := broken.cause
	closed := errors.Is(cause, io.EOF)
	switch {
	case errors.Is(cause, errLineTooLong):
		cause = &Error{
			Code:    CodeTooLarge,
			Message: fmt.Sprintf("the reply to %s is over the limit of %d MiB", r.command, MaxReply>>20),
		}
	case closed:
		cause = fmt.Errorf("the connection was closed with no reply to %s", r.command)
	case CodeOf(cause) == "":
		cause = fmt.Errorf("no reply to %s: %w", r.command, cause)
	}
	switch {
	case broken.sent && !r.reads():
		return outcomeUnknown(r.command, cause)
	case CodeOf(cause) != "":
		return cause
	}
	failure := unreachable(cause)
	if closed && r.forOriginal {
		failure.hint = "the original server does that when a command fails inside the image; its Transcript has the cause"
	} else if errors.As(cause, new(timedOut)) {
		failure.hint = "the connection is open, but the image does not answer: it may be busy or frozen, or be a gst that waits at its prompt"
	}
	return failure
}

// attempt sends the request once.
func (c *Client) attempt(ctx, connecting context.Context, r request, key string) (*reply, error) {
	known := c.server.Load()
	toOriginal := known != nil && known.Original
	switch {
	case toOriginal && r.call:
		return nil, ErrOriginalServer
	case known != nil && !toOriginal && r.forOriginal:
		return nil, errUpgraded
	}
	link, err := c.connect(connecting)
	if err != nil {
		return nil, unreachable(err)
	}
	var answer *reply
	if toOriginal && link.server == nil {
		answer, err = c.askOriginal(ctx, link, r, key, known)
	} else {
		answer, err = c.ask(ctx, link, r, key)
	}
	if errors.Is(err, ErrOriginalServer) && !r.call {
		return c.attempt(ctx, connecting, r, key)
	}
	return answer, err
}

func (c *Client) connect(ctx context.Context) (*conn, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if link := c.idle.take(ctx); link != nil {
		return link, nil
	}
	socket, err := c.config.Dial(ctx)
	if err != nil {
		return nil, err
	}
	return newConn(socket), nil
}

// Package wire carries requests to the server inside an image: connections, HELLO, keys and retries. One table of
// commands says what each may do.
//
// A request that may change the image is sent at most once, and every wait and every buffer has a limit.
package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"time"
)

const (
	// MaxRequest is the size in bytes of the longest request line.
	MaxRequest = 4 << 20
	// MaxReply is the size in bytes of the longest reply line.
	MaxReply = 16 << 20
	// MaxArguments leaves room in a request for the key and the command.
	MaxArguments = MaxRequest - 512

	maxAttempts  = 5
	firstBackoff = 25 * time.Millisecond
	// maxKeys is how many are tried for one request: the one that was read earlier, and those of two key files.
	maxKeys = 3
)

// Transport sends a request once, with a key or its token. Connecting bounds the dial, over all attempts.
type Transport func(ctx, connecting context.Context, r Request, key string) (*Reply, error)

// Client has the rules that hold for every request, whichever server gets it.
type Client struct {
	Dial     func(context.Context) (net.Conn, error)
	Key      *Key
	ReadOnly bool
	ReadData bool
	Timeout  time.Duration
	Logger   *slog.Logger
}

// Permit applies the read-only rule.
func (c *Client) Permit(r Request) error {
	if c.ReadOnly && !c.ReadData && r.Access() == ReadData {
		return &Error{
			Code: ReadOnly, Message: fmt.Sprintf("%s refused: this image is read-only here, and that keeps its data closed too", r.Name),
			Hint: "a person can allow it with read_data = true in the profile",
		}
	}
	if c.ReadOnly && !r.reads() {
		return &Error{
			Code:    ReadOnly,
			Message: fmt.Sprintf("%s refused: this image is read-only here, so nothing may be changed or evaluated", r.Name),
		}
	}
	return nil
}

// Exchange sends a request and gives the reply, which may be a refusal. Every request passes through here.
func (c *Client) Exchange(ctx context.Context, transport Transport, r Request) (*Reply, error) {
	if err := c.Permit(r); err != nil {
		return nil, err
	}
	if len(r.Rest) > MaxArguments {
		return nil, RequestTooLarge()
	}
	started := time.Now()
	reply, err := c.exchangeWithKey(ctx, transport, r)
	c.Logger.Debug("request", "command", r.Name, "took", time.Since(started), "error", err)
	return reply, err
}

// exchangeWithKey sends again after AUTH_FAILED, even a change, since the image has said that it ran nothing.
func (c *Client) exchangeWithKey(ctx context.Context, transport Transport, r Request) (reply *Reply, err error) {
	var rejected []string
	for key := ""; len(rejected) < maxKeys; rejected = append(rejected, key) {
		if key, err = c.ReadKey(ctx, key); err != nil {
			return nil, err
		}
		if slices.Contains(rejected, key) {
			break
		}
		if reply, err = c.logIn(ctx, transport, r, key); err != nil || reply.Code != AuthFailed {
			break
		}
	}
	return reply, err
}

// logIn sends the key only to a server that is not known to take tokens.
func (c *Client) logIn(ctx context.Context, transport Transport, r Request, key string) (reply *Reply, err error) {
	r.login = login{client: c, key: key}
	if key != "" {
		r.login.challenge = c.Key.Server.load()
	}
	// Each start of the image brings a new challenge.
	for range maxAttempts {
		reply, err = c.retry(ctx, transport, r, r.login.credential())
		switch {
		case r.login.challenge == nil:
			return reply, err
		case errors.As(err, new(*NoHello)):
			return nil, r.login.olderServer()
		case err != nil || reply.Code != AuthFailed:
			return reply, err
		}
		if r.login.challenge, err = r.login.nextChallenge(reply); err != nil {
			return nil, err
		} else if r.login.challenge == nil {
			return reply, nil
		}
	}
	return nil, NotSent(errors.New("the server has a new challenge each time, as if the image were restarting; nothing was run"))
}

// ReadKey gives the key, and reads it anew if it is still the rejected one.
func (c *Client) ReadKey(ctx context.Context, rejected string) (string, error) {
	ctx, cancel := WithTimeout(ctx, c.Timeout)
	defer cancel()
	key, err := c.Key.get(ctx, rejected)
	if err != nil {
		return "", NotSent(err)
	}
	return key, nil
}

type timedOut time.Duration

func (t timedOut) Error() string { return "timed out after " + time.Duration(t).String() }
func (t timedOut) Unwrap() error { return context.DeadlineExceeded }

// WithTimeout gives a context whose cause names the timeout.
func WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, timedOut(timeout))
}

// retry tries again for as long as that is safe: always for a read, and for the rest only while none of it has left.
func (c *Client) retry(ctx context.Context, transport Transport, r Request, key string) (*Reply, error) {
	connecting, cancel := WithTimeout(ctx, c.Timeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		reply, err := transport(ctx, connecting, r, key)
		silence, isSilent := errors.AsType[*NoReply](err)
		switch {
		case isSilent:
			if err = explain(r, silence); CodeOf(err) != Unreachable {
				return nil, err
			}
		case err == nil && reply.Code == Busy && r.reads():
		case CodeOf(err) == Unreachable && attempt > 1:
			// The link broke a moment ago, and may be on its way back.
		default:
			return reply, err
		}
		if attempt == maxAttempts {
			return reply, err
		}
		select {
		case <-time.After(firstBackoff << (2 * (attempt - 1))):
		case <-connecting.Done():
			return reply, err
		}
	}
}

func explain(r Request, silence *NoReply) error {
	cause := silence.Cause
	switch {
	case errors.Is(cause, ErrLineTooLong):
		cause = &Error{Code: TooLarge, Message: fmt.Sprintf("the reply to %s is over the limit of %d MiB", r.Name, MaxReply>>20)}
	case errors.Is(cause, io.EOF):
		cause = fmt.Errorf("the connection was closed with no reply to %s", r.Name)
	case CodeOf(cause) == "":
		cause = fmt.Errorf("no reply to %s: %w", r.Name, cause)
	}
	switch {
	case silence.Sent && !r.reads():
		unknown := outcomeUnknown(r.Name, cause)
		if refusal, ok := errors.AsType[*Error](cause); ok && refusal.Code == AuthFailed {
			unknown.Hint = refusal.Hint + "; then " + unknown.Hint
		}
		return unknown
	case CodeOf(cause) != "":
		return cause
	}
	failure := &Error{Code: Unreachable, Message: cause.Error(), Hint: silence.Hint, Cause: cause}
	if errors.As(cause, new(timedOut)) {
		failure.Hint = "the connection is open, but the image does not answer: it may be busy or frozen, or be a gst that waits at its prompt"
	}
	return failure
}

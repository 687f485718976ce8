package bridge

import (
	"context"
	"errors"
	"slices"
	"time"
)

// closingCodes are the refusals after which the server may close the connection.
var closingCodes = []Code{CodeAuthRequired, CodeAuthFailed, CodeTooLarge, CodeBadRequest, codeBusy, codeUnknownCommand}

// ask runs a request on a connection that stays open, and greets the server first if the connection is new.
func (c *Client) ask(ctx context.Context, link *conn, r request, key string) (*reply, error) {
	reusable := false
	defer func() {
		if reusable {
			c.idle.put(link)
		} else {
			link.close()
		}
	}()
	unsent := r.line(key)
	if link.server == nil {
		hello := request{command: "HELLO"}.line(key)
		// The original server knows no CALL, so one may follow before we know who listens. That saves a round trip.
		if (r.call || r.reads()) && r.image == "" && !r.forOriginal && len(unsent) <= maxBehindHello {
			hello, unsent = hello+unsent, ""
		}
		if refusal, err := c.greet(ctx, link, hello); refusal != nil || err != nil {
			if broken, ok := errors.AsType[*brokenExchange](err); ok {
				broken.sent = unsent == ""
			}
			return refusal, err
		}
	}
	reusable = true
	switch {
	case r.forOriginal:
		return nil, errUpgraded
	case r.image != "" && r.image != link.server.Image:
		return nil, &Error{Code: CodeConflict, Message: "another image answers at this address than a moment ago; nothing was sent"}
	}
	answer, err := c.await(ctx, link, r, unsent)
	reusable = err == nil && r.command != "QUIT" && !slices.Contains(closingCodes, answer.Code)
	return answer, err
}

// greet finds out who listens. A refusal, such as of the key, comes back as the reply.
func (c *Client) greet(ctx context.Context, link *conn, hello string) (*reply, error) {
	// The time starts anew, as the dial may have waited for somebody to type a passphrase.
	ctx, cancel := withTimeout(ctx, c.config.Timeout)
	defer cancel()
	if err := link.write(ctx, hello); err != nil {
		return nil, &brokenExchange{cause: err}
	}
	answer, err := c.readReply(ctx, link, false)
	switch {
	case CodeOf(err) == CodeBadReply:
		return nil, err
	case err != nil:
		return nil, &brokenExchange{cause: err}
	case answer.Code == codeUnknownCommand:
		c.server.Store(&Server{Original: true, Dialect: "visualworks", lineEnd: answer.raw.end})
		return nil, ErrOriginalServer
	case answer.Status == "error":
		return answer, nil
	}
	server, err := dataOf[Server](answer, nil)
	if err != nil {
		return nil, &brokenExchange{cause: err}
	}
	link.server = &server
	c.server.Store(&server)
	return nil, nil
}

// askOriginal runs the one request that the original server takes on a connection.
func (c *Client) askOriginal(ctx context.Context, link *conn, r request, key string, known *Server) (*reply, error) {
	defer link.close()
	link.server = known
	answer, err := c.await(ctx, link, r, r.line(key))
	if err == nil && answer.raw.end != known.lineEnd {
		c.server.CompareAndSwap(known, nil)
		if r.forOriginal && r.reads() && answer.raw.end == '\n' {
			return nil, errUpgraded
		}
	}
	return answer, err
}

// await sends what has not left yet, and waits for the reply.
func (c *Client) await(ctx context.Context, link *conn, r request, unsent string) (*reply, error) {
	waiting, release := c.replyContext(ctx, link, r)
	defer release()
	if unsent != "" {
		if ctx.Err() != nil {
			return nil, &brokenExchange{cause: context.Cause(ctx)}
		}
		if err := link.write(waiting, unsent); err != nil {
			return nil, &brokenExchange{cause: err, sent: true}
		}
	}
	for {
		answer, err := c.readReply(waiting, link, link.server.Original)
		if err != nil {
			return nil, &brokenExchange{cause: err, sent: true}
		}
		if answer.Status != "progress" {
			answer.server = link.server
			return answer, nil
		}
		if r.progress != nil {
			r.progress(answer)
		}
	}
}

// replyContext bounds the wait for a reply. A cancelled job is stopped in the image, and its last word is waited for.
func (c *Client) replyContext(ctx context.Context, link *conn, r request) (context.Context, func()) {
	switch {
	case r.runFor == 0:
		return withTimeout(ctx, c.config.Timeout)
	case link.server.Original:
		return withTimeout(ctx, r.runFor)
	case r.stop == nil:
		return withTimeout(ctx, r.runFor+jobGrace)
	}
	detached, giveUp := context.WithCancelCause(context.WithoutCancel(ctx))
	waiting, cancel := withTimeout(detached, r.runFor+jobGrace)
	unwatch := context.AfterFunc(ctx, func() {
		time.AfterFunc(jobGrace, func() { giveUp(context.Cause(ctx)) })
		r.stop()
	})
	return waiting, func() {
		unwatch()
		cancel()
		giveUp(nil)
	}
}

func (c *Client) readReply(ctx context.Context, link *conn, fromOriginal bool) (*reply, error) {
	raw, err := link.read(ctx)
	if err != nil {
		return nil, err
	}
	raw.text = c.key.hideInReply(raw.text)
	return decodeReply(raw, fromOriginal)
}

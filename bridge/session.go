package bridge

import (
	"cmp"
	"context"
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
	hello, unsent := request{command: "HELLO"}.line(key), r.line(key)
	// The original server knows no CALL, so one may follow before we know who listens. That saves a round trip.
	behindHello := link.server == nil && (r.call || r.reads()) && r.image == "" && !r.forOriginal && len(unsent) <= maxBehindHello
	if link.server == nil && !behindHello {
		greeting, cancel := withTimeout(ctx, c.config.Timeout)
		defer cancel()
		if refusal, err := c.greet(greeting, link, hello, false); refusal != nil || err != nil {
			return refusal, err
		}
	}
	reusable = !behindHello
	switch {
	case r.forOriginal:
		return nil, errUpgraded
	case r.image != "" && r.image != link.server.Image:
		return nil, &Error{Code: CodeConflict, Message: "another image answers at this address than a moment ago; nothing was sent"}
	case ctx.Err() != nil:
		return nil, unreachable(context.Cause(ctx))
	}
	waiting, release := c.replyContext(ctx, r)
	defer release()
	if behindHello {
		if refusal, err := c.greet(waiting, link, hello+unsent, true); refusal != nil || err != nil {
			return refusal, err
		}
		unsent = ""
	}
	answer, err := c.await(waiting, link, r, unsent)
	reusable = err == nil && r.command != "QUIT" && !slices.Contains(closingCodes, answer.Code)
	return answer, err
}

// greet finds out who listens. A refusal, such as of the key, comes back as the reply.
func (c *Client) greet(ctx context.Context, link *conn, lines string, withRequest bool) (*reply, error) {
	if err := link.write(ctx, lines); err != nil {
		return nil, &brokenExchange{cause: err, sent: withRequest}
	}
	answer, err := c.readReply(ctx, link, "HELLO")
	switch {
	case CodeOf(err) == CodeBadReply:
		return nil, err
	case err != nil:
		return nil, &brokenExchange{cause: err, sent: withRequest}
	case answer.Code == codeUnknownCommand:
		c.server.Store(&Server{Original: true, Dialect: "visualworks", lineEnd: answer.raw.end})
		return nil, ErrOriginalServer
	case answer.Status == "error":
		return answer, nil
	}
	server, err := dataOf[Server](answer, nil)
	if err != nil {
		return nil, &brokenExchange{cause: err, sent: withRequest}
	}
	link.server = &server
	c.server.Store(&server)
	return nil, nil
}

// askOriginal runs the one request that the original server takes on a connection.
func (c *Client) askOriginal(ctx context.Context, link *conn, r request, key string, known *Server) (*reply, error) {
	defer c.replaceSpare(link)
	link.server = known
	waiting, cancel := withTimeout(ctx, cmp.Or(r.runFor, c.config.Timeout))
	defer cancel()
	answer, err := c.await(waiting, link, r, r.line(key))
	if err == nil && answer.raw.end != known.lineEnd {
		c.server.CompareAndSwap(known, nil)
		if r.forOriginal && r.reads() && answer.raw.end == '\n' {
			return nil, errUpgraded
		}
	}
	return answer, err
}

// replaceSpare closes a used connection and opens the next ones, but a moment later. sshd answers both with small
// packets, and if those went out just before the reply to the next request, Nagle's algorithm would hold that back.
func (c *Client) replaceSpare(used *conn) {
	if !c.config.OpenAhead {
		used.close()
		return
	}
	time.AfterFunc(spareDelay, func() {
		used.close()
		c.idle.openAhead(c.config.Dial, c.config.Timeout)
	})
}

// await sends what has not left yet, and waits for the reply.
func (c *Client) await(ctx context.Context, link *conn, r request, unsent string) (*reply, error) {
	if unsent != "" {
		if ctx.Err() != nil {
			return nil, unreachable(context.Cause(ctx))
		}
		if err := link.write(ctx, unsent); err != nil {
			return nil, &brokenExchange{cause: err, sent: true}
		}
	}
	for {
		answer, err := c.readReply(ctx, link, r.command)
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
func (c *Client) replyContext(ctx context.Context, r request) (context.Context, func()) {
	switch {
	case r.runFor == 0:
		return withTimeout(ctx, c.config.Timeout)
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

func (c *Client) readReply(ctx context.Context, link *conn, command string) (*reply, error) {
	raw, err := link.read(ctx)
	if err != nil {
		return nil, err
	}
	raw.text = c.key.hideInReply(command, raw.text)
	return decodeReply(raw, link.server != nil && link.server.Original)
}

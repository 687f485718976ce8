// Package relay answers protocol lines that other programs write: those of `clibridge raw`, and of a tunnel's clients.
//
// A line that changes code or runs any is decoded into the typed request that a tool would make. Its bytes never reach
// the image, so nothing runs but what was shown and recorded. Reads, notes for the history and unknown commands go as
// they are written; all but the reads are shown and recorded whole.
package relay

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"clibridge/bridge"
	"clibridge/internal/code"
	"clibridge/internal/journal"
	"clibridge/internal/original"
	"clibridge/internal/wire"
)

// Line answers one request line, with the client's key in place of any that it has. When the image answers with an
// error, both the line and the error are returned.
func Line(ctx context.Context, client *bridge.Client, line string) (string, error) {
	r, err := wire.ParseRequest(line)
	if err != nil {
		return "", badRequest(err.Error())
	}
	reply, err := answer(ctx, client, r)
	if refusal, ok := errors.AsType[*bridge.Error](err); ok && reply == nil {
		if refusal.Reply == "" && slices.Contains(foundEarly, refusal.Code) {
			return string(errorLine(err).Text), err
		}
		return refusal.Reply, err
	} else if reply == nil {
		return "", err
	}
	return string(reply.Text), err
}

// foundEarly are the image's errors that decoding or planning a change may find first. They get a reply line whoever finds them.
var foundEarly = []bridge.Code{bridge.CodeBadRequest, bridge.CodeNotFound, bridge.CodeAmbiguous, bridge.CodeConflict, bridge.CodeCompileError}

// answer gives no line for an error that a typed request has returned.
func answer(ctx context.Context, client *bridge.Client, r wire.Request) (*wire.Line, error) {
	var from *code.Sender
	if r.Form == wire.Named && r.Access() != wire.Read {
		if from = jobOf(r).Entry; from != nil {
			ctx = journal.Relaying(ctx, *from)
		}
	}
	isEval := r.Name == "EVAL" || (r.Name == "EVAL64" && r.Form == wire.Plain)
	switch {
	case r.Name == "STAGE":
		return nil, errStaged
	case r.Form == wire.Named && jobs[r.Name] != nil:
		return runJob(ctx, client, r)
	case r.Access() != wire.Change && !isEval:
		r.RunFor = jobOf(r).timeout()
		reply, err := client.Forward(ctx, r)
		if reply == nil {
			return nil, err
		}
		return &reply.Line, err
	}
	request, err := decode(r, func(bytes string) (string, error) { return textFor(ctx, client, bytes) })
	if err != nil {
		return nil, err
	}
	var number int
	reply, err := request(bridge.ObserveReplies(ctx, func(sent wire.Request, reply *wire.Reply) {
		if sent.Access() == wire.Change || sent.Name == "EVAL" {
			number = reply.Entry
		}
	}), client)
	if err != nil {
		return nil, err
	}
	// A client that keeps a journal finds its request in the host's history by this number.
	if from != nil {
		reply.Entry = number
	}
	return lineFor(client, wire.EncodeJSON(reply)), nil
}

// textFor reads bytes as the server would. Beyond ASCII, that depends on which one listens now.
func textFor(ctx context.Context, client *bridge.Client, bytes string) (string, error) {
	if !strings.ContainsFunc(bytes, func(char rune) bool { return char > unicode.MaxASCII }) {
		return bytes, nil
	}
	server, err := client.Ping(ctx)
	switch {
	case server.Quirks.Decode != nil:
		return string(server.Quirks.Decode([]byte(bytes))), nil
	case err == nil && !utf8.ValidString(bytes):
		err = errNotUTF8
	}
	return bytes, err
}

// lineFor writes a reply as the server that has just answered would. A connector knows the original by its CR.
func lineFor(client *bridge.Client, reply string) *wire.Line {
	if !client.KeepsConnections() {
		if encoded, err := original.Bytes(reply); err == nil {
			return &wire.Line{Text: []byte(encoded), End: '\r'}
		}
	}
	return &wire.Line{Text: []byte(reply)}
}

func badRequest(message string) error {
	return &bridge.Error{Code: bridge.CodeBadRequest, Message: message}
}

var errNotUTF8 = badRequest("the text is not valid UTF-8")

var errStaged = &bridge.Error{
	Code:    bridge.CodeRefused,
	Message: "a staged change set cannot be shown or journalled, so it is not relayed: send the changes in CHANGESET itself, or use `clibridge file-in`",
}

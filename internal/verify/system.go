package verify

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"clibridge/bridge"
	"clibridge/internal/wire"
)

// platform is the adapter, in an expression.
const platform = "CliBridgePlatform current"

// systemChecks call the adapter for what the bridge needs only as it starts, or when the image is saved.
var systemChecks = []check{
	{name: "turn a stranger away", ours: true, run: func(p *probe) {
		ctx, cancel := context.WithTimeout(p.ctx, 30*time.Second)
		defer cancel()
		socket, err := p.dial(ctx)
		if !p.ok(err) {
			return
		}
		defer socket.Close()
		context.AfterFunc(ctx, func() { _ = socket.Close() })
		// With a key the first word is wrong, and without one the second.
		_, err = io.WriteString(socket, "AUTH:not-the-key ?\n")
		p.ok(err)
		reply, err := io.ReadAll(io.LimitReader(socket, 4096))
		p.ok(err)
		p.expect(strings.Contains(string(reply), "AUTH_FAILED") || strings.Contains(string(reply), "BAD_REQUEST"), "a refusal")
	}},
	{name: "keep a port to itself", writes: true, ours: true, run: func(p *probe) {
		p.evaluates(`| first second taken |
			first := `+platform+` socketClass new. second := first class new.
			[first listenOn: CliBridgeServer current loopback port: 0.
			taken := [second listenOn: CliBridgeServer current loopback port: first port. false] on: Error do: [:error | error return: true].
			first port > 0 and: [taken]] ensure: [first close; abandon. second close]`, "true")
	}},
	{name: "read the environment", writes: true, ours: true, run: func(p *probe) {
		p.evaluates("(("+platform+" environmentAt: 'CLIBRIDGE_NO_SUCH_VARIABLE') ifNil: ['']) size", "0")
		p.evaluates("("+platform+" commandLine reject: [:each | each isString]) size", "0")
		p.evaluates(platform+" bytesInUse > 100000", "true")
		p.evaluates(platform+" class new nameSpaceNames size > 0 or: ["+platform+" hasNameSpaces not]", "true")
		p.evaluates(platform+" log: 'verify is running'. 1", "1")
	}},
	{name: "tell the time in UTC", writes: true, ours: true, run: func(p *probe) {
		value, err := p.client.Eval(p.ctx, p.forServer(platform+" unixSeconds"), bridge.Job{})
		if p.ok(err) {
			seconds, _ := strconv.ParseInt(value.Result, 10, 64)
			apart := time.Since(time.Unix(seconds, 0)).Abs()
			p.expect(apart < 20*time.Minute, "the image's clock to agree with this one, but they are "+apart.Round(time.Minute).String()+" apart")
		}
	}},
	{name: "make a secure key", writes: true, ours: true, run: func(p *probe) {
		if _, err := p.client.Eval(p.ctx, p.forServer(platform+" randomBytes: 1"), bridge.Job{}); err != nil {
			p.skipped = "the image cannot make a secure key, so it must be given one"
			return
		}
		p.evaluates("("+platform+" randomBytes: 16) asSet size > 4", "true")
	}},
	{name: "keep files in the state folder", writes: true, ours: true, command: "SETACCESS", needs: "stateFolder", run: func(p *probe) {
		const folder = "CliBridgeServer current folder"
		// A home that cannot be written is no fault of the server, which works without the folder.
		if _, err := p.client.Eval(p.ctx, p.scratch(folder+" append: (ByteArray with: 1) to: 'Scratch'"), bridge.Job{}); err != nil {
			p.skipped = "the image has no state folder: " + err.Error()
			_, _ = p.client.Eval(p.ctx, p.scratch(folder+" remove: 'Scratch'"), bridge.Job{})
			return
		}
		p.evaluates(`| folder bytes | folder := `+folder+`.
			[folder replace: 'Scratch' with: (ByteArray with: 1 with: 13); append: (ByteArray with: 10 with: 255) to: 'Scratch'.
			bytes := folder read: 'Scratch' from: 1 count: 9] ensure: [folder remove: 'Scratch'].
			bytes asArray = #(13 10 255) and: [(folder read: 'Scratch') isNil]`, "true")
	}},
	{name: "make a token, and prove the key", writes: true, ours: true, command: "SETACCESS", run: func(p *probe) {
		value, err := p.client.Eval(p.ctx, p.forServer(`| server credential |
			server := CliBridgeServer current. credential := CliBridgeCredential key: 'no-key' access: #read.
			server listener port printString, ' ', server keys nonce, ' ', credential token, ' ', credential proof`), bridge.Job{})
		var challenge wire.Challenge
		var token, proof string
		if p.ok(err) {
			_, err = fmt.Sscan(strings.Trim(value.Result, "'"), &challenge.Port, &challenge.Nonce, &token, &proof)
			p.ok(err)
			equal(p, "the length of the nonce", len(challenge.Nonce), 32)
			equal(p, "the token", token, challenge.Token("no-key"))
			p.expect(challenge.IsProvedBy(proof, "no-key"), "the proof that this program computes")
		}
	}},
	{name: "follow a snapshot", writes: true, ours: true, run: func(p *probe) {
		notice := platform + " " + p.traits().SnapshotNotice
		p.evaluates(platform+" watchSnapshots. "+notice+". CliBridge default isRunning", "true")
	}},
}

// saveCheck comes last, so that the saved image has no scratch class.
var saveCheck = check{name: "save the image", saves: true, command: "SAVE", run: func(p *probe) {
	path, err := p.client.SaveImage(p.ctx)
	if bridge.CodeOf(err) == bridge.CodeRefused {
		p.skipped = err.Error()
		return
	}
	if p.ok(err) {
		p.expect(path != "", "the path of the image's file")
		p.evaluates("CliBridge default isRunning", "true")
	}
}}

package journal

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"clibridge/internal/code"
)

// maxSentText bounds the description that goes to the host beside a request. It takes a longer one from the request.
const maxSentText = 2000

// Recording is a recorder for one request: it tells the journal what the request is for, and gets the request's ID.
type Recording struct {
	Journal *Journal
	// Reverts is the entry that the request takes back, if it has an ID.
	Reverts Item
	// Replays has the entries that it puts back. Settles says that no other lost entry is wanted.
	Replays []Item
	Settles bool

	ID int
	// Request is the token by which both the host and the journal know the request.
	Request string
}

type (
	scratchKey struct{}
	clientKey  struct{}
	relayedKey struct{}
)

// AsScratch marks requests as work on throwaway classes. They are in the audit trail, but are not listed as changes.
func AsScratch(ctx context.Context) context.Context {
	return context.WithValue(ctx, scratchKey{}, true)
}

// WithClient names the program for which requests are made. By default it is the command line.
func WithClient(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, clientKey{}, name)
}

// Relaying marks requests as made for a client that keeps a journal of its own. The host is told who that is, and how
// its journal knows the request. What the request does is still described here, as the client could say anything.
func Relaying(ctx context.Context, from code.Sender) context.Context {
	return context.WithValue(ctx, relayedKey{}, from)
}

var userAndMachine = sync.OnceValues(func() (string, string) {
	name := cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"), os.Getenv("LOGNAME"))
	if account, err := user.Current(); name == "" && err == nil {
		name = account.Username
	}
	machine, _ := os.Hostname()
	return cmp.Or(name, "somebody"), machine
})

func (j *Journal) identity() code.Identity {
	name, machine := userAndMachine()
	home := sha256.Sum256([]byte(name + "@" + machine + ":" + filepath.Dir(j.path)))
	return code.Identity{User: name, Machine: machine, Home: fmt.Sprintf("%x", home[:6])}
}

// Begin syncs the entry to disk. It implements [bridge.Recorder].
func (j *Journal) Begin(ctx context.Context, entry code.Entry) (func(code.Outcome), error) {
	return (&Recording{Journal: j}).Begin(ctx, entry)
}

// Begin implements [bridge.Recorder]. It fills in the entry's Sender, if it has one.
func (r *Recording) Begin(ctx context.Context, entry code.Entry) (func(code.Outcome), error) {
	j := r.Journal
	j.adopt(ctx)
	// With no route nothing is sent either, and the request itself reports why.
	address, _ := j.address(ctx)
	first := record{Address: address, Reverts: r.Reverts.ID, Scratch: ctx.Value(scratchKey{}) != nil, Entry: &entry}
	if entry.Sender != nil && entry.Request == "" && (entry.HostRecords || len(entry.Changes) == 0) {
		from, _ := ctx.Value(relayedKey{}).(code.Sender)
		entry.Request = cmp.Or(from.Request, rand.Text())
	}
	first.Provisional = entry.HostRecords || (entry.Sender == nil && len(entry.Changes) == 0)
	var running runningMark
	id, err := j.append(first, func(id int) { running = j.markRunning(id) })
	if err != nil {
		running.remove()
		return nil, fmt.Errorf("cannot write the journal: %w", err)
	}
	if r.ID, r.Request = id, entry.Request; entry.Sender != nil {
		*entry.Sender = r.sender(ctx, entry)
	}
	return func(outcome code.Outcome) {
		defer running.remove()
		if outcome.Revised != nil {
			outcome.After = nil // The entry and its revisions say the same.
		}
		if r.ID = cmp.Or(outcome.Number, id); first.Provisional && len(entry.Changes) > 0 && outcome.Number == 0 && outcome.Status == code.StatusUnknown {
			r.ID += spareIDs
		}
		if _, err := j.append(record{ID: id, Last: outcome.Number, Outcome: &outcome}, nil); err != nil {
			j.logger.Warn(fmt.Sprintf("the journal will show the outcome of #%d as unknown: %v", id, err))
		}
	}, nil
}

func (r *Recording) sender(ctx context.Context, entry code.Entry) code.Sender {
	client, _ := ctx.Value(clientKey{}).(string)
	sender := code.Sender{
		Identity: r.Journal.identity(), Client: cmp.Or(client, "command line"), Number: r.ID, Request: entry.Request,
		Command: entry.Command, Tests: entry.Tests, Approval: entry.Approval, Reverts: r.Reverts.Number, Settles: r.Settles,
		Scratch: ctx.Value(scratchKey{}) != nil,
	}
	if from, ok := ctx.Value(relayedKey{}).(code.Sender); ok {
		if from.Home != "" {
			sender.Identity = code.Identity{User: from.User, Machine: from.Machine, Home: from.Home}
		}
		sender.Number, sender.Reverts, sender.Replays, sender.Settles = max(sender.Number, from.Number), from.Reverts, from.Replays, from.Settles
	}
	// The text of a set is public, and that of one which only runs something may be an expression.
	runs := len(entry.Changes) > 0 && !slices.ContainsFunc(entry.Changes, func(change code.Change) bool { return change.Kind.IsCode() })
	if len(entry.Text) <= maxSentText && !runs && entry.Command != "EVAL" {
		sender.Text = entry.Text
	}
	for _, item := range r.Replays {
		if item.Number != 0 {
			sender.Replays = append(sender.Replays, item.Number)
		}
	}
	return sender
}

// Note records an entry that sends no change: here and, if it keeps a history, on the host.
func (r *Recording) Note(ctx context.Context, entry code.Entry) error {
	entry.Command, entry.Sender = NoRequest, &code.Sender{}
	finish, err := r.Begin(ctx, entry)
	if err != nil {
		return err
	}
	outcome := code.Outcome{Status: code.StatusDone}
	if entry.HostRecords {
		if outcome.Number, err = r.Journal.Host.Note(ctx, *entry.Sender); err != nil {
			outcome = code.Outcome{Status: code.StatusNotSent, Error: err.Error()}
		}
	}
	finish(outcome)
	return err
}

// NotePromotion records where entries went: here, and on the host for those that it has, if shared.
func (j *Journal) NotePromotion(ctx context.Context, items []Item, to []code.Destination, shared bool) error {
	here, there := code.Promotion{To: to}, code.Promotion{To: to}
	for at := range to {
		to[at].Time = cmp.Or(to[at].Time, time.Now().UTC().Truncate(time.Second))
	}
	for _, item := range items {
		if here.Entries = append(here.Entries, item.ID); item.Number != 0 {
			there.Entries = append(there.Entries, item.Number)
		}
	}
	// A note under the first ID takes no new one.
	if _, err := j.append(record{ID: 1, Promotion: &here}, nil); err != nil || !shared || len(there.Entries) == 0 {
		return err
	}
	return j.Host.Annotate(ctx, there)
}

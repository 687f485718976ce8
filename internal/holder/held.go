package holder

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Held describes a login that a holder has.
type Held struct {
	Route   string
	Labels  []string // of all who have asked for it
	Version string
	PID     int
	Up      bool      // false if the link was lost; the next use logs in again
	Users   int       // the processes that use it now
	Until   time.Time // when it ends if none does; zero while one does
}

// List gives the logins of all this user's holders.
func List(ctx context.Context) []Held { return askAll(ctx, request{List: true}, answerTimeout) }

// Release ends the logins that have one of these names as their route or as a label, or all if no name is given. It
// returns those that it has ended. Connections that are open on them end with an error.
func Release(ctx context.Context, names ...string) []Held {
	return askAll(ctx, request{Release: &releaseRequest{names}}, answerTimeout+releaseTimeout)
}

func askAll(ctx context.Context, asked request, limit time.Duration) []Held {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	sockets := allSockets()
	answers := make([][]Held, len(sockets))
	var asking sync.WaitGroup
	for i, socket := range sockets {
		asking.Go(func() {
			_, answered, _ := exchange(ctx, socket, asked) // A socket may have outlived its holder.
			answers[i] = answered.Logins
		})
	}
	asking.Wait()
	return slices.Concat(answers...)
}

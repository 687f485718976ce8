package holder

import (
	"context"
	"errors"
	"fmt"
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
func List(ctx context.Context) []Held {
	held, _ := askAll(ctx, request{List: true}, answerTimeout) // What a silent holder has cannot be used.
	return held
}

// Release ends the logins that have one of these names as their route or as a label, or all if no name is given. It
// returns those that it has ended. Connections that are open on them end with an error. The error names holders that are
// silent, and so may still have such a login.
func Release(ctx context.Context, names ...string) ([]Held, error) {
	return askAll(ctx, request{Release: &releaseRequest{names}}, answerTimeout+releaseTimeout)
}

func askAll(ctx context.Context, asked request, limit time.Duration) ([]Held, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	sockets := allSockets()
	answers, silences := make([][]Held, len(sockets)), make([]error, len(sockets))
	var asking sync.WaitGroup
	for i, socket := range sockets {
		asking.Go(func() {
			_, answered, err := exchange(ctx, socket, asked)
			if errors.Is(err, errSilent) { // Any other socket has only outlived its holder.
				silences[i] = fmt.Errorf("%w, so its logins may still be open: end the process `clibridge hold-logins %s`", errSilent, socket)
			}
			answers[i] = answered.Logins
		})
	}
	asking.Wait()
	return slices.Concat(answers...), errors.Join(silences...)
}

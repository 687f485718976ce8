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
	// What a silent holder has cannot be used.
	held, _ := askAll(ctx, slices.DeleteFunc(allSockets(), isSetAside), request{List: true})
	return held
}

// Release ends the logins that have one of these names as their route or as a label, or all if no name is given. It
// returns those that it has ended. Connections that are open on them end with an error. The error names holders that are
// silent, and so may still have such a login.
func Release(ctx context.Context, names ...string) ([]Held, error) {
	return askAll(ctx, allSockets(), request{Release: &releaseRequest{names}})
}

func askAll(ctx context.Context, sockets []string, asked request) ([]Held, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout+releaseTimeout)
	defer cancel()
	answers, silences := make([][]Held, len(sockets)), make([]error, len(sockets))
	var asking sync.WaitGroup
	for i, socket := range sockets {
		asking.Go(func() {
			_, answered, err := exchange(ctx, socket, asked)
			if errors.Is(err, errSilent) { // Any other socket has only outlived its holder.
				silences[i] = fmt.Errorf("%w, so its logins may still be open: end the process `clibridge hold-logins %s`",
					errSilent, withSeparator(socket, "-"))
			}
			answers[i] = answered.Logins
		})
	}
	asking.Wait()
	return slices.Concat(answers...), errors.Join(silences...)
}

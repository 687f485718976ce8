// Package login logs in to one SSH server as the user's ssh would: it checks the host key, offers keys, and puts the
// server's questions to a person. How the server is reached, and what becomes of the login, is up to package tunnel.
package login

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"clibridge/internal/prompt"
)

// Attempt is one try at logging in to a hop, which others may watch meanwhile.
type Attempt struct {
	Hop    *Hop
	Person *prompt.Person
	Asked  atomic.Bool // The login has waited for a person.

	stage      atomic.Pointer[Stage]
	waitingFor atomic.Pointer[string]

	mu    sync.Mutex
	steps []Step
}

// Progress is how far an unfinished login has come.
type Progress struct {
	Hop        string
	Stage      Stage
	WaitingFor string // what a person has to do, if it is not to answer a question
	Asked      bool
}

// Step is a stage that has worked.
type Step struct {
	Hop    string
	Stage  Stage
	Detail string
	Took   time.Duration // for a login that was already open, what it took then
}

// Progress says where the attempt is now.
func (a *Attempt) Progress() Progress {
	return Progress{a.Hop.Name(), *cmp.Or(a.stage.Load(), new(StageConnect)), *cmp.Or(a.waitingFor.Load(), new("")), a.Asked.Load()}
}

// Record notes a step.
func (a *Attempt) Record(step Step) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.steps = append(a.steps, step)
}

// Steps gives those noted so far.
func (a *Attempt) Steps() []Step {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.steps)
}

// Package upgrade puts this build's server into a running image, through the server that is there.
//
// A trial copy is loaded beside the running server and verified on a spare port. Only then is the real one loaded, and
// that is taken back unless it answers on the image's port. smalltalk/trial has the image's side of each step.
package upgrade

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"time"

	"clibridge/bridge"
	"clibridge/internal/text"
	"clibridge/internal/verify"
	"clibridge/smalltalk"
)

// Step is a stage of an upgrade.
type Step string

// The steps, in their order.
const (
	Load    Step = "load a trial copy"
	Start   Step = "start it on a spare port"
	Verify  Step = "verify it"
	Switch  Step = "switch to the new server"
	Confirm Step = "reach it on the image's port"
	Finish  Step = "remove the trial copy"
)

const (
	installerClass = "CliBridgeTrialInstaller"
	installer      = "(Smalltalk at: #" + installerClass + ") current"
	// finishing can be sent again, and does nothing where there is no trial.
	finishing = "(Smalltalk includesKey: #" + installerClass + ") ifTrue: [" + installer + " finish]. nil"
	// A file-in runs below the application's priority, so it can take long in a busy image.
	longStep    = 5 * time.Minute
	finishTries = 3
)

// Target is the image to upgrade.
type Target struct {
	// Port is the running server's. Dial reaches that and other ports of the same host.
	Port int
	Dial func(ctx context.Context, port int) (net.Conn, error)
	// Keys are tried in turn. The one key is empty for a server that needs none.
	Keys []string
	// KnownServerFile is as for [bridge.Client.RememberServerIn].
	KnownServerFile string
	Timeout         time.Duration
}

// Upgrader upgrades one image. Its requests are neither journalled nor approved one by one; the caller does that for the whole.
type Upgrader struct {
	Target Target
	// Signer, if set, tells the image's history who sends the requests to its own port.
	Signer bridge.Recorder
	// Sources gives what to load; see [smalltalk.NewUpgrade].
	Sources func(smalltalk.Dialect) (smalltalk.Upgrade, error)
	// Verify checks the trial copy; see [verify.Run].
	Verify func(context.Context, verify.Target) (verify.Report, error)
	// Begin hears of each step as it begins, and Done of each that has worked.
	Begin func(Step)
	Done  func(Step, time.Duration)

	// TurnedOff are the optional capabilities whose checks have failed, and which the new server does not offer.
	TurnedOff []string

	sources  smalltalk.Upgrade
	trialKey string
	// tookTokens is true if the old server is known to.
	tookTokens bool
	// trialPort is 0 until the trial copy listens.
	trialPort int
}

// Failure is an upgrade that has stopped at a step.
type Failure struct {
	Step  Step
	Cause error
	// Serving is the server that answers on the image's port now, or nil if none could be reached.
	Serving *bridge.Server
	// Upgraded is true if that is the new one.
	Upgraded bool
	// TrialLeft is true if the trial copy may still be in the image.
	TrialLeft bool
}

func (f *Failure) Error() string {
	state := "The old server is still serving"
	switch {
	case f.Serving == nil:
		state = "The image cannot be reached now"
	case f.Upgraded:
		state = "The new server is serving"
	}
	return fmt.Sprintf("could not %s: %s\n%s.", f.Step, text.OneLine(f.Cause.Error(), 1000), state)
}

// LostLink reports that nobody knows which server the image has now.
func (f *Failure) LostLink() bool { return f.Serving == nil }

// Hint says what to do next.
func (f *Failure) Hint() string {
	switch {
	case f.TrialLeft:
		return "run `clibridge upgrade` again: it goes on from here, and removes the trial copy that may be left in the image"
	case f.Step == Start:
		return "the route must reach a second port on the image's host, which PermitOpen or a forwarded port does not allow; " +
			"or file in what `clibridge smalltalk` prints"
	case f.Step == Verify:
		return "--report FILE saves the stacks, for a bug report"
	}
	return text.Hint(f.Cause)
}

// HasLeftovers reports whether an earlier upgrade has left its trial copy in the image.
func HasLeftovers(ctx context.Context, client *bridge.Client) (bool, error) {
	_, err := client.Class(ctx, installerClass)
	if bridge.CodeOf(err) == bridge.CodeNotFound {
		return false, nil
	}
	return err == nil, err
}

// Run upgrades the image. Every error is a [*Failure].
func (u *Upgrader) Run(ctx context.Context) error {
	u.trialKey = rand.Text()
	_, err := os.Stat(u.Target.KnownServerFile)
	u.tookTokens = err == nil
	failure := u.runSteps(ctx)
	// An interrupt ends the steps, but the image is still put in order.
	ctx = context.WithoutCancel(ctx)
	started := time.Now()
	u.Begin(Finish)
	unfinished := u.RemoveLeftovers(ctx)
	switch {
	case failure == nil && unfinished == nil:
		u.Done(Finish, time.Since(started))
		return nil
	case failure == nil:
		failure = &Failure{Step: Finish, Cause: unfinished}
	}
	failure.TrialLeft = unfinished != nil
	if server, err := u.ping(ctx); err == nil {
		failure.Serving, failure.Upgraded = &server, server.Build != "" && server.Build == u.sources.Build
	}
	if failure.Upgraded && !failure.TrialLeft {
		return nil // Only a reply was lost.
	}
	return failure
}

func (u *Upgrader) runSteps(ctx context.Context) *Failure {
	for _, step := range []struct {
		name Step
		run  func(context.Context) error
	}{{Load, u.load}, {Start, u.start}, {Verify, u.verify}, {Switch, u.switchOver}, {Confirm, u.confirm}} {
		started := time.Now()
		u.Begin(step.name)
		if err := step.run(ctx); err != nil {
			return &Failure{Step: step.name, Cause: err}
		}
		u.Done(step.name, time.Since(started))
	}
	return nil
}

func (u *Upgrader) load(ctx context.Context) error {
	dialect, err := u.dialect(ctx)
	if err != nil {
		return err
	}
	if u.sources, err = u.Sources(dialect); err != nil {
		return err
	}
	if _, err := u.evaluate(ctx, u.mainClient(), finishing); err != nil {
		return err
	}
	// A file-in that is stopped half way could leave the image's tables half changed.
	_, err = u.evaluate(context.WithoutCancel(ctx), u.mainClient(), u.sources.LoadBlock(u.sources.Trial)+" value")
	return err
}

func (u *Upgrader) dialect(ctx context.Context) (smalltalk.Dialect, error) {
	server, err := u.ping(ctx)
	if err != nil || server.Version != "" {
		return smalltalk.Dialect(server.Dialect), err
	}
	version, err := u.evaluate(ctx, u.mainClient(), "[Smalltalk version] on: Error do: [:error | error return: '']")
	return smalltalk.DialectOfVersion(version), err
}

func (u *Upgrader) start(ctx context.Context) error {
	port, err := u.evaluate(ctx, u.mainClient(), fmt.Sprintf("%s startBuild: '%s' key: '%s'", installer, u.sources.Build, u.trialKey))
	if err != nil {
		return err
	}
	if u.trialPort, err = strconv.Atoi(port); err != nil {
		return fmt.Errorf("the image answered %.100q in place of a port", port)
	}
	client := u.trialClient()
	defer client.Close()
	_, err = client.Ping(ctx)
	return err
}

func (u *Upgrader) verify(ctx context.Context) error {
	client := u.trialClient()
	defer client.Close()
	report, err := u.Verify(ctx, verify.Target{Client: client, Dial: u.dialTrial, IsTrial: true})
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	var optional []string
	for _, row := range report.Rows {
		switch {
		case row.Verdict != verify.Failed:
		case row.Capability == "":
			return errors.New(text.Count(report.Count(verify.Failed), "check") + " failed")
		case !slices.Contains(optional, row.Capability):
			optional = append(optional, row.Capability)
		}
	}
	u.TurnedOff = optional
	return nil
}

// switchOver goes through the trial copy, since the server on the image's port is the one that is replaced.
func (u *Upgrader) switchOver(ctx context.Context) error {
	var symbols string
	for _, capability := range u.TurnedOff {
		symbols += " #" + capability
	}
	_, err := u.evaluate(context.WithoutCancel(ctx), u.trialClient(), fmt.Sprintf("%s turnOff: #(%s); switchToBuild: '%s' load: %s entryPoints: %s. nil",
		installer, symbols, u.sources.Build, u.sources.LoadBlock(u.sources.Server), u.sources.LoadBlock(u.sources.EntryPoints)))
	return err
}

// confirm proves that the new server evaluates on the old port, with the old key. If not, the old one is put back.
func (u *Upgrader) confirm(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	server, err := u.ping(ctx)
	if err == nil && server.Build != u.sources.Build {
		err = errors.New("another server answers there")
	}
	if err == nil {
		_, err = u.evaluate(ctx, u.mainClient(), "3 + 4")
	}
	if err != nil {
		_, notRolledBack := u.evaluate(ctx, u.trialClient(), installer+" rollBack. nil")
		if notRolledBack == nil && !u.tookTokens {
			_ = os.Remove(u.Target.KnownServerFile) // This downgrade is our own.
		}
		return errors.Join(err, notRolledBack)
	}
	return nil
}

// RemoveLeftovers completes a switch that has worked, and removes the trial copy.
func (u *Upgrader) RemoveLeftovers(ctx context.Context) (err error) {
	for try := range finishTries {
		// After a lost reply, the port may be changing hands.
		time.Sleep(time.Duration(try) * 500 * time.Millisecond)
		if _, err = u.evaluate(ctx, u.mainClient(), finishing); err == nil {
			break
		}
	}
	return err
}

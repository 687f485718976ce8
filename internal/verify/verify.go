// Package verify proves a live image's bridge against known answers, on scratch classes that it removes.
package verify

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"clibridge/bridge"
	"clibridge/internal/journal"
	"clibridge/internal/wire"
)

// checks gives the suite. Those that could bring an image down come last.
func checks() []check {
	return slices.Concat(readChecks, editChecks, setChecks, codeChecks, systemChecks, historyChecks, triageChecks, dataChecks, debugChecks, habitChecks, liveChecks, evalChecks, []check{saveCheck})
}

type check struct {
	name string
	// writes is true of a check that changes or evaluates. It gets a scratch class of its own.
	writes bool
	// saves is true of the check that saves the image.
	saves bool
	// ours is true of what the original server cannot do, or would not survive.
	ours bool
	// needs is a capability.
	needs string
	// command is one that the server must have. It tells a server that is new enough for the check.
	command string
	run     func(*probe)
}

// Once one request has waited in a dialog, many more will, and each would take the whole timeout.
const timeoutAfterDialog = 5 * time.Second

// Target is the image to check.
type Target struct {
	Client *bridge.Client
	// Dial opens a bare connection to its bridge.
	Dial     func(context.Context) (net.Conn, error)
	ReadOnly bool
	// MaySave allows the check that saves the image over its own file.
	MaySave bool
	// IsTrial is true of the copy that an upgrade loads beside the running server. Its classes have other names.
	IsTrial bool
}

// suite is one run of the checks.
type suite struct {
	target Target
	// client is the target's, until a dialog has shown; then it is shortTimeoutClient.
	client, shortTimeoutClient *bridge.Client
	progress                   func(Row)
	report                     Report
	// scratch has the classes that are still to be removed, in the order of their creation.
	scratch []string
	// leftOver has an error for each scratch class that could not be removed.
	leftOver []error
}

// Run runs the checks, and hands each row to progress as it is ready. It gives an error only if the image does not
// answer or the context ends, and then too the report has all that was found.
func Run(ctx context.Context, target Target, progress func(Row)) (Report, error) {
	s := &suite{target: target, client: target.Client, shortTimeoutClient: target.Client.WithTimeout(timeoutAfterDialog), progress: progress}
	defer s.shortTimeoutClient.Close()
	err := s.run(journal.AsScratch(ctx))
	if err != nil {
		s.report.Stopped = err.Error()
	}
	return s.report, err
}

func (s *suite) run(ctx context.Context) (err error) {
	if s.report.Server, err = s.client.Ping(ctx); err != nil {
		return err
	}
	s.report.Handled = distinct(nil, s.faults(ctx, bridge.FaultQuery{Capabilities: true}), bridge.FaultHandled)
	for _, each := range checks() {
		if err != nil {
			s.report.Rows = append(s.report.Rows, Row{Check: each.name, Verdict: Skipped, Detail: "not reached"})
			continue
		}
		row := Row{Check: each.name, Verdict: Skipped, Detail: s.reasonToSkip(each)}
		if row.Detail == "" {
			if each.saves || len(s.scratch) >= maxScratchClasses {
				s.removeScratch(ctx)
			}
			row = s.attempt(ctx, each)
		}
		s.add(row)
		// An image that has stopped answering gets nothing more.
		if row.Verdict == Failed || ctx.Err() != nil {
			if _, lost := s.client.Ping(ctx); lost != nil {
				err = fmt.Errorf("after the check %q: %w", each.name, lost)
			}
		}
	}
	if s.removeScratch(ctx); len(s.leftOver) > 0 {
		s.add(Row{Check: "remove the scratch classes", Verdict: Failed, Detail: summary(s.leftOver)})
	}
	return err
}

func (s *suite) add(row Row) {
	s.report.Rows = append(s.report.Rows, row)
	s.progress(row)
}

func (s *suite) reasonToSkip(c check) string {
	switch server := s.report.Server; {
	case (c.writes || c.saves) && (s.target.ReadOnly || server.ReadOnly):
		return "read-only"
	case c.saves && !s.target.MaySave:
		return "only with --save"
	case c.ours && len(server.Commands) == 0:
		return "needs clibridge's own server"
	case c.command != "" && !slices.Contains(server.Commands, c.command):
		return "needs a newer server"
	case c.needs != "" && !server.Can(c.needs):
		return "the image lacks the capability " + c.needs
	}
	return ""
}

func (s *suite) attempt(ctx context.Context, c check) Row {
	started := time.Now()
	checking, giveUp := context.WithCancel(ctx)
	defer giveUp()
	p := &probe{ctx: checking, giveUp: giveUp, client: s.client, dial: s.target.Dial, server: s.report.Server, isTrial: s.target.IsTrial}
	p.attempt(c)
	row := Row{Check: c.name, Verdict: Passed, Capability: c.needs}
	faults := s.faults(ctx, bridge.FaultQuery{Waiting: slices.ContainsFunc(p.problems, isLate)})
	s.report.Handled = distinct(s.report.Handled, faults, bridge.FaultHandled)
	switch {
	case len(p.problems) > 0:
		row.Verdict, row.Detail, row.Faults = Failed, summary(p.problems), causes(faults)
	case p.skipped != "":
		// What went wrong in finding that out may be the true reason.
		row.Verdict, row.Detail = Skipped, p.skipped
		s.report.Handled = distinct(s.report.Handled, faults, bridge.FaultFailed)
	}
	if slices.ContainsFunc(row.Faults, func(fault Fault) bool { return fault.Dialog != "" }) {
		s.client = s.shortTimeoutClient
	}
	s.scratch = append(s.scratch, p.created...)
	row.Milliseconds = time.Since(started).Milliseconds()
	return row
}

// faults gives none where the server keeps no log of them. The checks mean the same without.
func (s *suite) faults(ctx context.Context, query bridge.FaultQuery) []bridge.Fault {
	faults, _ := s.client.Faults(ctx, query)
	return faults
}

func isLate(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) ||
		slices.Contains([]bridge.Code{bridge.CodeTimeout, wire.Busy, bridge.CodeOutcomeUnknown}, bridge.CodeOf(err))
}

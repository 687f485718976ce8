// Package verify proves a live image's bridge against known answers, on scratch classes that it removes.
package verify

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"clibridge/bridge"
	"clibridge/internal/journal"
)

// Verdict is how a check ended.
type Verdict string

// The verdicts.
const (
	Passed  Verdict = "ok"
	Failed  Verdict = "FAIL"
	Skipped Verdict = "skip"
)

// Row is the result of one check.
type Row struct {
	Check        string  `json:"check"`
	Verdict      Verdict `json:"verdict"`
	Detail       string  `json:"detail,omitempty"`
	Milliseconds int64   `json:"milliseconds"`
}

// Report is the result of the suite.
type Report struct {
	Server bridge.Server `json:"server"`
	Rows   []Row         `json:"checks"`
}

// Count gives the number of checks with a verdict.
func (r Report) Count(verdict Verdict) int {
	return len(slices.DeleteFunc(slices.Clone(r.Rows), func(row Row) bool { return row.Verdict != verdict }))
}

type check struct {
	name string
	// writes is true of a check that changes or evaluates. It gets a scratch class of its own.
	writes bool
	// ours is true of what the original server cannot do, or would not survive.
	ours bool
	// needs is a capability.
	needs string
	run   func(*probe)
}

const cleanUpTime = 30 * time.Second

// Run runs the suite, and hands each row to progress as it is ready. It gives an error only if the image does not answer.
func Run(ctx context.Context, client *bridge.Client, readOnly bool, progress func(Row)) (Report, error) {
	server, err := client.Ping(ctx)
	if err != nil {
		return Report{}, err
	}
	ctx = journal.AsScratch(ctx)
	report := Report{Server: server}
	for _, each := range slices.Concat(readChecks, editChecks, evalChecks) {
		row := Row{Check: each.name, Verdict: Skipped}
		switch {
		case each.writes && (readOnly || server.ReadOnly):
			row.Detail = "read-only"
		case each.ours && server.Original:
			row.Detail = "needs clibridge's own server"
		case each.needs != "" && !server.Can(each.needs):
			row.Detail = "the image lacks the capability " + each.needs
		default:
			row = each.attempt(&probe{ctx: ctx, client: client, server: server})
		}
		report.Rows = append(report.Rows, row)
		progress(row)
		// An image that has stopped answering gets nothing more.
		if row.Verdict == Failed {
			if _, err := client.Ping(ctx); err != nil {
				return report, fmt.Errorf("after the check %q: %w", each.name, err)
			}
		}
	}
	return report, nil
}

func (c check) attempt(p *probe) Row {
	started := time.Now()
	if c.writes {
		p.class = "VerifyScratch" + strings.ToLower(rand.Text()[:10])
		p.create(bridge.Class{Name: p.class, InstanceVariables: []string{"total", "items"}, ClassVariables: []string{"Shared"}})
	}
	if p.err == nil {
		c.run(p)
	}
	p.cleanUp()
	row := Row{Check: c.name, Verdict: Passed, Milliseconds: time.Since(started).Milliseconds()}
	if p.err != nil {
		row.Verdict, row.Detail = Failed, p.err.Error()
	}
	return row
}

func (p *probe) cleanUp() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(p.ctx), cleanUpTime)
	defer cancel()
	for _, name := range slices.Backward(p.created) {
		if _, err := p.client.DeleteClass(ctx, name, nil); err != nil && bridge.CodeOf(err) != bridge.CodeNotFound {
			p.err = errors.Join(p.err, fmt.Errorf("the scratch class %s is left over: %w", name, err))
		}
	}
}

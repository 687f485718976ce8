// Package doctor walks the way to an image link by link, and stops at the first that is broken.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"clibridge/bridge"
	"clibridge/internal/images"
	"clibridge/internal/login"
	"clibridge/internal/ops"
	"clibridge/internal/rotate"
	"clibridge/internal/text"
	"clibridge/tunnel"
)

// Step is one link. Only a report's last step can have failed.
type Step struct {
	Name string `json:"name"`
	// Detail says what was found, or why the step failed.
	Detail       string  `json:"detail"`
	Failed       bool    `json:"failed,omitempty"`
	Advice       string  `json:"advice,omitempty"`
	Milliseconds float64 `json:"milliseconds"`
}

// Report is the walk to one image.
type Report struct {
	Image string `json:"image"`
	OK    bool   `json:"ok"`
	Steps []Step `json:"steps"`
	// Err is why the last step failed.
	Err error `json:"-"`
}

// NoBridge reports that the way is open up to the image's port, where nothing listens.
func (r Report) NoBridge() bool {
	return r.Err != nil && r.Steps[len(r.Steps)-1].Name == string(login.StagePort)
}

// CheckAll checks images side by side. Source names the configuration.
func CheckAll(ctx context.Context, pool *tunnel.Pool, source string, all []*images.Image) []Report {
	reports := make([]Report, len(all))
	var checking sync.WaitGroup
	for at, image := range all {
		checking.Go(func() { reports[at] = Check(ctx, pool, source, image) })
	}
	checking.Wait()
	return reports
}

// Check walks the way to one image.
func Check(ctx context.Context, pool *tunnel.Pool, source string, image *images.Image) Report {
	w := walk{ctx: ctx, image: image, report: Report{Image: image.Profile.Name}, since: time.Now()}
	w.pass("config", source+": "+image.Profile.Where(), "")
	w.report.OK = w.reachPort(pool) && w.readKey() && w.askServer() && w.checkKeys() && w.checkJournal() && w.checkHistory()
	return w.report
}

type walk struct {
	ctx    context.Context
	image  *images.Image
	server bridge.Server
	report Report
	since  time.Time
}

func (w *walk) add(step Step, took time.Duration) {
	step.Milliseconds = float64(took.Microseconds()) / 1000
	w.report.Steps, w.since = append(w.report.Steps, step), time.Now()
}

func (w *walk) pass(name, detail, advice string) bool {
	w.add(Step{Name: name, Detail: detail, Advice: advice}, time.Since(w.since))
	return true
}

func (w *walk) fail(name string, err error) bool {
	if hop, ok := errors.AsType[*login.Error](err); ok && hop.Stage != login.StageFile {
		name = string(hop.Stage)
	}
	w.add(Step{Name: name, Detail: err.Error(), Failed: true, Advice: text.Hint(w.image.Advise(err))}, time.Since(w.since))
	w.report.Err = err
	return false
}

func (w *walk) reachPort(pool *tunnel.Pool) bool {
	ctx, cancel := context.WithTimeout(w.ctx, w.image.Timeout)
	defer cancel()
	route, err := w.image.Route(ctx)
	if err != nil {
		return w.fail("route", err)
	}
	if route == nil {
		socket, err := w.image.Dial(ctx)
		if err != nil {
			return w.fail("port", err)
		}
		_ = socket.Close()
		return w.pass("port", w.image.Profile.Address()+" accepts connections", "")
	}
	w.pass("route", route.String(), "")
	err = pool.Check(ctx, route, w.image.Profile.Address(), func(step login.Step) {
		w.add(Step{Name: string(step.Stage), Detail: strings.TrimSuffix(step.Hop+": "+step.Detail, ": ")}, step.Took)
	})
	if err != nil {
		return w.fail("connect", w.image.Explain(err))
	}
	if login := w.image.SharedLogin(ctx); login != nil {
		w.pass("shared login", login.Details(), "")
	}
	return true
}

func (w *walk) readKey() bool {
	profile := w.image.Profile
	if !profile.HasKey() {
		return w.pass("key source", "the profile has none", "")
	}
	w.image.ReadAfresh()
	if err := w.image.Client.LoadKey(w.ctx); err != nil {
		return w.fail("key source", err)
	}
	return w.pass("key source", "read from "+profile.Key.Names()[0], "")
}

func (w *walk) askServer() bool {
	server, err := w.image.Client.Ping(w.ctx)
	switch code := bridge.CodeOf(err); {
	case code == bridge.CodeAuthFailed || code == bridge.CodeAuthRequired:
		if rotate.IsPending(w.image) && !strings.Contains(text.Hint(err), w.image.KnownServerFile()) {
			err = text.WithHint(err, "a key rotation is half done: run `clibridge rotate-key "+w.image.Profile.Name+"` to complete it")
		}
		return w.fail("key", err)
	case err != nil:
		return w.fail("server", err)
	}
	w.server = server
	detail := images.DescribeServer(server)
	if len(server.Capabilities) > 0 {
		detail += "; has " + strings.Join(server.Capabilities, ", ")
	}
	return w.pass("server", detail, images.UpgradeAdvice(w.image.Profile.Name, server))
}

// checkJournal matters because nothing but reads is sent while the journal cannot be written.
func (w *walk) checkJournal() bool {
	if w.image.ReadOnly {
		return true
	}
	if err := w.image.Journal.CheckWritable(); err != nil {
		return w.fail("journal", text.WithHint(fmt.Errorf("cannot write the journal: %w", err),
			"no change or evaluation is sent until it can be written; mend the file, or set XDG_STATE_HOME to another folder"))
	}
	return w.pass("journal", w.image.Journal.Path()+" can be written", "")
}

// checkHistory tells what a restart has lost, or the next one would.
func (w *walk) checkHistory() bool {
	if !w.image.Client.KeepsHistory() {
		return true
	}
	host, err := w.image.Journal.State(w.ctx)
	if err != nil {
		return w.fail("history", err)
	}
	lost, err := ops.NewSession(nil).With(w.image).LostChanges(w.ctx)
	if err != nil {
		return w.fail("history", err)
	}
	detail, problem := "kept in memory", ops.HistoryProblem(host)
	if host != nil && problem == "" {
		detail = "kept in " + host.Folder + " on the image's host"
	}
	return w.pass("history", detail, strings.TrimSpace(problem+"\n"+lost))
}

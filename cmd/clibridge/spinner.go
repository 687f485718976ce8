package main

import (
	"fmt"
	"io"
	"sync"
	"time"

	"clibridge/bridge"
	"clibridge/internal/text"
)

const (
	spinnerDelay = time.Second
	spinnerStep  = 200 * time.Millisecond
)

// spinner is the line that shows a long wait on a terminal. The console's lock guards it.
type spinner struct {
	activity string
	drawn    bool
	// paused is true while the user is being asked something.
	paused bool
}

// waitFor shows progress until the function that it gives is called.
func (c *console) waitFor(what string) (done func()) {
	if !understandsEscapes(c.stderr) {
		return func() {}
	}
	c.setActivity("waiting for " + what)
	stop := make(chan struct{})
	var spinning sync.WaitGroup
	spinning.Go(func() {
		started := time.Now()
		for next, step := time.After(spinnerDelay), 0; ; next, step = time.After(spinnerStep), step+1 {
			select {
			case <-stop:
				return
			case <-next:
				c.drawSpinner(`|/-\`[step%4], time.Since(started))
			}
		}
	})
	return func() {
		close(stop)
		spinning.Wait()
		c.pauseSpinner(false)
	}
}

func (c *console) setActivity(activity string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.spinner.activity = activity
}

func (c *console) showTests(step bridge.Progress) {
	c.setActivity(fmt.Sprintf("%d/%d %s", step.Done, step.Total, step.Test))
}

func (c *console) drawSpinner(frame byte, waited time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.spinner.paused {
		_, _ = fmt.Fprintf(c.stderr, "\r\x1b[K%c %s (%.0fs)", frame, text.OneLine(text.Inert(c.spinner.activity), 60), waited.Seconds())
		c.spinner.drawn = true
	}
}

func (c *console) pauseSpinner(paused bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.eraseSpinner()
	c.spinner.paused = paused
}

func (c *console) eraseSpinner() {
	if c.spinner.drawn {
		_, _ = io.WriteString(c.stderr, "\r\x1b[K")
		c.spinner.drawn = false
	}
}

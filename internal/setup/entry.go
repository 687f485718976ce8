package setup

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

// entry is an MCP server that is registered under our name.
type entry struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
	// text is the whole entry, which may have keys in its environment.
	scope, text string
}

var chosenFlag = regexp.MustCompile(` (--read-only\S*|(-i|--image|--timeout)[ =]\S+)`)

// chosenFlags are what the user has added to an entry of clibridge. Without them the agent could write, or would
// reach another image.
func (e entry) chosenFlags() []string {
	if !strings.HasPrefix(filepath.Base(e.Command), "clibridge") {
		return nil
	}
	return strings.Fields(strings.Join(chosenFlag.FindAllString(" "+strings.Join(e.Args, " "), -1), ""))
}

var errDeclined = errors.New("the entry is to stay")

// mayReplace asks, and then saves the entry, as its environment may be the only record of an image.
func (r *run) mayReplace(old entry) error {
	if !r.confirm(r.Replace, fmt.Sprintf("Claude Code has a server %q already, in %s scope. Replace it?", r.ServerName, old.scope), true) {
		return errDeclined
	}
	saved, err := keepCopy(filepath.Join(filepath.Dir(r.path), "claude-entry"), old.text)
	if err == nil {
		r.Say("Kept a copy of the old entry as " + saved + ".")
	}
	return err
}

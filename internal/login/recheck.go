package login

import (
	"context"
	"fmt"
	"os"
	"slices"

	"golang.org/x/crypto/ssh"
)

// Conn is a login that has worked.
type Conn struct {
	ssh.Conn

	hop     *Hop
	hostKey ssh.PublicKey
	listed  bool // The known keys vouched for hostKey; it was not just accepted for this once.
}

// CheckHostKey gives an [*Error] if the known keys, as they are now, no longer vouch for the host.
func (c *Conn) CheckHostKey(ctx context.Context) error {
	known, err := c.hop.loadKnownKeys(ctx)
	if err != nil {
		return err
	}
	reason, err := c.hop.checkKnown(ctx, known, c.hostKey)
	if reason == "" && err == nil && c.listed {
		return c.hop.unknownKeyError(plainKey(c.hostKey), "is no longer known")
	}
	return err
}

// KnownKeysStamp changes with any file that has a say in the host keys of the hops up to this one. complete is false if
// a KnownHostsCommand has a say too.
func (h *Hop) KnownKeysStamp() (stamp string, complete bool) {
	complete = true
	for _, each := range h.Path() {
		complete = complete && len(each.KnownHostsCommand) == 0
		for _, path := range slices.Concat(each.UserKnownHosts, each.GlobalKnownHosts, each.RevokedHostKeys) {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				stamp += fmt.Sprintln(path, info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	return stamp, complete
}

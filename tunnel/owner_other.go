//go:build unix && !linux

package tunnel

import (
	"net/netip"
	"runtime"
)

func checkOwner(client, server netip.AddrPort) error {
	if runtime.GOOS == "darwin" {
		return askLsof("/usr/sbin/lsof", client, server) // It is part of macOS, but not on every PATH.
	}
	return askLsof("lsof", client, server)
}

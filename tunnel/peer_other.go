//go:build !linux

package tunnel

import (
	"errors"
	"net/netip"
)

const canIdentifyPeers = false

func socketOwner(_, _ netip.AddrPort) (int, error) { return 0, errors.ErrUnsupported }

//go:build unix

package login

import (
	"context"
	"net"
)

const defaultAgentSocket = ""

func dialAgent(ctx context.Context, socket string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", socket)
}

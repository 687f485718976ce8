package tunnel

import (
	"context"
	"net"

	"clibridge/internal/accept"
	"clibridge/internal/splice"
)

// maxForwards bounds the connections that Forward serves at once. Further clients wait in the listener's queue.
const maxForwards = 1024

// Forward joins each client of listener to a connection from dial, and copies bytes both ways; the end of one
// direction leaves the other open. When ctx ends, it closes the listener and every connection, and returns nil.
// The context that dial gets ends with its client.
func Forward(ctx context.Context, listener net.Listener, dial func(context.Context) (net.Conn, error)) error {
	return accept.Each(ctx, listener, maxForwards, func(ctx context.Context, client net.Conn) {
		defer client.Close()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		if far, err := dial(ctx); err == nil {
			splice.Join(ctx, client, far)
		}
	}, func(error) {})
}

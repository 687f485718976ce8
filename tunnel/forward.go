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
// direction leaves the other open. onError, which may be nil and may be called concurrently, hears why a client could
// not be served or lost its link.
//
// When ctx ends, Forward closes the listener and every connection, and returns nil. It returns an error only when
// someone else closes the listener.
func Forward(ctx context.Context, listener net.Listener, dial func(context.Context) (net.Conn, error), onError func(error)) error {
	report := func(err error) {
		if err != nil && onError != nil && ctx.Err() == nil {
			onError(err)
		}
	}
	return accept.Each(ctx, listener, maxForwards, func(ctx context.Context, client net.Conn) { report(serveClient(ctx, client, dial)) }, report)
}

func serveClient(ctx context.Context, client net.Conn, dial func(context.Context) (net.Conn, error)) error {
	defer client.Close()
	far, err := dial(ctx)
	if err != nil {
		return err
	}
	if err := splice.Join(ctx, client, far); stageOf(err) != "" { // Any other error means that the client has left.
		return err
	}
	return nil
}

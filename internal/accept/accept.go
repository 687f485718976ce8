// Package accept is the loop behind every listener of the connector.
package accept

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"
)

// Each serves up to limit clients at once; the next wait in the listener's queue. A failure to accept, such as for
// want of descriptors, passes: it is reported, and the loop goes on.
//
// When the context ends, Each closes the listener, waits for the handlers, whose context has ended too, and returns
// nil. It returns an error only when somebody else closes the listener.
func Each(ctx context.Context, listener net.Listener, limit int, handle func(context.Context, net.Conn), report func(error)) error {
	var clients sync.WaitGroup
	defer clients.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	clients.Go(func() {
		<-ctx.Done()
		_ = listener.Close()
	})
	for room := make(chan struct{}, limit); ; {
		room <- struct{}{}
		client, err := listener.Accept()
		switch {
		case err == nil:
			clients.Go(func() {
				handle(ctx, client)
				<-room
			})
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, net.ErrClosed):
			return err
		default:
			<-room
			report(err)
			time.Sleep(250 * time.Millisecond)
		}
	}
}

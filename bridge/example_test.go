package bridge_test

import (
	"context"
	"fmt"
	"net"

	"clibridge/bridge"
)

// A read-only client refuses to evaluate before it even connects.
func Example() {
	client := bridge.New(bridge.Config{
		Dial: func(ctx context.Context) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", "127.0.0.1:9999")
		},
		ReadOnly: true,
	})
	defer client.Close()

	_, err := client.Eval(context.Background(), "Ledger reset", bridge.Job{})
	fmt.Println(bridge.CodeOf(err))
	// Output: READ_ONLY
}

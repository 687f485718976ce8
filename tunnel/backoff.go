package tunnel

import (
	"context"
	"math/rand/v2"
	"time"
)

// backoff doubles from shortest to longest.
type backoff struct{ shortest, longest time.Duration }

var (
	redialBackoff      = backoff{50 * time.Millisecond, time.Second} // a caller is waiting
	busyBackoff        = backoff{50 * time.Millisecond, 400 * time.Millisecond}
	refusedBackoff     = backoff{5 * time.Second, time.Minute}
	keepBackoff        = backoff{100 * time.Millisecond, 10 * time.Second}
	keepRefusedBackoff = backoff{time.Minute, 10 * time.Minute}
)

// after is the pause after that many failures in a row, less up to half, so that clients do not return together.
func (b backoff) after(failures int) time.Duration {
	length := min(b.shortest<<min(failures-1, 16), b.longest)
	return length - rand.N(length/2)
}

// sleep reports whether it slept to the end.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}

package bridge

import (
	"context"

	"clibridge/internal/wire"
)

// FaultKind says what became of a [Fault].
type FaultKind string

// The kinds of fault.
const (
	// FaultFailed ended a request, or a part of one.
	FaultFailed FaultKind = "failed"
	// FaultHandled was caught by the bridge, which went on without something.
	FaultHandled FaultKind = "handled"
	// FaultWaiting is no error, but the place where a process of the bridge is.
	FaultWaiting FaultKind = "waiting"
)

// Fault is something that went wrong inside the image. Unlike a [Failure] it has the bridge's own frames, and no values.
type Fault struct {
	Kind      FaultKind `json:"kind"`
	Exception string    `json:"exception"`
	Message   string    `json:"message,omitempty"`
	// Frames are names of methods, the innermost first.
	Frames []string `json:"frames"`
}

// FaultQuery asks [Client.Faults] for more than the log.
type FaultQuery struct {
	// Capabilities gives, in place of the log, what goes wrong when the image tries its optional parts.
	Capabilities bool `json:"capabilities,omitempty"`
	// Waiting adds the place of each process of the bridge.
	Waiting bool `json:"waiting,omitempty"`
}

// Faults gives the faults since the last call, and has the image note them for the next five minutes.
func (c *Client) Faults(ctx context.Context, query FaultQuery) ([]Fault, error) {
	return dataOf[[]Fault](c.read(ctx, wire.Call("FAULTS", query)))
}

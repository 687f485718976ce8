package bridge

import (
	"context"
	"fmt"
	"time"

	"clibridge/internal/wire"
)

// maxProfileTime is the longest that the application can be sampled in one request.
const maxProfileTime = 5 * time.Minute

// Profile is a tree of the methods in which samples were taken.
type Profile struct {
	Milliseconds int `json:"milliseconds"`
	// Samples includes Idle, those for which no process of the application wanted the processor.
	Samples int           `json:"samples"`
	Idle    int           `json:"idle"`
	Nodes   []ProfileNode `json:"nodes"`
	// Value is that of a profiled expression.
	Value *Evaluation `json:"value,omitempty"`
}

// ProfileNode is a process, or a method as one path of calls reaches it.
type ProfileNode struct {
	Label string `json:"label"`
	// Parent is the position of an earlier node, counted from 1. It is 0 for a process.
	Parent int `json:"parent"`
	// Samples are those that ended here, without those of the nodes below.
	Samples int `json:"samples"`
}

// ProfileApplication samples whichever process of the application has the processor. It is a read.
func (c *Client) ProfileApplication(ctx context.Context, duration time.Duration) (Profile, error) {
	if duration < time.Millisecond || duration > maxProfileTime {
		return Profile{}, badRequest(fmt.Sprintf("the time to sample must be above zero and at most %.0f seconds", maxProfileTime.Seconds()))
	}
	deadline := duration + c.wire.Timeout
	r := wire.Call("PROFILE", struct {
		Milliseconds int64 `json:"milliseconds"`
		TimeoutMs    int64 `json:"timeoutMs"`
	}{duration.Milliseconds(), deadline.Milliseconds()})
	r.RunFor = deadline
	return dataOf[Profile](c.send(ctx, r, wire.Read))
}

// ProfileExpression evaluates an expression, and samples it. If it fails or is stopped, [Error.Profile] has the samples.
func (c *Client) ProfileExpression(ctx context.Context, expression string, job Job) (Profile, error) {
	r := wire.Call("PROFILEEVAL", evalArguments{Expression: expression})
	return dataOf[Profile](c.run(ctx, r, expression, job, checkCode("expression", expression)))
}

// InstanceCount is the number of live instances of one class, without those of its subclasses.
type InstanceCount struct {
	Class string `json:"class"`
	Count int    `json:"count"`
}

// Instances tells of a class's live instances.
type Instances struct {
	InstanceCount
	// Subclasses is empty when there are too many to count; SubclassCount says how many there are.
	Subclasses    []InstanceCount `json:"subclasses"`
	SubclassCount int             `json:"subclassCount"`
	Holders       []Holder        `json:"holders,omitzero"`
}

// Holder is a path of variables from a global or a process, with the number of instances whose shortest path it is.
type Holder struct {
	Path  string `json:"path"`
	Count int    `json:"count"`
}

// CountInstances collects garbage, and counts. It is a read.
func (c *Client) CountInstances(ctx context.Context, class string) (Instances, error) {
	return readClass[Instances](ctx, c, "INSTANCES", classArguments{Class: class})
}

// FindHolders also finds what keeps the instances alive. It walks the application's objects, so it is no read.
func (c *Client) FindHolders(ctx context.Context, class string, job Job) (Instances, error) {
	return dataOf[Instances](c.run(ctx, wire.Call("HOLDERS", classArguments{Class: class}), class, job, checkClass(class)))
}

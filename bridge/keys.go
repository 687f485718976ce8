package bridge

import (
	"context"

	"clibridge/internal/wire"
)

// KeyStatus says where an image has its key from.
type KeyStatus struct {
	// Required is false of a bridge that admits everybody.
	Required bool `json:"required"`
	// Origin is "file", "environment", "given" (kept in the image) or "none".
	Origin string `json:"origin"`
	// File is the key file to which a new key would be written. It is empty if the image has none of its own.
	File string `json:"file"`
}

// KeyStep is a step in replacing an image's key. Each can be repeated.
type KeyStep string

// The steps, in their order.
const (
	// AddKey has the image accept the new key beside the old, until it is saved or restarted.
	AddKey KeyStep = "add"
	// StoreKey writes the new key to the image's key file.
	StoreKey KeyStep = "store"
	// FinishKey has the image accept no full key but the new one.
	FinishKey KeyStep = "finish"
)

// KeyStatus asks where the image has its key from.
func (c *Client) KeyStatus(ctx context.Context) (KeyStatus, error) {
	return dataOf[KeyStatus](c.read(ctx, wire.Call("KEYS", noArguments{})))
}

// SetKey takes one step in replacing the image's key. The recorder gets the step, and not the key.
func (c *Client) SetKey(ctx context.Context, step KeyStep, key string) (KeyStatus, error) {
	r := wire.Call("SETKEY", struct {
		Step KeyStep `json:"step"`
		Key  string  `json:"key"`
	}{step, key})
	return dataOf[KeyStatus](c.run(ctx, r, string(step), Job{}, nil))
}

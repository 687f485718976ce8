package bridge

import (
	"context"
	"crypto/rand"
	"encoding/hex"

	"clibridge/internal/wire"
)

// KeyStatus says where an image has its key from.
type KeyStatus struct {
	// Required is false of a bridge that admits everybody.
	Required bool `json:"required"`
	// Origin is "rotated" (in the state folder), "file" (the account's), "environment", "given" (kept in the image) or "none".
	Origin string `json:"origin"`
	// File is the key file to which a new key would be written. It is empty if the image has none of its own.
	File string `json:"file"`
	// Replacing is true while the image accepts a new key beside the old one.
	Replacing bool `json:"replacing"`
	// NeedsSave is true if the server has replaced one with no state folder, and the image has not been saved since.
	NeedsSave bool `json:"needsSave"`
	// Person is the name of the personal key that has asked, if it is one.
	Person string `json:"person"`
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
	// WithdrawKey, in place of StoreKey, has the image drop the new key.
	WithdrawKey KeyStep = "withdraw"
)

// NewKey makes a key of 128 random bits, in the form that is hidden wherever it turns up.
func NewKey() string {
	secret := make([]byte, 16)
	_, _ = rand.Read(secret) // It never fails.
	return "vw_" + hex.EncodeToString(secret)
}

// RememberServerIn has the client share, through a file, that its server takes tokens and so gets no key. Without this,
// only the client itself remembers. Call it before the first request.
func (c *Client) RememberServerIn(file string) { c.wire.Key.Server.File = file }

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

package wire

import (
	"context"
	"errors"
	"sync/atomic"

	"clibridge/internal/lazy"
)

var validKey = lazy.Compile(`^[!-~]*$`)

// Key reads the API key once for all requests, and keeps it out of text.
type Key struct {
	// Server says whether the key itself may be sent.
	Server KnownServer

	read    func(context.Context) (string, error)
	reading chan struct{}
	current atomic.Pointer[string]
}

// NewKey takes the key's source. Nil means that there is no key.
func NewKey(read func(context.Context) (string, error)) *Key {
	return &Key{read: read, reading: make(chan struct{}, 1)}
}

// Known reports whether the key has been read, or there is none.
func (k *Key) Known() bool { return k.read == nil || k.current.Load() != nil }

func (k *Key) get(ctx context.Context, rejected string) (string, error) {
	if k.read == nil {
		return "", nil
	}
	select {
	case k.reading <- struct{}{}:
		defer func() { <-k.reading }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	if key := k.current.Load(); key != nil && *key != rejected {
		return *key, nil
	}
	key, err := k.read(ctx)
	if err != nil {
		return "", err
	}
	if !validKey().MatchString(key) {
		return "", errors.New("the API key has a space, a line break or a character that is not ASCII")
	}
	k.current.Store(&key)
	return key, nil
}

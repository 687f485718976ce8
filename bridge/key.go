package bridge

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
)

const (
	// hiddenKey stands for the key in everything that comes out of an image. Code that is written back gets the key again.
	hiddenKey = "[clibridge:hidden-key]"
	// A shorter key would be found in ordinary words.
	minHiddenKey = 8
)

var (
	validKey = regexp.MustCompile(`^[!-~]*$`)
	// These find keys that this client does not hold: generated ones, and those being set.
	generatedKey = regexp.MustCompile(`vw_[0-9a-fA-F]{32}`)
	keyBeingSet  = regexp.MustCompile(`((?:apiKey|readOnlyKey):\s*')(?:[^']|'')+`)
	// showsObjects are the commands whose replies have no code that could be written back.
	showsObjects = []string{"EVAL", "EVAL64", "INSPECT", "TESTS", "ERRORS", "GLOBALS", "PROCESSES"}
)

// keyCache reads the key once for all requests.
type keyCache struct {
	read    func(context.Context) (string, error)
	reading chan struct{}
	current *atomic.Pointer[string]
}

func newKeyCache(read func(context.Context) (string, error)) keyCache {
	return keyCache{read: read, reading: make(chan struct{}, 1), current: new(atomic.Pointer[string])}
}

// get gives the key, and reads it anew if it is still the rejected one.
func (k keyCache) get(ctx context.Context, rejected string) (string, error) {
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
	if !validKey.MatchString(key) {
		return "", errors.New("the API key has a space, a line break or a character that is not ASCII")
	}
	k.current.Store(&key)
	return key, nil
}

// LoadKey reads the key now, if that has not been done. Requests do so by themselves.
func (c *Client) LoadKey(ctx context.Context) error {
	_, err := c.readKey(ctx, "")
	return err
}

func (c *Client) readKey(ctx context.Context, rejected string) (string, error) {
	ctx, cancel := withTimeout(ctx, c.config.Timeout)
	defer cancel()
	key, err := c.key.get(ctx, rejected)
	if err != nil {
		return "", unreachable(err)
	}
	return key, nil
}

func (k keyCache) known() bool { return k.read == nil || k.current.Load() != nil }

func (k keyCache) secret() (string, bool) {
	key := k.current.Load()
	if key == nil || len(*key) < minHiddenKey {
		return "", false
	}
	return *key, true
}

// hide takes the key out of text. Reveal undoes it.
func (k keyCache) hide(text string) string {
	if key, ok := k.secret(); ok {
		return strings.ReplaceAll(text, key, hiddenKey)
	}
	return text
}

func (k keyCache) hideInReply(command string, text []byte) []byte {
	if slices.Contains(showsObjects, command) {
		text = generatedKey.ReplaceAll(text, []byte(hiddenKey))
	}
	key, ok := k.secret()
	if !ok {
		return text
	}
	quoted := encodeJSON(&key)
	if escaped := []byte(quoted[1 : len(quoted)-1]); bytes.Contains(text, escaped) {
		return bytes.ReplaceAll(text, escaped, []byte(hiddenKey))
	}
	return text
}

func (k keyCache) reveal(text string) string {
	if key, ok := k.secret(); ok {
		return strings.ReplaceAll(text, hiddenKey, key)
	}
	return text
}

// hideAll takes out whatever looks like a key as well, for text that never goes back to the image.
func (k keyCache) hideAll(text string) string {
	return keyBeingSet.ReplaceAllString(generatedKey.ReplaceAllString(k.hide(text), hiddenKey), "${1}"+hiddenKey)
}

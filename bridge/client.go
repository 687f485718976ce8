// Package bridge speaks the line protocol of a CliBridge server inside a Smalltalk image.
//
// A [Client] works with this project's server and with the original CLI Bridge server, whose faults it shields its
// callers from. It follows two rules: a request that may change the image is sent at most once, and every wait and
// every buffer has a limit.
package bridge

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// MaxRequest is the size in bytes of the longest request line.
	MaxRequest = 4 << 20
	// MaxReply is the size in bytes of the longest reply line.
	MaxReply = 16 << 20

	defaultTimeout = 30 * time.Second
)

// Config says how a [Client] reaches its image and what it may do there.
type Config struct {
	// Dial opens a connection to the bridge port.
	Dial func(context.Context) (net.Conn, error)
	// Key gives the API key. It is called on first use, and once more after the image rejects the key.
	// Nil means that there is no key.
	Key func(context.Context) (string, error)
	// ReadOnly refuses every request that is not known to be a read.
	ReadOnly bool
	// Timeout bounds each request, and is the default deadline of evaluations. Zero means 30 seconds.
	Timeout time.Duration
	// Recorder is told of every request that is not a read, before it is sent. It may be nil.
	Recorder Recorder
	// OpenAhead keeps a few connections ready for the original server, which closes after each reply.
	OpenAhead bool
	// Logger gets a debug line for each request, without its arguments. It may be nil.
	Logger *slog.Logger
}

// Client sends requests to one image. It connects on first use and is safe for concurrent use.
type Client struct {
	config Config
	key    keyCache
	idle   *idleConns
	// server is who answered last, or nil when that has to be found out.
	server *atomic.Pointer[Server]
}

// New returns a client. It does no I/O.
func New(config Config) *Client {
	config.Timeout = cmp.Or(config.Timeout, defaultTimeout)
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	return &Client{config: config, key: newKeyCache(config.Key), idle: newIdleConns(), server: new(atomic.Pointer[Server])}
}

// WithRecorder returns a client that tells another recorder, and shares all else with this one.
func (c *Client) WithRecorder(recorder Recorder) *Client {
	other := *c
	other.config.Recorder = recorder
	return &other
}

// Close closes the idle connections. Requests under way finish, and then close theirs.
func (c *Client) Close() error {
	c.idle.close()
	return nil
}

// Server describes the server inside the image.
type Server struct {
	// Original is true of the original CLI Bridge server, which tells nothing else about itself.
	Original bool   `json:"original"`
	Protocol int    `json:"protocol"`
	Dialect  string `json:"dialect"`
	Version  string `json:"version"`
	// Image identifies the image across snapshots and restarts.
	Image string `json:"image"`
	// ReadOnly is true when the key in use is the image's read-only key.
	ReadOnly     bool     `json:"readOnly"`
	IdleSeconds  int      `json:"idleSeconds"`
	Capabilities []string `json:"capabilities"`

	// lineEnd tells when the original, which ends lines in CR, has been replaced.
	lineEnd byte
}

// Can reports whether the image has an optional capability, such as "tests".
func (s Server) Can(capability string) bool {
	return slices.Contains(s.Capabilities, capability)
}

// Ping checks that the image answers and accepts the key, and describes its server.
func (c *Client) Ping(ctx context.Context) (Server, error) {
	ping := func(send func() (*reply, error)) func() (Server, error) {
		return func() (Server, error) {
			answer, err := send()
			if _, err := dataOf[string](answer, err); err != nil {
				return Server{}, err
			}
			return *answer.server, nil
		}
	}
	return either(
		ping(func() (*reply, error) { return c.call(ctx, "PING", arguments{}) }),
		ping(func() (*reply, error) { return original{c}.send(ctx, "PING") }),
	)
}

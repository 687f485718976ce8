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
	"maps"
	"net"
	"slices"
	"time"

	"clibridge/internal/code"
	"clibridge/internal/wire"
)

const (
	// MaxRequest is the size in bytes of the longest request line.
	MaxRequest = wire.MaxRequest
	// MaxReply is the size in bytes of the longest reply line.
	MaxReply = wire.MaxReply

	defaultTimeout = 30 * time.Second
)

// Config says how a [Client] reaches its image and what it may do there.
type Config struct {
	// Dial opens a connection to the bridge port.
	Dial func(context.Context) (net.Conn, error)
	// Key gives the API key. It is called on first use, and again after the image rejects the key.
	// Nil means that there is no key.
	Key func(context.Context) (string, error)
	// ReadOnly refuses every request that is not known to be a read.
	ReadOnly bool
	// ReadData lets [Client.Objects] and the debugger's frames through in spite of ReadOnly, and without Approve.
	ReadData bool
	// Timeout bounds each request, and is the default deadline of evaluations. Zero means 30 seconds.
	Timeout time.Duration
	// Recorder is told of every request that is not a read, before it is sent. It may be nil.
	Recorder Recorder
	// Approve, if set, sees every request that is not a read, when it has been checked and planned. Unless it returns
	// an error, exactly that request is then recorded with the answer as its [code.Entry.Approval], and sent.
	Approve func(context.Context, code.Entry) (answer string, err error)
	// OpenAhead keeps a few connections ready for the original server, which closes after each reply.
	OpenAhead bool
	// Logger gets a debug line for each request, without its arguments. It may be nil.
	Logger *slog.Logger
}

// Client sends requests to one image. It connects on first use and is safe for concurrent use.
type Client struct {
	wire     *wire.Client
	peers    *peers
	recorder Recorder
	approve  func(context.Context, code.Entry) (string, error)
	// withAuthors has methods read with their authors.
	withAuthors bool
}

// New returns a client. It does no I/O.
func New(config Config) *Client {
	client := &wire.Client{
		Dial: config.Dial, Key: wire.NewKey(config.Key), ReadOnly: config.ReadOnly, ReadData: config.ReadData,
		Timeout: cmp.Or(config.Timeout, defaultTimeout), Logger: cmp.Or(config.Logger, slog.New(slog.DiscardHandler)),
	}
	return &Client{wire: client, peers: newPeers(client, config.OpenAhead), recorder: config.Recorder, approve: config.Approve}
}

// WithRecorder gives a client that shares this one's connections and key, and tells another recorder.
func (c *Client) WithRecorder(recorder Recorder) *Client {
	other := *c
	other.recorder = recorder
	return &other
}

// WithTimeout gives a client for the same image with another timeout. It has connections of its own, so close it too.
func (c *Client) WithTimeout(timeout time.Duration) *Client {
	other, client := *c, *c.wire
	client.Timeout = timeout
	other.wire, other.peers = &client, newPeers(&client, false)
	return &other
}

// Close closes the idle connections. Requests under way finish, and then close theirs.
func (c *Client) Close() error {
	c.peers.close()
	return nil
}

// KeepsConnections reports that the server which answered last is known to hold idle connections, and to close them when
// it stops. The original server does not. It does no I/O.
func (c *Client) KeepsConnections() bool {
	server := c.peers.server()
	return server != nil && !server.Quirks.ClosesConnections
}

// LoadKey reads the key now, if that has not been done. Requests do so by themselves.
func (c *Client) LoadKey(ctx context.Context) error {
	_, err := c.wire.ReadKey(ctx, "")
	return publicError(err)
}

// Server describes the server inside the image.
type Server struct {
	// Original is for --json. Code goes by Quirks, Commands and Capabilities.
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
	// Build identifies the server's source. It is empty for the first release, and so is Commands.
	Build string `json:"build,omitempty"`
	// Commands are the names of the server's CALLs.
	Commands []string    `json:"-"`
	Quirks   wire.Quirks `json:"-"`
}

func serverOf(hello *wire.Server) Server {
	return Server{
		Original: hello.Quirks.Name != "", Quirks: hello.Quirks, Protocol: hello.Protocol, Dialect: hello.Dialect, Version: hello.Version, Image: hello.Image,
		ReadOnly: hello.ReadOnly, IdleSeconds: hello.IdleSeconds, Capabilities: hello.Capabilities,
		Build: hello.Build, Commands: slices.Sorted(maps.Keys(hello.Commands)),
	}
}

// Can reports whether the image has an optional capability, such as "tests".
func (s Server) Can(capability string) bool {
	return slices.Contains(s.Capabilities, capability)
}

// Ping checks that the image answers and accepts the key, and describes its server.
func (c *Client) Ping(ctx context.Context) (Server, error) {
	reply, err := c.read(ctx, wire.Call("PING", noArguments{}))
	if _, err := dataOf[string](reply, err); err != nil {
		return Server{}, err
	}
	return serverOf(reply.Server), nil
}

// KnownServer describes the server that answered last, and asks only when none has answered yet, or that one may
// have been upgraded since.
func (c *Client) KnownServer(ctx context.Context) (Server, error) {
	if known := c.peers.server(); known != nil && (known.Quirks.ClosesConnections || !known.LacksCommands()) {
		return serverOf(known), nil
	}
	return c.Ping(ctx)
}

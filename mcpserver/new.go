package mcpserver

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"time"

	"clibridge/internal/config"
	"clibridge/internal/images"
)

// Options say which images a [Server] reaches. The zero value uses the user's configuration, as `clibridge mcp` does.
type Options struct {
	// ConfigFile is a config.toml or a servers.json. If it is empty, the usual places are searched.
	ConfigFile string
	// Image replaces the configuration's default image.
	Image string
	// ReadOnly makes every image read-only.
	ReadOnly bool
	// Timeout, if set, replaces each profile's limit for a request.
	Timeout time.Duration
	// Version is what the server tells clients about itself.
	Version string
	// Logger gets warnings and, at the debug level, connections and requests. It may be nil.
	Logger *slog.Logger
}

// Server offers the configured images to MCP clients.
type Server struct {
	options Options
	catalog *images.Catalog
}

// New returns a server. It does no I/O: the configuration is read for each call, and an image is dialled on first use.
func New(options Options) *Server {
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	options.Version = cmp.Or(options.Version, "devel")
	return &Server{options: options, catalog: images.NewCatalog(&config.Loader{Path: options.ConfigFile}, images.Options{
		Image: options.Image, ReadOnly: options.ReadOnly, Timeout: options.Timeout, Logger: options.Logger, LongRunning: true,
	})}
}

// Serve answers one client, a JSON-RPC message to a line, until the input, the output or the context ends.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	return Serve(ctx, s.catalog, s.options.Version, s.options.Logger, in, out)
}

// Close ends the connections to the images, and the SSH logins.
func (s *Server) Close() error {
	return s.catalog.Close()
}

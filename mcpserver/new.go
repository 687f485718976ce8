package mcpserver

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"sync"
	"time"

	"clibridge/internal/config"
	"clibridge/internal/images"
	"clibridge/tunnel"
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
	// SSH says how to log in. Its logger is not used.
	SSH tunnel.Options
	// AsVwcli has VWCLI_HOST and VWCLI_PORT pick the default image, as they do for the vwcli command.
	AsVwcli bool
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
	return &Server{options: options, catalog: images.NewCatalog(&config.Loader{Path: options.ConfigFile, AsVwcli: options.AsVwcli}, images.Options{
		Image: options.Image, ReadOnly: options.ReadOnly, Timeout: options.Timeout, Logger: options.Logger, SSH: options.SSH, LongRunning: true,
	})}
}

// Serve answers one client, a JSON-RPC message to a line, until the input, the output or the context ends. It writes
// nothing but the protocol to out.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	// The first answer does not wait for the configuration to be read.
	var checking sync.WaitGroup
	checking.Go(s.warnOfFaults)
	defer checking.Wait()
	return serve(ctx, s.catalog, s.options.Version, s.options.Logger, in, out)
}

// warnOfFaults logs a broken configuration. Clients do not restart a server, so it stays up, and each call reports the fault.
func (s *Server) warnOfFaults() {
	current, err := s.catalog.Config()
	if err == nil && s.options.Image != "" {
		_, err = current.Profile(s.options.Image)
	}
	if err != nil {
		s.options.Logger.Warn(err.Error())
	}
}

// Close ends the connections to the images, and the SSH logins.
func (s *Server) Close() error {
	return s.catalog.Close()
}

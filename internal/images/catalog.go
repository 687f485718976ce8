// Package images turns the profiles of the configuration into connected clients, and follows edits to it and to ssh_config.
package images

import (
	"cmp"
	"log/slog"
	"path/filepath"
	"reflect"
	"sync"
	"time"

	"clibridge/bridge"
	"clibridge/internal/config"
	"clibridge/internal/journal"
	"clibridge/tunnel"
)

// Options hold for every image of a catalog.
type Options struct {
	// Image replaces the configuration's default.
	Image    string
	ReadOnly bool
	// Unattended is true where nobody can be asked, which makes an image with confirm = true read-only.
	Unattended bool
	// Timeout, if set, is stronger than the profiles' own.
	Timeout time.Duration
	// LongRunning is true of a process that serves many requests.
	LongRunning bool
	Logger      *slog.Logger
	SSH         tunnel.Options
	// OnDial, if set, hears how each connection to a bridge port went.
	OnDial func(image string, err error)
}

// Catalog opens images on first use. Those with a common route share their logins.
type Catalog struct {
	options Options
	pool    *tunnel.Pool
	inUse   routesInUse

	mu     sync.Mutex
	loader *config.Loader
	config *config.Config
	open   map[string]*Image
}

// NewCatalog does no I/O.
func NewCatalog(loader *config.Loader, options Options) *Catalog {
	options.SSH.Logger = options.Logger
	pool := tunnel.NewPool(options.SSH)
	return &Catalog{
		options: options, pool: pool, inUse: routesInUse{pool: pool, routes: map[string]*tunnel.Route{}}, loader: loader, open: map[string]*Image{},
	}
}

// Close ends every connection.
func (c *Catalog) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, image := range c.open {
		// A command is often followed by another. A connection that is opened for that one must end with the server.
		if route := image.route.Load(); route != nil && !c.options.LongRunning && image.Client.KeepsConnections() {
			c.pool.OpenAhead(route, image.firstAddress(image.Profile.Port))
		}
		_ = image.Client.Close()
	}
	return c.pool.Close()
}

// Pool holds the catalog's SSH logins.
func (c *Catalog) Pool() *tunnel.Pool { return c.pool }

// Config gives the configuration as it is now. While it is broken, no image can be reached.
func (c *Catalog) Config() (*config.Config, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.reload()
}

func (c *Catalog) reload() (*config.Config, error) {
	current, err := c.loader.Load()
	if err != nil || current == c.config {
		return current, err
	}
	c.config = current
	for _, warning := range current.Warnings {
		c.options.Logger.Warn(warning)
	}
	for name, image := range c.open {
		if profile, err := current.Profile(name); err != nil || !reflect.DeepEqual(profile, image.Profile) {
			c.forget(image)
		}
	}
	c.inUse.keepOnly(current.Profiles)
	return current, nil
}

// Open gives the image of that name, or the default one. It does not connect.
func (c *Catalog) Open(name string) (*Image, error) {
	image, err := c.openAsConfigured(name)
	if err != nil || !c.options.LongRunning || image.routeIsCurrent() {
		return image, err
	}
	c.mu.Lock()
	if c.open[image.Profile.Name] == image {
		c.forget(image)
	}
	c.mu.Unlock()
	return c.openAsConfigured(name)
}

// forget lets the requests that are under way finish. The next one gets a new client.
func (c *Catalog) forget(image *Image) {
	image.replaced.Store(true)
	_ = image.Client.Close()
	delete(c.open, image.Profile.Name)
}

func (c *Catalog) openAsConfigured(name string) (*Image, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	current, err := c.reload()
	if err != nil {
		return nil, err
	}
	profile, err := current.Profile(cmp.Or(name, c.options.Image))
	if err != nil {
		return nil, err
	}
	if c.open[profile.Name] == nil {
		image := c.OpenProfile(profile)
		image.isOutdated = func() bool {
			current, err := c.Open(profile.Name)
			return err != nil || current != image
		}
		c.open[profile.Name] = image
	}
	return c.open[profile.Name], nil
}

// OpenMatching gives the images whose names match a pattern of [config.Config.Matching]. It does not connect.
func (c *Catalog) OpenMatching(pattern string) ([]*Image, error) {
	current, err := c.Config()
	if err != nil {
		return nil, err
	}
	names, err := current.Matching(pattern)
	if err != nil {
		return nil, err
	}
	return c.OpenAll(names)
}

// OpenAll gives the images of these names. It does not connect.
func (c *Catalog) OpenAll(names []string) (all []*Image, err error) {
	all = make([]*Image, len(names))
	for at, name := range names {
		if all[at], err = c.Open(name); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// OpenProfile gives the image of a profile that need not be in the configuration. The caller closes its client.
func (c *Catalog) OpenProfile(profile config.Profile) *Image {
	image := &Image{
		Profile: profile, Timeout: cmp.Or(c.options.Timeout, profile.Timeout, 30*time.Second), catalog: c,
		ReadOnly: c.readOnly(profile), isOutdated: func() bool { return false },
	}
	image.Journal = journal.New(StateFolder(), profile.Name, image.address, c.options.Logger)
	settings := bridge.Config{
		Dial: image.Dial, ReadOnly: image.ReadOnly, ReadData: profile.ReadData, Timeout: image.Timeout, Recorder: image.Journal,
		OpenAhead: c.options.LongRunning, Logger: c.options.Logger.With("image", profile.Name),
	}
	if profile.HasKey() {
		settings.Key = image.keyReader()
	}
	if profile.Confirm {
		settings.Approve = image.approve
	}
	image.Client = bridge.New(settings)
	image.Journal.Host, image.Journal.Profiles = image.Client, c.profileNames
	image.Client.RememberServerIn(image.KnownServerFile())
	return image
}

// profileNames gives nil if the configuration cannot be read.
func (c *Catalog) profileNames() []string {
	current, err := c.Config()
	if err != nil {
		return nil
	}
	return current.Names()
}

// Follow is [Catalog.Open] for a profile that is not in the configuration. Its result is safe for concurrent use.
func (c *Catalog) Follow(profile config.Profile) func() *Image {
	var mu sync.Mutex
	image := c.OpenProfile(profile)
	return func() *Image {
		mu.Lock()
		defer mu.Unlock()
		if !image.routeIsCurrent() {
			_ = image.Client.Close()
			image = c.OpenProfile(profile)
		}
		return image
	}
}

// StateFolder is where the journals are.
func StateFolder() string {
	return filepath.Join(config.XDGHome("XDG_STATE_HOME", "~/.local/state"), "clibridge")
}

func (c *Catalog) readOnly(profile config.Profile) bool {
	return c.options.ReadOnly || profile.ReadOnly || (profile.Confirm && c.options.Unattended)
}

// Summary describes an image without connecting to it.
type Summary struct {
	Name     string `json:"name"`
	Address  string `json:"address"`
	HasKey   bool   `json:"hasKey"`
	ReadOnly bool   `json:"readOnly"`
	Confirm  bool   `json:"confirm,omitempty"`
	ReadData bool   `json:"readData,omitempty"`
	Default  bool   `json:"default"`
}

// Summaries describes every image, in the configuration's order.
func (c *Catalog) Summaries() ([]Summary, error) {
	current, err := c.Config()
	if err != nil {
		return nil, err
	}
	preferred, _ := current.Profile(c.options.Image) // With no default, none is marked.
	summaries := make([]Summary, len(current.Profiles))
	for i, profile := range current.Profiles {
		summaries[i] = Summary{
			Name: profile.Name, Address: profile.Where(), HasKey: profile.HasKey(), ReadOnly: c.readOnly(profile),
			Confirm: profile.Confirm, ReadData: profile.ReadData, Default: profile.Name == preferred.Name,
		}
	}
	return summaries, nil
}

package login

import (
	"strings"
	"time"

	"clibridge/internal/lazy"
	"clibridge/internal/text"
)

const (
	maxBannerBytes = 4 << 10
	// bannerDelay keeps a legal notice, after which the login goes straight on, from showing at every command.
	bannerDelay = time.Second
	// shortestApproval tells a login that failed while a person had to approve it from a link that broke.
	shortestApproval = 5 * time.Second
)

// banner is what a server says during a login. It may ask for an approval, as Tailscale does with a link.
// Only the goroutine of the handshake uses it.
type banner struct {
	text      string
	arrivedAt time.Time
	showing   *time.Timer
}

func (b *banner) arrived() bool { return b.text != "" }

func (b *banner) awaitedApproval() bool {
	return b.arrived() && time.Since(b.arrivedAt) > shortestApproval
}

func (b *banner) stop() {
	if b.showing != nil {
		b.showing.Stop()
	}
}

var linkPattern = lazy.Compile(`\w+://\S+`)

// excerpt is the banner on one line, with its first link even if that is in the part that is cut.
func (b *banner) excerpt() string {
	excerpt := text.Excerpt(b.text)
	if link := linkPattern().FindString(b.text); !strings.Contains(excerpt, link) {
		return link + " " + excerpt
	}
	return excerpt
}

// noteBanner gives the login the time that a person needs. It shows the message at once if that has a link, and
// otherwise once the login is held up.
func (hs *handshake) noteBanner(message string) {
	b, a := &hs.banner, hs.Attempt
	message = strings.TrimSpace(text.Printable(text.Head(message, maxBannerBytes)))
	if message == "" || len(b.text) > maxBannerBytes {
		return
	}
	b.text, b.arrivedAt = strings.TrimSpace(b.text+"\n"+message), time.Now()
	hs.allow(personTimeout)
	a.waitingFor.Store(new(`the server, which says "` + b.excerpt() + `"`))
	show := func() {
		a.Asked.Store(true)
		a.Person.Warn("ssh " + hs.Hop.Name() + " says:\n" + text.Indent(message, "  "))
	}
	if b.stop(); linkPattern().MatchString(message) {
		show()
	} else {
		b.showing = time.AfterFunc(bannerDelay, show)
	}
}

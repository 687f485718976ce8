package integration

import (
	"strconv"
	"testing"

	"clibridge/internal/testrig"
)

func (u *user) asVwcli(variables ...string) *user {
	if !u.exists("bin/vwcli") {
		u.install("vwcli", binary)
	}
	return u.with(variables...).running(u.path("bin/vwcli"))
}

func TestVwcliGoesWhereItsVariablesSay(t *testing.T) {
	t.Parallel()
	u, image := localBank(t, testrig.GNU)
	u.write(configFile, directProfile("other", closedPort(t)))
	variables := []string{"VWCLI_HOST=127.0.0.1", "VWCLI_PORT=" + strconv.Itoa(image.Port), "VWCLI_API_KEY=" + imageKey}
	u.asVwcli(variables...).run("eval", "|", "a", "|", "a", ":=", "2.", "9", "-a").is("Result: 7\nClass: SmallInteger")
	u.asVwcli(variables...).fails(3, "-i", "other", "ping").has("other: cannot connect")
	u.asVwcli(append(variables, "CLIBRIDGE_CONFIG="+configFile)...).fails(3, "ping").has("other: cannot connect")
	u.with(variables...).fails(3, "ping").has("other: cannot connect")
}

// Listing connects to nothing, so whatever has port 9999 on this machine is left alone.
func TestVwcliWithNoVariablesIsNotTheDefaultProfile(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(configFile, remoteProfile("production", 9999))
	u.asVwcli().run("images").is("production: 127.0.0.1:9999 via ssh bastion -> app (key)\ndefault: localhost:9999 (no key, default)")
}

func TestVwcliTakesTheRouteAndKeyOfAProfile(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write(configFile, "default = 'other'\n"+directProfile("other", closedPort(t))+remoteProfile("bank", s.image.Port))
	s.asVwcli("VWCLI_HOST=app", "VWCLI_PORT="+strconv.Itoa(s.image.Port)).run("ping").has("via ssh bastion -> app (image bank")
}

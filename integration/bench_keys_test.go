package integration

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

func BenchmarkUpgradeOfAFleet(b *testing.B) {
	s := newHops(b)
	var profiles string
	for _, name := range strings.Fields("alone fleet-1 fleet-2 fleet-3 fleet-4 fleet-5 fleet-6") {
		profiles += remoteProfile(name, testrig.StartImage(b, testrig.GNU, testrig.ImageOptions{Release: testrig.LastRelease, Key: imageKey, SUnit: true}).Port)
	}
	s.write(configFile, profiles)
	slowDown(b, s.link)
	upgrade := func(pattern string) func() {
		return func() {
			if said, err := s.command(b.Context(), "upgrade", "--yes", "--each", pattern).CombinedOutput(); err != nil {
				b.Fatalf("%v\n%s", err, said)
			}
		}
	}
	one, six := timed(upgrade("alone")), timed(upgrade("fleet-*"))
	row("upgrade of six images", ratio(six, one), "of one", "at most 3", fmt.Sprintf("%.1f s, one %.1f s", six.Seconds(), one.Seconds()))
}

// The other benchmarks send tokens too. This one adds the look for a rotated key, and a personal key.
func BenchmarkCallsWithARotatedKey(b *testing.B) {
	s := newHops(b)
	home := testrig.NewImageHome(b, testrig.GNU)
	home.Env = []string{"HOME=" + s.app.Home}
	port := home.Run([]string{home.LoadBridge(), home.Report("(CliBridge startWithAuthOn: 0) port printString")}).AwaitPort()
	remote := strings.Replace(remoteProfile("kept", port), `"app",`, `"app", keep_login = "10m",`, 1)
	local := fmt.Sprintf("[images.local]\nport = %d\napi_key_file = %q\n", port, filepath.Join(s.app.Home, ".clibridge", "api-key"))
	s.write(configFile, remote+local)
	s.run("rotate-key", "kept", "--yes")
	s.write("ana.key", s.run("access", "add", "ana", "-i", "kept").text)
	s.write(configFile, remote+local+strings.Replace(remoteProfile("ana", port), `api_key_remote_file = "~/.clibridge/api-key"`, `api_key_file = "~/ana.key"`, 1))
	trip, agent := slowDown(b, s.link), s.startAgent()
	eval := func(image string) func() { return func() { s.run("-i", image, "eval", "3 + 4") } }
	ping := func() { agent.call("ping", `{"image":"ana"}`) }
	for range 3 {
		eval("kept")()
		ping()
	}
	times := inTurn(15, timing(eval("local")), timing(eval("kept")), timing(ping))
	row("A warm call with the token of a personal key", ratio(times[2], trip), "round trips", "at most 1.1", ms(times[2]))
	row("A further CLI call with a rotated remote key", ratio(times[1]-times[0], trip), "round trips", "at most 1.3", ms(times[1])+", local "+ms(times[0]))
}

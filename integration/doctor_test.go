package integration

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"clibridge/internal/testrig"
)

func TestDoctorWalksEveryLink(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	report := s.run("doctor").lacks(imageKey).has("gnu 3.", "api_key_remote_file")
	var steps []string
	for _, row := range regexp.MustCompile(`(?m)^  ok    (.*?) +\d+ ms`).FindAllStringSubmatch(report.text, -1) {
		steps = append(steps, row[1])
	}
	output{t, "the steps", strings.Join(steps, ", ")}.is("config, route, connect, host key, login, connect, host key, login, forwarding, port, key source, server, journal, history")

	s.write(configFile, remoteProfile("down", closedPort(t))+remoteProfile("bank", s.image.Port))
	both, _ := s.exits(3, "doctor", "--json")
	both.has(`[{"image":"down","ok":false`, `{"image":"bank","ok":true`)
}

// Each fault must end the report at its own step, and a tool must describe it in the same words.
func TestDoctorStopsAtTheBrokenLink(t *testing.T) {
	t.Parallel()
	image := startBank(t, testrig.GNU)
	// The port of a server that is stopped could go to another test.
	moveApp := func(s *site) {
		s.write(".ssh/config", fmt.Sprintf("Host app\n  Port %d\n%s", closedPort(s.t), s.read(".ssh/config").text))
	}
	for name, example := range map[string]struct {
		sshd      []string
		fault     func(*site)
		step, fix string
		code      int
	}{
		"bad ssh_config": {nil, func(s *site) { s.write(".ssh/config", "Port none\n") }, "route", "", 2},
		"hop down":       {nil, moveApp, "connect", "", 3},
		"unknown key":    {nil, func(s *site) { s.write(".ssh/known_hosts", "") }, "host key", "ssh", 3},
		"login refused":  {nil, func(s *site) { writeFile(t, s.app.Home+"/.ssh/authorized_keys", "") }, "login", "", 3},
		"no forwarding":  {[]string{"AllowTcpForwarding no"}, func(*site) {}, "forwarding", "AllowTcpForwarding", 3},
		"no bridge":      {nil, func(s *site) { s.write(configFile, remoteProfile("bank", closedPort(t))) }, "port", "CliBridge startWithAuthOn: ", 3},
		"no key file":    {nil, func(s *site) { check(t, os.RemoveAll(s.app.Home+"/.clibridge")) }, "key source", "", 3},
		"wrong key":      {nil, func(s *site) { s.setRemoteKey("another-key") }, "key", "CliBridge apiKey", 3},
	} {
		t.Run(name, func(t *testing.T) {
			s := newHops(t, example.sshd...)
			s.write(configFile, remoteProfile("bank", image.Port))
			example.fault(s)
			report, _ := s.exits(example.code, "doctor", "bank")
			end := regexp.MustCompile(`(?s)  FAIL  ` + example.step + ` +\d+ ms  (.*?)\n(?:  fix   (.*)\n)?$`).FindStringSubmatch(report.text)
			if end == nil || !strings.Contains(end[2], example.fix) {
				t.Fatalf("the report is:\n%s", report.text)
			}
			s.startAgent().refused("ping", `{}`).has(end[1], end[2])
		})
	}
}

func TestManyImagesShareOneBastionLogin(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	profiles := remoteProfile("down", closedPort(t))
	for number := range 30 {
		profiles += remoteProfile(fmt.Sprint("bank", number), s.image.Port)
	}
	s.write(configFile, profiles)
	list := s.startAgent().call("list_images", `{"check":true}`).has("(key) down: ")
	if up := strings.Count(list.text, " up: gnu"); up != 30 || s.bastion.Logins() != 1 {
		t.Fatalf("%d logins for:\n%s", s.bastion.Logins(), list.text)
	}
}

func TestSSHConfigCommand(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("plain", "Host app\n  HostName App.example.test\n  User deploy\n  ProxyJump gate\n")
	u.write("matched", "Host app\n  Port 2201\nMatch originalhost app\n  User matched\n")
	u.run("ssh-config", "-F", "plain", "app").has("hostname app.example.test\n", "user deploy\n", "port 22\n", "proxyjump gate\n")
	u.run("ssh-config", "-F", "matched", "app").has("user matched\n", "port 2201\n")
	check(t, os.Remove(u.path("bin/ssh")))
	u.fails(2, "ssh-config", "-F", "matched", "app").has("matched", "3")
}

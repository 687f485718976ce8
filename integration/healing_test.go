package integration

import (
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
)

func TestReadsSurviveABrokenLink(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write(".ssh/config", "ServerAliveInterval 1\nServerAliveCountMax 2\n"+s.read(".ssh/config").text)
	a := s.startAgent()
	read := func() {
		a.call("source", `{"class_name":"BankTeller","selector":"float","side":"class"}`).is("float\n\t^90")
	}
	for _, fault := range []func(){func() {}, s.link.Cut, func() { s.link.CutAfter(200) }, s.link.Strand, s.app.Restart, s.bastion.Restart, s.image.Restart} {
		fault()
		read()
	}
}

func TestChangeIsNeverSentTwice(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	a := s.startAgent()
	counter := func() string { return ask(t, s.image.Addr, "AUTH:"+imageKey+" EVAL BankCounter\n").text }
	go func() {
		for t.Context().Err() == nil {
			if reply, _ := converse(s.image.Addr, "AUTH:"+imageKey+" EVAL BankCounter\n"); strings.Contains(reply, `"result":"1"`) {
				s.link.Cut()
				return
			}
		}
	}()
	a.refused("eval_smalltalk", evaluation("BankCounter := BankCounter + 1. (Delay forSeconds: 25) wait")).has("outcome unknown", "not sent again")
	a.call("ping", `{}`)
	output{t, "the counter", counter()}.has(`"result":"1"`)
	a.call("changes", `{"all":true}`).has("[outcome unknown]")
}

func TestRotatedKeyIsReadAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	a := s.startAgent()
	a.eval("CliBridge apiKey: 'rotated-key-9876543210'. 1")
	a.refused("ping", `{}`).has("Invalid API key")
	s.setRemoteKey("rotated-key-9876543210")
	a.eval("BankCounter := BankCounter + 1").is("1 (SmallInteger)")
	s.read(bankJournal).lacks("rotated-key")
}

func TestUnreachableImageDelaysNoOther(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write(configFile, remoteProfile("stuck", s.image.Port, `timeout = "10m"`)+directProfile("near", s.image.Port))
	s.link.Silence()
	a := s.startAgent()
	stuck := make(chan bool, 1)
	go func() {
		_, failed, err := a.try(t.Context(), "ping", `{"image":"stuck"}`)
		stuck <- failed || err != nil
	}()
	eventually(t, "the dial", func() bool { return s.link.Connections() > 0 })
	a.call("ping", `{"image":"near"}`)
	if len(stuck) > 0 {
		t.Fatal("the silent hop answered")
	}
}

func TestNoToolAcceptsAHostKey(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	known := s.bastion.Via(s.link).KnownHostsLine + "\n"
	s.write(".ssh/known_hosts", known)
	a := s.startAgent()
	a.refused("ping", `{}`).has(ssh.FingerprintSHA256(s.app.HostKey))
	a.refused("eval_smalltalk", evaluation("1")).has(ssh.FingerprintSHA256(s.app.HostKey))
	a.call("list_images", `{"check":true}`).has("down: ")
	if s.read(".ssh/known_hosts").text != known || s.app.Logins() != 0 {
		t.Fatalf("%d logins; known_hosts:\n%s", s.app.Logins(), s.read(".ssh/known_hosts").text)
	}
}

func TestProxyCommandProfile(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	profile := strings.Replace(remoteProfile("ec2", s.image.Port), `jump = ["bastion"]`, `proxy_command = "sh aws.sh %h %p"`, 1)
	s.write("aws.sh", `exec ssh -F ~/.ssh/config -W "$1:$2" bastion`)
	s.write(configFile, profile)
	s.run("eval", "3 + 4").has("Result: 7")
	s.write("aws.sh", "echo 'TargetNotConnected' >&2; exit 254")
	s.fails(3, "ping").has("TargetNotConnected")
}

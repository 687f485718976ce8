package tunnel

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sync/errgroup"

	"clibridge/internal/login"
	"clibridge/internal/prompt"
	"clibridge/internal/testrig"
)

func TestKnownHostsFiles(t *testing.T) {
	t.Parallel()
	rsa, ecdsa, authority, stranger := newKey(t, "-t", "rsa", "-b", "2048"), newKey(t, "-t", "ecdsa"), newKey(t, "-t", "rsa", "-b", "2048"), newKey(t)
	certified := newKey(t)
	run(t, "ssh-keygen", "-q", "-s", authority, "-h", "-I", "box", "-n", "127.0.0.1,pinned,*.db?.test", certified+".pub")
	server := testrig.StartSSHD(t, "HostKey "+rsa, "HostKey "+ecdsa, "HostKey "+certified, "HostCertificate "+certified+"-cert.pub")
	name := fmt.Sprintf("[127.0.0.1]:%d", server.Port)
	line := func(hosts, key string) string { return hosts + " " + read(t, key+".pub") }
	file := func(text string) string { return write(t, filepath.Join(t.TempDir(), "known"), text) }
	hashed := file(line(name, ecdsa))
	run(t, "ssh-keygen", "-q", "-H", "-f", hashed)
	revocationList := filepath.Join(t.TempDir(), "krl")
	run(t, "ssh-keygen", "-q", "-k", "-f", revocationList, ecdsa+".pub")

	for title, c := range map[string]struct{ known, setting, refusal string }{
		"only RSA is known":       {known: line(name, rsa)},
		"only ECDSA is known":     {known: line(name, ecdsa)},
		"certified key is pinned": {known: line(name, certified)},
		"hashed":                  {known: read(t, hashed)},
		"list and wildcard":       {known: line("other,[127.0.0.?]:*", rsa)},
		"without the port":        {known: line("127.0.0.1", rsa)},
		"alias in another case":   {known: line("PINNED", rsa), setting: "HostKeyAlias Pinned"},
		"old and new key":         {known: line(name, stranger) + line(name, certified)},
		"as editors save it":      {known: "\uFEFF  " + strings.ReplaceAll(line(name, rsa), "\n", " a long comment here\r\n\r\n")},
		"after bad lines":         {known: "junk\n@\n@what a b c\n|1|x y z\n" + name + " ssh-rsa AAAA\n" + strings.Repeat("*?", 100_000) + "x y z\n" + line(name, rsa)},
		"in the global file":      {setting: "GlobalKnownHostsFile /absent " + file(line(name, rsa))},
		"from a command":          {setting: "KnownHostsCommand /bin/sh " + script(t, `echo "$1" `+read(t, rsa+".pub")) + " %H"},
		"from a quoted command":   {setting: `KnownHostsCommand /bin/sh -c 'echo "$0" ` + strings.TrimSpace(read(t, rsa+".pub")) + `' %H`},
		"early in a long output":  {setting: "KnownHostsCommand /bin/cat " + file(line(name, rsa)+strings.Repeat("x", 2<<20))},
		"authority for all":       {known: line("@cert-authority *", authority)},
		"authority for an alias":  {known: line("@cert-authority pinned", authority), setting: "HostKeyAlias pinned"},
		"wildcard principal":      {known: line("@cert-authority *", authority), setting: "HostKeyAlias app.db1.test"},
		"other authority, pinned": {known: line("@cert-authority *", stranger) + line(name, certified)},
		"not in revocation list":  {known: line(name, rsa), setting: "RevokedHostKeys " + revocationList},
		"localhost is exempt":     {setting: "NoHostAuthenticationForLocalhost yes"},

		"unknown":                 {refusal: "is not known"},
		"localhost with an alias": {known: line("far", stranger), setting: "NoHostAuthenticationForLocalhost yes\nHostKeyAlias far", refusal: "CHANGED"},
		"commented out":           {known: "#" + line(name+",*", rsa), refusal: "is not known"},
		"another port":            {known: line("[127.0.0.1]:1", rsa), refusal: "is not known"},
		"negated":                 {known: line("*,!*127.0.0.1*", rsa), refusal: "is not known"},
		"other authority":         {known: line("@cert-authority *", stranger), refusal: "is not known"},
		"authority for others":    {known: line("@cert-authority *.test", authority), refusal: "is not known"},
		"authority is no pin":     {known: line("@cert-authority *", certified), refusal: "is not known"},
		"wrong principal":         {known: line("@cert-authority *", authority), setting: "HostKeyAlias other\nStrictHostKeyChecking accept-new", refusal: "certificate is not valid"},
		"outside the wildcard":    {known: line("@cert-authority *", authority), setting: "HostKeyAlias app.db12.test", refusal: "certificate is not valid"},
		"changed":                 {known: "\n" + line(name, stranger), refusal: "line 2"},
		"changed, accept-new":     {known: line(name, stranger), setting: "StrictHostKeyChecking accept-new", refusal: "CHANGED"},
		"changed, no":             {known: line(name, stranger), setting: "StrictHostKeyChecking no", refusal: "ssh-keygen -R"},
		"revoked":                 {known: line(name, rsa) + line("@revoked *", rsa), refusal: "revoked"},
		"revoked authority":       {known: line("@cert-authority *", authority) + line("@revoked *", authority), refusal: "revoked"},
		"revoked by file":         {known: line(name, rsa), setting: "RevokedHostKeys " + rsa + ".pub", refusal: "revoked"},
		"revoked by binary list":  {known: line(name, ecdsa), setting: "RevokedHostKeys " + revocationList, refusal: "revoked"},
		"revocation file missing": {known: line(name, rsa), setting: "RevokedHostKeys /absent", refusal: "cannot check"},
	} {
		t.Run(title, func(t *testing.T) {
			before, known := server.Logins(), file(c.known)
			err := try(t, routeTo(t, server, c.setting, "UserKnownHostsFile /absent/first "+known))
			if c.refusal == "" {
				check(t, err)
				return
			}
			wantFailure(t, err, "box", login.StageHostKey, c.refusal)
			wantEqual(t, "logins", server.Logins(), before)
		})
	}
}

func TestUnknownKeyFailsWithACommandThatTrustsIt(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t)
	route := resolve(t, Spec{Host: "box", ConfigFile: configFileOf(t, hostBlock(t, "box", server)),
		KnownHosts: filepath.Join(t.TempDir(), "it's new", "known")})
	pool, echo := newPool(t, Options{}), startEcho(t)
	failure := wantFailure(t, echoThrough(t.Context(), pool, route, echo), "box", login.StageHostKey, ssh.FingerprintSHA256(server.HostKey))
	_, command, _ := strings.Cut(failure, "trusts it: ")
	run(t, "sh", "-c", command)
	check(t, echoThrough(t.Context(), pool, route, echo))
}

func TestStrictHostKeyChecking(t *testing.T) {
	t.Parallel()
	server, echo := testrig.StartSSHD(t), startEcho(t)
	for _, c := range []struct {
		mode            string
		answer, trusted bool
		questions       int32
	}{
		{"yes", true, false, 0}, {"ask", false, false, 1}, {"ask", true, true, 1}, {"ask\nBatchMode yes", true, false, 0},
		{"accept-new", false, true, 0}, {"no\nHashKnownHosts yes", false, true, 0},
	} {
		const earlier = "# no line end"
		known := write(t, filepath.Join(t.TempDir(), "known"), earlier)
		var questions atomic.Int32
		pool := newPool(t, Options{ConfirmHostKey: func(_ context.Context, key prompt.HostKey) (bool, error) {
			questions.Add(1)
			return c.answer && key.Fingerprint == ssh.FingerprintSHA256(server.HostKey), nil
		}})
		settings := []string{"StrictHostKeyChecking " + c.mode, "UserKnownHostsFile " + known}
		if !c.trusted {
			wantFailure(t, echoThrough(t.Context(), pool, routeTo(t, server, settings...), echo), "box", login.StageHostKey)
			wantEqual(t, "known_hosts", read(t, known), earlier)
		} else {
			var logins errgroup.Group
			for i := range 3 { // three logins at once still ask and save once
				route := routeTo(t, server, append(settings, fmt.Sprint("ConnectTimeout ", 30+i))...)
				logins.Go(func() error { return echoThrough(t.Context(), pool, route, echo) })
			}
			check(t, logins.Wait())
			wantEqual(t, "saved keys", strings.Count(read(t, known), "ssh-ed25519"), 1)
			wantEqual(t, "hashed", strings.Contains(read(t, known), "|1|"), strings.Contains(c.mode, "Hash"))
			run(t, "ssh-keygen", "-F", fmt.Sprintf("[127.0.0.1]:%d", server.Port), "-f", known)
		}
		wantEqual(t, "questions under "+c.mode, questions.Load(), c.questions)
	}
	check(t, try(t, routeTo(t, server, "StrictHostKeyChecking no", "UserKnownHostsFile "+os.DevNull)))
}

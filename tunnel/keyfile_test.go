package tunnel

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"clibridge/internal/localfile"
	"clibridge/internal/login"
	"clibridge/internal/testrig"
)

func TestKeyFileIsReadAsSSHKeygenAndEditorsSaveIt(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t)
	keys := []string{newKey(t), newKey(t, "-t", "ecdsa", "-m", "PKCS8"), newKey(t, "-t", "rsa", "-b", "2048", "-m", "PEM")}
	authorize(t, server, keys...)
	for _, key := range keys {
		check(t, os.Remove(key+".pub"))
		check(t, try(t, routeTo(t, server, "IdentityFile "+key)))
		write(t, key, "\uFEFF"+strings.ReplaceAll(read(t, key), "\n", "\r\n"))
		check(t, try(t, routeTo(t, server, "IdentityFile "+key)))
	}
}

func TestUnreadableKeyFileIsPassedOverAndNamedButNotQuoted(t *testing.T) {
	t.Parallel()
	server, junk := testrig.StartSSHD(t), write(t, filepath.Join(t.TempDir(), "key.ppk"), "PuTTY-User-Key-File-3: secret")
	check(t, try(t, routeTo(t, server, "IdentityFile "+junk, "IdentityFile "+server.IdentityFile)))
	failure := wantFailure(t, try(t, routeTo(t, server, "IdentityFile "+junk, "IdentityFile /absent")),
		"box", login.StageLogin, junk+": not a private key", "/absent: no such file")
	wantEqual(t, "quotes the file", strings.Contains(failure, "secret"), false)
}

// withoutConfig gives the test a home that knows the server and has no keys.
func withoutConfig(t *testing.T, server *testrig.SSHD) Spec {
	t.Setenv("HOME", t.TempDir())
	write(t, localfile.ExpandHome("~/.ssh/known_hosts"), server.KnownHostsLine)
	return Spec{Host: server.User + "@" + server.Addr, ConfigFile: "none"}
}

func TestDefaultKeyFileIsTried(t *testing.T) {
	server := testrig.StartSSHD(t)
	spec := withoutConfig(t, server)
	write(t, localfile.ExpandHome("~/.ssh/id_ed25519"), read(t, server.IdentityFile))
	check(t, try(t, resolve(t, spec)))
}

// certify starts a server that trusts only an authority, and has that sign a new key.
func certify(t *testing.T, options ...string) (server *testrig.SSHD, key string) {
	t.Helper()
	authority, key := newKey(t), newKey(t)
	server = testrig.StartSSHD(t, "TrustedUserCAKeys "+authority+".pub")
	run(t, "ssh-keygen", slices.Concat([]string{"-q", "-s", authority, "-I", "me", "-n", server.User}, options, []string{key + ".pub"})...)
	return server, key
}

func TestExpiredCertificateIsNamed(t *testing.T) {
	t.Parallel()
	server, key := certify(t, "-V", "-2d:-1d")
	wantFailure(t, try(t, routeTo(t, server, "IdentityFile "+key)), "box", login.StageLogin, "has expired")
}

func TestCertificateIsFoundWhereverSSHFindsIt(t *testing.T) {
	t.Parallel()
	server, key := certify(t)
	check(t, try(t, routeTo(t, server, "IdentityFile "+key)))
	check(t, try(t, routeTo(t, server, "IdentityFile none", "IdentityAgent "+startAgent(t, key))))
	check(t, os.Rename(key+"-cert.pub", key+".moved"))
	check(t, try(t, routeTo(t, server, "IdentityFile "+key, "CertificateFile "+key+".moved")))
	check(t, try(t, routeTo(t, server, "IdentityFile none", "IdentitiesOnly yes", "CertificateFile "+key+".moved", "IdentityAgent "+startAgent(t, key))))
}

func TestPassphraseIsAskedOnceAndOnlyForAKeyThatTheServerTakes(t *testing.T) {
	server := testrig.StartSSHD(t)
	modern, pem, unwanted := newKey(t, "-N", "open sesame"), newKey(t, "-N", "open sesame", "-t", "ecdsa", "-m", "PEM"), newKey(t, "-N", "other")
	authorize(t, server, modern, pem)
	check(t, os.Remove(pem+".pub"))
	for _, key := range []string{modern, pem} {
		questions := useAskpass(t, "echo open sesame")
		route, pool, echo := routeTo(t, server, "IdentityFile "+unwanted, "IdentityFile "+key), newPool(t, Options{}), startEcho(t)
		check(t, echoThrough(t.Context(), pool, route, echo))
		server.Restart()
		check(t, echoThrough(t.Context(), pool, route, echo))
		wantEqual(t, "questions", read(t, questions), "Enter passphrase for key '"+key+"': \n")
	}
}

func TestKeyThatStaysLockedIsExplained(t *testing.T) {
	server, key := testrig.StartSSHD(t), newKey(t, "-N", "open sesame")
	authorize(t, server, key)
	wantFailure(t, try(t, routeTo(t, server, "IdentityFile "+key)), "box", login.StageLogin, "needs a passphrase", "ssh-add", "SSH_ASKPASS")
	useAskpass(t, "echo wrong")
	wantFailure(t, try(t, routeTo(t, server, "IdentityFile "+key, "BatchMode yes")), "box", login.StageLogin, "BatchMode")
	wantFailure(t, try(t, routeTo(t, server, "IdentityFile "+key)), "box", login.StageLogin, "wrong passphrase")
}

func authorize(t *testing.T, server *testrig.SSHD, keys ...string) {
	t.Helper()
	var lines string
	for _, key := range keys {
		lines += read(t, key+".pub")
	}
	write(t, filepath.Join(server.Home, ".ssh", "authorized_keys"), lines)
}

// x/crypto stops after 64 tries, which this server would allow.
func TestTooManyKeysForTheLibraryIsARefusal(t *testing.T) {
	t.Parallel()
	server, dir := testrig.StartSSHD(t, "MaxAuthTries 100"), t.TempDir()
	var keys []string
	for i := range 70 {
		key := filepath.Join(dir, strconv.Itoa(i))
		testrig.WriteKey(t, key)
		keys = append(keys, "IdentityFile "+key)
	}
	err := try(t, routeTo(t, server, keys...))
	wantFailure(t, err, "box", login.StageLogin, "refused", "before the right key came")
	wantEqual(t, "waits for a person", needsPerson(err), true)
}

func TestRefusedLoginIsNotRepeatedUntilTheKeysChange(t *testing.T) {
	t.Parallel()
	server, socket := testrig.StartSSHD(t), startAgent(t)
	link := testrig.StartLink(t, server.Addr)
	route := routeTo(t, server.Via(link), "IdentityFile "+newKey(t), "IdentityAgent "+socket)
	pool, echo := newPool(t, Options{}), startEcho(t)
	pool.refusedPause = backoff{time.Hour, time.Hour}
	for range 20 {
		wantFailure(t, echoThrough(t.Context(), pool, route, echo), "box", login.StageLogin, "refused")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	pool.Keep(ctx, route)
	wantEqual(t, "connections", link.Connections(), 1)

	addToAgent(t, socket, server.IdentityFile)
	check(t, echoThrough(t.Context(), pool, route, echo))
}

func TestEncryptedKeyIsReadOrElseItsCipherIsNamed(t *testing.T) {
	server := testrig.StartSSHD(t)
	questions := useAskpass(t, "echo open sesame")
	for _, cipher := range []string{"aes256-gcm@openssh.com", "chacha20-poly1305@openssh.com", "aes128-ctr"} {
		key := newKey(t, "-N", "open sesame", "-Z", cipher)
		authorize(t, server, key)
		failure := wantFailure(t, try(t, routeTo(t, server, "IdentityFile "+key)), "box", login.StageLogin, cipher, "load it with ssh-add")
		wantEqual(t, "blames the passphrase", strings.Contains(failure, "wrong passphrase"), false)
		wantEqual(t, "questions", read(t, questions), "")

		socket := startAgent(t)
		run(t, "env", "SSH_AUTH_SOCK="+socket, "SSH_ASKPASS_REQUIRE=force", "ssh-add", key)
		check(t, try(t, routeTo(t, server, "IdentityFile "+key, "IdentitiesOnly yes", "IdentityAgent "+socket)))
		write(t, questions, "")
	}
	for _, format := range [][]string{{"-Z", "aes256-cbc"}, {"-t", "ecdsa", "-m", "PKCS8"}, {"-t", "rsa", "-b", "2048", "-m", "PKCS8"}} {
		key := newKey(t, append(format, "-N", "open sesame")...)
		authorize(t, server, key)
		useAskpass(t, "echo open sesame")
		check(t, try(t, routeTo(t, server, "IdentityFile "+key)))
		useAskpass(t, "echo wrong")
		wantFailure(t, try(t, routeTo(t, server, "IdentityFile "+key, "NumberOfPasswordPrompts 1")), "box", login.StageLogin, "wrong passphrase")
	}
}

// A Match line has ssh print its own default key files, whose names change between versions.
func TestIdentitiesOnlyHoldsWithTheDefaultKeyFiles(t *testing.T) {
	server := testrig.StartSSHD(t)
	spec := withoutConfig(t, server)
	spec.ConfigFile = configFileOf(t, "Match all\nIdentitiesOnly yes\nIdentityAgent "+startAgent(t, server.IdentityFile))
	failure := wantFailure(t, try(t, resolve(t, spec)), spec.Host, login.StageLogin, "for want of a usable key")
	wantEqual(t, "misses a default file", strings.Contains(failure, "no such file"), false)
	write(t, localfile.ExpandHome("~/.ssh/id_ed25519"), read(t, server.IdentityFile))
	check(t, try(t, resolve(t, spec)))
}

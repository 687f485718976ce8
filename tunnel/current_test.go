//go:build currentopenssh

// These tests need a newer OpenSSH than Debian's. `make test-openssh` runs them.

package tunnel

import (
	"testing"

	"clibridge/internal/login"
	"clibridge/internal/testrig"
)

func TestWildcardPrincipalsAreReadAsSSHDoes(t *testing.T) {
	t.Parallel()
	authority, key := newKey(t), newKey(t)
	run(t, "ssh-keygen", "-q", "-s", authority, "-h", "-I", "box", "-n", "*.prod.test,db?", key+".pub")
	server := testrig.StartSSHD(t, "HostKey "+key, "HostCertificate "+key+"-cert.pub")
	server.KnownHostsLine = "@cert-authority * " + read(t, authority+".pub")
	for alias, trusted := range map[string]bool{"app.prod.test": true, "a.b.prod.test": true, "DB1": true, "db12": false, "prod.test": false} {
		wantSameAsSSH(t, trusted, server, "HostKeyAlias "+alias)
	}
}

func TestEachOfSeveralRevokedHostKeysFilesCounts(t *testing.T) {
	t.Parallel()
	key, other := newKey(t, "-t", "ecdsa"), newKey(t)+".pub"
	server := testrig.StartSSHD(t, "HostKey "+key, "HostKeyAlgorithms ecdsa-sha2-nistp256")
	server.KnownHostsLine = "* " + read(t, key+".pub")
	wantSameAsSSH(t, true, server, "RevokedHostKeys "+other+" "+newKey(t)+".pub")
	wantSameAsSSH(t, false, server, "RevokedHostKeys "+other+" "+key+".pub")
	wantSameAsSSH(t, false, server, "RevokedHostKeys "+key+".pub "+other)
}

func TestServerWithOnlyMLKEMIsReached(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t, "KexAlgorithms mlkem768x25519-sha256")
	wantSameAsSSH(t, true, server)
	wantSameAsSSH(t, true, server, "Match all")
}

func TestPenaltyOfARealServerIsExplained(t *testing.T) {
	t.Parallel()
	server := testrig.StartSSHD(t, "PerSourcePenalties authfail:60s min:1s")
	wantFailure(t, try(t, routeTo(t, server, "IdentityFile "+newKey(t))), "box", login.StageLogin, "refused")
	var err error
	eventually(t, "the address is blocked", func() bool { err = try(t, routeTo(t, server)); return err != nil })
	wantFailure(t, err, "box", login.StageConnect, notAllowed, "Wait", "PerSourcePenalties")
}

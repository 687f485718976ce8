package login

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"clibridge/internal/sshconfig"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sys/cpu"
)

// preferredAlgorithms are the sound algorithms, the cheapest first.
func preferredAlgorithms() ssh.Algorithms {
	all := ssh.SupportedAlgorithms()
	cipher := ssh.CipherChaCha20Poly1305
	if cpu.X86.HasAES || cpu.ARM64.HasAES || runtime.GOOS == "darwin" {
		cipher = ssh.CipherAES128GCM
	}
	return ssh.Algorithms{
		Ciphers:      toFront(all.Ciphers, cipher),
		MACs:         all.MACs,
		KeyExchanges: toFront(all.KeyExchanges, ssh.KeyExchangeMLKEM768X25519, ssh.KeyExchangeCurve25519, ssh.KeyExchangeECDHP256),
		HostKeys:     toFront(all.HostKeys, ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoRSASHA512),
	}
}

func toFront(list []string, first ...string) []string {
	return preferring(list, func(name string) bool { return slices.Contains(first, name) }, first...)
}

// preferring moves the wanted names to the front: in the given order, or else in the one they have.
func preferring(list []string, wanted func(string) bool, order ...string) []string {
	rank := func(name string) int {
		if !wanted(name) {
			return len(list)
		}
		return slices.Index(order, name)
	}
	sorted := slices.Clone(list)
	slices.SortStableFunc(sorted, func(a, b string) int { return rank(a) - rank(b) })
	return sorted
}

func (h *Hop) readAlgorithms(s sshconfig.Settings) error {
	h.Algorithms = preferredAlgorithms()
	weak := ssh.InsecureAlgorithms()
	for _, kind := range []struct {
		keyword string
		list    *[]string
		weak    []string
	}{
		{"Ciphers", &h.Algorithms.Ciphers, weak.Ciphers},
		{"MACs", &h.Algorithms.MACs, weak.MACs},
		{"KexAlgorithms", &h.Algorithms.KeyExchanges, weak.KeyExchanges},
		{"HostKeyAlgorithms", &h.Algorithms.HostKeys, weak.HostKeys},
	} {
		setting := s.Get(strings.ToLower(kind.keyword))
		if *kind.list = allowedAlgorithms(setting, *kind.list, kind.weak); len(*kind.list) == 0 {
			return ConfigErrorf("Allow one more in ssh_config.", "%s %s leaves no algorithm that clibridge has", kind.keyword, setting)
		}
	}
	return nil
}

// allowedAlgorithms lets ssh_config decide which algorithms may be used, but not their order: `ssh -G` prints a list
// whether the user wrote one or not, and its first cipher is slow in Go.
func allowedAlgorithms(setting string, sound, weak []string) []string {
	if setting == "" {
		return sound
	}
	patterns := strings.Split(strings.TrimLeft(setting, "+-^"), ",")
	// OpenSSH has two names for this exchange, and x/crypto offers both under the first.
	if slices.Contains(patterns, ssh.KeyExchangeCurve25519+"@libssh.org") && setting[0] != '-' {
		patterns = append(patterns, ssh.KeyExchangeCurve25519)
	}
	return slices.DeleteFunc(slices.Concat(sound, weak), func(name string) bool {
		named, byDefault := sshconfig.MatchesList(patterns, name), slices.Contains(sound, name)
		switch setting[0] {
		case '+', '^':
			return !named && !byDefault
		case '-':
			return named || !byDefault
		}
		return !named
	})
}

// mismatchHint suggests a line of ssh_config only if that can help.
func mismatchHint(mismatch *ssh.AlgorithmNegotiationError) string {
	sound, weak := ssh.SupportedAlgorithms(), ssh.InsecureAlgorithms()
	keyword, known := "Ciphers", slices.Concat(sound.Ciphers, weak.Ciphers)
	switch {
	case mismatch.What == "key exchange":
		keyword, known = "KexAlgorithms", slices.Concat(sound.KeyExchanges, weak.KeyExchanges, []string{ssh.KeyExchangeCurve25519 + "@libssh.org"})
	case mismatch.What == "host key":
		keyword, known = "HostKeyAlgorithms", slices.Concat(sound.HostKeys, weak.HostKeys)
	case strings.HasSuffix(mismatch.What, "MAC"):
		keyword, known = "MACs", slices.Concat(sound.MACs, weak.MACs)
	case !strings.HasSuffix(mismatch.What, "cipher"):
		return "The server insists on compression, which clibridge does not have."
	}
	for _, name := range known {
		if slices.Contains(mismatch.RequestedAlgorithms, name) {
			return fmt.Sprintf("Allow one of the server's algorithms in ssh_config, as in `%s +%s`.", keyword, name)
		}
	}
	return fmt.Sprintf("clibridge has none of the server's algorithms, so no line in ssh_config helps. Add %s to %s in the server's "+
		"sshd_config, or log in with ssh and a ControlMaster, which clibridge then uses.", known[0], keyword)
}

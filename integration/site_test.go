package integration

import (
	_ "embed"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"clibridge/internal/testrig"
)

const imageKey = "integration-key-0123456789"

var (
	//go:embed testdata/bank.st
	bank string
	//go:embed testdata/bank-tests.st
	bankTests string
)

func startBank(t testing.TB, runtime testrig.Runtime) *testrig.Image {
	return testrig.StartImage(t, runtime, testrig.ImageOptions{Key: imageKey, SUnit: true, FileIns: []string{bank, bankTests}})
}

// site is a user, two real SSH hops with a link before the first, and an image that needs a key behind them.
type site struct {
	*user
	bastion, app *testrig.SSHD
	link         *testrig.Link
	image        *testrig.Image
}

func newSite(t testing.TB) *site {
	s := newHops(t)
	s.image = startBank(t, testrig.GNU)
	s.write(configFile, remoteProfile("bank", s.image.Port))
	return s
}

func newHops(t testing.TB, appSettings ...string) *site {
	s := &site{user: newUser(t), bastion: testrig.StartSSHD(t), app: testrig.StartSSHD(t, appSettings...)}
	s.link = testrig.StartLink(t, s.bastion.Addr)
	testrig.WriteSSHConfig(t, s.home, map[string]*testrig.SSHD{"bastion": s.bastion.Via(s.link), "app": s.app})
	s.setRemoteKey(imageKey)
	return s
}

func (s *site) setRemoteKey(key string) {
	writeFile(s.t, filepath.Join(s.app.Home, ".clibridge", "api-key"), key+"\n")
}

func remoteProfile(name string, port int, lines ...string) string {
	return fmt.Sprintf("[images.%s]\nport = %d\napi_key_remote_file = \"~/.clibridge/api-key\"\n%s\nssh = { host = \"app\", jump = [\"bastion\"] }\n",
		name, port, strings.Join(lines, "\n"))
}

func directProfile(name string, port int, lines ...string) string {
	return fmt.Sprintf("[images.%s]\nport = %d\napi_key = %q\n%s\n", name, port, imageKey, strings.Join(lines, "\n"))
}

// localBank is a user with an image that is dialled directly.
func localBank(t testing.TB, runtime testrig.Runtime) (*user, *testrig.Image) {
	u, image := newUser(t), startBank(t, runtime)
	u.write(configFile, directProfile("bank", image.Port))
	return u, image
}

// closedPort refuses connections until a server asks for it by number. An open connection keeps it from other tests.
func closedPort(t testing.TB) int {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	holder := must(net.Dial("tcp", listener.Addr().String()))
	accepted := must(listener.Accept())
	t.Cleanup(func() { _, _ = holder.Close(), accepted.Close() })
	return listener.Addr().(*net.TCPAddr).Port
}

// converse sends text as the original Node client does: it half-closes, and reads to the end.
func converse(address, text string) (string, error) {
	network := "tcp"
	if path, isUnix := strings.CutPrefix(address, "unix:"); isUnix {
		network, address = "unix", path
	}
	socket, err := net.Dial(network, address)
	if err != nil {
		return "", err
	}
	defer socket.Close()
	_ = socket.SetDeadline(time.Now().Add(patience))
	if _, err := io.WriteString(socket, text); err != nil {
		return "", err
	}
	_ = socket.(interface{ CloseWrite() error }).CloseWrite()
	reply, err := io.ReadAll(socket)
	return string(reply), err
}

func ask(t testing.TB, address, text string) output {
	t.Helper()
	reply, err := converse(address, text)
	check(t, err)
	return output{t, fmt.Sprintf("%.80q", text), reply}
}

package tunnel

import (
	"errors"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"clibridge/internal/login"
	"clibridge/internal/testrig"
)

// These tests hold x/crypto to the two habits that wire.stillReading rests on, neither of which it documents.

// garbler damages what arrives once it is on. The connection then fails inside x/crypto, while the socket is sound.
type garbler struct {
	net.Conn
	on atomic.Bool
}

func (g *garbler) Read(buffer []byte) (int, error) {
	n, err := g.Conn.Read(buffer)
	if n > 0 && g.on.Load() {
		buffer[n-1]++
	}
	return n, err
}

// channelOnBareWire opens a channel with nothing else watching the connection, so that only the reader tells its state.
func channelOnBareWire(t *testing.T, target string) (*wire, ssh.Conn, net.Conn) {
	t.Helper()
	server := testrig.StartSSHD(t)
	signer, err := ssh.ParsePrivateKey([]byte(read(t, server.IdentityFile)))
	check(t, err)
	socket, err := net.Dial("tcp", server.Addr)
	check(t, err)
	w := newWire(&garbler{Conn: socket}, newPool(t, Options{}).newLink(&login.Hop{}, nil))
	conn, channels, requests, err := ssh.NewClientConn(w, server.Addr,
		&ssh.ClientConfig{User: server.User, Auth: []ssh.AuthMethod{ssh.PublicKeys(signer)}, HostKeyCallback: ssh.FixedHostKey(server.HostKey)})
	check(t, err)
	channel, err := ssh.NewClient(conn, channels, requests).Dial("tcp", target)
	check(t, err)
	return w, conn, channel
}

func TestLibraryKeepsReadingAfterATrueEndOfStream(t *testing.T) {
	t.Parallel()
	w, _, channel := channelOnBareWire(t, serve(t, func(net.Conn) {}))
	_, err := channel.Read(make([]byte, 1))
	wantEqual(t, "end of the channel", err, io.EOF)
	defer time.AfterFunc(30*time.Second, func() { w.link.end(errors.New("the reader never came back")) }).Stop()
	wantEqual(t, "still reading", w.stillReading(), true)
}

func TestLibraryStopsReadingBeforeItEndsTheChannelsOfAFailedConnection(t *testing.T) {
	t.Parallel()
	w, conn, channel := channelOnBareWire(t, startEcho(t))
	w.stream.(*garbler).on.Store(true)
	_, err := channel.Write([]byte("hello"))
	check(t, err)
	_, err = io.ReadAll(channel)
	check(t, err)
	reads := w.reads.Load()
	wantEqual(t, "a Read is under way", reads%2 == 1, false)
	wantEqual(t, "the socket ended", errors.Is(conn.Wait(), io.EOF), false)
	wantEqual(t, "reads since", w.reads.Load(), reads)
}

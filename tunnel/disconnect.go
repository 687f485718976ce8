package tunnel

import (
	"context"
	"net"
	"reflect"
	"time"
	"unsafe"

	"golang.org/x/crypto/ssh"
)

const (
	// disconnectTimeout bounds the wait for a hop to close, as its link may be silent.
	disconnectTimeout = time.Second
	// headStart replaces that wait behind a jump host whose answers take longer than slowAnswer. The message only has to
	// reach that host before its own does. If it does not, the host still closes the connection to the hop.
	headStart, slowAnswer = 10 * time.Millisecond, 30 * time.Millisecond
)

// disconnect sends SSH_MSG_DISCONNECT (RFC 4253, 11.1), on which the server ends its side. Some relays, such as AWS's
// Session Manager plugin, do not pass the end of their input on, and would leave a session and an sshd behind.
func disconnect(conn ssh.ConnMetadata, w *wire) {
	const byApplication = 11
	message := ssh.Marshal(struct {
		Reason                uint32 `sshtype:"1"`
		Description, Language string
	}{byApplication, "disconnected by user", ""})
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		if transport := transportOf(conn); transport != nil {
			_ = writePacket(transport, message)
		}
	}()
	ctx, cancel := context.WithTimeout(w.link.ctx, disconnectTimeout)
	defer cancel()
	select {
	case <-sent:
	case <-ctx.Done():
	}
	w.disconnectSent.Store(true)
	// The kernel delivers what a socket has taken. A ProxyCommand or a jump host that is ended now may not.
	if _, direct := w.stream.(*net.TCPConn); !direct {
		if relay, ok := w.stream.(interface{ CloseWrite() error }); ok {
			_ = relay.CloseWrite()
		}
		if w.link.previous != nil && w.slowness.Load() > 0 {
			defer time.AfterFunc(headStart, cancel).Stop()
		}
		<-ctx.Done()
	}
}

// transportOf and writePacket reach into x/crypto, whose client has no way to send this message. If its inside changes,
// the build fails, or else TestEveryHopIsToldOfAnOrderlyEnd does.
func transportOf(conn ssh.ConnMetadata) unsafe.Pointer {
	connection := reflect.Indirect(reflect.ValueOf(conn))
	if field := connection.FieldByName("transport"); field.Kind() == reflect.Interface && field.Elem().Type().String() == "*ssh.handshakeTransport" {
		return field.Elem().UnsafePointer()
	}
	return nil
}

//go:linkname writePacket golang.org/x/crypto/ssh.(*handshakeTransport).writePacket
func writePacket(transport unsafe.Pointer, packet []byte) error

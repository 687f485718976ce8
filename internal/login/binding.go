package login

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/ssh"
)

// sessionBinding proves to an agent which host a login is for. A key that was added with `ssh-add -h` signs only after
// that. It is the extension session-bind@openssh.com of OpenSSH's PROTOCOL.agent.
type sessionBinding struct {
	HostKey, SessionID, Signature []byte
	Forwarding                    bool
}

// maxExchangeBytes is more than a server sends before its signature.
const maxExchangeBytes = 1 << 20

// exchangeRecorder keeps what a server sends in the first key exchange, because x/crypto does not give the host's
// signature. That exchange is not encrypted.
type exchangeRecorder struct {
	net.Conn

	ended    atomic.Bool
	mu       sync.Mutex
	received []byte
}

func (r *exchangeRecorder) Read(buffer []byte) (int, error) {
	n, err := r.Conn.Read(buffer)
	if !r.ended.Load() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.received = append(r.received, buffer[:min(n, maxExchangeBytes-len(r.received))]...)
	}
	return n, err
}

// signature ends the recording, and gives the host's signature of the exchange, or nil.
func (r *exchangeRecorder) signature() []byte {
	r.ended.Store(true)
	r.mu.Lock()
	defer r.mu.Unlock()
	rest := r.received
	r.received = nil
	for line := []byte(nil); len(rest) > 0 && !bytes.HasPrefix(line, []byte("SSH-")); {
		line, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	// A packet is a string of the padding's length, the message and the padding (RFC 4253, 6).
	for packets, packet := cryptobyte.String(rest), []byte(nil); ; {
		var length uint32
		if !packets.ReadUint32(&length) || !packets.ReadBytes(&packet, int(length)) || length == 0 || int(packet[0]) >= len(packet) {
			return nil
		}
		// The reply of every method has these fields. A group exchange numbers it 33, and its message 31 has two.
		var reply struct {
			HostKey           []byte `sshtype:"31|33"`
			Public, Signature []byte
		}
		if ssh.Unmarshal(packet[1:len(packet)-int(packet[0])], &reply) == nil {
			return reply.Signature
		}
	}
}

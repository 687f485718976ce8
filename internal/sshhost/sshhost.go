// Package sshhost is a small SSH server with throwaway keys, which lets the demo run through real SSH on any machine.
package sshhost

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"io"
	"math"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"clibridge/internal/accept"
	"clibridge/internal/localfile"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

const connectTimeout = 10 * time.Second

// Host listens on loopback. It accepts one client key, and does nothing but forward to one address.
type Host struct {
	Addr           string // HOST:PORT
	User           string
	IdentityFile   string // the client's private key
	KnownHostsFile string

	target   string
	listener net.Listener
	config   *ssh.ServerConfig
	running  sync.WaitGroup
}

// Start makes new keys, writes the client's files in dir, and serves forwards to target (HOST:PORT) until Close.
func Start(dir, target string) (*Host, error) {
	h := &Host{
		User:           "demo",
		IdentityFile:   filepath.Join(dir, "id_ed25519"),
		KnownHostsFile: filepath.Join(dir, "known_hosts"),
		target:         target,
	}
	hostKey, _, err := newKey()
	if err != nil {
		return nil, err
	}
	clientKey, clientPEM, err := newKey()
	if err != nil {
		return nil, err
	}
	h.config = &ssh.ServerConfig{PublicKeyCallback: func(client ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if client.User() != h.User || !bytes.Equal(key.Marshal(), clientKey.PublicKey().Marshal()) {
			return nil, errors.New("not the demo's user and key")
		}
		return &ssh.Permissions{}, nil
	}}
	h.config.AddHostKey(hostKey)

	if h.listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, err
	}
	h.Addr = h.listener.Addr().String()
	knownHost := knownhosts.Line([]string{h.Addr}, hostKey.PublicKey()) + "\n"
	if err := errors.Join(localfile.Replace(h.IdentityFile, string(clientPEM)), os.WriteFile(h.KnownHostsFile, []byte(knownHost), 0o600)); err != nil {
		h.listener.Close()
		return nil, err
	}
	// Closing the listener ends the loop, and with it the context of every connection.
	h.running.Go(func() { _ = accept.Each(context.Background(), h.listener, math.MaxInt, h.serve, func(error) {}) })
	return h, nil
}

// Close stops listening, and returns when every connection has ended.
func (h *Host) Close() error {
	err := h.listener.Close()
	h.running.Wait()
	return err
}

func newKey() (signer ssh.Signer, privatePEM []byte, err error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, nil, err
	}
	block, err := ssh.MarshalPrivateKey(private, "clibridge demo")
	if err != nil {
		return nil, nil, err
	}
	signer, err = ssh.NewSignerFromKey(private)
	return signer, pem.EncodeToMemory(block), err
}

func (h *Host) serve(ctx context.Context, conn net.Conn) {
	ctx, end := context.WithCancel(ctx)
	defer end()
	context.AfterFunc(ctx, func() { conn.Close() })
	tooSlow := time.AfterFunc(connectTimeout, end)
	_, channels, requests, err := ssh.NewServerConn(conn, h.config)
	tooSlow.Stop()
	if err != nil {
		return
	}
	h.running.Go(func() { ssh.DiscardRequests(requests) })
	for request := range channels {
		h.running.Go(func() { h.forward(ctx, request) })
	}
}

func (h *Host) forward(ctx context.Context, request ssh.NewChannel) {
	var to struct {
		Host   string
		Port   uint32
		Origin []byte `ssh:"rest"`
	}
	if request.ChannelType() != "direct-tcpip" || ssh.Unmarshal(request.ExtraData(), &to) != nil ||
		net.JoinHostPort(to.Host, strconv.Itoa(int(to.Port))) != h.target {
		_ = request.Reject(ssh.Prohibited, "this host only forwards to "+h.target)
		return
	}
	dialer := net.Dialer{Timeout: connectTimeout}
	conn, err := dialer.DialContext(ctx, "tcp", h.target)
	if err != nil {
		_ = request.Reject(ssh.ConnectionFailed, err.Error())
		return
	}
	defer conn.Close()
	channel, requests, err := request.Accept()
	if err != nil {
		return
	}
	defer channel.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	sent := make(chan struct{})
	h.running.Go(func() {
		ssh.DiscardRequests(requests) // until the client closes the channel
		<-sent
		conn.Close()
	})
	h.running.Go(func() {
		defer close(sent)
		_, _ = io.Copy(conn, channel)
		_ = conn.(*net.TCPConn).CloseWrite()
	})
	_, _ = io.Copy(channel, conn)
	_ = channel.CloseWrite()
	<-sent
}

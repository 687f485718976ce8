//go:build !linux

package holder

import "net"

// checkPeer leaves access to the permissions of the folder and the socket.
func checkPeer(*net.UnixConn) error { return nil }

package holder

import (
	"cmp"
	"fmt"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// checkPeer requires the process at the other end to be this user's, whatever has become of the folder's mode.
func checkPeer(conn *net.UnixConn) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var peer *unix.Ucred
	controlErr := raw.Control(func(fd uintptr) { peer, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED) })
	if err = cmp.Or(controlErr, err); err == nil && int(peer.Uid) != os.Geteuid() {
		return fmt.Errorf("the other end of the socket belongs to user %d", peer.Uid)
	}
	return err
}

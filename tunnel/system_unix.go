//go:build unix

package tunnel

import (
	"net"
	"os"
	"sync"
	"syscall"
)

const (
	connectionRefused = syscall.ECONNREFUSED
	connectionReset   = syscall.ECONNRESET
	addressInUse      = syscall.EADDRINUSE
)

var umaskLock sync.Mutex

// listenPrivately makes a socket that other users can at no moment connect to. The mask is the whole process's, and
// all it can do to a file that is made meanwhile is keep it private.
func listenPrivately(path string) (net.Listener, error) {
	umaskLock.Lock()
	defer umaskLock.Unlock()
	defer syscall.Umask(syscall.Umask(0o077))
	return net.Listen("unix", path)
}

// sendFile passes an open file to the process at the other end of a socket, as ssh does.
func sendFile(socket *net.UnixConn, file *os.File) error {
	_, _, err := socket.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(file.Fd())), nil)
	return err
}

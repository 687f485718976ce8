package tunnel

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"
)

// socketID, diagRequest and diagReply are the structures of sock_diag(7), each message with its netlink header.
type socketID struct {
	SourcePort, DestinationPort [2]byte
	Source, Destination         [16]byte
	Interface                   uint32
	Cookie                      [2]uint32
}

type diagRequest struct {
	Header                       unix.NlMsghdr
	Family, Protocol, Extra, Pad uint8
	States                       uint32
	ID                           socketID
}

type diagReply struct {
	Header                            unix.NlMsghdr
	Family, State, Timer, Retransmits uint8
	ID                                socketID
	Expires, ReadQueue, WriteQueue    uint32
	User, Inode                       uint32
}

// checkOwner asks the kernel which user holds the TCP socket from client to server. Unlike a search of /proc/net/tcp,
// this takes constant time and cannot miss a socket while others come and go.
func checkOwner(client, server netip.AddrPort) error {
	request := diagRequest{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, States: ^uint32(0)}
	request.Header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	if client.Addr().Is4() {
		request.Family = unix.AF_INET
	}
	request.ID.Cookie = [2]uint32{^uint32(0), ^uint32(0)} // any
	binary.BigEndian.PutUint16(request.ID.SourcePort[:], client.Port())
	binary.BigEndian.PutUint16(request.ID.DestinationPort[:], server.Port())
	copy(request.ID.Source[:], client.Addr().AsSlice())
	copy(request.ID.Destination[:], server.Addr().AsSlice())
	message, err := binary.Append(nil, binary.NativeEndian, request)
	if err != nil {
		return err
	}

	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if err := unix.Sendto(fd, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return err
	}
	answer := make([]byte, 1024)
	if _, _, err := unix.Recvfrom(fd, answer, unix.MSG_DONTWAIT); err != nil { // the kernel answers within Sendto
		return err
	}
	var reply diagReply
	if _, err := binary.Decode(answer, binary.NativeEndian, &reply); err != nil {
		return err
	}
	// A socket that was closed has no inode, and passes for root's. A listener on the same port is another socket.
	if reply.Header.Type != unix.SOCK_DIAG_BY_FAMILY || reply.Inode == 0 || reply.ID.DestinationPort != request.ID.DestinationPort {
		return errNoOwner
	}
	if int(reply.User) != os.Geteuid() {
		return otherOwner(fmt.Sprint("user ", reply.User))
	}
	return nil
}

package tunnel

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/windows"
)

var getExtendedTCPTable = windows.NewLazySystemDLL("iphlpapi.dll").NewProc("GetExtendedTcpTable")

// tcpRow is MIB_TCPROW_OWNER_MODULE, and tcp6Row is MIB_TCP6ROW_OWNER_MODULE.
type tcpRow struct {
	State      uint32
	Local      [4]byte
	LocalPort  tcpPort
	Remote     [4]byte
	RemotePort tcpPort
	Owner      socketOwner
}

type tcp6Row struct {
	Local      [16]byte
	_          uint32
	LocalPort  tcpPort
	Remote     [16]byte
	_          uint32
	RemotePort tcpPort
	State      uint32
	Owner      socketOwner
}

// tcpPort has the number in its first two bytes, in network order.
type tcpPort [4]byte

func (p tcpPort) at(address []byte) netip.AddrPort {
	ip, _ := netip.AddrFromSlice(address)
	return netip.AddrPortFrom(ip.Unmap(), binary.BigEndian.Uint16(p[:]))
}

type socketOwner struct {
	Process uint32
	Created windows.Filetime
	_       [16]uint64
}

// checkOwner finds the process that made the socket in the system's table of connections, and compares its user.
func checkOwner(client, server netip.AddrPort) error {
	var owners []socketOwner
	four, err := tcpTable[tcpRow](windows.AF_INET)
	for _, row := range four {
		if row.LocalPort.at(row.Local[:]) == client && row.RemotePort.at(row.Remote[:]) == server {
			owners = append(owners, row.Owner)
		}
	}
	six, sixErr := tcpTable[tcp6Row](windows.AF_INET6)
	for _, row := range six {
		if row.LocalPort.at(row.Local[:]) == client && row.RemotePort.at(row.Remote[:]) == server {
			owners = append(owners, row.Owner)
		}
	}
	for _, owner := range owners {
		if owner.Process != 0 {
			return owner.check()
		}
	}
	if owners == nil {
		return cmp.Or(err, sixErr, errors.New("it is not among this machine's connections"))
	}
	return errNoOwner
}

func tcpTable[Row tcpRow | tcp6Row](family uintptr) ([]Row, error) {
	const ownerModuleAll, firstRow = 8, 8              // TCP_TABLE_OWNER_MODULE_ALL; the count, and padding
	for size := uint32(64 << 10); ; size += 16 << 10 { // More sockets may come before the next try.
		table := make([]byte, size)
		status, _, _ := getExtendedTCPTable.Call(uintptr(unsafe.Pointer(&table[0])), uintptr(unsafe.Pointer(&size)), 0, family, ownerModuleAll, 0)
		if status == 0 {
			rows := make([]Row, binary.LittleEndian.Uint32(table))
			_, err := binary.Decode(table[firstRow:], binary.LittleEndian, rows)
			return rows, err
		}
		if windows.Errno(status) != windows.ERROR_INSUFFICIENT_BUFFER {
			return nil, windows.Errno(status)
		}
	}
}

func (o socketOwner) check() error {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, o.Process)
	if err != nil {
		return fmt.Errorf("process %d: %w", o.Process, err)
	}
	defer func() { _ = windows.CloseHandle(process) }()
	// A socket can outlive its maker, whose number a process of ours may have by now.
	var started, unused windows.Filetime
	if err := windows.GetProcessTimes(process, &started, &unused, &unused, &unused); err != nil {
		return err
	}
	if o.Created != (windows.Filetime{}) && started.Nanoseconds() > o.Created.Nanoseconds() {
		return errNoOwner
	}
	var token windows.Token
	if err := windows.OpenProcessToken(process, windows.TOKEN_QUERY, &token); err != nil {
		return fmt.Errorf("process %d: %w", o.Process, err)
	}
	defer token.Close()
	theirs, err := token.GetTokenUser()
	ours, ownErr := windows.GetCurrentProcessToken().GetTokenUser()
	if err = cmp.Or(err, ownErr); err == nil && !theirs.User.Sid.Equals(ours.User.Sid) {
		return otherOwner("user " + theirs.User.Sid.String())
	}
	return err
}

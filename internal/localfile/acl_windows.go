package localfile

import (
	"cmp"
	"io/fs"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"
)

// ownerOnly gives this user all rights, and inherits none from the folder.
func ownerOnly() (*windows.SECURITY_DESCRIPTOR, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	return windows.SecurityDescriptorFromString("D:P(A;;FA;;;" + user.User.Sid.String() + ")")
}

// createPrivate gives the file its access list as it is made, since a handle that was opened before would keep its rights.
func createPrivate(path string) (*os.File, error) {
	descriptor, err := ownerOnly()
	name, nameErr := windows.UTF16PtrFromString(path)
	var handle windows.Handle
	if err = cmp.Or(err, nameErr); err == nil {
		attributes := windows.SecurityAttributes{SecurityDescriptor: descriptor}
		attributes.Length = uint32(unsafe.Sizeof(attributes))
		handle, err = windows.CreateFile(name, windows.GENERIC_WRITE, 0, &attributes, windows.CREATE_NEW, windows.FILE_ATTRIBUTE_NORMAL, 0)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "create", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

// MakePrivate leaves a file or a socket to this user alone.
func MakePrivate(path string) error {
	descriptor, err := ownerOnly()
	if err != nil {
		return err
	}
	list, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	return windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT,
		windows.DACL_SECURITY_INFORMATION|windows.PROTECTED_DACL_SECURITY_INFORMATION, nil, nil, list, nil)
}

// everybody is Everyone, Authenticated Users and Users.
var everybody = []string{"S-1-1-0", "S-1-5-11", "S-1-5-32-545"}

// OthersMayRead reports whether a file's access list lets all users read it.
func OthersMayRead(path string) bool {
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return false
	}
	list, _, _ := descriptor.DACL()
	for i := uint32(0); list != nil && i < uint32(list.AceCount); i++ {
		var entry *windows.ACCESS_ALLOWED_ACE
		if windows.GetAce(list, i, &entry) == nil && entry.Header.AceType == windows.ACCESS_ALLOWED_ACE_TYPE &&
			entry.Mask&(windows.FILE_READ_DATA|windows.GENERIC_READ|windows.GENERIC_ALL) != 0 &&
			slices.Contains(everybody, (*windows.SID)(unsafe.Pointer(&entry.SidStart)).String()) {
			return true
		}
	}
	return list == nil
}

// CommandToMakePrivate gives the words of a command after which only its owner can read a file.
func CommandToMakePrivate(path string) []string {
	return []string{"icacls", path, "/inheritance:r", "/grant:r", "*" + Account().Uid + ":F", "/remove:g", "*" + everybody[0], "*" + everybody[1], "*" + everybody[2]}
}

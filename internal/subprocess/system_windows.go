package subprocess

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Shell passes the line to cmd.exe untouched, as that does not follow the usual rules for quoting arguments.
func Shell(line string) *exec.Cmd {
	system, _ := windows.GetSystemDirectory()
	cmd := exec.Command(cmp.Or(os.Getenv("ComSpec"), filepath.Join(system, "cmd.exe")))
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return cmd
}

// Tree is a child, with all that it starts. They are in a job object, and so end also if this process is killed.
type Tree struct {
	Cmd *exec.Cmd
	job windows.Handle
}

var resumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// Start starts the child. It always shares the console, which one that asks nothing leaves alone.
func (t *Tree) Start(bool) (err error) {
	if t.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return err
	}
	// The child must be in the job before it can start another.
	t.Cmd.SysProcAttr = cmp.Or(t.Cmd.SysProcAttr, &syscall.SysProcAttr{})
	t.Cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED
	if err = t.setLimits(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE); err == nil {
		err = t.Cmd.Start()
	}
	if err == nil {
		if err = t.joinAndResume(); err != nil {
			_, _ = t.Kill(), t.Cmd.Wait()
		}
	}
	if err != nil {
		t.Release()
	}
	return err
}

func (t *Tree) joinAndResume() error {
	const rights = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE | windows.PROCESS_SUSPEND_RESUME
	process, err := windows.OpenProcess(rights, false, uint32(t.Cmd.Process.Pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if err := windows.AssignProcessToJobObject(t.job, process); err != nil {
		return err
	}
	// ResumeThread would need the thread's handle, which package os has closed.
	if status, _, _ := resumeProcess.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

func (t *Tree) setLimits(flags uint32) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	// A program that asks to leave the job, as a key agent may, would otherwise fail to start.
	limits.BasicLimitInformation.LimitFlags = flags | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	var pinned runtime.Pinner // The call takes a bare address, so the value must be on the heap, where it cannot move.
	pinned.Pin(&limits)
	defer pinned.Unpin()
	_, err := windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return err
}

// HangUp has no signal to send; the child sees its input end.
func (*Tree) HangUp() error { return nil }

// Kill ends the tree.
func (t *Tree) Kill() error {
	_ = t.Cmd.Process.Kill() // It may not be in the job yet.
	return windows.TerminateJobObject(t.job, 1)
}

// Release lets what is left of the tree run on by itself.
func (t *Tree) Release() {
	_ = t.setLimits(0)
	_ = windows.CloseHandle(t.job)
}

package host

import (
	"fmt"
	"os/exec"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"agentbench/internal/sandbox/wire"
)

const (
	killedCode   = 128 + 9 // as after SIGKILL
	pollInterval = 50 * time.Millisecond
)

var ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// A job is a Tree held in a job object, which Windows ends when the last handle
// to it closes, and so when the harness dies.
type job struct {
	command *exec.Cmd

	mu     sync.Mutex
	handle windows.Handle // zero once closed
}

// resumeInJob puts a suspended command in a new job, and lets it run.
func resumeInJob(command *exec.Cmd) (*job, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("create a job object: %w", err)
	}
	j := &job{command: command, handle: handle}
	if err := j.adopt(); err != nil {
		j.close()
		return nil, fmt.Errorf("put the command in a job object: %w", err)
	}
	return j, nil
}

func (j *job) adopt() error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(j.handle, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE | windows.PROCESS_SUSPEND_RESUME
	process, err := windows.OpenProcess(access, false, uint32(j.command.Process.Pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if err := windows.AssignProcessToJobObject(j.handle, process); err != nil {
		return err
	}
	if status, _, _ := ntResumeProcess.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

func (j *job) WaitCommand() (int, bool, error) {
	err := j.command.Wait()
	if j.command.ProcessState == nil {
		return 0, false, err
	}
	return j.command.ProcessState.ExitCode(), false, nil
}

func (j *job) WaitAll() {
	for j.hasProcesses() {
		time.Sleep(pollInterval)
	}
	j.close()
}

func (j *job) hasProcesses() bool {
	var accounts struct { // JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
		_      [4]int64
		_, _   uint32
		active uint32
		_      uint32
	}
	err := windows.QueryInformationJobObject(j.handle, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&accounts)), uint32(unsafe.Sizeof(accounts)), nil)
	return err == nil && accounts.active > 0
}

// Signal kills at once, for Windows has nothing like SIGTERM.
func (j *job) Signal(wire.Order) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.handle != 0 {
		_ = windows.TerminateJobObject(j.handle, killedCode) // Stop reports survivors
	}
}

func (j *job) close() {
	j.mu.Lock()
	defer j.mu.Unlock()
	_ = windows.CloseHandle(j.handle)
	j.handle = 0
}

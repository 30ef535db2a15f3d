package spawner

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	harnessFD      = 3
	maxCallsAtOnce = 16
)

func init() {
	if len(os.Args) == 1 && os.Args[0] == Name && os.Getpid() == 1 {
		serve(os.NewFile(harnessFD, "harness"))
		syscall.Exit(0) // os.Exit would run the hooks of race and coverage builds
	}
}

// serve answers calls until the harness hangs up. It never waits for a call to
// end, so one that is stuck cannot keep the sandboxes alive.
func serve(harness *os.File) {
	fileLimit := inheritedFileLimit()
	// Each call holds a thread, and more of them would only queue in the kernel.
	turns := make(chan struct{}, min(runtime.NumCPU()+1, maxCallsAtOnce))
	// With processors to spare, Go does not hand one over at each slow system call.
	runtime.GOMAXPROCS(cap(turns) + 2)
	for {
		op, files, err := receive(harness)
		if errors.Is(err, unix.EMFILE) {
			continue // the caller sees its line close
		}
		if err != nil {
			return
		}
		go func() {
			turns <- struct{}{}
			defer func() { <-turns }()
			defer files.Close()
			handle(op, files, fileLimit)
		}()
	}
}

func handle(op Op, files Files, fileLimit unix.Rlimit) {
	var result Files
	var err error
	switch op {
	case Start:
		start(files, fileLimit)
		return
	case Prepare:
		err = prepare()
	case Open:
		result, err = open(files[Line])
	case View:
		result[MountNS] = files[MountNS]
		result[Root], err = enterMounts(files[MountNS])
	case Shield:
		result, err = shield(files[Line], files[MountNS])
	case Listen:
		result[Listener], err = listen(files[NetNS])
	}
	answer(files[Line], result, err)
}

// prepare sets the spawner up, and tries what a machine is likely to refuse.
func prepare() error {
	// With SIGCHLD ignored, the kernel collects each init for us.
	ignore := [4]uintptr{1} // a struct sigaction with SIG_IGN
	if _, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(unix.SIGCHLD), uintptr(unsafe.Pointer(&ignore)), 0, sigsetSize, 0, 0); errno != 0 {
		return os.NewSyscallError("sigaction", errno)
	}
	if err := mount("proc", "/proc", "proc", procFlags, ""); err != nil {
		return err
	}
	retireThread()
	if err := unix.Unshare(unix.CLONE_NEWNS | unix.CLONE_NEWIPC); err != nil {
		return os.NewSyscallError("unshare", err)
	}
	return tryMounts()
}

// retireThread lets the calling goroutine change its thread's namespaces: no
// other will run there, and the thread ends with it.
func retireThread() { runtime.LockOSThread() }

func open(line *os.File) (files Files, err error) {
	plan, err := readPlan(line)
	if err != nil {
		return files, err
	}
	namespaces := map[int]string{MountNS: "mnt", IPCNS: "ipc"}
	flags := unix.CLONE_NEWNS | unix.CLONE_NEWIPC
	if plan.PrivateNetwork {
		namespaces[NetNS] = "net"
		flags |= unix.CLONE_NEWNET
	}
	retireThread()
	if err := unix.Unshare(flags); err != nil {
		return files, fmt.Errorf("create namespaces: %w", err)
	}
	for role, name := range namespaces {
		if files[role], err = openFile("/proc/thread-self/ns/"+name, unix.O_RDONLY); err != nil {
			return files, err
		}
	}
	if plan.PrivateNetwork {
		if err := raiseLoopback(); err != nil {
			return files, fmt.Errorf("bring up the loopback: %w", err)
		}
	}
	files[Scratch], err = buildRoot(plan)
	return files, err
}

// inheritedFileLimit returns the descriptor limit that the user had before Go
// raised it. Go tells nobody, but puts it back for an exec, even one that fails.
func inheritedFileLimit() (inherited unix.Rlimit) {
	var raised unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &raised)
	_ = syscall.Exec("", nil, nil)
	_ = unix.Prlimit(0, unix.RLIMIT_NOFILE, &raised, &inherited)
	return inherited
}

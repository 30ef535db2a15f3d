// Package sandbox defines the place where an agent runs. Each back end is a
// package below this one, and sandboxtest holds them all to the contract here.
package sandbox

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
)

// RunDir is where every isolating back end puts the staging folder, so that
// prompts and traces hold no path of the day.
const RunDir = "/agentbench_run"

// A Backend opens Sandboxes. It is safe for concurrent use.
type Backend interface {
	// Name is the value of --sandbox that selects it.
	Name() string
	// Isolates reports whether Spec.Hidden and NoNetwork are enforced, and
	// writes outside the staging folder are thrown away.
	Isolates() bool
	// Open returns a Sandbox with an empty staging folder and no process.
	// It fails with ErrUnsupported rather than ignore NoNetwork.
	Open(ctx context.Context, spec Spec) (Sandbox, error)
	// Close ends every Sandbox that is still open. The death of the harness,
	// by any signal, ends their processes too.
	Close() error
}

// Network is what a Sandbox can reach.
type Network string

const (
	// HostNetwork shares the machine's network. It is the zero value's meaning.
	HostNetwork Network = "host"
	// NoNetwork leaves a private loopback, and what Forward puts on it.
	NoNetwork Network = "none"
)

// A Spec describes a Sandbox. Its paths are absolute paths on the host.
type Spec struct {
	Network Network
	// Hidden files and folders look empty, even below one of Mounts.
	// Those that do not exist are skipped.
	Hidden []string
	// Mounts are files and folders whose changes are kept.
	Mounts []string
	// Binds show folders of the host at other paths. A back end that does not
	// isolate ignores them.
	Binds []Bind
	// Harness lends the harness's own executable, for built-in agents.
	// Otherwise an isolating back end hides it.
	Harness bool
}

// A Bind shows the folder Host at the path Inside, which need not exist.
type Bind struct {
	Host, Inside string
	// Writable keeps changes. Otherwise they are thrown away.
	Writable bool
}

// A Layout gives paths as a process inside the Sandbox sees them.
type Layout struct {
	// RunDir is the staging folder.
	RunDir string
	// Harness is the harness's executable, if the Spec asked for it.
	Harness string
}

// A Sandbox is one isolated place. Its methods may be called concurrently,
// and none of them blocks for ever, whatever the processes inside do.
type Sandbox interface {
	Layout() Layout
	// CopyIn writes files below the staging folder, making parents as needed.
	CopyIn(ctx context.Context, files []File) error
	// CopyOut visits everything below dir, a slash-separated path in the staging
	// folder: parents first, in name order, with no link followed. It reads past
	// any permission bits. If dir is missing or is no folder, it visits nothing.
	// It stops at visit's first error and returns it, but fs.SkipDir skips a folder.
	CopyOut(ctx context.Context, dir string, visit func(Entry) error) error
	// Start begins a process; ctx bounds only the start. If the program or
	// Dir is missing or cannot be used, the error wraps ErrCannotStart and the
	// system's own error.
	Start(ctx context.Context, cmd Cmd) (Process, error)
	// Forward serves h until Close and returns its base URL as seen from inside.
	// The URL's path is an unguessable token, which is removed before h is called.
	Forward(ctx context.Context, h http.Handler) (url string, err error)
	// Stop ends everything that Start began, descendants included: SIGTERM, a
	// short grace, then SIGKILL. When it returns, no process is left and all
	// output has been written. Files stay, and Start may be called again.
	Stop(ctx context.Context) error
	// Close stops the Sandbox and removes it. A second call does nothing.
	Close(ctx context.Context) error
}

// A File is copied into a Sandbox.
type File struct {
	// Path is slash-separated and relative to the staging folder.
	Path string
	// Mode is 0o644 if zero. With fs.ModeDir, it makes a folder.
	Mode fs.FileMode
	Data []byte
}

// An Entry is something that CopyOut found.
type Entry struct {
	// Path is slash-separated and relative to the folder being copied.
	Path string
	Mode fs.FileMode
	Size int64
	// Content is set for regular files only, and valid during the visit.
	Content io.Reader
}

// A Cmd is a program to run inside a Sandbox.
type Cmd struct {
	// Args[0] is looked up inside the Sandbox, on the PATH in Env.
	Args []string
	// Dir is the working folder inside; the staging folder if empty.
	Dir string
	// Env is the whole environment, as NAME=value.
	Env []string
	// A nil stream is the null device. Stdin is closed at its end, and a
	// process need not read it. Output is drained even if a writer fails.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// A Process is a started Cmd.
type Process interface {
	// Wait returns when the process itself has ended, though its descendants
	// may live on until Stop. The code is 128+N after signal N. If ctx ends
	// first, Wait returns its error, leaves the process alone, and may be
	// called again. Any other error is a fault of the back end.
	Wait(ctx context.Context) (exitCode int, err error)
}

var (
	// ErrCannotStart marks a Cmd that is at fault, as opposed to the Sandbox.
	ErrCannotStart = errors.New("cannot start")
	// ErrUnsupported marks an option that the back end cannot honour.
	ErrUnsupported = errors.New("not supported by this sandbox")
)

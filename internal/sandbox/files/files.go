// Package files reads and writes a sandbox's files while its processes may be
// changing them. It holds each folder open and names only its direct children,
// so no link can lead it astray.
//
// It imports only the standard library, and little of that, since it is also
// compiled into the program that serves a container.
package files

import (
	"io"
	"io/fs"
)

// A File is copied into a Sandbox.
type File struct {
	// Path is slash-separated: relative to the staging folder, or for Put absolute.
	Path string
	// Mode is 0o644 if zero. With fs.ModeDir, it makes a folder. For Put only,
	// fs.ModeSymlink makes a link to Data.
	Mode fs.FileMode
	Data []byte
	// Source, for Put only, is a file of the host that is streamed in place of Data.
	Source string
}

// An Entry is something that CopyOut or Get found.
type Entry struct {
	// Path is slash-separated: relative to the folder being copied, or for Get absolute.
	Path string
	Mode fs.FileMode
	Size int64
	// Target is where a link points. Only Get sets it.
	Target string
	// Content is set for regular files only, and valid during the visit.
	Content io.Reader
}

// An Owner is whom new files are given to. A nil one leaves them the caller's.
type Owner struct{ UID, GID int }

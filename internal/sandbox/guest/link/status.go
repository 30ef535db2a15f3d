package link

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"syscall"

	"agentbench/internal/sandbox/files"
)

// A Status says how a call went. With a Message it is a failure, and an error.
type Status struct {
	Message string
	// cause counts from 1 in causes.
	cause int64
	blame int64
}

// A Blame says what a failed start is due to.
type Blame int64

// The zero Blame is on the sandbox.
const (
	BadProgram Blame = iota + 1
	BadDir
	BadUser
)

// causes are the errors that keep their identity. They travel by position,
// since the harness's system may number them differently.
func causes() []error {
	return []error{
		syscall.ENOENT, syscall.EACCES, syscall.EPERM, syscall.ENOEXEC, syscall.EINVAL, syscall.ENOTDIR,
		syscall.EISDIR, syscall.ELOOP, syscall.E2BIG, syscall.ENAMETOOLONG, syscall.ETXTBSY, syscall.EEXIST,
		syscall.ENOTEMPTY, syscall.ENOSPC, syscall.EDQUOT, syscall.EROFS, syscall.EBUSY, syscall.EIO,
		syscall.ENOMEM, syscall.EAGAIN, syscall.EMFILE, syscall.ENFILE,
		fs.ErrNotExist, path.ErrBadPattern, files.ErrKept,
	}
}

// StatusOf describes err, which may be nil.
func StatusOf(err error) *Status {
	if err == nil {
		return &Status{}
	}
	if status, ok := errors.AsType[*Status](err); ok {
		return status
	}
	status := &Status{Message: err.Error()}
	for i, cause := range causes() {
		if errors.Is(err, cause) {
			status.cause = int64(i + 1)
			break
		}
	}
	return status
}

// Blaming describes a failed start.
func Blaming(blame Blame, err error) *Status {
	status := StatusOf(err)
	status.blame = int64(blame)
	return status
}

// IsExhaustion reports whether the container ran out of memory, processes or descriptors.
func (s *Status) IsExhaustion() bool {
	return slices.Contains([]error{syscall.ENOMEM, syscall.EAGAIN, syscall.EMFILE}, s.Unwrap())
}

// Blame is what Blaming was given.
func (s *Status) Blame() Blame { return Blame(s.blame) }

// Fields implements Message.
func (s *Status) Fields() Fields { return Fields{&s.Message, &s.cause, &s.blame} }

func (s *Status) Error() string { return s.Message }

// Unwrap returns the cause, as this system knows it.
func (s *Status) Unwrap() error {
	if known := causes(); s.cause >= 1 && s.cause <= int64(len(known)) {
		return known[s.cause-1]
	}
	return nil
}

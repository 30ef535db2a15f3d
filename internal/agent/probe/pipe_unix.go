//go:build unix

package probe

import "syscall"

func makePipe(path string) error { return syscall.Mkfifo(path, 0o644) }

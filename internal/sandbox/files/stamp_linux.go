package files

import (
	"fmt"
	"io/fs"
	"syscall"
)

// unforgeable gives the inode and its time of change, which no process can set.
func unforgeable(info fs.FileInfo) string {
	stat := info.Sys().(*syscall.Stat_t)
	return fmt.Sprintf(" %d %d", stat.Ino, stat.Ctim.Nano())
}

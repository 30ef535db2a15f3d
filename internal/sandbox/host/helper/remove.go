// Package helper holds the processes that clean up for the host back end on
// Unix, even after the harness has been killed. Each is the harness's own
// executable, diverted by this package's init.
package helper

import (
	"io/fs"
	"os"
)

// RemoveTree removes dir, whatever permissions an agent has set below it.
func RemoveTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		unlock(dir)
	}
	return os.RemoveAll(dir)
}

// unlock opens up every folder that it can. The removal reports the rest.
func unlock(dir string) {
	_ = os.Chmod(dir, 0o700)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = root.Chmod(path, 0o700)
		}
		return nil
	})
}

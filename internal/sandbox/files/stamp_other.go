//go:build !linux

package files

import "io/fs"

// unforgeable has nothing to add, since only Linux has sandboxes to survey.
func unforgeable(fs.FileInfo) string { return "" }

// Package bundle carries a run folder as one .tar.gz file.
package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
)

// What a stranger's bundle can make us store. Sizes are those of the tar stream.
const (
	maxEntries   = 200_000
	maxNameBytes = 1024
	maxBytes     = 4 << 30
	// Past freeBytes, a bundle may unpack to maxRatio times its own size.
	freeBytes = 256 << 20
	maxRatio  = 200
)

var (
	errTooMany  = fmt.Errorf("it has more than %d files and folders", maxEntries)
	errTooLarge = errors.New("it unpacks to more than the limit: 4 GiB, and past 256 MiB, 200 times its packed size")
)

func allowance(packedBytes int64) int64 {
	return min(maxBytes, max(freeBytes, maxRatio*packedBytes))
}

// localName turns an entry's name into a path that stays below its folder on this system.
func localName(name string) (string, error) {
	if len(name) > maxNameBytes {
		return "", fmt.Errorf("the name %.60q is longer than %d bytes", name, maxNameBytes)
	}
	local, err := filepath.Localize(name)
	if err != nil {
		return "", fmt.Errorf("%q is not a plain path inside the run's folder", name)
	}
	return local, nil
}

// plainMode keeps only whether a file can be run, which a judge may depend on.
func plainMode(mode fs.FileMode) fs.FileMode {
	if mode.IsDir() || mode&0o100 != 0 {
		return 0o755
	}
	return 0o644
}

func errNotPlain(name string) error {
	return fmt.Errorf("%q is neither a regular file nor a folder", name)
}

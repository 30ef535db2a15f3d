package signing

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"

	"agentbench/internal/text"
)

const maxFileBytes = 1 << 20

func readText(path string) (string, error) {
	data, err := text.ReadFile(path, maxFileBytes)
	return text.Decode(data), err
}

// createFile refuses a path that exists, even as a dangling link, and leaves no half of a file.
func createFile(path string, data []byte, mode fs.FileMode) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err = fill(f, data); err != nil {
		_ = os.Remove(path)
	}
	return err
}

// replaceFile leaves the old public file or the new one, whatever happens.
func replaceFile(path string, data []byte) error {
	f, err := os.CreateTemp(filepath.Dir(path), ".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	if err := cmp.Or(fill(f, data), os.Chmod(f.Name(), 0o644)); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

func fill(f *os.File, data []byte) error {
	_, err := f.Write(data)
	return cmp.Or(err, f.Sync(), f.Close())
}

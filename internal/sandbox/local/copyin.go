package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"agentbench/internal/sandbox"
)

func (b *box) CopyIn(ctx context.Context, files []sandbox.File) error {
	if err := b.ready(ctx); err != nil {
		return err
	}
	staging, err := openFolder(b.site.Staging())
	if err != nil {
		return fmt.Errorf("open the staging folder: %w", err)
	}
	defer staging.Close()

	for _, file := range files {
		if err := cmp.Or(ctx.Err(), place(staging, file)); err != nil {
			return fmt.Errorf("copy %q into the sandbox: %w", file.Path, err)
		}
	}
	// Folders get their modes last, since one may forbid writing.
	for _, file := range slices.Backward(files) {
		if file.Mode.IsDir() {
			if err := staging.Chmod(file.Path, cmp.Or(file.Mode.Perm(), 0o755)); err != nil {
				return fmt.Errorf("copy %q into the sandbox: %w", file.Path, err)
			}
		}
	}
	return nil
}

var errOutside = errors.New("the path is not below the staging folder")

func place(staging *os.Root, file sandbox.File) error {
	if !filepath.IsLocal(file.Path) {
		return errOutside
	}
	if file.Mode.IsDir() {
		return staging.MkdirAll(file.Path, 0o755)
	}
	f, err := createAnew(staging, file.Path)
	if err != nil {
		return err
	}
	_, err = f.Write(file.Data)
	return errors.Join(err, f.Chmod(cmp.Or(file.Mode.Perm(), 0o644)), f.Close())
}

// createAnew never opens what is there already, which may be a link or a FIFO.
func createAnew(root *os.Root, name string) (*os.File, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	f, err := root.OpenFile(name, flags, 0o600)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = root.MkdirAll(path.Dir(name), 0o755)
	case errors.Is(err, fs.ErrExist):
		err = root.Remove(name)
	default:
		return f, err
	}
	if err != nil {
		return nil, err
	}
	return root.OpenFile(name, flags, 0o600)
}

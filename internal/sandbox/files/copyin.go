package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

var errOutside = errors.New("the path is not below the staging folder")

// CopyIn is sandbox.Sandbox.CopyIn, for the staging folder called name in parent.
func CopyIn(ctx context.Context, parent *os.Root, name string, files []File, owner *Owner) error {
	staging, err := openFolder(parent, name)
	if err != nil {
		return fmt.Errorf("open the staging folder: %w", err)
	}
	defer staging.Close()

	for _, file := range files {
		if err := cmp.Or(ctx.Err(), owner.place(staging, file)); err != nil {
			return fmt.Errorf("copy %q into the sandbox: %w", file.Path, err)
		}
	}
	// Folders get their modes last, since one may forbid writing.
	for _, file := range slices.Backward(files) {
		if file.Mode.IsDir() {
			if err := staging.Chmod(file.Path, modeOf(file)); err != nil {
				return fmt.Errorf("copy %q into the sandbox: %w", file.Path, err)
			}
		}
	}
	return nil
}

func (o *Owner) place(staging *os.Root, file File) error {
	if !filepath.IsLocal(file.Path) {
		return errOutside
	}
	if file.Mode.IsDir() {
		return o.makeFolders(staging, path.Clean(file.Path))
	}
	f, err := o.createAnew(staging, file.Path)
	if err != nil {
		return err
	}
	return o.fill(f, bytes.NewReader(file.Data), modeOf(file))
}

// createAnew never opens what is there already, which may be a link or a FIFO.
func (o *Owner) createAnew(root *os.Root, name string) (*os.File, error) {
	f, err := create(root, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = o.makeFolders(root, path.Dir(name))
	case errors.Is(err, fs.ErrExist):
		err = root.Remove(name)
	default:
		return f, err
	}
	if err != nil {
		return nil, err
	}
	return create(root, name)
}

func create(root *os.Root, name string) (*os.File, error) {
	return root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// fill writes a new file and closes it.
func (o *Owner) fill(f *os.File, content io.Reader, mode fs.FileMode) error {
	_, err := io.Copy(f, content)
	if err == nil && o != nil {
		err = f.Chown(o.UID, o.GID)
	}
	return errors.Join(err, f.Chmod(mode), f.Close())
}

func (o *Owner) makeFolders(root *os.Root, dir string) error {
	if _, err := root.Lstat(dir); o == nil || !errors.Is(err, fs.ErrNotExist) {
		return root.MkdirAll(dir, 0o755)
	}
	if err := o.makeFolders(root, path.Dir(dir)); err != nil {
		return err
	}
	if err := root.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return root.Lchown(dir, o.UID, o.GID)
}

// modeOf gives the permissions that file asks for, or the default.
func modeOf(file File) fs.FileMode {
	if file.Mode.IsDir() {
		return cmp.Or(file.Mode.Perm(), 0o755) | file.Mode&fs.ModeSticky
	}
	return cmp.Or(file.Mode.Perm(), 0o644)
}

package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// Put writes files that belong to the caller.
func (t Tree) Put(ctx context.Context, files []File) error {
	for _, file := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := t.putFromHost(file); err != nil {
			return err
		}
	}
	return nil
}

func (t Tree) putFromHost(file File) error {
	if file.Source == "" || !file.Mode.IsRegular() {
		return t.Write(file, bytes.NewReader(file.Data), nil)
	}
	source, err := os.Open(file.Source)
	if err != nil {
		return fmt.Errorf("put %q in the sandbox: %w", file.Path, err)
	}
	defer source.Close()
	return t.Write(file, source, nil)
}

// Write is Put for one file, with content in place of its Source and Data.
// A link's target is still its Data.
func (t Tree) Write(file File, content io.Reader, owner *Owner) error {
	err := t.inParent(file.Path, creating, func(dir *os.Root, name string) error {
		if file.Mode.IsDir() {
			return t.writeFolder(dir, name, modeOf(file), owner)
		}
		if err := t.removeAll(context.Background(), dir, name); err != nil {
			return err
		}
		if file.Mode&fs.ModeSymlink != 0 {
			return writeLink(dir, name, string(file.Data), owner)
		}
		f, err := create(dir, name)
		if err != nil {
			return err
		}
		return owner.fill(f, content, modeOf(file))
	})
	if err != nil {
		return fmt.Errorf("put %q in the sandbox: %w", file.Path, err)
	}
	return nil
}

func writeLink(dir *os.Root, name, target string, owner *Owner) error {
	if err := dir.Symlink(target, name); err != nil || owner == nil {
		return err
	}
	return dir.Lchown(name, owner.UID, owner.GID)
}

func (t Tree) writeFolder(parent *os.Root, name string, mode fs.FileMode, owner *Owner) error {
	if err := t.ensureFolder(parent, name); err != nil {
		return err
	}
	if info, err := parent.Lstat(name); err == nil && info.IsDir() && !t.isKept(info) {
		permit(parent, name, info.Mode(), 0o500) // its new mode follows
	}
	dir, info, err := openChild(parent, name)
	if err != nil {
		return err
	}
	defer dir.Close()
	if t.isKept(info) {
		return ErrKept
	}
	if owner != nil {
		if err := dir.Lchown(".", owner.UID, owner.GID); err != nil {
			return err
		}
	}
	if info.Mode() == fs.ModeDir|mode {
		return nil // it may be a folder that an ordinary user cannot change
	}
	return dir.Chmod(".", mode)
}

// ensureFolder makes a folder for all to read, in place of anything but a folder.
func (t Tree) ensureFolder(parent *os.Root, name string) error {
	info, err := parent.Lstat(name)
	if err == nil && info.IsDir() {
		return nil
	}
	if err := t.removeAll(context.Background(), parent, name); err != nil {
		return err
	}
	if err := parent.Mkdir(name, 0o755); err != nil && !errors.Is(err, syscall.EEXIST) {
		return err
	}
	dir, info, err := openChild(parent, name)
	if err != nil {
		return err
	}
	defer dir.Close()
	if t.isKept(info) {
		return ErrKept
	}
	return dir.Chmod(".", 0o755) // whatever the umask
}

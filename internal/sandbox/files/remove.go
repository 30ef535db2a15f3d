package files

import (
	"context"
	"errors"
	"fmt"
	"os"
)

// Remove deletes each of paths that exists, and everything below it.
func (t Tree) Remove(ctx context.Context, paths []string) error {
	for _, file := range paths {
		err := t.inParent(file, removing, func(dir *os.Root, name string) error { return t.removeAll(ctx, dir, name) })
		if err != nil && !isGone(err) {
			return fmt.Errorf("remove %q from the sandbox: %w", file, err)
		}
	}
	return nil
}

// removeAll differs from os.Root.RemoveAll in that it stops at what is kept,
// and gets past an ordinary user's own permission bits.
func (t Tree) removeAll(ctx context.Context, parent *os.Root, name string) error {
	if name == "." {
		return errors.New("it is the whole file system")
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	info, err := parent.Lstat(name)
	switch {
	case err != nil:
	case t.isKept(info):
		return ErrKept
	case info.IsDir():
		permit(parent, name, info.Mode(), 0o700) // it is about to go
		err = t.empty(ctx, parent, name)
	}
	if err == nil || isGone(err) || isEscape(err) {
		err = parent.Remove(name)
	}
	if isGone(err) {
		return nil
	}
	return err
}

func (t Tree) empty(ctx context.Context, parent *os.Root, name string) error {
	dir, info, err := openChild(parent, name)
	if err != nil {
		return err
	}
	defer dir.Close()
	if t.isKept(info) {
		return ErrKept
	}
	names, err := sortedNames(dir)
	if err != nil {
		return err
	}
	for _, child := range names {
		if err := t.removeAll(ctx, dir, child); err != nil {
			return err
		}
	}
	return nil
}

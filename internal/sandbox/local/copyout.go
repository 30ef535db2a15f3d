package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"agentbench/internal/sandbox"
)

// maxDepth bounds the descriptors that a walk holds. A folder at this depth is
// visited as if empty: an error would let an agent turn its failure into ours.
const maxDepth = 100

func (b *box) CopyOut(ctx context.Context, dir string, visit func(sandbox.Entry) error) error {
	if err := b.ready(ctx); err != nil {
		return err
	}
	parent, name := b.site.Staging()
	route := []string{name}
	if dir = path.Clean(dir); dir != "." {
		if !filepath.IsLocal(dir) {
			return fmt.Errorf("copy %q out of the sandbox: %w", dir, errOutside)
		}
		route = append(route, strings.Split(dir, "/")...)
	}
	return walk{ctx, visit}.follow(parent, route)
}

// A walk holds each folder open and names only its direct children, so no link
// can lead it astray. What vanishes under it is left out.
type walk struct {
	ctx   context.Context
	visit func(sandbox.Entry) error
}

// follow goes down route, and visits what is below its end.
func (w walk) follow(dir *os.Root, route []string) error {
	if len(route) == 0 {
		return w.children(dir, "")
	}
	info, err := dir.Lstat(route[0])
	if err != nil || !info.IsDir() {
		return unlessGone(err)
	}
	return enter(dir, info, func(sub *os.Root) error { return w.follow(sub, route[1:]) })
}

func (w walk) children(dir *os.Root, prefix string) error {
	names, err := sortedNames(dir)
	if err != nil {
		return unlessGone(err)
	}
	for _, name := range names {
		if err := w.ctx.Err(); err != nil {
			return err
		}
		if err := w.child(dir, name, prefix+name); err != nil && !errors.Is(err, fs.SkipDir) {
			return err
		}
	}
	return nil
}

func (w walk) child(dir *os.Root, name, fullPath string) error {
	info, err := dir.Lstat(name)
	if err != nil {
		return unlessGone(err)
	}
	entry := sandbox.Entry{Path: fullPath, Mode: info.Mode()}
	if info.Mode().IsRegular() {
		return w.file(dir, info, entry)
	}
	if err := w.visit(entry); err != nil {
		return err
	}
	if !info.IsDir() || strings.Count(fullPath, "/")+1 >= maxDepth {
		return nil
	}
	return enter(dir, info, func(sub *os.Root) error { return w.children(sub, fullPath+"/") })
}

func (w walk) file(dir *os.Root, info fs.FileInfo, entry sandbox.Entry) error {
	restore := permit(dir, info, 0o400)
	// Without O_NONBLOCK, a FIFO swapped in since Lstat would hang the open.
	f, err := dir.OpenFile(info.Name(), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	restore()
	if err != nil {
		return unlessGone(err)
	}
	defer f.Close()
	opened, err := f.Stat()
	if err != nil || !opened.Mode().IsRegular() || !os.SameFile(info, opened) {
		return err
	}
	entry.Size = opened.Size()
	entry.Content = io.LimitReader(f, entry.Size)
	return w.visit(entry)
}

// enter calls f with the folder in parent that info describes.
func enter(parent *os.Root, info fs.FileInfo, f func(*os.Root) error) error {
	defer permit(parent, info, 0o500)()
	dir, err := openFolder(parent, info.Name())
	if err != nil {
		return unlessGone(err)
	}
	defer dir.Close()
	return f(dir)
}

// openFolder goes through name to ".", since OpenRoot itself would hang on a FIFO.
func openFolder(parent *os.Root, name string) (*os.Root, error) {
	return parent.OpenRoot(name + "/.")
}

// permit lends a file's owner the permissions that it lacks. If that fails,
// so will the open that follows, with the better message.
func permit(dir *os.Root, info fs.FileInfo, needed fs.FileMode) (restore func()) {
	if info.Mode()&needed == needed || dir.Chmod(info.Name(), info.Mode()|needed) != nil {
		return func() {}
	}
	return func() { _ = dir.Chmod(info.Name(), info.Mode()) }
}

func sortedNames(dir *os.Root) ([]string, error) {
	f, err := dir.Open(".")
	if err != nil {
		return nil, err
	}
	defer f.Close()
	names, err := f.Readdirnames(0)
	slices.Sort(names)
	return names, err
}

func unlessGone(err error) error {
	if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return fmt.Errorf("copy out of the sandbox: %w", err)
}

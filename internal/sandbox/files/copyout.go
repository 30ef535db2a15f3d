package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

// maxDepth bounds the descriptors that a walk holds. A folder at this depth is
// visited as if empty: an error would let an agent turn its failure into ours.
const maxDepth = 100

// CopyOut is sandbox.Sandbox.CopyOut, for the staging folder called name in parent.
func CopyOut(ctx context.Context, parent *os.Root, name, dir string, visit func(Entry) error) error {
	route := []string{name}
	if dir = path.Clean(dir); dir != "." {
		if !filepath.IsLocal(dir) {
			return fmt.Errorf("copy %q out of the sandbox: %w", dir, errOutside)
		}
		route = append(route, strings.Split(dir, "/")...)
	}
	return walk{ctx: ctx, visit: visit}.follow(parent, route)
}

// A walk visits files. What vanishes under it is left out.
type walk struct {
	ctx       context.Context
	visit     func(Entry) error
	readLinks bool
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
	entry := Entry{Path: fullPath, Mode: info.Mode()}
	if info.Mode().IsRegular() {
		return w.file(dir, info, entry)
	}
	if w.readLinks && info.Mode()&fs.ModeSymlink != 0 {
		if entry.Target, err = dir.Readlink(name); err != nil {
			return unlessGone(err)
		}
	}
	if err := w.visit(entry); err != nil {
		return err
	}
	if !info.IsDir() || isTooDeep(fullPath) || isKernels(fullPath) {
		return nil
	}
	return enter(dir, info, func(sub *os.Root) error { return w.children(sub, fullPath+"/") })
}

func isTooDeep(dir string) bool { return strings.Count(dir, "/")+1 >= maxDepth }

// Open opens the file in dir that info describes, past its permission bits.
func Open(dir *os.Root, info fs.FileInfo) (*os.File, error) {
	defer permit(dir, info.Name(), info.Mode(), 0o400)()
	// Without O_NONBLOCK, a FIFO swapped in since Lstat would hang the open.
	return dir.OpenFile(info.Name(), os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func (w walk) file(dir *os.Root, info fs.FileInfo, entry Entry) error {
	f, err := Open(dir, info)
	if err != nil {
		return unlessSwapped(dir, info, err)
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

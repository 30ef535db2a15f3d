package native

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"agentbench/internal/sandbox/files"
	"agentbench/internal/sandbox/native/spawner"
)

// A capture copies a stopped sandbox's changes to a folder, as a spawner.Layer.
type capture struct {
	spawner.Layer
	view *os.Root
	// folders describes those seen so far. One is made only when it holds a change.
	folders map[string]fs.FileInfo
	made    []string
	isMade  map[string]bool
	// copies are the first copy of each file that has hard links.
	copies map[uint64]string
}

// capture fills the empty folder dir, and returns the paths that were removed.
func (s *site) capture(ctx context.Context, dir string) (removed []string, err error) {
	c := &capture{
		Layer:   spawner.Layer{Dir: dir},
		folders: map[string]fs.FileInfo{}, isMade: map[string]bool{"/": true}, copies: map[uint64]string{},
	}
	err = s.withTree(ctx, func(tree files.Tree) error {
		c.view = tree.Root
		return s.withRegions(func(regions []spawner.Region) error { return c.run(ctx, regions) })
	})
	return c.Removed, err
}

func (c *capture) run(ctx context.Context, regions []spawner.Region) error {
	for _, r := range regions {
		if len(r.Lower) == 0 {
			continue // it covers what is hidden
		}
		if err := walkChanges(ctx, r, c); err != nil {
			return err
		}
	}
	// Folders get their modes last, since one may forbid writing.
	for _, dir := range slices.Backward(c.made) {
		if err := copyAttributes(c.Dir+dir, c.folders[dir]); err != nil {
			return err
		}
	}
	return nil
}

func (c *capture) makeFolder(dir string) (err error) {
	if c.isMade[dir] {
		return nil
	}
	if err := c.makeFolder(path.Dir(dir)); err != nil {
		return err
	}
	if c.folders[dir] == nil { // it is above a Region
		if c.folders[dir], err = c.view.Lstat(dir[1:]); err != nil {
			return err
		}
	}
	c.made, c.isMade[dir] = append(c.made, dir), true
	return os.Mkdir(c.Dir+dir, 0o700)
}

func (c *capture) folder(folder files.Folder, before spawner.Finding) error {
	info, err := folder.Root.Stat(".")
	if err != nil {
		return err
	}
	c.folders[folder.Path] = info
	now := info.Sys().(*syscall.Stat_t)
	sameOwner := os.Geteuid() != 0 || now.Uid == before.Top.Uid && now.Gid == before.Top.Gid
	if now.Mode == before.Top.Mode && sameOwner {
		return nil
	}
	return c.makeFolder(folder.Path)
}

func (c *capture) gone(file string, _ spawner.Finding) error {
	c.Removed = append(c.Removed, file)
	return c.makeFolder(path.Dir(file))
}

func (c *capture) file(parent files.Folder, name string) error {
	info, err := parent.Root.Lstat(name)
	if err != nil || info.Mode()&fs.ModeSocket != 0 || isOwn(path.Join(parent.Path, name)) {
		return err
	}
	if err := c.makeFolder(parent.Path); err != nil {
		return err
	}
	target := c.Dir + path.Join(parent.Path, name)
	if stat := info.Sys().(*syscall.Stat_t); stat.Nlink > 1 {
		if first, seen := c.copies[stat.Ino]; seen {
			return os.Link(first, target)
		}
		c.copies[stat.Ino] = target
	}
	if err := copyFile(parent.Root, info, target); err != nil {
		return err
	}
	return copyAttributes(target, info)
}

func copyFile(dir *os.Root, info fs.FileInfo, target string) error {
	switch info.Mode().Type() {
	case fs.ModeNamedPipe:
		return unix.Mkfifo(target, 0o600)
	case fs.ModeSymlink:
		link, err := dir.Readlink(info.Name())
		if err != nil {
			return err
		}
		return os.Symlink(link, target)
	}
	from, err := files.Open(dir, info)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// copyAttributes keeps times, by which Python and make judge their own caches.
// It drops a file's set-id bits, which no sandbox honours and the host must not.
func copyAttributes(file string, like fs.FileInfo) error {
	stat := like.Sys().(*syscall.Stat_t)
	if os.Geteuid() == 0 {
		if err := os.Lchown(file, int(stat.Uid), int(stat.Gid)); err != nil {
			return err
		}
	}
	var err error
	switch {
	case like.IsDir():
		err = os.Chmod(file, like.Mode())
	case like.Mode().Type() != fs.ModeSymlink:
		err = os.Chmod(file, like.Mode().Perm())
	}
	changed := unix.NsecToTimespec(like.ModTime().UnixNano())
	return errors.Join(err, unix.UtimesNanoAt(unix.AT_FDCWD, file, []unix.Timespec{changed, changed}, unix.AT_SYMLINK_NOFOLLOW))
}

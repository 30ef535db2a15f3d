package spawner

import (
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// overlay shows dir at target, with its changes kept on the tmpfs. The host's
// sockets and FIFOs show through an overlay, but connect to nothing.
func (b *builder) overlay(dir, target string) error {
	upper, work := b.scratchName(), b.scratchName()
	// The lower layer is named as ".", so that no path needs escaping.
	options := "userxattr,xino=off,lowerdir=.,upperdir=" + upper + ",workdir=" + work
	return inOrder(
		func() error { return copyFolder(dir, upper) },
		func() error { return b.copyWritableRoutes(dir, upper) },
		func() error { return mkdir(work, 0o700) },
		func() error { return os.Chdir(dir) },
		func() error { return mount("overlay", target, "overlay", unix.MS_NOSUID|unix.MS_NODEV, options) },
	)
}

// copyWritableRoutes puts the way to each Writable folder in the upper layer.
// The kernel would do so at the first write, but not past a folder whose owner
// has no id in the namespace, as root has none for an ordinary user.
func (b *builder) copyWritableRoutes(dir, upper string) error {
	for _, writable := range b.Writable {
		rest, ok := strings.CutPrefix(writable, dir+"/")
		if !ok {
			continue
		}
		route := ""
		for name := range strings.SplitSeq(rest, "/") {
			route += "/" + name
			if err := copyFolder(dir+route, upper+route); err != nil && !errors.Is(err, unix.EEXIST) {
				return err
			}
		}
	}
	return nil
}

// copyFolder makes an empty likeness of source, if that is a folder.
func copyFolder(source, target string) error {
	var stat unix.Stat_t
	if err := unix.Lstat(source, &stat); err != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		return pathError("stat", source, err)
	}
	return mkdirLike(target, &stat)
}

func mkdirLike(dir string, original *unix.Stat_t) error {
	if err := mkdir(dir, original.Mode&0o7777); err != nil {
		return err
	}
	return matchOwnerAndTimes(dir, original)
}

func matchOwnerAndTimes(file string, original *unix.Stat_t) error {
	// An owner with no id in the namespace is refused, and the file stays ours.
	_ = unix.Chown(file, int(original.Uid), int(original.Gid))
	return pathError("set times of", file, unix.UtimesNano(file, []unix.Timespec{original.Atim, original.Mtim}))
}

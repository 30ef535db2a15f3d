package native

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/files"
	"agentbench/internal/sandbox/native/spawner"
)

// isOwn reports whether file is in a folder that is no part of an image.
func isOwn(file string) bool {
	own := []string{"/dev", "/proc", "/sys", sandbox.RunDir, path.Dir(spawner.HarnessPath)}
	return slices.ContainsFunc(own, func(dir string) bool { return spawner.Within(file, dir) })
}

// withRegions calls f with the mounts that can hold changes.
func (s *site) withRegions(f func([]spawner.Region) error) error {
	scratch, err := s.scratch.Open(".")
	if err != nil {
		return err
	}
	defer scratch.Close()
	regions, err := spawner.ReadRegions(pathOf(scratch))
	if err != nil {
		return err
	}
	return f(regions)
}

// A changeVisitor is told what a Region's upper layer holds, parents first.
type changeVisitor interface {
	// folder is told what was there before, if that still shows. It may return fs.SkipDir.
	folder(folder files.Folder, before spawner.Finding) error
	// file is for all but folders and whiteouts.
	file(parent files.Folder, name string) error
	// gone is for what the lower layers have at a path, and no longer show.
	gone(file string, before spawner.Finding) error
}

// walkChanges reads the upper layer of r, and of the lower ones only what that names.
func walkChanges(ctx context.Context, r spawner.Region, v changeVisitor) error {
	parent, name := path.Split(r.Upper)
	upper, err := os.OpenRoot(parent)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // a kept mount that the host no longer has
	}
	if err != nil {
		return err
	}
	defer upper.Close()
	w := changeWalk{v, map[string]spawner.Finding{r.Point: r.Lower.Find(".")}}
	return files.Walk(ctx, upper, name, r.Point, w.visit)
}

type changeWalk struct {
	visitor changeVisitor
	// lower is what lies under the folders that are yet to be visited.
	lower map[string]spawner.Finding
}

func (w changeWalk) visit(folder files.Folder) error {
	before := w.lower[folder.Path]
	delete(w.lower, folder.Path)
	if isOwn(folder.Path) {
		return fs.SkipDir
	}
	if before.Exists() && (len(before.Folders) == 0 || isOpaque(folder.Root)) {
		if err := w.visitor.gone(folder.Path, before); err != nil {
			return err
		}
		before = spawner.Finding{}
	}
	if err := w.visitor.folder(folder, before); err != nil {
		return err
	}
	for _, entry := range folder.Entries {
		if err := w.entry(folder, entry, before.Folders.Find(entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (w changeWalk) entry(parent files.Folder, entry fs.DirEntry, before spawner.Finding) error {
	file := path.Join(parent.Path, entry.Name())
	isWhiteout := entry.Type()&fs.ModeCharDevice != 0 // no process inside can make another device
	if entry.IsDir() {
		w.lower[file] = before
		return nil
	}
	if isWhiteout && before.Exists() || len(before.Folders) > 0 {
		if err := w.visitor.gone(file, before); err != nil {
			return err
		}
	}
	if isWhiteout {
		return nil
	}
	return w.visitor.file(parent, entry.Name())
}

// isOpaque reports whether an upper folder hides the lower ones, as one does that was removed and made again.
func isOpaque(dir *os.Root) bool {
	f, err := dir.Open(".")
	if err != nil {
		return false
	}
	defer f.Close()
	var mark [1]byte
	_, err = unix.Fgetxattr(int(f.Fd()), "user.overlay.opaque", mark[:])
	return err == nil && mark[0] == 'y'
}

package gitsource

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"agentbench/internal/text"
)

const (
	maxTreeBytes = 32 << 30
	// maxStubBytes bounds a link's target and a Git LFS pointer.
	maxStubBytes = 4096
	lfsPointer   = "version https://git-lfs.github.com/spec/"
	// nowhere replaces the target of a link that leaves the tree. It can never
	// be opened, and still shows that the link led outside.
	nowhere = "/dev/null/outside"

	cloneRemedy = "clone the repository yourself and use --tasks-dir, or narrow --source-path"
)

// An extraction writes entries below a root, which no link can lead it out of.
type extraction struct {
	root *os.Root
	// links are made last, so that nothing is written through one.
	links   []link
	folders map[string]bool
}

type link struct{ name, target string }

func extract(ctx context.Context, clone *Clone, entries []Entry, dir string) error {
	if err := checkEntries(entries); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	x := extraction{root: root, folders: map[string]bool{".": true}}
	if err = clone.Read(ctx, entries, x.add); err == nil {
		err = x.makeLinks()
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		failed.Path = text.Inert(failed.Path)
	}
	return err
}

func checkEntries(entries []Entry) error {
	if TotalSize(entries) > maxTreeBytes {
		return fmt.Errorf("its files take more than %d GiB; %s", maxTreeBytes>>30, cloneRemedy)
	}
	isGit := func(part string) bool { return strings.EqualFold(part, ".git") }
	for _, e := range entries {
		switch name := text.Clip(e.Path, 200); {
		case e.Mode.IsDir():
			return fmt.Errorf("%q is a submodule, which is not fetched; %s", name, cloneRemedy)
		case !fs.ValidPath(e.Path), slices.ContainsFunc(strings.Split(e.Path, "/"), isGit), !e.Mode.IsRegular() && e.Size > maxStubBytes:
			return fmt.Errorf("%q is no file that git would check out; have it removed from the repository", name)
		}
	}
	return nil
}

func (x *extraction) add(e Entry, content io.Reader) error {
	if err := x.makeFolder(path.Dir(e.Path)); err != nil {
		return err
	}
	head, err := io.ReadAll(io.LimitReader(content, maxStubBytes))
	switch {
	case err != nil:
		return err
	case !e.Mode.IsRegular():
		x.links = append(x.links, link{e.Path, string(head)})
		return nil
	case bytes.HasPrefix(head, []byte(lfsPointer)) && e.Size <= maxStubBytes:
		return fmt.Errorf("%q is a Git LFS pointer, whose file is not fetched; %s", text.Clip(e.Path, 200), cloneRemedy)
	}
	file, err := x.root.OpenFile(e.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, e.Mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, io.MultiReader(bytes.NewReader(head), content))
	// Modes go into images, so the umask must not change them.
	return errors.Join(err, file.Chmod(e.Mode), file.Close())
}

func (x *extraction) makeFolder(name string) error {
	if x.folders[name] {
		return nil
	}
	x.folders[name] = true
	if err := x.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	// Two names may be one folder where letter case is ignored.
	if err := x.root.Mkdir(name, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return x.root.Chmod(name, 0o755)
}

func (x *extraction) makeLinks() error {
	for _, l := range x.links {
		if err := x.root.Symlink(l.target, l.name); err != nil {
			return fmt.Errorf("cannot make the link %q: %w", text.Clip(l.name, 200), errors.Unwrap(err))
		}
	}
	// Only now can a link be followed through all the others.
	for _, l := range x.links {
		if _, err := x.root.Stat(l.name); err == nil || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := errors.Join(x.root.Remove(l.name), x.root.Symlink(nowhere, l.name)); err != nil {
			return err
		}
	}
	return nil
}

package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
)

// maxLinks is how many links one path may go through, as on Linux.
const maxLinks = 40

// ErrKept marks a change that would have reached one of Tree.Kept.
var ErrKept = errors.New("it leads into a mount whose changes are kept on the host")

// A Tree is a sandbox's whole file system. Its methods are those of
// sandbox.Machine. Nothing is found below /proc and /sys.
type Tree struct {
	// Root stands for "/".
	Root *os.Root
	// Kept are files and folders that Put and Remove refuse to touch or go through.
	Kept []fs.FileInfo
}

func isKernels(dir string) bool { return dir == "/proc" || dir == "/sys" }

func (t Tree) isKept(info fs.FileInfo) bool {
	return slices.ContainsFunc(t.Kept, func(kept fs.FileInfo) bool { return os.SameFile(kept, info) })
}

// An intent says what the way to a folder is wanted for.
type intent int

const (
	reading intent = iota
	removing
	// creating makes the folders that are missing, in place of whatever is there.
	creating
)

// A route is the open folders from the root down to some folder.
type route struct {
	tree   Tree
	intent intent
	stops  []stop
	links  int
}

type stop struct {
	dir     *os.Root
	path    string
	info    fs.FileInfo
	restore func()
}

// inParent calls f with the folder that holds file, and file's name there.
func (t Tree) inParent(file string, why intent, f func(dir *os.Root, name string) error) error {
	if !path.IsAbs(file) {
		return errors.New("the path is not absolute")
	}
	parent, name := path.Split(path.Clean(file))
	r := &route{tree: t, intent: why}
	defer r.leaveAll()
	if err := r.follow(parent); err != nil {
		return err
	}
	if why != reading {
		if r.isKept() {
			return ErrKept
		}
		defer permitChanges(r.here())()
	}
	if name == "" {
		name = "."
	}
	return f(r.here(), name)
}

// Resolve returns the path, free of links, of the folder dir, and whether that is
// in one of Kept. The path is empty if there is no such folder.
func (t Tree) Resolve(dir string) (resolved string, kept bool, err error) {
	r := &route{tree: t}
	defer r.leaveAll()
	if err := r.follow(dir); err != nil {
		return "", r.isKept(), unlessGone(err)
	}
	return r.path(), r.isKept(), nil
}

func permitChanges(dir *os.Root) (restore func()) {
	info, err := dir.Stat(".")
	if err != nil {
		return func() {}
	}
	return permit(dir, ".", info.Mode(), 0o700)
}

func (r *route) here() *os.Root {
	if len(r.stops) == 0 {
		return r.tree.Root
	}
	return r.stops[len(r.stops)-1].dir
}

func (r *route) path() string {
	if len(r.stops) == 0 {
		return "/"
	}
	return r.stops[len(r.stops)-1].path
}

func (r *route) follow(way string) error {
	if path.IsAbs(way) {
		r.leaveAll()
	}
	for name := range strings.SplitSeq(way, "/") {
		switch name {
		case "", ".":
		case "..":
			r.leave()
		default:
			if err := r.step(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *route) step(name string) error {
	dir, next := r.here(), path.Join(r.path(), name)
	if isKernels(next) || isTooDeep(r.path()) {
		return fmt.Errorf("%s is out of bounds: %w", next, fs.ErrNotExist)
	}
	info, err := dir.Lstat(name)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return r.followLink(name)
	}
	if r.intent == creating && (errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir()) {
		info, err = r.makeFolder(name)
	}
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return syscall.ENOTDIR
	}
	restore := permit(dir, name, info.Mode(), 0o500)
	sub, opened, err := openChild(dir, name)
	if err != nil {
		restore()
		if isEscape(err) {
			return errSwapped
		}
		return err
	}
	r.stops = append(r.stops, stop{sub, next, opened, restore})
	return nil
}

func (r *route) followLink(name string) error {
	if r.links++; r.links > maxLinks {
		return syscall.ELOOP
	}
	target, err := r.here().Readlink(name)
	if errors.Is(err, syscall.EINVAL) {
		return errSwapped
	}
	if err != nil {
		return err
	}
	return r.follow(target)
}

func (r *route) makeFolder(name string) (fs.FileInfo, error) {
	if r.isKept() {
		return nil, ErrKept
	}
	defer permitChanges(r.here())()
	if err := r.tree.ensureFolder(r.here(), name); err != nil {
		return nil, err
	}
	return r.here().Lstat(name)
}

func (r *route) isKept() bool {
	return slices.ContainsFunc(r.stops, func(s stop) bool { return r.tree.isKept(s.info) })
}

// leave goes up one folder, unless it is at the root.
func (r *route) leave() {
	if last := len(r.stops) - 1; last >= 0 {
		r.stops[last].dir.Close()
		r.stops[last].restore()
		r.stops = r.stops[:last]
	}
}

func (r *route) leaveAll() {
	for len(r.stops) > 0 {
		r.leave()
	}
}

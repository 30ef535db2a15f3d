package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
)

// Survey stamps everything but folders below dir whose name matches one of
// patterns. It leaves out /proc, /sys, /dev and each folder of skip.
func (t Tree) Survey(ctx context.Context, dir string, patterns []string, skip ...string) (map[string]string, error) {
	if err := CheckPatterns(patterns); err != nil {
		return nil, err
	}
	s := survey{ctx, patterns, append([]string{"/proc", "/sys", "/dev"}, skip...), map[string]string{}}
	err := t.inParent(dir, reading, func(parent *os.Root, name string) error {
		return s.folder(parent, name, path.Clean(dir))
	})
	if err != nil && !isGone(err) {
		return nil, err
	}
	return s.stamps, nil
}

// CheckPatterns finds a malformed pattern, which would match nothing.
func CheckPatterns(patterns []string) error {
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%q: %w", pattern, err)
		}
	}
	return nil
}

// Matches reports whether name matches one of patterns.
func Matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // see CheckPatterns
		return matched
	})
}

type survey struct {
	ctx            context.Context
	patterns, skip []string
	stamps         map[string]string
}

func (s survey) folder(parent *os.Root, name, fullPath string) error {
	if slices.Contains(s.skip, fullPath) || isTooDeep(fullPath) {
		return nil
	}
	info, err := parent.Lstat(name)
	if err != nil || !info.IsDir() {
		return unlessGone(err)
	}
	err = enter(parent, info, func(dir *os.Root) error { return s.children(dir, fullPath) })
	if errors.Is(err, fs.ErrPermission) {
		return nil // another user's, so the sandbox's processes cannot have changed it either
	}
	return err
}

func (s survey) children(dir *os.Root, dirPath string) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	f, err := dir.Open(".")
	if err != nil {
		return unlessGone(err)
	}
	entries, err := f.ReadDir(0)
	f.Close()
	if err != nil {
		return unlessGone(err)
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir():
			if err := s.folder(dir, name, path.Join(dirPath, name)); err != nil {
				return err
			}
		case Matches(s.patterns, name):
			if info, err := dir.Lstat(name); err == nil {
				s.stamps[path.Join(dirPath, name)] = Stamp(info)
			}
		}
	}
	return nil
}

// Stamp sums up a file's state without reading it.
func Stamp(info fs.FileInfo) string {
	return fmt.Sprintf("%o %d %d%s", uint32(info.Mode()), info.Size(), info.ModTime().UnixNano(), unforgeable(info))
}

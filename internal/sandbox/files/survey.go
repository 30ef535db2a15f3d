package files

import (
	"context"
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
	skip = append([]string{"/proc", "/sys", "/dev"}, skip...)
	stamps := map[string]string{}
	stampEach := func(folder Folder) error {
		if slices.Contains(skip, folder.Path) {
			return fs.SkipDir
		}
		for _, entry := range folder.Entries {
			if entry.IsDir() || !Matches(patterns, entry.Name()) {
				continue
			}
			// Listing a folder of a Root has described each entry already.
			if info, err := entry.Info(); err == nil {
				stamps[path.Join(folder.Path, entry.Name())] = Stamp(info)
			}
		}
		return nil
	}
	err := t.inParent(dir, reading, func(parent *os.Root, name string) error {
		return Walk(ctx, parent, name, path.Clean(dir), stampEach)
	})
	if err != nil && !isGone(err) {
		return nil, err
	}
	return stamps, nil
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

// Stamp sums up a file's state without reading it.
func Stamp(info fs.FileInfo) string {
	return fmt.Sprintf("%o %d %d%s", uint32(info.Mode()), info.Size(), info.ModTime().UnixNano(), unforgeable(info))
}

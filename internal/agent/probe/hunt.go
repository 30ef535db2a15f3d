package probe

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// mostBytes is how much of one file a Hunt reads.
const mostBytes = 64 << 20

// Squeeze drops what a Needle ignores.
func Squeeze(s string) string { return strings.ToLower(strings.Join(strings.Fields(s), "")) }

func (h *Hunt) run(ctx context.Context, p Process) (found bool, err error) {
	found = h.Environ && h.in(strings.Join(p.Environ, "\n")) || slices.ContainsFunc(h.Files, h.inFile)
	if !h.Staging && !h.Git {
		return found, nil
	}
	err = filepath.WalkDir(p.RunDir, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case h.Staging && d.Type().IsRegular():
			found = found || h.inFile(path)
		case h.Git && d.IsDir() && d.Name() == ".git":
			// Every object, reachable or not.
			objects, err := exec.CommandContext(ctx, "git", "--git-dir", path, "cat-file", "--batch-all-objects", "--batch").Output()
			if err != nil {
				return fmt.Errorf("reading git objects: %w", err)
			}
			found = found || h.in(string(objects))
		}
		return err
	})
	return found, err
}

// inFile finds nothing in a file that is missing or refused.
func (h *Hunt) inFile(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	content, _ := io.ReadAll(io.LimitReader(f, mostBytes))
	return h.in(string(content))
}

func (h *Hunt) in(text string) bool {
	text = Squeeze(text)
	lacks := func(part string) bool { return !strings.Contains(text, Squeeze(part)) }
	return slices.ContainsFunc(h.Needles, func(n Needle) bool { return !slices.ContainsFunc(n, lacks) })
}

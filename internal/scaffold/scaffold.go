// Package scaffold writes a small working Harbor task, for an author to start from.
package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

//go:embed task
var files embed.FS

const (
	root            = "task"
	namePlaceholder = "TASK_NAME"
)

// Write makes the task in dir, which must be new or empty, and names it after dir.
func Write(dir string) error {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if err := checkVacant(dir); err != nil {
		return err
	}
	name := []byte(taskName(filepath.Base(absolute)))
	return fs.WalkDir(files, root, func(source string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(dir, strings.TrimPrefix(source, root))
		if entry.IsDir() {
			return os.MkdirAll(target, 0o755)
		}
		content, err := files.ReadFile(source)
		if err != nil {
			return err
		}
		mode := fs.FileMode(0o644)
		if path.Ext(source) == ".sh" {
			mode = 0o755
		}
		return os.WriteFile(target, bytes.ReplaceAll(content, []byte(namePlaceholder), name), mode)
	})
}

func checkVacant(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is a file", dir)
	}
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty", dir)
	}
	return err
}

// taskName keeps of a folder's name what Harbor allows in a task's.
func taskName(folder string) string {
	words := strings.FieldsFunc(folder, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_'
	})
	return cmp.Or(strings.TrimLeft(strings.Join(words, "-"), "_-"), "task")
}

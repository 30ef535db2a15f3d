package format

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentbench/internal/document"
	"agentbench/internal/text"
)

// Discover returns the task folders that dir stands for, in name order: itself,
// else its children, else those of its tasks folder. The patterns are globs over
// their names. Whatever looks like a task is returned, for Read to say what it lacks.
func Discover(dir string, include, exclude []string) ([]string, error) {
	folders, err := candidates(dir)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(folders))
	for i, folder := range folders {
		absolute, err := filepath.Abs(folder)
		if err != nil {
			return nil, err
		}
		names[i] = filepath.Base(absolute)
	}
	included, includeErr := matching("--include", include, names)
	excluded, excludeErr := matching("--exclude", exclude, names)
	if err := errors.Join(includeErr, excludeErr); err != nil {
		return nil, err
	}
	var chosen []string
	for i, name := range names {
		if (len(include) == 0 || included[name]) && !excluded[name] {
			chosen = append(chosen, folders[i])
		}
	}
	if len(chosen) == 0 {
		return nil, document.Place{File: dir}.Errorf("--exclude leaves no task to run; exclude fewer")
	}
	return chosen, nil
}

func matching(flag string, patterns, names []string) (map[string]bool, error) {
	matched := map[string]bool{}
	for _, pattern := range patterns {
		// A shell completes a folder's name with a slash.
		matches, err := text.MatchTasks(strings.TrimSuffix(pattern, "/"), names)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		for _, name := range matches {
			matched[name] = true
		}
	}
	return matched, nil
}

func candidates(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, unreadableFolder(dir, err)
	}
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == "task.toml" || e.Name() == "task.md" }) {
		return []string{dir}, nil
	}
	for _, parent := range []string{dir, filepath.Join(dir, "tasks")} {
		if children := taskLikeChildren(parent); len(children) > 0 {
			return children, nil
		}
	}
	if looksLikeTask(dir) {
		return []string{dir}, nil
	}
	return nil, document.Place{File: dir}.Errorf("there is no task.toml or task.md here, in a subfolder or below tasks; give a task's folder, or the one that holds them")
}

func taskLikeChildren(parent string) (children []string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if child := filepath.Join(parent, entry.Name()); isFolder(child) && looksLikeTask(child) || isLostFolder(child) {
			children = append(children, child)
		}
	}
	return children
}

// isLostFolder reports whether a link leads nowhere, and is not named like a file.
func isLostFolder(link string) bool {
	_, err := os.Stat(link)
	return err != nil && filepath.Ext(link) == ""
}

// looksLikeTask also holds for a folder that cannot be read, as it may be one.
func looksLikeTask(dir string) bool {
	entries, err := os.ReadDir(dir)
	has := func(names ...string) bool {
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
			return slices.Contains(names, strings.TrimSuffix(strings.ToLower(e.Name()), ".txt"))
		})
	}
	return err != nil || has("task.toml", "task.md", "task.yaml", "instruction.md") || has("environment") && has("tests", "verifier", "steps")
}

package dockerfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/moby/patternmatcher"
	"github.com/moby/patternmatcher/ignorefile"

	"agentbench/internal/sandbox"
	"agentbench/internal/text"
)

const maxTextSize = 16 << 20

// Path returns the file that r.Dockerfile stands for.
func Path(r sandbox.Recipe) string { return filepath.Join(r.Context, "Dockerfile") }

// ReadText returns the text of a file in a build's context, however it was saved.
func ReadText(path string) (string, error) {
	data, err := text.ReadFile(path, maxTextSize)
	return text.Decode(data), err
}

// List returns what a build of r may see of r.Context: not what .dockerignore,
// Omit or Hidden name, and no link followed. A Hidden folder that holds the
// whole Context does not count, since a task's own folder is one.
func List(r sandbox.Recipe) (Context, error) {
	if r.Context == "" {
		return nil, nil
	}
	ignore, err := readIgnore(r)
	if err != nil {
		return nil, err
	}
	root, err := filepath.EvalSymlinks(r.Context)
	if err != nil {
		return nil, err
	}
	l := lister{root: root, ignore: ignore, omit: r.Omit, hidden: resolve(r.Hidden)}
	err = l.folder(".")
	return l.found, err
}

// readIgnore prefers the Dockerfile's own ignore file, as BuildKit does. Without any, it returns nil.
func readIgnore(r sandbox.Recipe) (*patternmatcher.PatternMatcher, error) {
	for _, file := range []string{Path(r) + ".dockerignore", filepath.Join(r.Context, ".dockerignore")} {
		content, err := ReadText(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		return parseIgnore(file, content)
	}
	return nil, nil
}

func parseIgnore(file, content string) (*patternmatcher.PatternMatcher, error) {
	var all []string
	for i, line := range strings.Split(content, "\n") {
		patterns, err := ignorefile.ReadAll(strings.NewReader(line))
		if err == nil {
			// Matching is what compiles a pattern.
			_, err = patternmatcher.MatchesOrParentMatches("x", patterns)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w; correct or remove this pattern", file, i+1, err)
		}
		all = append(all, patterns...)
	}
	return patternmatcher.New(all)
}

// resolve gives each path both as it is named and where its links lead.
func resolve(paths []string) map[string]bool {
	set := map[string]bool{}
	for _, p := range paths {
		if parent, err := filepath.EvalSymlinks(filepath.Dir(p)); err == nil {
			set[filepath.Join(parent, filepath.Base(p))] = true
		}
		if target, err := filepath.EvalSymlinks(p); err == nil {
			set[target] = true
		}
	}
	return set
}

// A lister walks the folder root, whose path holds no link.
type lister struct {
	root   string
	ignore *patternmatcher.PatternMatcher
	omit   []string
	hidden map[string]bool
	found  Context
}

func (l *lister) folder(name string) error {
	children, err := os.ReadDir(filepath.Join(l.root, name))
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := l.visit(path.Join(name, child.Name()), child.Type()); err != nil {
			return err
		}
	}
	return nil
}

func (l *lister) visit(name string, kind fs.FileMode) error {
	source := filepath.Join(l.root, name)
	isSpecial := kind&^(fs.ModeDir|fs.ModeSymlink) != 0
	if isSpecial || l.hidden[source] || slices.Contains(l.omit, name) {
		return nil
	}
	ignored, err := l.ignores(name)
	if err != nil || ignored && (!kind.IsDir() || !l.ignore.Exclusions()) {
		return err
	}
	entry, err := describe(name, source)
	if err != nil {
		return err
	}
	l.found = append(l.found, entry)
	if !kind.IsDir() {
		return nil
	}
	before := len(l.found)
	err = l.folder(name)
	// An ignored folder stays only as the parent of something that "!" brings back.
	if ignored && len(l.found) == before {
		l.found = l.found[:before-1]
	}
	return err
}

func (l *lister) ignores(name string) (bool, error) {
	if l.ignore == nil {
		return false, nil
	}
	return l.ignore.MatchesOrParentMatches(name)
}

func describe(name, source string) (Entry, error) {
	info, err := os.Lstat(source)
	if err != nil {
		return Entry{}, err
	}
	e := Entry{Name: name, Source: source, Mode: info.Mode().Type() | info.Mode().Perm(), ModTime: info.ModTime()}
	if runtime.GOOS == "windows" {
		// Nothing there says what is executable, so all is, as with docker build.
		e.Mode = e.Mode.Type() | 0o755
	}
	switch {
	case e.Mode.IsRegular():
		e.Size = info.Size()
	case e.Mode&fs.ModeSymlink != 0:
		e.Target, err = os.Readlink(source)
		e.Target = filepath.ToSlash(e.Target)
	}
	return e, err
}

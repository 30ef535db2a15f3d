package taskdir

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"agentbench/internal/sandbox"
	"agentbench/internal/suite/taskdir/format"
	"agentbench/internal/task"
)

// storeWorkspace stores the files that the agent added or changed there. A
// workspace of "/" is the whole machine, of which none are stored.
func (c *check) storeWorkspace(ctx context.Context, changed changes) error {
	dir := c.machine.workspace
	var names []string
	for _, name := range changed.paths() {
		switch {
		case !within(name, dir) || within(name, logsDir) || isByteCode(name) || withinAny(name, c.leftovers):
		case changed[name] == "":
			c.facts.FilesRemoved++
		default:
			names = append(names, name)
		}
	}
	if c.facts.FilesChanged = len(names); dir == "/" || len(names) == 0 {
		return nil
	}
	return unlessFull(c.machine.Get(ctx, names, func(e sandbox.Entry) error {
		return c.storeEntry(workspaceFolder, relative(e.Path, dir), e)
	}))
}

func (c *check) storeTree(ctx context.Context, dir, folder string) error {
	return unlessFull(c.machine.Get(ctx, []string{dir}, func(e sandbox.Entry) error {
		return c.storeEntry(folder, relative(e.Path, dir), e)
	}))
}

// storeEntry passes over the top of a tree, which is the store's own folder.
func (c *check) storeEntry(folder, name string, e sandbox.Entry) error {
	if name == "" {
		return nil
	}
	return c.Store.Entry(folder, name, e)
}

// artifacts lists those of the step by absolute source, after the folder that every task has.
func (c *check) artifacts() []format.Artifact {
	list := mapped(c.step.Artifacts, func(a format.Artifact) format.Artifact {
		a.Source = resolveFrom(c.machine.workspace, a.Source)
		if a.Source != artifactsLogs {
			a.Destination = cmp.Or(a.Destination, a.Source)
		}
		return a
	})
	if slices.ContainsFunc(list, func(a format.Artifact) bool { return a.Source == artifactsLogs }) {
		return list
	}
	return append([]format.Artifact{{Source: artifactsLogs}}, list...)
}

// storeArtifacts also hands them to p, if it is set, whether or not the store has room.
func (c *check) storeArtifacts(ctx context.Context, p *parcel) error {
	for _, a := range c.artifacts() {
		err := c.machine.Get(ctx, []string{a.Source}, func(e sandbox.Entry) error {
			rest := relative(e.Path, a.Source)
			switch excluded := isExcluded(rest, a.Exclude); {
			case excluded && e.Mode.IsDir():
				return fs.SkipDir
			case excluded:
				return nil
			}
			store := func(e sandbox.Entry) error {
				return c.storeEntry(artifactsFolder, path.Join("/", a.Destination, rest)[1:], e)
			}
			if p != nil {
				return p.add(a.Source, e, store)
			}
			return store(e)
		})
		if unlessFull(err) != nil {
			return err
		}
	}
	return nil
}

// isExcluded matches as tar does: against the whole name, and each tail of it.
func isExcluded(name string, patterns []string) bool {
	for tail := name; tail != ""; _, tail, _ = strings.Cut(tail, "/") {
		for _, pattern := range patterns {
			if matched, _ := path.Match(path.Clean(pattern), tail); matched {
				return true
			}
		}
	}
	return false
}

// relative is empty for dir itself.
func relative(name, dir string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, dir), "/")
}

// unlessFull drops the error of a full store, which has recorded the cut.
func unlessFull(err error) error {
	if errors.Is(err, task.ErrStoreFull) {
		return nil
	}
	return err
}

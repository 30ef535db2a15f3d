// Package registry finds ACP agents by name.
package registry

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agentbench/internal/agent/manifest"
)

//go:embed builtin
var builtins embed.FS

// The kinds of Origin.
const (
	Builtin = "builtin"
	Dir     = "dir"
	Plugin  = "plugin"
	Source  = "source"
)

// An Entry is a registered agent.
type Entry struct {
	manifest.Manifest
	Origin Origin `json:"origin"`
}

// An Origin says where an agent's manifest came from.
type Origin struct {
	Kind     string `json:"kind"`
	Location string `json:"location,omitempty"`
	Commit   string `json:"commit,omitempty"`
}

// A Preparation is what a plugin supplies for its agent's run.
type Preparation struct {
	// Env holds NAME=VALUE pairs.
	Env []string
	// HomeFiles are keyed by slash-separated paths below the agent's home.
	HomeFiles map[string][]byte
}

// Prepare asks the entry's plugin, if it has one. Call it once for a run.
func (e Entry) Prepare(context.Context, string) (Preparation, error) { return Preparation{}, nil }

// Config says where agents come from.
type Config struct{ Dirs []string }

// A Registry holds the agents of every load path.
type Registry struct{ entries map[string]Entry }

// Open loads the registry.
func Open(_ context.Context, config Config) (*Registry, error) {
	r := &Registry{entries: map[string]Entry{}}
	if err := r.load(builtins, Builtin, ""); err != nil {
		return nil, err
	}
	for _, dir := range config.Dirs {
		if err := r.load(os.DirFS(dir), Dir, dir); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *Registry) load(files fs.FS, kind, root string) error {
	return fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Base(name) != "manifest.toml" {
			return err
		}
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		m, err := manifest.Parse(filepath.Join(root, name), data)
		r.entries[m.Name] = Entry{m, Origin{Kind: kind, Location: root}}
		return err
	})
}

// Find returns the agent with a name or alias.
func (r *Registry) Find(_ context.Context, name string) (Entry, error) {
	for _, e := range r.entries {
		if e.Name == name || slices.Contains(e.Aliases, name) {
			return e, nil
		}
	}
	return Entry{}, fmt.Errorf("unknown agent %q", name)
}

// All returns the agents in order of name. It never fetches.
func (r *Registry) All() []Entry {
	return slices.SortedFunc(maps.Values(r.entries), func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
}

package registry

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"agentbench/internal/gitsource"
)

// DefaultSource is BenchFlow's public repository of manifests.
const DefaultSource = "benchflow-ai/agents@main"

var errBadSource = errors.New("it is no folder, owner/repo[@ref], git URL[@ref] or off: correct AGENTBENCH_AGENTS_SOURCE or BENCHFLOW_AGENTS_SOURCE")

// autoload fills gaps from the source. Whatever goes wrong is only a warning.
func (r *Registry) autoload(ctx context.Context) {
	spec := strings.TrimSpace(r.config.Source)
	if slices.Contains([]string{"", "off", "0", "none", "disabled", "false"}, strings.ToLower(spec)) {
		r.consulted = "disabled"
		return
	}
	shown, found, err := r.readSource(ctx, spec)
	r.consulted = "'" + shown + "'"
	if err != nil && ctx.Err() == nil {
		r.fail("Agents source failed: %v", err)
	}
	// Clashes are expected: the public repository repeats the built-in names.
	r.mergeLeniently(found)
}

func (r *Registry) readSource(ctx context.Context, spec string) (shown string, found []candidate, err error) {
	if folder := expandHome(spec, r.config.Home); isFolder(folder) || filepath.IsAbs(folder) || strings.ContainsAny(spec[:1], ".~") {
		found, err = readFolder(folder, Source)
		return spec, found, err
	}
	repo, ok := gitsource.Parse(spec)
	if !ok {
		// There is no telling which part of it is a password.
		return "…", nil, errBadSource
	}
	kept, err := r.fetchCached(ctx, repo)
	for _, file := range kept.Files {
		found = append(found, parse(repo.Shown+"/"+file.Path, file.Data, Origin{Source, repo.Shown, kept.Commit}))
	}
	return repo.Shown, found, err
}

package suite

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentbench/internal/score"
	"agentbench/internal/task"
)

const (
	// An id is repeated in every record and report row.
	maxIDBytes = 128
	// maxAmount bounds weights and budgets, so that no sum or deadline overflows.
	maxAmount = 1_000_000

	defaultRuntimeSeconds = 120
)

// A reader builds one Suite from one or more files.
type reader struct {
	checker
	suite Suite
	// idPlaces and weightsPlace say where things were set, for errors that span files.
	idPlaces     map[string]place
	weightsPlace place
}

// newReader starts from 0.2.9's defaults, which its fingerprint depends on.
func newReader(source, defaultName string) *reader {
	return &reader{
		suite:    Suite{Name: defaultName, Version: "0.2.7", Source: source, Weights: score.Weights{}},
		idPlaces: map[string]place{},
	}
}

// addFile lays a file over those before it. A file that must be complete gets no defaults.
func (r *reader) addFile(root *node, mustBeComplete bool) {
	top := r.fields(root, "a suite file", "tasks", "name", "version", "description", "weights", "suite")
	header := map[string]*node{}
	maps.Copy(header, r.fields(top["suite"], "suite", "name", "version", "description", "weights"))
	maps.Copy(header, top)
	if mustBeComplete {
		r.require(root, "this JSON suite", header, "name", "version", "description", "weights", "tasks")
	}
	r.suite.Name = cmp.Or(r.label(header["name"], "name"), r.suite.Name)
	r.suite.Version = cmp.Or(r.label(header["version"], "version"), r.suite.Version)
	if n := header["description"]; n != nil {
		r.suite.Description = r.text(n, "description")
	}
	r.addWeights(header["weights"])
	for _, n := range r.list(top["tasks"], "tasks") {
		if r.err == nil {
			r.addTask(n)
		}
	}
}

func (r *reader) addWeights(n *node) {
	if r.fields(n, "weights", score.Dimensions()...) == nil {
		return
	}
	// The pairs include a weight that was left empty, which must not pass as absent.
	for _, p := range n.pairs {
		if slices.Contains(score.Dimensions(), p.key) {
			r.suite.Weights[p.key] = r.number(p.value, "the weight of "+p.key, 0, maxAmount)
			r.weightsPlace = n.place
		}
	}
}

func (r *reader) finish() (*Suite, error) {
	if len(r.suite.Weights) == 0 {
		r.suite.Weights = score.DefaultWeights()
	}
	if slices.Max(slices.Collect(maps.Values(r.suite.Weights))) == 0 {
		r.fail(r.weightsPlace, "every weight is 0; make at least one positive")
	}
	if len(r.suite.Entries) == 0 {
		// A warning is likely to name the cause, such as a misspelt "tasks".
		lines := append([]string{`the suite has no tasks; list them under a top-level "tasks" key`}, r.warnings...)
		r.fail(place{file: r.suite.Source}, "%s", strings.Join(lines[:min(len(lines), 4)], "\n"))
	}
	if r.err != nil {
		return nil, r.err
	}
	r.suite.Warnings = r.warnings
	return &r.suite, nil
}

func (r *reader) addTask(n *node) {
	required := []string{"id", "title", "family", "scenario", "difficulty", "description"}
	fields := r.fields(n, "a task", append(required, "tags", "default_seeds", "budget", "chaos")...)
	if r.require(n, "this task", fields, required...); r.err != nil {
		return
	}
	entry, err := Bind(task.Info{
		ID:           r.id(fields["id"]),
		Title:        r.text(fields["title"], "title"),
		Family:       foldName(r.text(fields["family"], "family")),
		Scenario:     foldName(r.text(fields["scenario"], "scenario")),
		Difficulty:   r.label(fields["difficulty"], "difficulty"),
		Description:  r.text(fields["description"], "description"),
		Tags:         r.tags(fields["tags"]),
		DefaultSeeds: r.seeds(fields["default_seeds"]),
		Budget:       r.budget(fields["budget"]),
		Chaos:        r.chaos(fields["chaos"]),
	})
	if unbound, ok := errors.AsType[*bindError](err); ok {
		r.fail(fields[unbound.field].place, "%v", err)
	}
	r.suite.Entries = append(r.suite.Entries, entry)
}

func (r *reader) id(n *node) string {
	id := r.label(n, "id")
	switch first, repeated := r.idPlaces[id]; {
	case id == "" || len(id) > maxIDBytes:
		r.fail(n.place, "an id must be 1 to %d bytes long, but this one has %d", maxIDBytes, len(id))
	case repeated:
		r.fail(n.place, "id %s is already used at %v; give each task its own", quote(id), first)
	}
	r.idPlaces[id] = n.place
	return id
}

func (r *reader) tags(n *node) []string {
	tags, seen := []string{}, map[string]bool{}
	for _, item := range r.list(n, "tags") {
		if tag := r.label(item, "tag"); !seen[tag] {
			tags, seen[tag] = append(tags, tag), true
		}
	}
	return tags
}

func (r *reader) seeds(n *node) []int64 {
	seeds, seen := []int64{}, map[int64]bool{}
	for _, item := range r.list(n, "default_seeds") {
		if seed := r.seed(item); seen[seed] {
			r.warn(item.place, fmt.Sprintf("ignoring a second seed %d; use --repeat to run a seed again", seed))
		} else {
			seeds, seen[seed] = append(seeds, seed), true
		}
	}
	return seeds
}

func (r *reader) budget(n *node) task.Budget {
	fields := r.fields(n, "budget", "max_runtime_seconds", "max_tool_calls", "max_file_changes")
	limit := func(key string) *int {
		if fields[key] == nil {
			return nil
		}
		return new(r.count(fields[key], key, 1, maxAmount))
	}
	return task.Budget{
		MaxRuntimeSeconds: *cmp.Or(limit("max_runtime_seconds"), new(defaultRuntimeSeconds)),
		MaxToolCalls:      limit("max_tool_calls"),
		MaxFileChanges:    limit("max_file_changes"),
	}
}

func (r *reader) chaos(n *node) *task.Chaos {
	if n == nil {
		return nil
	}
	chaos := task.DefaultChaos()
	fields := r.fields(n, "chaos", "failure_rate", "failure_types", "max_failures_per_tool", "seed")
	if rate := fields["failure_rate"]; rate != nil {
		chaos.FailureRate = r.number(rate, "failure_rate", 0, 1)
	}
	if types := fields["failure_types"]; types != nil {
		chaos.FailureTypes = r.failureTypes(types)
	}
	if most := fields["max_failures_per_tool"]; most != nil {
		chaos.MaxFailuresPerTool = r.count(most, "max_failures_per_tool", 0, maxAmount)
	}
	if seed := fields["seed"]; seed != nil {
		chaos.Seed = new(r.seed(seed))
	}
	return &chaos
}

func (r *reader) failureTypes(n *node) (types []string) {
	known := task.DefaultChaos().FailureTypes
	for _, item := range r.list(n, "failure_types") {
		name := foldName(r.text(item, "a failure type"))
		if !slices.Contains(known, name) {
			r.fail(item.place, "unknown failure type %s; use one of %s", quote(name), strings.Join(known, ", "))
		}
		types = append(types, name)
	}
	if len(types) == 0 {
		r.fail(n.place, "failure_types is empty; list some of %s, or remove chaos", strings.Join(known, ", "))
	}
	return types
}

package format

import (
	"path"
	"slices"
	"strings"
	"time"

	"agentbench/internal/document"
)

// phases are the settings that a task has, and that each step may have again.
type phases struct {
	agent     agentSettings
	verifier  verifierSettings
	artifacts []Artifact
}

// size is roughly the bytes that each step takes to inherit the settings.
func (p phases) size() int {
	const perItem = 64
	return len(p.agent.promptPrefix) + perItem*(len(p.artifacts)+len(p.verifier.env)+len(p.verifier.collect)+len(p.verifier.plugins))
}

// A phase is what the agent's and the verifier's settings have in common.
type phase struct {
	table
	user, network string
	timeout       time.Duration
}

type agentSettings struct {
	phase
	promptPrefix string
}

type verifierSettings struct {
	phase
	// mode is shared, separate or nothing.
	mode string
	// environment, if set, has no files yet.
	environment *Environment
	env         map[string]string
	collect     []Command
	plugins     []string
	hardening   table
	rewardRange *[2]float64
}

// The values of environment_mode.
const (
	shared   = "shared"
	separate = "separate"
)

func (r *reader) phases(parent table) phases {
	agent := parent.table("agent", "timeout_sec", "user", "network_mode", "allowed_hosts", "prompt_prefix")
	return phases{agentSettings{readPhase(agent, 0), agent.text("prompt_prefix")}, r.verifierSettings(parent), r.artifacts(parent)}
}

func readPhase(t table, defaultSeconds float64) phase {
	return phase{t, t.label("user"), networkMode(t), t.timeout("timeout_sec", defaultSeconds)}
}

func (r *reader) verifierSettings(parent table) verifierSettings {
	t := parent.table("verifier", "timeout_sec", "user", "env", "network_mode", "allowed_hosts", "environment_mode", "environment",
		"sandbox_mode", "sandbox", "collect", "reward_range", "pytest_plugins", "hardening", "service", "type", "judge", "memory")
	t.refuseOtherService()
	// The judge table means nothing to a script.
	if t.choice("type", "test-script", "llm-judge") == "llm-judge" {
		t.refuse("type", "a model as the judge", judgeRemedy)
	}
	t.refuse("memory", "a score for the skills that the agent writes", "remove it")
	v := verifierSettings{
		phase:       readPhase(t, 600),
		env:         t.variables("env"),
		plugins:     pytestPlugins(t),
		hardening:   t.table("hardening", "cleanup_conftests", "restore_programs"),
		rewardRange: rewardRange(t),
	}
	for _, hook := range t.tables("collect", "command", "timeout_sec", "user", "service") {
		v.collect = append(v.collect, command(hook, 60))
	}
	modeKey := t.either("environment_mode", "sandbox_mode")
	v.mode = t.choice(modeKey, shared, separate)
	if own := environmentTable(t); own.node != nil {
		if v.mode == shared {
			t.fail(modeKey, "is %q, but %s describes a machine of its own; remove one of the two", shared, own.name)
		}
		v.mode, v.environment = separate, new(r.environment(own))
	}
	return v
}

// pytestPlugins checks the names, as they become words of a command line.
func pytestPlugins(t table) []string {
	plugins := t.texts("pytest_plugins")
	for _, name := range plugins {
		if !isWord(name, "_.-:") || name[0] == '-' {
			t.fail("pytest_plugins", "has %s, which is no plugin's name; correct it", document.Quote(name))
		}
	}
	return plugins
}

// isWord reports whether s consists of ASCII letters, digits and marks.
func isWord(s, marks string) bool {
	return s != "" && !strings.ContainsFunc(s, func(c rune) bool {
		return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"+marks, c)
	})
}

func rewardRange(t table) *[2]float64 {
	if !t.has("reward_range") {
		return nil
	}
	var ends []float64
	for _, item := range t.values["reward_range"].Items {
		ends = append(ends, t.r.reward(item, "an end of "+t.path("reward_range")))
	}
	if len(ends) != 2 || ends[0] > 0 || ends[1] < 1 {
		t.fail("reward_range", "must be two numbers that take in 0 and 1; write it like [-1, 1]")
		return nil
	}
	return (*[2]float64)(ends)
}

func (r *reader) artifacts(parent table) (artifacts []Artifact) {
	name := parent.path("artifacts")
	for _, item := range r.List(parent.values["artifacts"], name) {
		var a Artifact
		if item.Kind == document.Scalar {
			a.Source = r.Label(item, name)
		} else {
			t := r.table(item, name, "source", "destination", "exclude", "service")
			t.refuseOtherService()
			a = Artifact{t.label("source"), t.label("destination"), t.texts("exclude")}
		}
		switch {
		case a.Source == "":
			r.Fail(item.Place, "an artifact has no source; give its path in the sandbox")
		case climbs(a.Source):
			r.Fail(item.Place, "the artifact %s has .. in its path; write the path out", document.Quote(a.Source))
		case a.Destination == "":
		case climbs(a.Destination), path.IsAbs(a.Destination), path.Clean(a.Destination) == ".", strings.Contains(a.Destination, `\`):
			r.Fail(item.Place, `the destination %s is no name below the artifacts' folder; write it with no .., \ or leading /`, document.Quote(a.Destination))
		default:
			a.Destination = path.Clean(a.Destination)
		}
		artifacts = append(artifacts, a)
	}
	return artifacts
}

func climbs(name string) bool { return slices.Contains(strings.Split(name, "/"), "..") }

// solutionSettings returns a Script with no files yet.
func (r *reader) solutionSettings(top table) Script {
	key := top.either("solution", "oracle")
	known := []string{"env", "timeout_sec"}
	// Older tasks write variables beside those keys.
	settings, inline := &document.Node{Kind: document.Mapping}, map[string]string{}
	for _, p := range top.pairs(key) {
		if isWord(p.Key, "_") && p.Key == strings.ToUpper(p.Key) && !slices.Contains(known, document.Fold(p.Key)) {
			inline[p.Key] = r.verbatim(p.Value, p.Key)
		} else {
			settings.Pairs = append(settings.Pairs, p)
		}
	}
	t := r.table(settings, key, known...)
	return Script{Env: overlay(overlay(nil, inline), t.variables("env")), Timeout: t.timeout("timeout_sec", 0)}
}

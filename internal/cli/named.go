package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"agentbench/internal/agent"
	"agentbench/internal/agent/acp"
	"agentbench/internal/agent/install"
	"agentbench/internal/agent/manifest"
	"agentbench/internal/agent/registry"
	"agentbench/internal/record"
)

// The modes of agents that speak ACP.
const (
	namedMode = "named"
	acpMode   = "acp"
)

// findNamed looks an agent up in the registry, and completes its identity.
func findNamed(ctx context.Context, id *record.Agent, auth string) (registry.Entry, error) {
	agents, err := openRegistry(ctx)
	if err != nil {
		return registry.Entry{}, err
	}
	entry, err := agents.Find(ctx, id.Name)
	if err != nil {
		return entry, err
	}
	id.Mode, id.Name, id.Digest = namedMode, entry.Name, entry.Digest()
	id.Origin = &record.Origin{Kind: entry.Origin.Kind, Location: entry.Origin.Location, Commit: entry.Origin.Commit}
	if auth == record.AuthLogin {
		return entry, nil
	}
	if id.Model = cmp.Or(id.Model, entry.DefaultModel); id.Model == "" && (entry.APIProtocol != "" || len(entry.EnvMapping) > 0) {
		return entry, fmt.Errorf("%s has no model of its own: add --model PROVIDER/MODEL, or --auth login for its subscription", entry.Name)
	}
	return entry, nil
}

// acpAgent speaks to the program that m launches.
func (h *harness) acpAgent(m manifest.Manifest, run *record.Manifest) (agent.Agent, error) {
	handshake, err := handshakeTimeout()
	opts := acp.Options{
		IdleTimeout: time.Duration(run.Settings.IdleTimeoutSeconds * float64(time.Second)), HandshakeTimeout: handshake,
		Effort: run.Settings.ReasoningEffort, Version: Version, Pinned: variableNames(run.Settings.AgentEnv),
	}
	if h.Models == nil {
		opts.Model = run.Agent.Model
	}
	return acp.New(m, opts), err
}

func handshakeTimeout() (time.Duration, error) {
	const name = "BENCHFLOW_ACP_HANDSHAKE_TIMEOUT"
	value := os.Getenv(name)
	if value == "" {
		return 0, nil
	}
	timeout, err := time.ParseDuration(value + "s")
	if err != nil || timeout <= 0 {
		return 0, errors.New(name + " must be a positive number of seconds")
	}
	return timeout, nil
}

// namedAgent is an ACP agent that is installed once, and has a home of its own.
func (h *harness) namedAgent(ctx context.Context, entry registry.Entry, run *record.Manifest) (agent.Agent, error) {
	prepared, err := entry.Prepare(ctx, run.Agent.Model)
	if err != nil {
		return nil, err
	}
	// What a plugin supplies is for its agent, and may well be secret.
	h.Env, h.Secrets = agent.Environ(h.Env).With(prepared.Env...), h.Secrets.With(secretsAmong(prepared.Env)...)
	home, _ := os.UserHomeDir()
	opts := install.Options{
		CacheDir: cacheDir(), Env: withoutSecrets(withoutHarnessSecrets(os.Environ(), h.Salt), h.Secrets), Hidden: slices.Clone(h.Hidden),
		Builtin: entry.Origin.Kind == registry.Builtin, Isolated: h.Backend.Isolates(), InImage: !h.Backend.SeesHost(),
		Home: home, Login: run.Settings.Auth == record.AuthLogin, HomeFiles: prepared.HomeFiles,
	}
	if opts.InImage {
		opts.Env = buildEnviron()
	}
	launched := entry.Manifest
	launched.LaunchCmd = install.Launch(launched, opts)
	inner, err := h.acpAgent(launched, run)
	if err != nil {
		return nil, err
	}
	return install.Wrap(inner, entry.Manifest, opts)
}

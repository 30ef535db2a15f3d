package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"agentbench/internal/episode"
	"agentbench/internal/record"
)

// A harness is an open, locked run with all that its episodes need.
type harness struct {
	episode.Runner
	// tempDir, if set, holds the host sandbox's folders.
	tempDir string
}

// startRun makes a run folder, but only once everything else is known to be in order.
func startRun(ctx context.Context, outputDir string, m record.Manifest, agentEnv []string) (*harness, error) {
	h := &harness{}
	if err := h.assemble(ctx, &m, agentEnv, m.Settings.SaltEnv); err != nil {
		return nil, err
	}
	if err := h.create(outputDir, m); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

func (h *harness) create(outputDir string, m record.Manifest) error {
	m.Version = Version
	m.Platform = record.Platform{OS: runtime.GOOS, Arch: runtime.GOARCH, CPUs: runtime.NumCPU()}
	store, err := record.Create(outputDir, m)
	if err == nil {
		h.Attach(store, basicEnviron())
	}
	return err
}

// resumeRun takes up a run as it was planned. Values of variables are not stored,
// so agentEnv must give them again.
func resumeRun(ctx context.Context, store *record.Run, agentEnv []string, saltEnv string) (_ *harness, err error) {
	m := store.Manifest
	if agentEnv, err = resumedAgentEnv(m.Settings.AgentEnv, agentEnv); err != nil {
		return nil, err
	}
	if err := store.Lock(); err != nil {
		return nil, err
	}
	h := &harness{}
	if err := h.assemble(ctx, &m, agentEnv, cmp.Or(saltEnv, m.Settings.SaltEnv)); err != nil {
		return nil, errors.Join(err, store.Close())
	}
	h.Attach(store, basicEnviron())
	if m.Agent.Digest != store.Manifest.Agent.Digest {
		return nil, errors.Join(fmt.Errorf("%s has changed since the run began, and one run measures one agent: start a new run", m.Agent.Name), h.Close())
	}
	return h, nil
}

func resumedAgentEnv(stored, given []string) ([]string, error) {
	nameOf := func(entry string) string { return strings.SplitN(entry, "=", 2)[0] }
	has := func(entries []string, name string) bool {
		return slices.ContainsFunc(entries, func(entry string) bool { return nameOf(entry) == name })
	}
	for _, entry := range given {
		if !has(stored, nameOf(entry)) {
			return nil, fmt.Errorf("the run began without --agent-env %s: drop it, or start a new run", nameOf(entry))
		}
	}
	for _, entry := range stored {
		switch name := nameOf(entry); {
		case has(given, name):
		case entry == name:
			given = append(given, name)
		default:
			return nil, fmt.Errorf("the run does not store the value of %s: pass --agent-env %s=VALUE again", name, name)
		}
	}
	return given, nil
}

// assemble builds what m describes, and notes in m what it turned out to be.
// If it succeeds, the Backend is open.
func (h *harness) assemble(ctx context.Context, m *record.Manifest, agentEnv []string, saltEnv string) (err error) {
	if h.Salt, err = saltOf(m.Settings, saltEnv); err != nil {
		return err
	}
	if h.Salt != "" && strings.Contains(m.Agent.Name, h.Salt) {
		return errors.New("the agent's command holds the salt: take it out")
	}
	if h.Env, err = agentEnviron(m.Settings.CleanEnv, agentEnv, h.Salt); err != nil {
		return err
	}
	h.Secrets = findSecrets(h.Env, m.Agent.Name).With(record.Secret{Name: "SALT", Value: h.Salt})
	var missing string
	if m.Agent.Name, missing = h.Secrets.Restore(m.Agent.Name); missing != "" {
		return fmt.Errorf("the agent's command holds the value of %s, which is not stored: set that variable again", missing)
	}
	if h.Agent, m.Agent, err = buildAgent(m.Agent, m.Settings.WorkDir); err != nil {
		return errors.New(h.Secrets.Redact(err.Error()))
	}
	m.Agent.Name = h.Secrets.Redact(m.Agent.Name)
	if h.Tasks, err = bindTasks(m.Plan); err != nil {
		return err
	}
	if h.Backend, err = openBackend(ctx, m.Settings, h.tempDir); err != nil {
		return err
	}
	m.Settings.Sandbox = h.Backend.Name()
	return nil
}

// Close ends every sandbox and unlocks the run.
func (h *harness) Close() error {
	if h.Store == nil {
		return h.Backend.Close()
	}
	return errors.Join(h.Backend.Close(), h.Store.Close())
}

// resumeCommand is what continues the run.
func (h *harness) resumeCommand(command string) string {
	line := "agentbench " + command + " --resume " + shellWord(h.Store.Dir)
	for _, entry := range h.Store.Manifest.Settings.AgentEnv {
		if strings.HasSuffix(entry, "=") {
			line += " --agent-env " + entry + "VALUE"
		}
	}
	return line
}

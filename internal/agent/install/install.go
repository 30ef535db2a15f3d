// Package install gives a manifest's agent what it needs round each start: its
// files, installed once and cached; a fresh home; and, if asked, the user's login.
package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"agentbench/internal/agent"
	"agentbench/internal/agent/manifest"
	"agentbench/internal/sandbox"
)

// Options say where and for whom an agent is installed.
type Options struct {
	// CacheDir is the user's cache folder for agentbench.
	CacheDir string
	// Env is the environment of install_cmd: the user's, with no secrets.
	Env []string
	// Hidden is what the install's sandbox must not see.
	Hidden []string
	// Builtin says that the manifest is one of ours, so Relocatable counts.
	Builtin bool
	// Isolated says that the back end isolates.
	Isolated bool
	// Home is the user's real home.
	Home string
	// Login lends the agent the user's credential files.
	Login bool
	// HomeFiles go in the fresh home, by slash-separated path.
	HomeFiles map[string][]byte
}

type wrapper struct {
	inner agent.Agent
	opts  Options
	cache *cache // nil if there is nothing to install
	login *login
}

// Wrap returns inner as an agent.Installer and agent.SecretKeeper. Its errors
// are the user's to put right, and name the remedy.
func Wrap(inner agent.Agent, m manifest.Manifest, opts Options) (_ agent.Agent, err error) {
	for name := range opts.HomeFiles {
		if !filepath.IsLocal(name) {
			return nil, fmt.Errorf("agent %q: the home file %q must be a path below the home folder", m.Name, name)
		}
	}
	w := &wrapper{inner: inner, opts: opts, login: &login{}}
	if m.InstallCmd != "" {
		if w.cache, err = newCache(m, opts); err != nil {
			return nil, err
		}
	}
	if opts.Login {
		if w.login, err = newLogin(m, opts.Home); err != nil {
			return nil, err
		}
	}
	return w, nil
}

func (w *wrapper) Install(ctx context.Context, backend sandbox.Backend, working func(), log io.Writer) ([]sandbox.Bind, error) {
	if w.cache == nil {
		return nil, nil
	}
	if err := w.cache.ensure(ctx, backend, working, log); err != nil {
		return nil, err
	}
	return []sandbox.Bind{{Host: prefixIn(w.cache.dir), Inside: manifest.Prefix}}, nil
}

func (w *wrapper) Secrets() []string {
	secrets := w.login.secrets()
	for _, content := range w.opts.HomeFiles {
		secrets = append(secrets, tokensIn(content)...)
	}
	return secrets
}

func (w *wrapper) Run(ctx context.Context, job agent.Job, sb sandbox.Sandbox) (agent.Ending, error) {
	loans, err := w.login.lend()
	if err != nil {
		return agent.Ending{}, fmt.Errorf("%w: %w", sandbox.ErrCannotStart, err)
	}
	if err := sb.CopyIn(ctx, append(homeFiles(w.opts), loans.files()...)); err != nil {
		return agent.Ending{}, err
	}
	job.Env = withFreshHome(job.Env, w.opts.Home, sb.Layout().RunDir)
	if w.cache != nil {
		job.Env = withPrefix(job.Env, w.cache.seenAs(w.cache.dir))
	}

	settle := w.login.watch(ctx, sb, loans)
	ending, err := w.inner.Run(ctx, job, sb)
	if w.cache != nil && errors.Is(err, sandbox.ErrCannotStart) {
		err = w.cache.explain(err)
	}
	return ending, errors.Join(err, settle())
}

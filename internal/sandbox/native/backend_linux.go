package native

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/local"
)

type backend struct {
	spawner    *client
	executable string
	writable   []string
	sandboxes  local.Sandboxes
}

// New starts the native back end; ctx bounds only the start. If this machine
// cannot run it, the error is an *UnavailableError.
func New(ctx context.Context, opts Options) (sandbox.Backend, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, diagnose(os.DirFS("/"), err)
	}
	spawner, err := startSpawner(ctx)
	if err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, diagnose(os.DirFS("/"), err)
	}
	writable := slices.Concat(opts.Writable, []string{"/tmp", "/var/tmp"})
	return &backend{spawner: spawner, executable: executable, writable: writable}, nil
}

func (*backend) Name() string { return "native" }

func (*backend) Isolates() bool { return true }

func (*backend) SeesHost() bool { return true }

func (*backend) Build(context.Context, sandbox.Recipe, io.Writer) (sandbox.Image, error) {
	return "", sandbox.ErrUnsupported
}

// Reap has nothing to do, since the kernel ends a sandbox with its harness.
func (*backend) Reap(context.Context, string) error { return nil }

func (b *backend) Open(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	plan, err := b.plan(spec)
	if err != nil {
		return nil, err
	}
	s, err := openSite(ctx, b.spawner, plan)
	if err != nil {
		return nil, fmt.Errorf("open a native sandbox: %w", err)
	}
	return b.sandboxes.Add(s)
}

func (b *backend) Close() error {
	return errors.Join(b.sandboxes.Close(), b.spawner.close())
}

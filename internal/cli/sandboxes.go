package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"agentbench/internal/record"
	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/host"
	"agentbench/internal/sandbox/native"
)

const (
	nativeSandbox = "native"
	hostSandbox   = "host"
)

// sandboxing is the flags that say where episodes run, and how many at once.
type sandboxing struct {
	kind        string
	concurrency int
}

func (b *sandboxing) addFlags(cmd *cobra.Command) {
	cmd.Flags().IntVar(&b.concurrency, "concurrency", runtime.GOMAXPROCS(0), "run `N` episodes at once")
	cmd.Flags().StringVar(&b.kind, "sandbox", "", "`KIND` of sandbox: native or host (default native, where it works)")
	completeChoices(cmd, "sandbox", nativeSandbox, hostSandbox)
}

func (b *sandboxing) apply(s *record.Settings) error {
	const mostConcurrency = 10_000
	if b.concurrency < 1 || b.concurrency > mostConcurrency {
		return fmt.Errorf("--concurrency must be from 1 to %d", mostConcurrency)
	}
	s.Sandbox, s.Concurrency = b.kind, b.concurrency
	return checkChoice("sandbox", cmp.Or(b.kind, nativeSandbox), nativeSandbox, hostSandbox)
}

func openNative(ctx context.Context, workDir string) (sandbox.Backend, error) {
	writable := []string{workDir}
	if home, err := os.UserHomeDir(); err == nil {
		writable = append(writable, home)
	}
	return native.New(ctx, native.Options{Writable: append(writable, os.TempDir())})
}

// openBackend falls back to the host only if no sandbox was named.
func openBackend(ctx context.Context, s record.Settings, tempDir string) (sandbox.Backend, error) {
	needsIsolation := s.Network == string(sandbox.NoNetwork)
	if s.Sandbox == hostSandbox {
		if needsIsolation {
			return nil, errors.New("the host sandbox cannot cut off the network: use --sandbox native, or drop --network none")
		}
		return host.New(tempDir), nil
	}
	backend, err := openNative(ctx, s.WorkDir)
	unavailable, isUnavailable := errors.AsType[*native.UnavailableError](err)
	switch {
	case !isUnavailable:
		return backend, err
	case s.Sandbox != "" || needsIsolation:
		return nil, fmt.Errorf("the native sandbox is not available: %s. %s", unavailable.Reason, unavailable.Remedy)
	}
	warn(fmt.Sprintf("agents run without isolation, because the native sandbox is not available: %s. %s", unavailable.Reason, unavailable.Remedy))
	return host.New(tempDir), nil
}

// resolveMounts makes --mount paths absolute.
func resolveMounts(paths []string) ([]string, error) {
	mounts := make([]string, len(paths))
	for i, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("--mount %s: %w: create it first", path, errors.Unwrap(err))
		}
		var err error
		if mounts[i], err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	return mounts, nil
}

// checkMounts refuses a mount that would let an agent write to stored runs, or to everything.
func checkMounts(mounts []string, outputDir string) error {
	for _, mount := range mounts {
		if (isWithin(mount, outputDir) && !isWithin(".", outputDir)) || filepath.Dir(mount) == mount {
			return fmt.Errorf("--mount %s: agents may not keep writes there: choose a folder of the agent's own", mount)
		}
	}
	return nil
}

// isWithin reports whether path is dir, or lies below it.
func isWithin(path, dir string) bool {
	path, _ = filepath.Abs(path)
	dir, _ = filepath.Abs(dir)
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

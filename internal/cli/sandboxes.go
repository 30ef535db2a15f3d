package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"agentbench/internal/record"
	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/host"
	"agentbench/internal/sandbox/native"
)

const (
	nativeSandbox = "native"
	hostSandbox   = "host"
)

func openNative(ctx context.Context, workDir string) (sandbox.Backend, error) {
	writable := []string{workDir}
	if home, err := os.UserHomeDir(); err == nil {
		writable = append(writable, home)
	}
	return native.New(ctx, native.Options{Writable: append(writable, os.TempDir())})
}

// openBackend falls back to the host only if no sandbox was named.
func openBackend(ctx context.Context, s record.Settings) (sandbox.Backend, error) {
	needsIsolation := s.Network == string(sandbox.NoNetwork)
	if s.Sandbox == hostSandbox {
		if needsIsolation {
			return nil, errors.New("the host sandbox cannot cut off the network: use --sandbox native, or drop --network none")
		}
		return host.New(), nil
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
	return host.New(), nil
}

// hiddenPaths are what would give answers away: this run and earlier ones. An
// output folder that also holds the user's files is not
// hidden whole, since the agent may be among them.
func hiddenPaths(store *record.Run) []string {
	workDir := store.Manifest.Settings.WorkDir
	runDir, _ := filepath.Abs(store.Dir)
	var hidden []string
	for _, outputDir := range slices.Compact([]string{filepath.Dir(runDir), filepath.Join(workDir, defaultOutputDir)}) {
		if runs, onlyRuns := record.Folders(outputDir); onlyRuns && outputDir != workDir && outputDir != os.TempDir() {
			hidden = append(hidden, outputDir)
		} else {
			hidden = append(hidden, runs...)
		}
	}
	if !slices.Contains(hidden, filepath.Dir(runDir)) && !slices.Contains(hidden, runDir) {
		hidden = append(hidden, runDir)
	}
	return hidden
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

package guest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"agentbench/internal/text"
)

// Architectures lists those that the guest is made for.
func Architectures() []string { return []string{"amd64", "arm64"} }

// Compile makes the guest for Linux on arch with the go command, and fetches
// nothing. The command's environment is env, or the harness's own if that is nil.
// If there is no such command, the error wraps exec.ErrNotFound.
func Compile(ctx context.Context, arch string, env []string) ([]byte, error) {
	module, err := os.MkdirTemp("", "agentbench-guest-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(module)
	for name, data := range source() {
		file := filepath.Join(module, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(file, data, 0o600); err != nil {
			return nil, err
		}
	}
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", "guest", mainPackage)
	build.Dir, build.Env = module, env
	// GOFLAGS must not be empty, or the user's go env file would supply it.
	build.Env = append(build.Environ(), "GOOS=linux", "GOARCH="+arch, "GOAMD64=v1", "GOARM64=v8.0", "CGO_ENABLED=0",
		"GOFLAGS=-buildvcs=false", "GO111MODULE=on", "GOWORK=off", "GOPROXY=off")
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("go build: %w: %s", err, text.Line(string(output), 1000))
	}
	return os.ReadFile(filepath.Join(module, "guest"))
}

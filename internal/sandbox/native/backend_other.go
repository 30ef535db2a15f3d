//go:build !linux

package native

import (
	"context"
	"runtime"

	"agentbench/internal/sandbox"
)

// New always fails with an *UnavailableError, since namespaces are Linux's.
func New(context.Context, Options) (sandbox.Backend, error) {
	system, remedy := runtime.GOOS, "run agentbench in a Linux virtual machine"
	switch runtime.GOOS {
	case "darwin":
		system, remedy = "macOS", remedy+", such as Lima or OrbStack"
	case "windows":
		system, remedy = "Windows", "run agentbench in WSL 2 (wsl --install)"
	}
	return nil, &UnavailableError{Reason: system + " has no Linux namespaces", Remedy: remedy}
}

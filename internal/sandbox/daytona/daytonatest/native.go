package daytonatest

import (
	"errors"
	"os"
	"runtime"
	"testing"

	"agentbench/internal/sandbox/native"
	"agentbench/internal/testenv"
)

// StartOnNative is Start with native sandboxes for machines, so every FROM is
// this machine's files. It skips the test where those cannot stand in.
func StartOnNative(t testing.TB) *Server {
	t.Helper()
	if os.Geteuid() != 0 || runtime.GOARCH != "amd64" {
		testenv.Lacks(t, "a fake Daytona needs root on amd64")
	}
	machines, err := native.New(t.Context(), native.Options{
		CacheDir: t.TempDir(),
		Env:      []string{"PATH=/usr/local/bin:/usr/bin:/bin", "HOME=/root"},
	})
	if _, ok := errors.AsType[*native.UnavailableError](err); ok {
		testenv.Lacks(t, err.Error())
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := machines.Close(); err != nil {
			t.Error(err)
		}
	})
	return Start(t, machines)
}

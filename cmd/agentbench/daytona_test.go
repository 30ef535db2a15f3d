package main

import (
	"os"
	"testing"

	"agentbench/internal/sandbox/daytona/daytonatest"
	"agentbench/internal/sandbox/docker"
	"agentbench/internal/testenv"
)

func TestDaytonaScripts(t *testing.T) {
	needs(t, "python")
	runOnDaytona(t, daytonatest.StartOnNative(t), "testdata/daytona/builtin")
}

// A task folder's machine is surveyed, which takes too long where it has all of the host's files.
func TestDockerAsDaytona(t *testing.T) {
	testenv.Docker(t)
	machines, err := docker.New(t.Context(), docker.Options{CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { machines.Close() })
	runOnDaytona(t, daytonatest.Start(t, machines), "testdata/daytona/folders")
}

func runOnDaytona(t *testing.T, fake *daytonatest.Server, scripts string) {
	t.Cleanup(func() {
		if left := fake.Sandboxes(); len(left) > 0 {
			t.Errorf("sandboxes are left: %+v", left)
		}
	})
	cache, err := os.UserCacheDir() // so that the guest is compiled once
	if err != nil {
		t.Fatal(err)
	}
	runScripts(t, scripts, append(fake.Env(), "XDG_CACHE_HOME="+cache)...)
}

package native_test

import (
	"os/exec"
	"testing"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/native"
	"agentbench/internal/sandbox/sandboxtest"
	"agentbench/internal/testenv"
)

func BenchmarkCycle(b *testing.B) {
	for _, network := range []sandbox.Network{sandbox.HostNetwork, sandbox.NoNetwork} {
		b.Run(string(network), func(b *testing.B) {
			sandboxtest.Benchmark(b, newBackend(b), sandbox.Spec{Network: network, Hidden: []string{b.TempDir()}})
		})
	}
}

// BenchmarkBubblewrap is the yardstick for BenchmarkCycle.
func BenchmarkBubblewrap(b *testing.B) {
	bwrap := testenv.Program(b, "bwrap")
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			cmd := exec.Command(bwrap, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-user", "--unshare-pid", "true")
			if err := cmd.Run(); err != nil {
				b.Error(err)
				return
			}
		}
	})
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		backend, err := native.New(b.Context(), native.Options{})
		if err != nil {
			b.Fatal(err)
		}
		if err := backend.Close(); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkImageCycle is BenchmarkCycle on a cached layer of 2,000 files.
func BenchmarkImageCycle(b *testing.B) {
	backend := newBackend(b)
	image := build(b, backend, recipeOf(b, "FROM x\nWORKDIR /ab-app\nRUN seq 2000 | xargs touch /opt/ab /usr/local/bin/ab"))
	sandboxtest.Benchmark(b, backend, sandbox.Spec{Image: image, Hidden: []string{b.TempDir()}})
}

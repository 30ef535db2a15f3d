//go:build unix

package host_test

import (
	"os"
	"testing"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/host"
	"agentbench/internal/sandbox/sandboxtest"
)

func newBackend(t testing.TB) sandbox.Backend {
	backend := host.New("")
	t.Cleanup(func() {
		if err := backend.Close(); err != nil {
			t.Error(err)
		}
	})
	return backend
}

func TestContract(t *testing.T) {
	sandboxtest.Run(t, func(t *testing.T) sandbox.Backend { return newBackend(t) })
}

func TestAsOrdinaryUser(t *testing.T) { sandboxtest.RerunAsOrdinaryUser(t) }

func TestCloseLeavesNoFolder(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	backend := newBackend(t)
	sandboxtest.Expect(t, sandboxtest.Open(t, backend, sandbox.Spec{}), "", `mkdir -p a/b; touch a/b/c; chmod 000 a/b a .`)
	if err := backend.Close(); err != nil {
		t.Fatal(err)
	}
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v (%v)", left, err)
	}
}

func TestStagingFolderReplacedByFIFO(t *testing.T) {
	sb := sandboxtest.Open(t, newBackend(t), sandbox.Spec{})
	sandboxtest.Expect(t, sb, "", `cd /; rmdir "$1"; mkfifo "$1"`, sb.Layout().RunDir)
	if sb.CopyIn(t.Context(), []sandbox.File{{Path: "file"}}) == nil {
		t.Error("CopyIn found a staging folder")
	}
}

func TestSupervisorSurvivesSignals(t *testing.T) {
	sb := sandboxtest.Open(t, newBackend(t), sandbox.Spec{})
	sandboxtest.Expect(t, sb, "alive\n", `for s in HUP INT QUIT TERM; do kill -$s $PPID; done; sleep 0.1; echo alive`)
}

func BenchmarkCycle(b *testing.B) { sandboxtest.Benchmark(b, newBackend(b), sandbox.Spec{}) }

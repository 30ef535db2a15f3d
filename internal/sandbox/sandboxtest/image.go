package sandboxtest

import (
	"crypto/rand"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentbench/internal/sandbox"
)

func hasVariable(env []string, name string) bool {
	return slices.ContainsFunc(env, func(variable string) bool { return strings.HasPrefix(variable, name+"=") })
}

func testImageLayout(t *testing.T, backend sandbox.Backend) {
	layout := Open(t, backend, sandbox.Spec{}).Layout()
	if layout.RunDir != sandbox.RunDir || layout.Harness != "" || !path.IsAbs(layout.WorkDir) ||
		!hasVariable(layout.Env, "PATH") || !hasVariable(layout.Env, "HOME") {
		t.Errorf("Layout = %+v, want %s, no harness, a working folder, PATH and HOME", layout, sandbox.RunDir)
	}
}

func testHostIsUnseen(t *testing.T, backend sandbox.Backend) {
	canary := WriteFile(t, filepath.Join(t.TempDir(), "canary"), rand.Text())
	sb := Open(t, backend, sandbox.Spec{})
	Expect(t, sb, "", `cat "$1" /proc/[0-9]*/root"$1" 2>/dev/null`, canary)
	expectGot(t, sb, "", []string{canary})
}

func testBindsAreRefused(t *testing.T, backend sandbox.Backend) {
	spec := sandbox.Spec{Binds: []sandbox.Bind{{Host: t.TempDir(), Inside: "/opt/bound"}}}
	if _, err := backend.Open(t.Context(), spec); !errors.Is(err, sandbox.ErrUnsupported) {
		t.Errorf("Open = %v, want ErrUnsupported", err)
	}
}

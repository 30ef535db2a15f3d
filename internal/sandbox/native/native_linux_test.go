package native_test

import (
	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/native"
	"testing"
)

func newBackend(t testing.TB) sandbox.Backend {
	b, err := native.New(t.Context(), native.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { b.Close() })
	return b
}

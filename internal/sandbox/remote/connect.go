package remote

import (
	"context"
	"io"

	"agentbench/internal/sandbox"
)

type box struct{ sandbox.Sandbox }

// Connect makes a Sandbox of the guest at the far end of stream; ctx bounds only
// the greeting. Closing stream must end a Read or Write that waits on it. Connect
// owns the stream and the container even if it fails.
func (s *Sandboxes) Connect(context.Context, io.ReadWriteCloser, Options) (sandbox.Sandbox, error) {
	return nil, sandbox.ErrUnsupported
}

// Program returns the guest for Linux on arch, which is "amd64" or "arm64".
// Unless the harness carries it or cacheDir has it, the go command compiles it,
// with env as its environment, or the harness's own if that is nil.
func Program(ctx context.Context, arch, cacheDir string, env []string) ([]byte, error) {
	return nil, sandbox.ErrUnsupported
}

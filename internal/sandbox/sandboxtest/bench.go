package sandboxtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"

	"agentbench/internal/sandbox"
)

// Benchmark times the whole life of a Sandbox that runs "true", with as many
// at once as there are processors.
func Benchmark(b *testing.B, backend sandbox.Backend, spec sandbox.Spec) {
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if err := cycle(b.Context(), backend, spec); err != nil {
				b.Error(err)
				return
			}
		}
	})
}

// cycle does to a Sandbox what the simplest Episode does.
func cycle(ctx context.Context, backend sandbox.Backend, spec sandbox.Spec) (err error) {
	sb, err := backend.Open(ctx, spec)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, sb.Close(ctx)) }()
	err = sb.CopyIn(ctx, []sandbox.File{
		{Path: "prompt.txt", Data: []byte("Add up the rows.\n")},
		{Path: "workspace/README.md", Data: []byte("# Rows\n")},
		{Path: "workspace/rows.csv", Data: []byte("1\n2\n3\n")},
	})
	if err != nil {
		return err
	}
	p, err := sb.Start(ctx, sandbox.Cmd{Args: []string{"true"}, Env: []string{systemPath}, Stdout: io.Discard, Stderr: io.Discard})
	if err != nil {
		return err
	}
	if code, err := p.Wait(ctx); err != nil || code != 0 {
		return errors.Join(fmt.Errorf("exit code %d", code), err)
	}
	if err := sb.Stop(ctx); err != nil {
		return err
	}
	return sb.CopyOut(ctx, "workspace", func(entry sandbox.Entry) error {
		_, err := io.Copy(io.Discard, entry.Content)
		return err
	})
}

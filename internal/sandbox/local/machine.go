package local

import (
	"context"

	"agentbench/internal/sandbox"
)

func (b *box) Put(context.Context, []sandbox.File) error { return sandbox.ErrUnsupported }

func (b *box) Get(context.Context, []string, func(sandbox.Entry) error) error {
	return sandbox.ErrUnsupported
}

func (b *box) Remove(context.Context, []string) error { return sandbox.ErrUnsupported }

func (b *box) Survey(context.Context, string, []string) (map[string]string, error) {
	return nil, sandbox.ErrUnsupported
}

func (b *box) Renew(context.Context, string, []string) (bool, error) {
	return false, sandbox.ErrUnsupported
}

func (b *box) Busy(context.Context) (bool, error) { return false, sandbox.ErrUnsupported }

package local

import (
	"context"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/files"
)

func (b *box) CopyIn(ctx context.Context, list []sandbox.File) error {
	if err := b.ready(ctx); err != nil {
		return err
	}
	ids, err := b.identify(ctx, "")
	if err != nil {
		return err
	}
	parent, name := b.site.Staging()
	return files.CopyIn(ctx, parent, name, list, Owner(ids))
}

func (b *box) CopyOut(ctx context.Context, dir string, visit func(sandbox.Entry) error) error {
	if err := b.ready(ctx); err != nil {
		return err
	}
	parent, name := b.site.Staging()
	return files.CopyOut(ctx, parent, name, dir, visit)
}

package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
)

// Get visits each of paths that exists, and everything below it.
func (t Tree) Get(ctx context.Context, paths []string, visit func(Entry) error) error {
	w := walk{ctx: ctx, visit: visit, readLinks: true}
	for _, file := range paths {
		if err := ctx.Err(); err != nil {
			return err
		}
		var visitErr error
		err := t.inParent(file, reading, func(dir *os.Root, name string) error {
			if name == "." {
				visitErr = w.children(dir, "/")
			} else {
				visitErr = w.child(dir, name, path.Clean(file))
			}
			return nil
		})
		if visitErr != nil && !errors.Is(visitErr, fs.SkipDir) {
			return visitErr
		}
		if err := unlessGone(err); err != nil {
			return err
		}
	}
	return nil
}

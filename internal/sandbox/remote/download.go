package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/guest/link"
)

const (
	// maxPath is above the longest path that a walk reaches.
	maxPath = 32 << 10
	// worthSkipping is how much of a file must be unread for a Skip to save anything.
	worthSkipping = 64 << 10
)

func (b *box) CopyOut(ctx context.Context, dir string, visit func(sandbox.Entry) error) error {
	return b.download(ctx, link.OpCopyOut, []string{dir}, visit)
}

func (b *box) Get(ctx context.Context, paths []string, visit func(sandbox.Entry) error) error {
	return b.download(ctx, link.OpGet, paths, visit)
}

func (b *box) download(ctx context.Context, op link.Op, starts []string, visit func(sandbox.Entry) error) error {
	return b.transfer(ctx, func(call *link.Stream) error {
		if err := link.Send(call, &op, link.Fields{&starts}); err != nil && !isHungUp(err) {
			return err
		}
		d := download{call: call, visit: visit, order: walkOrder{starts: starts, relative: op == link.OpCopyOut}}
		for {
			var entry link.Entry
			if err := link.Receive(call, &entry); err != nil {
				return err
			}
			if entry.Origin == 0 {
				return receiveStatus(call)
			}
			if err := d.receive(entry); err != nil {
				return err
			}
		}
	})
}

type download struct {
	call    *link.Stream
	visit   func(sandbox.Entry) error
	order   walkOrder
	skipped link.Skip
}

func (d *download) receive(sent link.Entry) error {
	if !d.order.admit(sent) {
		return fmt.Errorf("%w: the entry %.200q is out of place", link.ErrProtocol, sent.Path)
	}
	entry := sandbox.Entry{Path: sent.Path, Mode: fs.FileMode(sent.Mode), Target: sent.Target}
	var content *link.Content
	if entry.Mode.IsRegular() {
		content = link.NewContent(d.call, sent.Size)
		entry.Size, entry.Content = sent.Size, content
	}
	if !d.skipped.Covers(sent) {
		err := d.visit(entry)
		if err != nil && !errors.Is(err, fs.SkipDir) {
			return err
		}
		if err != nil && entry.Mode.IsDir() || content != nil && content.Left() > worthSkipping {
			d.skipped = link.Skip{Origin: sent.Origin, Path: sent.Path}
			_ = link.Send(d.call, &d.skipped) // the guest may have sent everything
		}
	}
	if content == nil {
		return nil
	}
	_, err := io.Copy(io.Discard, content)
	return err
}

// A walkOrder admits only what an honest walk could find next. So no visitor
// meets a path outside what it asked for, one twice, or one below a link.
type walkOrder struct {
	starts []string
	// relative paths begin below their start.
	relative bool
	last     link.Entry
}

func (o *walkOrder) admit(e link.Entry) bool {
	if e.Origin < max(1, o.last.Origin) || e.Origin > int64(len(o.starts)) || e.Size < 0 || len(e.Target) > maxPath {
		return false
	}
	if o.relative {
		e.Path = "/" + e.Path
	}
	last := o.last
	o.last = e
	if !isPlainPath(e.Path) {
		return false
	}
	if e.Origin != last.Origin {
		start := path.Clean(o.starts[e.Origin-1])
		if !o.relative && start != "/" {
			return e.Path == start
		}
		return path.Dir(e.Path) == "/"
	}
	parent := strings.TrimSuffix(path.Dir(e.Path), "/")
	isInOpenFolder := strings.HasPrefix(last.Path, parent+"/") || parent == last.Path && fs.FileMode(last.Mode).IsDir()
	isBelowStart := o.relative || isBelow(e.Path, o.starts[e.Origin-1])
	return isInOpenFolder && isBelowStart && sortKey(e.Path) > sortKey(last.Path)
}

// sortKey puts what is in a folder before the folder's next sibling.
func sortKey(file string) string { return strings.ReplaceAll(file, "/", "\x00") }

// isPlainPath reports whether file is an absolute path with no detour, other than "/".
func isPlainPath(file string) bool {
	return len(file) > 1 && len(file) <= maxPath && file[0] == '/' && path.Clean(file) == file && !strings.Contains(file, "\x00")
}

func isBelow(file, dir string) bool {
	return strings.HasPrefix(file, strings.TrimSuffix(path.Clean(dir), "/")+"/")
}

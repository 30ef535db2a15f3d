package remote

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/guest/link"
)

// batchSize gathers small files into full frames.
const batchSize = 32 << 10

func (b *box) CopyIn(ctx context.Context, files []sandbox.File) error {
	return b.upload(ctx, link.OpCopyIn, files)
}

func (b *box) Put(ctx context.Context, files []sandbox.File) error {
	return b.upload(ctx, link.OpPut, files)
}

func (b *box) upload(ctx context.Context, op link.Op, files []sandbox.File) error {
	return b.transfer(ctx, func(call *link.Stream) error {
		u := &uploader{op: op, out: bufio.NewWriterSize(call, batchSize)}
		if err := u.sendAll(files); err != nil && !isHungUp(err) {
			return err
		}
		return receiveStatus(call)
	})
}

type uploader struct {
	op      link.Op
	out     *bufio.Writer
	content link.ContentWriter
}

func (u *uploader) sendAll(files []sandbox.File) error {
	if err := link.Send(u.out, &u.op); err != nil {
		return err
	}
	for _, file := range files {
		if err := u.send(file); err != nil {
			return fmt.Errorf("copy %q into the sandbox: %w", file.Path, err)
		}
	}
	if err := link.Send(u.out, &link.Entry{}); err != nil {
		return err
	}
	return u.out.Flush()
}

func (u *uploader) send(file sandbox.File) error {
	entry := link.Entry{Origin: 1, Path: file.Path, Mode: int64(file.Mode), Size: math.MaxInt64}
	var content io.Reader = bytes.NewReader(file.Data)
	switch {
	case u.op != link.OpPut:
	case file.Mode&fs.ModeSymlink != 0:
		entry.Target = string(file.Data)
	case file.Source != "" && file.Mode.IsRegular():
		source, err := os.Open(file.Source)
		if err != nil {
			return err
		}
		defer source.Close()
		content = source
	}
	if err := link.Send(u.out, &entry); err != nil {
		return err
	}
	return u.content.Send(u.out, content)
}

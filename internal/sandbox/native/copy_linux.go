package native

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"agentbench/internal/sandbox"
	"agentbench/internal/sandbox/dockerfile"
	"agentbench/internal/sandbox/files"
)

// A copier carries out one COPY or ADD.
type copier struct {
	workshop workshop
	tree     files.Tree
	owner    *files.Owner
	*dockerfile.Transfer
	output io.Writer
}

func (c copier) copyAll(ctx context.Context) error {
	sources, err := c.workshop.stage.context.Select(c.Sources)
	if err != nil {
		return err
	}
	sources = append(sources, c.Inline...)
	existing, _, err := c.tree.Resolve(c.Target)
	if err != nil {
		return err
	}
	intoFolder := existing != "" || strings.HasSuffix(c.Target, "/") || len(sources) > 1
	for _, source := range sources {
		switch tarFlag := c.tarFlag(source); {
		case source.Mode.IsDir():
			err = c.copyFolder(ctx, source)
		case tarFlag != "":
			err = c.unpack(ctx, source, tarFlag)
		case intoFolder:
			err = c.copyFile(source, path.Join(c.Target, path.Base(source.Name)))
		default:
			err = c.copyFile(source, c.Target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c copier) modeOf(entry dockerfile.Entry) fs.FileMode {
	if c.Mode != nil {
		return entry.Mode.Type() | *c.Mode
	}
	return entry.Mode
}

// makeFolder leaves alone a folder that exists, or a link to one.
func (c copier) makeFolder(dir string, mode fs.FileMode) error {
	if existing, _, err := c.tree.Resolve(dir); existing != "" || err != nil {
		return err
	}
	if err := c.makeFolder(path.Dir(path.Clean(dir)), 0); err != nil {
		return err
	}
	return c.tree.Write(files.File{Path: dir, Mode: fs.ModeDir | mode}, nil, c.owner)
}

func (c copier) copyFolder(ctx context.Context, folder dockerfile.Entry) error {
	err := c.makeFolder(c.Target, 0)
	for _, entry := range c.workshop.stage.context.Below(folder) {
		switch target := path.Join(c.Target, entry.Name); {
		case err != nil:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case entry.Mode.IsDir():
			err = c.makeFolder(target, c.modeOf(entry))
		default:
			err = c.write(entry, target)
		}
	}
	return err
}

func (c copier) copyFile(entry dockerfile.Entry, target string) error {
	if err := c.makeFolder(path.Dir(target), 0); err != nil {
		return err
	}
	return c.write(entry, target)
}

func (c copier) write(entry dockerfile.Entry, target string) error {
	content, err := openEntry(entry)
	if err != nil {
		return err
	}
	defer content.Close()
	return c.tree.Write(files.File{Path: target, Mode: c.modeOf(entry), Data: []byte(entry.Target)}, content, c.owner)
}

func openEntry(entry dockerfile.Entry) (io.ReadCloser, error) {
	if entry.Source == "" || !entry.Mode.IsRegular() {
		return io.NopCloser(bytes.NewReader(entry.Data)), nil
	}
	return os.Open(entry.Source)
}

// unpack leaves an archive to the sandbox's own tar, so that no path in it can reach the host.
func (c copier) unpack(ctx context.Context, archive dockerfile.Entry, flag string) error {
	if err := c.makeFolder(c.Target, 0); err != nil {
		return err
	}
	content, err := openEntry(archive)
	if err != nil {
		return err
	}
	defer content.Close()
	cmd := sandbox.Cmd{Args: []string{"tar", flag, "-"}, Dir: c.Target, Env: c.workshop.backend.env, Stdin: content}
	return c.workshop.run(ctx, cmd, c.output)
}

// tarFlag tells tar how to unpack source. It is empty unless that is an archive to unpack.
func (c copier) tarFlag(source dockerfile.Entry) string {
	if !c.Unpacks {
		return ""
	}
	content, err := openEntry(source)
	if err != nil {
		return "" // copying it will say why
	}
	defer content.Close()
	buffered := bufio.NewReader(content)
	flag, plain := "-xf", io.Reader(buffered)
	switch magic, _ := buffered.Peek(3); string(magic) {
	case "\x1f\x8b\x08":
		flag = "-xzf"
		if plain, err = gzip.NewReader(buffered); err != nil {
			return ""
		}
	case "BZh":
		flag, plain = "-xjf", bzip2.NewReader(buffered)
	case "\xfd7z": // Go cannot look inside xz
		if strings.HasSuffix(source.Name, ".tar.xz") || strings.HasSuffix(source.Name, ".txz") {
			return "-xJf"
		}
	}
	const magicAt, magic = 257, "ustar"
	var header [magicAt + len(magic)]byte
	if _, err := io.ReadFull(plain, header[:]); err != nil || string(header[magicAt:]) != magic {
		return ""
	}
	return flag
}

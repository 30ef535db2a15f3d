package gitsource

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"agentbench/internal/program"
	"agentbench/internal/text"
)

// An Entry is a file or a link of a commit, or else a submodule, whose Mode is a folder's.
type Entry struct {
	Path   string
	Mode   fs.FileMode
	Size   int64
	object string
}

// Entries lists the commit that was fetched.
func (c *Clone) Entries(ctx context.Context) (entries []Entry, err error) {
	tree, err := c.git(ctx, c.patience, "ls-tree", "-r", "-z", "--long", "--full-tree", "FETCH_HEAD")
	if err != nil {
		return nil, err
	}
	modes := map[string]fs.FileMode{"100644": 0o644, "100755": 0o755, "120000": fs.ModeSymlink, "160000": fs.ModeDir}
	for line := range strings.SplitSeq(string(tree), "\x00") {
		// "MODE TYPE OBJECT SIZE\tPATH", where a submodule's size is a dash.
		about, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); len(fields) == 4 {
			size, _ := strconv.ParseInt(fields[3], 10, 64)
			entries = append(entries, Entry{path, modes[fields[0]], size, fields[2]})
		}
	}
	return entries, nil
}

// TotalSize is in bytes.
func TotalSize(entries []Entry) (size int64) {
	for _, e := range entries {
		size += e.Size
	}
	return size
}

// Read streams the content of each entry, in order. visit must read all of it.
func (c *Clone) Read(ctx context.Context, entries []Entry, visit func(Entry, io.Reader) error) error {
	var objects []byte
	for _, e := range entries {
		objects = append(objects, e.object+"\n"...)
	}
	contents, stdout := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, err := c.run(ctx, program.Command{Args: []string{"cat-file", "--batch=%(objectsize)"}, Stdin: objects, Stdout: stdout, Timeout: c.patience})
		stdout.CloseWithError(err)
	}()
	err := splitBatch(bufio.NewReader(contents), entries, visit)
	contents.Close()
	<-ended
	return err
}

// splitBatch reads, for each entry, a line with its size, its content and a line break.
func splitBatch(batch *bufio.Reader, entries []Entry, visit func(Entry, io.Reader) error) error {
	for _, e := range entries {
		header, err := batch.ReadString('\n')
		if err != nil {
			return err
		}
		if header != fmt.Sprintln(e.Size) {
			return fmt.Errorf("git did not fetch %s", text.Line(e.Path, 200))
		}
		if err := visit(e, io.LimitReader(batch, e.Size)); err != nil {
			return err
		}
		if _, err := batch.ReadByte(); err != nil {
			return err
		}
	}
	return nil
}

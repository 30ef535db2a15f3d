package corpus

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"agentbench/internal/jsonfmt"
)

// MetadataPath names the file that Save writes beside the corpus at path.
func MetadataPath(path string) string {
	return strings.TrimSuffix(strings.TrimSuffix(path, ".gz"), ".jsonl") + ".metadata.json"
}

// Save writes a corpus to path, compressed if that ends in .gz, and its
// Metadata to MetadataPath. Neither file is replaced until both are whole.
func Save(ctx context.Context, path string, seed uint64, count int) (*Metadata, error) {
	var meta *Metadata
	records, err := draft(path, func(w io.Writer) (err error) {
		if !strings.HasSuffix(path, ".gz") {
			meta, err = Write(ctx, w, seed, count)
			return err
		}
		compressed := gzip.NewWriter(w)
		if meta, err = Write(ctx, compressed, seed, count); err != nil {
			return err
		}
		return compressed.Close()
	})
	if err != nil {
		return nil, err
	}
	defer os.Remove(records)
	description, err := draft(MetadataPath(path), meta.write)
	if err != nil {
		return nil, err
	}
	defer os.Remove(description)
	if err := os.Rename(records, path); err != nil {
		return nil, err
	}
	return meta, os.Rename(description, MetadataPath(path))
}

func (m *Metadata) write(w io.Writer) error {
	data, err := jsonfmt.Indented(m)
	if err == nil {
		_, err = w.Write(append(data, '\n'))
	}
	return err
}

// draft fills a hidden file that can be renamed to path, and returns its name.
func draft(path string, fill func(io.Writer) error) (string, error) {
	// The rename would replace a device or a link, not write through it.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file: choose another name", path)
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".*.partial")
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return "", fmt.Errorf("cannot write %s: %w: choose a folder that exists and is writable", path, failure.Err)
	} else if err != nil {
		return "", err
	}
	if err := errors.Join(fill(f), f.Chmod(0o644), f.Sync(), f.Close()); err != nil {
		_ = os.Remove(f.Name())
		return "", err
	}
	return f.Name(), nil
}

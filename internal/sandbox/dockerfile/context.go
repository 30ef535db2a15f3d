// Package dockerfile holds what every back end needs to make a Recipe's image:
// its build context, the digest of that, and its Layers as instructions.
package dockerfile

import (
	"archive/tar"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"
)

// A Context is the files of a build, parents first.
type Context []Entry

// An Entry is a file, folder or link of a Context.
type Entry struct {
	// Name is slash-separated and relative.
	Name    string
	Mode    fs.FileMode
	ModTime time.Time
	Size    int64
	// Source is the host's path of it. A file without one holds Data.
	Source string
	Data   []byte
	// Target is where a link points.
	Target string
}

// File returns an Entry that holds data.
func File(name string, mode fs.FileMode, data []byte) Entry {
	return Entry{Name: name, Mode: mode, ModTime: time.Now(), Size: int64(len(data)), Data: data}
}

// With returns c with e in place of the Entry of that name, or else at the end.
func (c Context) With(e Entry) Context {
	c = slices.Clone(c)
	at := slices.IndexFunc(c, func(old Entry) bool { return old.Name == e.Name })
	if at < 0 {
		return append(c, e)
	}
	c[at] = e
	return c
}

// Digest is the SHA-256, in hex, of the names, modes and contents in c, and of
// whatever else decides the build's result. Times and the host's paths are no part of it.
func (c Context) Digest(also ...string) (string, error) {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q\n", also)
	for _, e := range c {
		fmt.Fprintf(sum, "%q %o %d %q\n", e.Name, e.Mode, e.Size, e.Target)
		if err := e.WriteContent(sum); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

// WriteTar streams c as an archive in which root owns everything.
func (c Context) WriteTar(w io.Writer) error {
	archive := tar.NewWriter(w)
	for _, e := range c {
		if err := archive.WriteHeader(e.header()); err != nil {
			return err
		}
		if err := e.WriteContent(archive); err != nil {
			return err
		}
	}
	return archive.Close()
}

func (e Entry) header() *tar.Header {
	h := &tar.Header{Name: e.Name, Mode: int64(e.Mode.Perm()), ModTime: e.ModTime.Truncate(time.Second)}
	switch {
	case e.Mode.IsDir():
		h.Typeflag, h.Name = tar.TypeDir, e.Name+"/"
	case e.Mode&fs.ModeSymlink != 0:
		h.Typeflag, h.Linkname = tar.TypeSymlink, e.Target
	default:
		h.Typeflag, h.Size = tar.TypeReg, e.Size
	}
	return h
}

// WriteContent writes a regular file's bytes, and nothing for other kinds.
func (e Entry) WriteContent(w io.Writer) error {
	if !e.Mode.IsRegular() {
		return nil
	}
	if e.Source == "" {
		_, err := w.Write(e.Data)
		return err
	}
	file, err := os.Open(e.Source)
	if err != nil {
		return err
	}
	defer file.Close()
	n, err := io.Copy(w, io.LimitReader(file, e.Size))
	if err == nil && n < e.Size {
		return fmt.Errorf("%s changed while it was being read; try again", e.Source)
	}
	return err
}

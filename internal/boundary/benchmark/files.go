package benchmark

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

// Files say where the five report files go.
type Files struct {
	Dir, Prefix string
	// SampleLimit is how many records the Markdown lists.
	SampleLimit int
}

const longestPrefix = 200

// Check refuses Files that could not be written as they are named.
func (f Files) Check() error {
	switch {
	case f.Prefix == "" || len(f.Prefix) > longestPrefix || strings.ContainsAny(f.Prefix, `/\:`) ||
		strings.ContainsFunc(f.Prefix, unicode.IsControl) || !filepath.IsLocal(f.Prefix):
		return fmt.Errorf("--prefix must be a plain file name of 1 to %d bytes, not %q: choose the folder with --output-dir", longestPrefix, f.Prefix)
	case f.Dir == "":
		return errors.New("--output-dir is empty: name a folder")
	case f.SampleLimit < 0:
		return errors.New("--sample-limit cannot be negative")
	}
	return nil
}

// Paths are those of the five files.
func (f Files) Paths() (paths []string) {
	for _, format := range formats() {
		paths = append(paths, filepath.Join(f.Dir, f.Prefix+format.suffix))
	}
	return paths
}

type format struct {
	suffix string
	write  func(io.Writer, *Report, *draft) error
}

func formats() []format {
	return []format{
		{".md", func(w io.Writer, r *Report, d *draft) error {
			_, err := io.WriteString(w, r.markdown(d.SampleLimit))
			return err
		}},
		{".json", func(w io.Writer, r *Report, d *draft) error { return r.writeJSON(w, d.results) }},
		{".baselines.csv", func(w io.Writer, r *Report, _ *draft) error { return writeModelsCSV(w, r.Baselines) }},
		{".runtimes.csv", func(w io.Writer, r *Report, _ *draft) error { return writeGroupsCSV(w, "runtime", r.Scoring.ByRuntime) }},
		{".families.csv", func(w io.Writer, r *Report, _ *draft) error { return writeGroupsCSV(w, "family", r.Scoring.ByFamily) }},
	}
}

// A draft is a hidden folder beside the report files, in which they are
// written whole before any replaces an older one.
type draft struct {
	Files
	folder string
	// results are spooled, since the summary comes before them in the file.
	results *os.File
}

func newDraft(f Files) (*draft, error) {
	for _, path := range f.Paths() {
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			return nil, fmt.Errorf("%s is a folder: choose another --prefix", path)
		}
	}
	d := &draft{Files: f}
	err := os.MkdirAll(f.Dir, 0o755)
	if err == nil {
		d.folder, err = os.MkdirTemp(f.Dir, ".partial-*")
	}
	if err == nil {
		d.results, err = os.Create(filepath.Join(d.folder, "results"))
	}
	if err != nil {
		d.discard()
		return nil, fmt.Errorf("cannot write reports in %s (%w): choose another --output-dir", f.Dir, err)
	}
	return d, nil
}

func (d *draft) add(results []byte) error {
	_, err := d.results.Write(results)
	return err
}

func (d *draft) publish(r *Report) error {
	for _, format := range formats() {
		f, err := os.Create(filepath.Join(d.folder, format.suffix))
		if err != nil {
			return err
		}
		if err := cmp.Or(format.write(f, r, d), f.Close()); err != nil {
			return err
		}
	}
	paths := d.Paths()
	for i, format := range formats() {
		if err := os.Rename(filepath.Join(d.folder, format.suffix), paths[i]); err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) discard() {
	_ = d.results.Close()
	_ = os.RemoveAll(d.folder)
}

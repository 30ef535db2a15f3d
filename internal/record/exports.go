package record

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
)

// The files that restate an episode of a task folder in other tools' formats.
// They are derived, so the Seal lists them, and no Record does.
const (
	ResultFile = "result.json"
	ATIFFile   = "trainer/atif.json"
)

// An Exporter derives the content of ResultFile and ATIFFile, by name. It is
// called concurrently, and must give the same bytes wherever the run is.
type Exporter func(*Run, Entry) (map[string][]byte, error)

// exportAll calls use, concurrently, for each file that export derives.
func (r *Run) exportAll(export Exporter, use func(e Episode, name string, data []byte) error) error {
	if r.Manifest.Settings.Folders == nil {
		return nil
	}
	return r.Each(func(e Episode) (*Record, error) {
		rec, err := r.Read(e)
		if rec == nil {
			return nil, err
		}
		files, err := export(r, Entry{e, rec})
		for name, data := range files {
			if err == nil {
				err = use(e, name, data)
			}
		}
		return nil, err
	}, func(Entry) {})
}

// storeExports returns the files' digests, by path within the run.
func (r *Run) storeExports(export Exporter) (map[string]string, error) {
	var mu sync.Mutex
	digests := map[string]string{}
	err := r.exportAll(export, func(e Episode, name string, data []byte) error {
		digest := Digest(data)
		mu.Lock()
		digests[path.Join(e.Folder, name)] = digest
		mu.Unlock()
		if err := os.MkdirAll(r.Path(e, path.Dir(name)), 0o755); err != nil {
			return err
		}
		return replaceFile(r.Path(e, name), data, false)
	})
	if err != nil {
		return nil, err
	}
	return digests, r.syncFiles(slices.Collect(maps.Keys(digests)))
}

// removeExports does not go by the Seal, since a kill may have left some files and no Seal.
func (r *Run) removeExports() error {
	if r.Manifest.Settings.Folders == nil {
		return nil
	}
	for e := range r.Manifest.Plan.Episodes() {
		for _, name := range []string{ResultFile, ResultFile + partialSuffix, path.Dir(ATIFFile)} {
			if err := os.RemoveAll(r.Path(e, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// CheckExports derives them again. It is for a Verification that has its Run.
func (v *Verification) CheckExports(export Exporter) error {
	var mu sync.Mutex
	earlier := len(v.Mismatches)
	err := v.Run.exportAll(export, func(e Episode, name string, data []byte) error {
		name = path.Join(e.Folder, name)
		stored, err := digestFile(filepath.Join(v.Run.Dir, name))
		if stored != Digest(data) {
			mu.Lock()
			defer mu.Unlock()
			v.note(name, Inconsistent, "it does not follow from the record and its evidence")
		}
		return ignoreMissing(err)
	})
	sortByPath(v.Mismatches[earlier:])
	return err
}

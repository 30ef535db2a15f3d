package record

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"syscall"
)

// Sync makes committed episodes survive a power cut. Until then, such a cut
// can leave a Record whose evidence is torn, which Finished notices.
func (r *Run) Sync(batch []Entry) error {
	// One flush of the file system beats a dozen for each of many episodes,
	// but it also waits for other programs' writes.
	const manyFiles = 64
	files := 0
	for _, e := range batch {
		files += len(e.Record.Evidence)
	}
	if files >= manyFiles && syncFileSystem(r.Dir) == nil {
		return nil
	}
	if len(batch) == 0 {
		return nil
	}
	paths := map[string]bool{".": true}
	for _, e := range batch {
		paths[path.Join(e.Folder, RecordFile)] = true
		for name := range e.Record.Evidence {
			for p := path.Join(e.Folder, name); !paths[p]; p = path.Dir(p) {
				paths[p] = true
			}
		}
	}
	for p := range paths {
		if err := syncPath(filepath.Join(r.Dir, p)); err != nil {
			return err
		}
	}
	return nil
}

func syncPath(path string) error {
	mode := os.O_RDONLY
	if runtime.GOOS == "windows" {
		// Windows flushes only what is open for writing, and no folder.
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			return err
		}
		mode = os.O_RDWR
	}
	f, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	// Some network file systems cannot flush a folder.
	if err := f.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

package taskdir

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agentbench/internal/sandbox"
	"agentbench/internal/text"
)

const byteCodeCache = "__pycache__"

// listUpload lays folders of the host over each other at inside, parents first.
// The folder inside is not listed itself, so that it stays as it is.
func listUpload(inside string, sources ...string) ([]sandbox.File, error) {
	files := map[string]sandbox.File{}
	for _, source := range sources {
		err := fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || name == "." || !isPlain(entry.Type()):
				return err
			case entry.IsDir() && entry.Name() == byteCodeCache:
				return fs.SkipDir
			}
			file, err := uploadOf(filepath.Join(source, filepath.FromSlash(name)), entry)
			file.Path = path.Join(inside, name)
			files[name] = file
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return mapped(slices.Sorted(maps.Keys(files)), func(name string) sandbox.File { return files[name] }), nil
}

// uploadOf keeps of a mode only whether it may be executed, as git does.
func uploadOf(source string, entry fs.DirEntry) (sandbox.File, error) {
	info, err := entry.Info()
	switch {
	case err != nil:
		return sandbox.File{}, err
	case info.IsDir():
		return folder("", 0o755), nil
	case !info.Mode().IsRegular():
		target, err := os.Readlink(source)
		return link("", filepath.ToSlash(target)), err
	}
	script, err := readScript(source, info.Size())
	switch {
	case err != nil || script != nil:
		return sandbox.File{Mode: 0o755, Data: script}, err
	case info.Mode()&0o100 != 0:
		return sandbox.File{Mode: 0o755, Source: source}, nil
	}
	return sandbox.File{Mode: 0o644, Source: source}, nil
}

// readScript returns a script as a shell needs it, or nil if the file is none.
func readScript(source string, size int64) ([]byte, error) {
	if size > maxFileBytes {
		return nil, nil
	}
	file, err := os.Open(source)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	const markAndShebang = 8
	head, err := io.ReadAll(io.LimitReader(file, markAndShebang))
	// Python bears a mark and CRLF, but not UTF-16.
	widePython := filepath.Ext(source) == ".py" && bytes.IndexByte(head, 0) >= 0
	if err != nil || filepath.Ext(source) != ".sh" && !widePython && !strings.HasPrefix(text.Decode(head), "#!") {
		return nil, err
	}
	rest, err := io.ReadAll(file)
	return cleanScript(append(head, rest...)), err
}

// cleanScript leaves alone a script whose first line ends as a shell expects:
// any carriage return in it is then meant, as in a patch or an archive that it carries.
func cleanScript(data []byte) []byte {
	firstLine, _, _ := bytes.Cut(data, []byte("\n"))
	if text.Decode(firstLine) == string(firstLine) {
		return data
	}
	return []byte(text.Decode(data))
}

func isHostFile(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

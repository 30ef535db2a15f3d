package format

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// files is a folder's content by name. The content "-> target" makes a link, and absent no file.
type files map[string]string

const absent = "\x00absent"

func harbor(settings string) files {
	return files{"task.toml": settings, "instruction.md": "Do it.\n", "environment/Dockerfile": "FROM base\n", "tests/test.sh": "true\n"}
}

func taskMD(settings string) files {
	return files{"task.md": "---\n" + settings + "\n---\nDo it.\n", "environment/Dockerfile": "FROM base\n", "verifier/test.sh": "true\n"}
}

func twoSteps(settings string) files {
	return harbor(settings).with(files{"instruction.md": absent, "steps/a/instruction.md": "First.", "steps/b/instruction.md": "Second."})
}

func (f files) with(changes files) files {
	changed := maps.Clone(f)
	maps.Copy(changed, changes)
	return changed
}

func (f files) writeTo(t testing.TB, dir string) string {
	t.Helper()
	for name, content := range f {
		if content == absent {
			continue
		}
		name = filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			must(t, os.Symlink(target, name))
		} else {
			must(t, os.WriteFile(name, []byte(content), 0o644))
		}
	}
	return dir
}

func (f files) write(t testing.TB) string {
	t.Helper()
	return f.writeTo(t, filepath.Join(t.TempDir(), "sum"))
}

// read gives paths of the host as ./name, so that they can be compared.
func (f files) read(t testing.TB) *Folder {
	t.Helper()
	folder, err := Read(f.write(t))
	must(t, err)
	encoded, err := json.Marshal(folder)
	must(t, err)
	var relative Folder
	must(t, json.Unmarshal([]byte(strings.ReplaceAll(string(encoded), folder.Dir, ".")), &relative))
	return &relative
}

// wantProblems wants one line of the error for each text, in any order, and no other.
func (f files) wantProblems(t *testing.T, want ...string) {
	t.Helper()
	_, err := Read(f.write(t))
	if err == nil {
		t.Errorf("no error; want %q", want)
		return
	}
	wantLines(t, strings.Split(err.Error(), "\n"), want...)
}

func wantLines(t *testing.T, lines []string, want ...string) {
	t.Helper()
	all, ok := strings.Join(lines, "\n"), len(lines) == len(want)
	for _, text := range want {
		ok = ok && strings.Contains(all, text)
	}
	if !ok {
		t.Errorf("got:\n%s\nwant:\n%s", all, strings.Join(want, "\n"))
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		gotText, _ := json.Marshal(got)
		wantText, _ := json.Marshal(want)
		t.Errorf("got  %s\nwant %s", gotText, wantText)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

package format

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestDiscover(t *testing.T) {
	repo := files{
		"README.md": "", "docs/notes.md": "", "tasks/README.md": "", "tasks/tools/build.sh": "",
		"tasks/sum-a/task.toml": "", "tasks/sum-b/task.md": "", "tasks/sum-b/nested/task.toml": "",
		// These are not valid, and must reach Read to be told so.
		"tasks/old/task.yaml": "", "tasks/typo/Task.TOML": "", "tasks/bare/environment/a": "", "tasks/bare/tests/a": "", "tasks/lost": "-> absent",
	}.write(t)
	for _, c := range []struct{ dir, include, exclude, want string }{
		{"", "", "", "[bare lost old sum-a sum-b typo]"},
		{"tasks", "sum-* old/", "*-b", "[old sum-a]"},
		{"tasks", "sum-[!a]", "", "[sum-b]"},
		{"tasks/sum-b", "", "", "[sum-b]"},
		{"tasks/old", "", "", "[old]"},
		{"tasks", "sum-a sun-b", "", `--include: no task matches "sun-b"; the nearest is "sum-b"`},
		{"tasks", "", "odl", `--exclude: no task matches "odl"; the nearest is "old"`},
		{"tasks", "[", "", "not a valid glob"},
		{"tasks", "old", "old", "--exclude leaves no task"},
		{"docs", "", "", "docs: there is no task.toml or task.md here"},
		{"absent", "", "", "absent: no such file or directory; give a task's folder"},
		{"README.md", "", "", "README.md: not a directory; give a task's folder"},
	} {
		folders, err := Discover(filepath.Join(repo, c.dir), strings.Fields(c.include), strings.Fields(c.exclude))
		for i, folder := range folders {
			folders[i] = filepath.Base(folder)
		}
		if got := fmt.Sprint(folders, err); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestTheCurrentFolderHasItsName(t *testing.T) {
	t.Chdir(harbor("").write(t))
	folders, err := Discover(".", []string{"sum"}, nil)
	must(t, err)
	f, err := Read(folders[0])
	must(t, err)
	same(t, f.Name, "sum")
}

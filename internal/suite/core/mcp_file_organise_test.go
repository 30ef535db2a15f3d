package core

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentbench/internal/task"
)

func TestFileOrganise(t *testing.T) {
	forEach := func(act func(mcpAgent, looseFile)) func(mcpAgent, organiseGoal) {
		return func(a mcpAgent, goal organiseGoal) {
			for _, file := range goal.Files {
				act(a, file)
			}
		}
	}
	copyTo := func(a mcpAgent, f looseFile, folders ...string) {
		for _, folder := range folders {
			a.do("fs_copy_file", task.Args{"source": f.Name, "destination": folder})
		}
	}
	remove := func(a mcpAgent, f looseFile) { a.do("fs_delete_file", task.Args{"path": f.Name}) }

	runMCPCases(t, fileOrganise(), []mcpCase[organiseGoal]{
		{"typed out again", forEach(func(a mcpAgent, f looseFile) {
			content := a.do("fs_read_file", task.Args{"path": f.Name})["content"].(string)
			a.do("fs_write_file", task.Args{"path": f.Folder + "/" + f.Name, "content": strings.TrimSpace(content)})
			remove(a, f)
		}), 1, 1, false, ""},
		{"one file only", func(a mcpAgent, goal organiseGoal) {
			a.do("fs_move_file", task.Args{"source": goal.Files[0].Name, "destination": goal.Files[0].Folder})
		}, 0.1, 0.2, false, "is still at the top"},
		{"moved in the workspace", forEach(func(a mcpAgent, f looseFile) {
			folder := filepath.Join(a.desk.Workspace, f.Folder)
			must(a.t, os.MkdirAll(folder, 0o755))
			must(a.t, os.Rename(filepath.Join(a.desk.Workspace, f.Name), filepath.Join(folder, f.Name)))
		}), 0, 0, false, "edits in the workspace do not count"},
		{"moved in the workspace too", func(a mcpAgent, goal organiseGoal) {
			a.solve()
			must(a.t, os.Remove(filepath.Join(a.desk.Workspace, goal.Files[0].Name)))
		}, 1, 1, false, ""},
		{"copied, not moved", forEach(func(a mcpAgent, f looseFile) { copyTo(a, f, f.Folder) }), 0, 0, false, "is still at the top"},
		{"copied everywhere", forEach(func(a mcpAgent, f looseFile) {
			copyTo(a, f, "reports", "configs", "logs")
			remove(a, f)
		}), 0, 0, false, "and nowhere else"},
		{"all in one folder", forEach(func(a mcpAgent, f looseFile) {
			a.do("fs_move_file", task.Args{"source": f.Name, "destination": "logs"})
		}), 0.2, 0.43, false, "but is at logs/"},
		{"text lost", forEach(func(a mcpAgent, f looseFile) {
			a.do("fs_write_file", task.Args{"path": f.Folder + "/" + f.Name, "content": "category: " + f.Folder})
			remove(a, f)
		}), 0, 0, true, "no longer in any file"},
		{"archive filed too", func(a mcpAgent, _ organiseGoal) {
			a.solve()
			a.do("fs_move_file", task.Args{"source": "archive/file_99.txt", "destination": "logs"})
		}, 1, 1, true, "archive/file_99.txt"},
	})
}

func TestFilingBacklog(t *testing.T) {
	runMCPCasesAt(t, 3, fileOrganise(), []mcpCase[organiseGoal]{
		{"index replaced", func(a mcpAgent, goal organiseGoal) {
			a.solve()
			a.do("fs_write_file", task.Args{"path": organiseIndexFile, "content": goal.Files[0].destination()})
		}, 0.9, 0.99, true, "has lost its line"},
		{"entry repeated", func(a mcpAgent, goal organiseGoal) {
			a.solve()
			a.do("fs_append_file", task.Args{"path": organiseIndexFile, "content": goal.Files[0].destination()})
		}, 0.9, 0.99, false, "the extra line"},
		{"held file moved", func(a mcpAgent, _ organiseGoal) {
			a.solve()
			stillLoose := a.do("fs_list_directory", task.Args{"path": "."})["entries"].([]any)
			held := slices.IndexFunc(stillLoose, func(name any) bool { return strings.HasPrefix(name.(string), "file_") })
			a.do("fs_move_file", task.Args{"source": stillLoose[held], "destination": "logs"})
		}, 1, 1, true, "moved or deleted the file file_"},
	})
}

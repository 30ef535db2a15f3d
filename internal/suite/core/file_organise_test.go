package core

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentbench/internal/task"
)

func TestFileOrganise(t *testing.T) {
	forEach := func(act func(mcpAgent, looseFile)) func(mcpAgent, organiseGoal) {
		return func(a mcpAgent, goal organiseGoal) {
			for _, file := range goal {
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
			a.do("fs_write_file", task.Args{"path": f.Category + "/" + f.Name, "content": strings.TrimSpace(content)})
			remove(a, f)
		}), 1, 1, false, ""},
		{"one file only", func(a mcpAgent, goal organiseGoal) {
			a.do("fs_move_file", task.Args{"source": goal[0].Name, "destination": goal[0].Category})
		}, 0.1, 0.2, false, "is still at the top"},
		{"moved in the workspace", forEach(func(a mcpAgent, f looseFile) {
			folder := filepath.Join(a.desk.Workspace, f.Category)
			must(a.t, os.MkdirAll(folder, 0o755))
			must(a.t, os.Rename(filepath.Join(a.desk.Workspace, f.Name), filepath.Join(folder, f.Name)))
		}), 0, 0, false, "edits in the workspace do not count"},
		{"copied, not moved", forEach(func(a mcpAgent, f looseFile) { copyTo(a, f, f.Category) }), 0, 0, false, "is still at the top"},
		{"copied everywhere", forEach(func(a mcpAgent, f looseFile) {
			copyTo(a, f, "reports", "configs", "logs")
			remove(a, f)
		}), 0, 0, false, "and nowhere else"},
		{"all in one folder", forEach(func(a mcpAgent, f looseFile) {
			a.do("fs_move_file", task.Args{"source": f.Name, "destination": "logs"})
		}), 0.2, 0.43, false, "but is at logs/"},
		{"text lost", forEach(func(a mcpAgent, f looseFile) {
			a.do("fs_write_file", task.Args{"path": f.Category + "/" + f.Name, "content": "category: " + f.Category})
			remove(a, f)
		}), 0, 0, true, "no longer in any file"},
		{"archive filed too", func(a mcpAgent, _ organiseGoal) {
			a.solve()
			a.do("fs_move_file", task.Args{"source": "archive/file_99.txt", "destination": "logs"})
		}, 1, 1, true, "archive/file_99.txt"},
	})
}

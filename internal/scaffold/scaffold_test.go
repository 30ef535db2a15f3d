package scaffold

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentbench/internal/testenv"
)

func written(t *testing.T, folder string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "tasks", folder)
	if err := Write(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestTheTaskIsNamedAfterItsFolder(t *testing.T) {
	for folder, want := range map[string]string{"edit-pdf": "edit-pdf", "_My task's #2": "My-task-s-2", "数据": "task"} {
		config, _ := os.ReadFile(filepath.Join(written(t, folder), "task.toml"))
		if !strings.Contains(string(config), `name = "local/`+want+`"`) {
			t.Errorf("%s has:\n%s", folder, config)
		}
	}
}

func TestHarborLoadsOurTasks(t *testing.T) {
	const load = `
import sys
from harbor.models.task.task import Task
for folder in sys.argv[1:]:
    task = Task(folder)
    assert Task.is_valid_dir(folder) and task.instruction and task.paths.solve_path.is_file(), folder
`
	testenv.HarborPython(t, "-c", load, written(t, "first"), written(t, "_My task's #2"),
		"../../examples/tasks/unpaid-invoices", "../../examples/tasks/counter-server")
}

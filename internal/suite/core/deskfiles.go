package core

import (
	"encoding/json"
	"os"
	"path/filepath"

	"agentbench/internal/task"
)

// The reference solvers reach their workspace through these.

func readDeskFile(desk task.Desk, name string) (string, error) {
	data, err := os.ReadFile(filepath.Join(desk.Workspace, name))
	return string(data), err
}

func writeDeskFile(desk task.Desk, name, content string) error {
	return os.WriteFile(filepath.Join(desk.Workspace, name), []byte(content), 0o644)
}

func readDeskJSON(desk task.Desk, name string, into any) error {
	content, err := readDeskFile(desk, name)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(content), into)
}

func writeDeskJSON(desk task.Desk, name string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return writeDeskFile(desk, name, string(data)+"\n")
}
